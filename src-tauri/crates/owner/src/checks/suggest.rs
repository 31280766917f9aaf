//! Suggests checks from the files at the root of the target.

use countersign_git::store::Store;
use countersign_model::{ObjectId, Result, policy::CheckRule};
use serde_json::Value;

pub fn rules(store: &Store, target: ObjectId) -> Result<Vec<CheckRule>> {
    let read = |name: &str| {
        let content = store.read_file_ignoring_case(target, name)?;
        Ok(content.map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    };
    Ok([cargo(&read)?, node(&read)?, make(&read)?, pytest(&read)?].concat())
}

type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

fn rule(name: &str, run: &str, setup: &str) -> CheckRule {
    CheckRule { name: name.to_owned(), run: run.to_owned(), setup: setup.to_owned(), ..CheckRule::default() }
}

fn cargo(read: ReadFile) -> Result<Vec<CheckRule>> {
    let both = [
        rule("cargo test", "cargo test --workspace --offline", "cargo fetch"),
        rule("clippy", "cargo clippy --workspace --offline -- -D warnings", "cargo fetch"),
    ];
    Ok(read("Cargo.toml")?.map(|_| both.to_vec()).unwrap_or_default())
}

fn node(read: ReadFile) -> Result<Vec<CheckRule>> {
    let Some(Ok(package)) = read("package.json")?.map(|json| serde_json::from_str::<Value>(&json)) else {
        return Ok(Vec::new());
    };
    let (tool, setup) = if read("pnpm-lock.yaml")?.is_some() {
        ("pnpm", "pnpm install --frozen-lockfile")
    } else if read("yarn.lock")?.is_some() {
        ("yarn", "yarn install --frozen-lockfile")
    } else if read("package-lock.json")?.is_some() {
        ("npm", "npm ci")
    } else {
        ("npm", "npm install")
    };
    // `npm init` writes a test script that only fails.
    let has = |name: &&str| {
        package["scripts"][name].as_str().is_some_and(|script| !script.contains("no test specified"))
    };
    let script = |name| rule(&format!("{tool} {name}"), &format!("{tool} run {name}"), setup);
    Ok(["test", "lint", "typecheck"].into_iter().filter(has).map(script).collect())
}

fn make(read: ReadFile) -> Result<Vec<CheckRule>> {
    let makefile = read("Makefile")?.unwrap_or_default();
    let has = |goal: &&str| {
        let mut rules =
            makefile.lines().filter(|line| !line.starts_with('\t')).filter_map(|line| line.split_once(':'));
        rules
            .any(|(goals, rest)| !rest.starts_with('=') && goals.split_whitespace().any(|name| name == *goal))
    };
    let commands = ["test", "check", "lint"].into_iter().filter(has).map(|goal| format!("make {goal}"));
    Ok(commands.map(|command| rule(&command, &command, "")).collect())
}

fn pytest(read: ReadFile) -> Result<Vec<CheckRule>> {
    let mut used = read("conftest.py")?.or(read("tests/conftest.py")?).is_some();
    for name in ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt"] {
        used |= read(name)?.is_some_and(|content| content.contains("pytest"));
    }
    let install = |what: &str| format!("python3 -m venv .venv && .venv/bin/pip install pytest{what}");
    let setup = if !used {
        return Ok(Vec::new());
    } else if read("uv.lock")?.is_some() {
        "uv sync --locked".to_owned()
    } else if read("requirements.txt")?.is_some() {
        install(" -r requirements.txt")
    } else if read("pyproject.toml")?.is_some_and(|content| content.contains("[project]")) {
        install(" -e .")
    } else {
        install("")
    };
    Ok(vec![rule("pytest", ".venv/bin/python -m pytest", &setup)])
}
