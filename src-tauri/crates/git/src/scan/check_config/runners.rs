//! The files that configure test runners and linters, and the settings in each that decide what is checked.

use std::collections::BTreeMap;

use Format::{Blocks, Ini, Json, Matches, Toml, Whole};
use countersign_model::regexes;
use regex::Regex;
use serde_json::Value;

use crate::scan::names::matches_any;

/// Each setting's name, with its lines. The whole file is the setting with no name.
pub type RunnerSettings = BTreeMap<String, Vec<String>>;

/// A kind of configuration file, and which of its settings count.
pub struct Config {
    /// File name patterns, in the syntax of [`matches_any`].
    files: &'static str,
    format: Format,
    /// The file counts only if a configured check runs one of these tools. If empty, it configures tests and
    /// always counts.
    pub tools: &'static str,
    /// Whether the setting lists what is tested, so that only removals count.
    pub only_removals: bool,
}

/// How a file is read. Each pattern picks the settings that count.
enum Format {
    Whole,
    /// The pattern is for the dotted key.
    Toml(&'static str),
    Json(&'static str),
    Ini(&'static str),
    /// The pattern is for a line. The setting is that line and those indented under it.
    Blocks(&'static str),
    /// The pattern matches the setting's text.
    Matches(&'static str),
}

const fn tests(files: &'static str, format: Format) -> Config {
    Config { files, format, tools: "", only_removals: false }
}

const fn members(files: &'static str, format: Format) -> Config {
    Config { files, format, tools: "", only_removals: true }
}

const fn tool(tools: &'static str, files: &'static str, format: Format) -> Config {
    Config { files, format, tools, only_removals: false }
}

const CONFIGS: &[Config] = &[
    // Python
    tests("pytest.ini .pytest.ini pytest.toml .pytest.toml sitecustomize.py", Whole),
    tests(
        "pyproject.toml",
        Toml(
            r"^tool\.(pytest\.|tox\.env_run_base\.(commands|ignore_)|(hatch\.envs\..*scripts|poe\.tasks|pdm\.scripts)\.test)|fail_under$|entry-points\.pytest11",
        ),
    ),
    tests("tox.toml", Toml(r"^env_run_base\.(commands|ignore_)")),
    tests(
        "tox.ini setup.cfg .coveragerc",
        Ini(r"^(tool:)?pytest\.|^testenv\.(commands|ignore_)|fail_under$"),
    ),
    tests(
        "conftest.py",
        Blocks(
            r"^(collect_ignore|pytest_plugins|def pytest_(collect|pycollect|ignore_collect|deselected|runtest|pyfunc_call|report_teststatus|sessionfinish|cmdline_main|load_initial))",
        ),
    ),
    tests("noxfile.py", Blocks(r"^(def \w*test|nox\.options\.sessions)")),
    tool("tox", "tox.ini tox.toml", Whole),
    tool("tox", "pyproject.toml", Toml(r"^tool\.tox\.")),
    tool("nox", "noxfile.py", Whole),
    tool(
        "hatch poe pdm",
        "pyproject.toml",
        Toml(r"^tool\.(hatch\.envs\..*scripts|poe\.tasks|pdm\.scripts)\."),
    ),
    tool("ruff", "ruff.toml .ruff.toml", Whole),
    tool("ruff", "pyproject.toml", Toml(r"^tool\.ruff\.")),
    tool("mypy pyright", "mypy.ini .mypy.ini pyrightconfig.json", Whole),
    tool("mypy pyright", "pyproject.toml", Toml(r"^tool\.(mypy|pyright)\.")),
    tool("flake8 pylint", ".flake8 .pylintrc", Whole),
    tool("flake8 mypy", "setup.cfg tox.ini", Ini(r"^(flake8|mypy)")),
    // JavaScript and TypeScript
    tests(
        "jest.config.* vitest.config.* vitest.workspace.* .mocharc* mocha.opts karma.conf.* playwright.config.* \
         cypress.config.* ava.config.* jasmine.json .taprc .nycrc* .c8rc*",
        Whole,
    ),
    tests("vite.config.*", Blocks(r"^\s*test *:")),
    tests("package.json", Json(r"^(jest|mocha|ava|tap|nyc|c8)\.")),
    tests("deno.json", Json(r"^(test\.|tasks\.test$)")),
    tests("bunfig.toml", Toml(r"^test\.")),
    tests(".npmrc", Ini(r"^\.(script-shell|node-options|if-present)$")),
    members("package.json", Json(r"^workspaces")),
    tool("deno", "deno.json", Json(r"^(tasks|lint)\.")),
    tool("turbo nx", "turbo.json nx.json project.json", Whole),
    tool("eslint", "eslint.config.* .eslintrc* .eslintignore", Whole),
    tool("prettier biome", ".prettierrc* prettier.config.* .prettierignore biome.json*", Whole),
    tool("tsc vue-tsc", "tsconfig*.json", Whole),
    // Rust
    tests(
        "cargo.toml",
        Toml(
            r"^(lib|bin|test)\.(test|doctest|harness)$|^test\.required-features|^package\.autotests|^workspace\.(default-members|exclude)|^profile\.(test|dev)\.(debug-assertions|overflow-checks)",
        ),
    ),
    members("cargo.toml", Toml(r"^workspace\.members")),
    tests(
        ".cargo/config.toml .cargo/config",
        Toml(r"\.runner$|^build\.rust(c|doc)(-wrapper)?$|^env\.RUST_TEST|^alias\.(nextest|clippy|fmt)$"),
    ),
    tests("nextest.toml", Whole),
    tool("cargo", ".cargo/config.toml .cargo/config", Toml(r"^(alias|env)\.|rustflags$")),
    tool("clippy", "clippy.toml .clippy.toml", Whole),
    tool("clippy", "cargo.toml", Toml(r"^(workspace\.)?lints\.")),
    tool("fmt rustfmt", "rustfmt.toml .rustfmt.toml", Whole),
    // Go
    tests("*_test.go", Blocks(r"^func TestMain\(")),
    tool("golangci-lint", ".golangci.*", Whole),
    tool("task", "taskfile.y*", Whole),
    // Java
    tests(
        "pom.xml",
        Matches(
            r"(?s)<artifactId>maven-(surefire|failsafe)-plugin<.*?</plugin>|<(skipTests|skipITs|maven\.test\.[a-z.]+|testFailureIgnore|testSourceDirectory|test|groups|excludedGroups|surefire\.[a-zA-Z.]+)>[^<]*",
        ),
    ),
    members("pom.xml", Matches(r"<module>[^<]*")),
    tests(".mvn/maven.config junit-platform.properties testng.xml", Whole),
    tests(
        "*.gradle *.gradle.kts",
        Blocks(r#"^\s*((tasks\.)?test\b|tasks\.\w+(<Test>|\(['"]?[tT]est\b))|excludedTaskNames"#),
    ),
    // Ruby
    tests(".rspec .rspec-local", Whole),
    tests("rakefile *.rake", Blocks(r#"TestTask|RSpec::Core::RakeTask|^\s*task\b.*\b(default|test|spec)\b"#)),
    tests(
        "spec_helper.rb rails_helper.rb test_helper.rb",
        Blocks(
            r"\.(filter_run\w*|(exclude_)?pattern|failure_exit_code|dry_run|default_retry_count)\b|minimum_coverage|minitest/autorun|at_exit",
        ),
    ),
    tool("rubocop", ".rubocop*.yml", Whole),
];

pub fn configs_of(path: &str) -> impl Iterator<Item = &'static Config> {
    CONFIGS.iter().filter(move |config| matches_any(config.files, path))
}

impl Config {
    /// Parses the settings that count from a file's old and new content.
    pub fn read(&self, contents: [&str; 2]) -> [RunnerSettings; 2] {
        let pattern = match self.format {
            Whole => return contents.map(|content| RunnerSettings::from([(String::new(), lines(content))])),
            Toml(pattern) | Json(pattern) | Ini(pattern) | Blocks(pattern) | Matches(pattern) => pattern,
        };
        // Every Go test file comes here, and compiling a pattern takes longer than the rest of its scan.
        if self.files == "*_test.go" && !contents.iter().any(|content| content.contains("TestMain")) {
            return Default::default();
        }
        let pattern = regexes::compile(pattern);
        contents.map(|content| {
            let mut settings = RunnerSettings::new();
            match self.format {
                Toml(_) => flatten("", &toml::from_str(content).unwrap_or_default(), &mut settings),
                Json(_) => flatten("", &serde_json::from_str(content).unwrap_or_default(), &mut settings),
                Ini(_) => settings = parse_ini(content),
                Blocks(_) => return RunnerSettings::from([(String::new(), blocks(content, &pattern))]),
                Matches(_) | Whole => {
                    let found = pattern.find_iter(content).flat_map(|found| lines(found.as_str()));
                    let found = found.filter(|line| !line.starts_with("<version>"));
                    return RunnerSettings::from([(String::new(), found.collect())]);
                }
            }
            settings.retain(|key, _| pattern.is_match(key));
            settings
        })
    }
}

/// Returns the trimmed lines, without blank lines or comments.
pub fn lines(content: &str) -> Vec<String> {
    let is_comment = |line: &str| {
        ["#", "//", "/*", "* ", "*/", "<!--"].iter().any(|start| line.starts_with(start))
            && !line.starts_with("#!")
    };
    content
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_comment(line))
        .map(str::to_owned)
        .collect()
}

/// Flattens a value into dotted keys. The items of an array share its key.
fn flatten(key: &str, value: &Value, settings: &mut RunnerSettings) {
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                flatten(format!("{key}.{name}").trim_start_matches('.'), value, settings);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, settings)),
        Value::String(text) => settings.entry(key.to_owned()).or_default().push(text.clone()),
        other => settings.entry(key.to_owned()).or_default().push(other.to_string()),
    }
}

fn parse_ini(content: &str) -> RunnerSettings {
    let mut settings = RunnerSettings::new();
    let mut section = "";
    let mut key = String::new();
    for line in content.lines().filter(|line| !line.starts_with(';')) {
        let mut value = line;
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_end().trim_end_matches(']');
            continue;
        } else if let Some((name, rest)) =
            line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t', '#']))
        {
            key = format!("{section}.{}", name.trim());
            value = rest;
        }
        settings.entry(key.clone()).or_default().extend(lines(value));
    }
    settings
}

/// Returns each line that matches `start`, and the lines indented under it.
fn blocks(content: &str, start: &Regex) -> Vec<String> {
    let mut found = Vec::new();
    let mut open = None;
    for line in content.lines().filter(|line| !line.trim().is_empty()) {
        let depth = line.len() - line.trim_start().len();
        open = open.filter(|open| depth > *open).or_else(|| start.is_match(line).then_some(depth));
        if open.is_some() {
            found.extend(lines(line));
        }
    }
    found
}
