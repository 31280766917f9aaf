//! Suggests checks from the files at the root of the target, and from the clone's hooks.

use countersign_git::{
    hook_config,
    hooks::{FoundHook, HookSource, LefthookHook, PRE_COMMIT_FILE},
    scan,
    scan::HookCommands,
    store::Store,
};
use countersign_model::{ObjectId, Result, hook::Hook, policy::CheckRule, text};
use serde_json::Value;

pub fn rules(store: &Store, target: ObjectId, hooks: &[FoundHook]) -> Result<Vec<CheckRule>> {
    let read = |name: &str| {
        let content = store.read_file_ignoring_case(target, name)?;
        Ok(content.map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    };
    let mut rules = [cargo(&read)?, node(&read)?, make(&read)?, pytest(&read)?].concat();
    for found in hooks {
        rules.extend(hook(store, target, &read, found)?.filter(|rule| rule.mistake().is_none()));
    }
    Ok(rules)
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
    let (tool, setup) = package_manager(read)?;
    // `npm init` writes a test script that only fails.
    let has = |name: &&str| {
        package["scripts"][name].as_str().is_some_and(|script| !script.contains("no test specified"))
    };
    let script = |name| rule(&format!("{tool} {name}"), &format!("{tool} run {name}"), setup);
    Ok(["test", "lint", "typecheck"].into_iter().filter(has).map(script).collect())
}

/// Returns a Node project's package manager, and the command that installs its packages.
fn package_manager(read: ReadFile) -> Result<(&'static str, &'static str)> {
    Ok(if read("pnpm-lock.yaml")?.is_some() {
        ("pnpm", "pnpm install --frozen-lockfile")
    } else if read("yarn.lock")?.is_some() {
        ("yarn", "yarn install --frozen-lockfile")
    } else if read("package-lock.json")?.is_some() {
        ("npm", "npm ci")
    } else {
        ("npm", "npm install")
    })
}

/// Returns the check that stands in for a hook. A program that only the clone has gets none.
fn hook(
    store: &Store,
    target: ObjectId,
    read: ReadFile,
    FoundHook { hook, source }: &FoundHook,
) -> Result<Option<CheckRule>> {
    const INSTALL_PRE_COMMIT: &str = "{ [ -x ~/pre-commit/bin/pre-commit ] || { python3 -m venv ~/pre-commit && ~/pre-commit/bin/pip install --quiet pre-commit; }; } && ~/pre-commit/bin/pre-commit install-hooks";

    let install = if read("package.json")?.is_some() { package_manager(read)?.1 } else { "" };
    let (run, setup, files) = match source {
        HookSource::Husky => (format!("sh -e .husky/{hook} \"$@\""), install, vec!["/.husky/".to_owned()]),
        HookSource::Lefthook(found) => {
            let Some(bare) = lefthook(*hook, found, "") else { return Ok(None) };
            let is_known = !found.has_remotes && !found.is_defined_elsewhere;
            let commands = scan::hook_commands(store, target, &bare, *hook)?;
            if is_known && !uses_node_packages(store, target, read, &commands)? {
                return Ok(Some(bare));
            }
            return Ok(lefthook(*hook, found, install));
        }
        HookSource::PreCommit => {
            let options = match hook {
                Hook::PreCommit => "",
                Hook::CommitMsg => " --hook-stage commit-msg --commit-msg-filename \"$1\"",
                Hook::PrePush => " --hook-stage pre-push --from-ref origin/HEAD --to-ref HEAD",
            };
            let run = format!("~/pre-commit/bin/pre-commit run --show-diff-on-failure{options}");
            (run, INSTALL_PRE_COMMIT, vec![format!("/{PRE_COMMIT_FILE}")])
        }
        HookSource::Tracked(path) => {
            let folder = path.strip_suffix(&format!("/{hook}")).filter(|folder| folder.contains("hook"));
            let quoted = text::shell_word(&format!("./{path}"));
            (format!("{quoted} \"$@\""), install, vec![format!("/{}", folder.unwrap_or(path))])
        }
        // An agent can rewrite such a script, so the check holds the text that the owner accepts.
        HookSource::Untracked(Some(script)) if !script.contains("END_OF_HOOK") => {
            let file = format!(".git/hooks/{hook}");
            let script = script.trim_end();
            let run = format!(
                "mkdir -p .git/hooks && cat > {file} <<'END_OF_HOOK'\n{script}\nEND_OF_HOOK\nchmod +x {file} && {file} \"$@\""
            );
            (run, install, Vec::new())
        }
        HookSource::Untracked(_) => return Ok(None),
    };
    Ok(Some(hook_rule(*hook, &run, setup, files)))
}

/// Whether commands may need the project's Node packages. lefthook itself can be one.
fn uses_node_packages(
    store: &Store,
    target: ObjectId,
    read: ReadFile,
    commands: &HookCommands,
) -> Result<bool> {
    /// The package managers, and programs whose package has another name.
    const PROGRAMS: [&str; 8] = ["npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "tsc"];
    const SOURCES: [&str; 5] = [".js", ".mjs", ".cjs", ".ts", ".mts"];

    let json = |name| {
        read(name).map(|text| serde_json::from_str::<Value>(&text.unwrap_or_default()).unwrap_or_default())
    };
    let (package, lock) = (json("package.json")?, json("package-lock.json")?);
    let dependencies = ["dependencies", "devDependencies", "optionalDependencies"].map(|key| &package[key]);
    let locked_programs = lock["packages"].as_object().into_iter().flatten().map(|(_, it)| &it["bin"]);
    let names =
        dependencies.into_iter().chain(locked_programs).filter_map(Value::as_object).flat_map(|it| it.keys());
    // `@commitlint/cli` has the program `commitlint`.
    let mut programs = names.flat_map(|name| name.split(['@', '/'])).chain(PROGRAMS);
    if programs.any(|name| !name.is_empty() && commands.words.contains(name)) {
        return Ok(true);
    }
    for path in commands.paths.iter().filter(|path| *path != ".") {
        let is_for_node = |script: String| {
            SOURCES.iter().any(|end| path.ends_with(end))
                || script.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("node"))
        };
        if path.contains("node_modules/")
            || hook_config::read_file(store, target, path)?.is_some_and(is_for_node)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Builds the check of a hook, which takes `files` from the target.
fn hook_rule(hook: Hook, run: &str, setup: &str, files: Vec<String>) -> CheckRule {
    /// The settings of the tools that hooks usually call.
    const SETTINGS: [&str; 5] =
        ["commitlint.config.*", ".commitlintrc*", "lint-staged.config.*", ".lintstagedrc*", ".gitlint"];

    let from_target = files.into_iter().chain(SETTINGS.map(str::to_owned)).collect();
    CheckRule { hook: Some(hook), from_target, ..rule(&format!("{hook} hook"), run, setup) }
}

/// Returns the check of a hook of lefthook's. `install` installs the Node packages.
fn lefthook(hook: Hook, found: &LefthookHook, install: &str) -> Option<CheckRule> {
    /// lefthook only warns if it cannot fetch a remote.
    const FETCH_REMOTES: &str =
        r#"PATH="$PWD/node_modules/.bin:$PATH" lefthook install && ls .git/info/lefthook-remotes/*/"#;

    // An agent can rewrite the clone's own file, so the check holds the text that the owner accepts.
    let write_local = match &found.local {
        Some((_, text)) if text.contains("END_OF_HOOK") => return None,
        Some((path, text)) => {
            let folder = if path.starts_with(".config/") { "mkdir -p .config && " } else { "" };
            format!("{folder}cat > {path} <<'END_OF_HOOK'\n{}\nEND_OF_HOOK\n", text.trim_end())
        }
        None => String::new(),
    };
    let mut run = write_local.clone();
    // lefthook passes a hook that it knows nothing of.
    if found.is_defined_elsewhere {
        run += &format!(
            "lefthook dump | grep -q '^{hook}:' || {{ echo 'lefthook finds no {hook} hook in this copy.'; exit 1; }}\n"
        );
    }
    run += &format!("lefthook run {hook} \"$@\"");
    let setup = match install {
        _ if !found.has_remotes => install.to_owned(),
        "" => format!("{write_local}{FETCH_REMOTES}"),
        _ => format!("{write_local}{install} && {FETCH_REMOTES}"),
    };
    let usual = ["lefthook*", ".lefthook*", ".config/lefthook*"].into_iter();
    let files = usual.chain(found.extends.iter().map(String::as_str)).map(|path| format!("/{path}"));
    Some(hook_rule(hook, &run, &setup, files.collect()))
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
