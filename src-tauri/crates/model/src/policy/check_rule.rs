//! The checks that a policy asks for.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use specta::Type;
use toml::Spanned;

use crate::{ObjectId, RepositoryId, digest, hook::Hook, patterns::Patterns, regexes, text};

/// The most checks in a policy. Each is listed on the card, which has to fit a page.
const MAX_CHECKS: usize = 12;
const MAX_NAME_CHARACTERS: usize = 40;
/// Room for a hook's whole script.
const MAX_COMMAND_BYTES: usize = 16 * 1024;
const MAX_VALUE_BYTES: usize = 4 * 1024;
const MAX_SECONDS: u32 = 4 * 60 * 60;

/// One `[[checks]]` table of a policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(default, deny_unknown_fields)]
pub struct CheckRule {
    pub name: String,
    /// A command for `sh`.
    pub run: String,
    /// Whether it must pass before the card can be approved.
    pub required: bool,
    /// A command that installs what `run` needs. It has the network.
    pub setup: String,
    /// Whether `run` has the network too.
    pub network: bool,
    /// Additional folders that it may read.
    pub read: Vec<String>,
    /// Environment variables for `setup` and `run`.
    pub env: BTreeMap<String, String>,
    /// Whether `setup` gets the owner's package registry settings and logins.
    pub registries: bool,
    pub timeout_seconds: u32,
    /// The git hook that it stands in for. `run` then gets that hook's arguments, input and index.
    pub hook: Option<Hook>,
    /// Patterns of the files that a hook runs with as the target has them, whatever the version does to them.
    pub from_target: Vec<String>,
}

impl Default for CheckRule {
    fn default() -> Self {
        Self {
            name: String::new(),
            run: String::new(),
            required: true,
            setup: String::new(),
            network: false,
            read: Vec::new(),
            env: BTreeMap::new(),
            registries: false,
            timeout_seconds: 600,
            hook: None,
            from_target: Vec::new(),
        }
    }
}

impl CheckRule {
    /// Returns the key of a result: a hash of the commit and of everything that determines what the command
    /// does. For a hook, that includes the name of the branch.
    pub fn key(&self, repository: RepositoryId, commit: ObjectId, branch: Option<&str>) -> String {
        let Self { run, setup, network, read, hook, from_target, .. } = self;
        let command = serde_json::json!([repository, commit, run, setup, network, read]);
        let inputs = match (hook, branch) {
            (None, _) => command,
            (Some(_), None) => serde_json::json!([command, hook, from_target]),
            (Some(_), Some(branch)) => serde_json::json!([command, hook, from_target, branch]),
        };
        digest(inputs.to_string() + &self.surroundings())
    }

    /// Returns `env` and `registries` as text for a hash. It is empty at their defaults, so that a stored
    /// result keeps its key.
    pub fn surroundings(&self) -> String {
        if self.env.is_empty() && !self.registries {
            return String::new();
        }
        serde_json::json!([self.env, self.registries]).to_string()
    }

    /// Whether its name or its command says that it runs tests. The shell's own `test` does not.
    pub fn runs_tests(&self) -> bool {
        static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
            regexes::compile(r"(?i)\b(?:(?:py|vi|c|next?|unit|run_?)?tests?|jest|mocha|r?spec|tox|nox|e2e)\b")
        });
        static CONDITION: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile(r"(?m)(?:^|[;&|(!]|\bif)\s*test\s"));
        self.hook.is_none()
            && (RUNNER.is_match(&self.name) || RUNNER.is_match(&CONDITION.replace_all(&self.run, " ")))
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }

    /// Validates the check, and describes the first problem, if any.
    pub fn mistake(&self) -> Option<String> {
        let name = text::quoted(&self.name);
        let commands = [&self.run, &self.setup];
        Some(if self.name.trim().is_empty() || self.name.chars().count() > MAX_NAME_CHARACTERS {
            format!("a check needs a name of 1 to {MAX_NAME_CHARACTERS} characters")
        } else if self.run.trim().is_empty() {
            format!("the check {name} needs a command in run")
        } else if commands.iter().any(|command| command.len() > MAX_COMMAND_BYTES || command.contains('\0')) {
            format!("a command of the check {name} is longer than 16 KiB, or holds a zero byte")
        } else if !(1..=MAX_SECONDS).contains(&self.timeout_seconds) {
            format!("timeout_seconds of the check {name} must be from 1 to {MAX_SECONDS}")
        } else if let Some(why) = self.env.iter().find_map(|(key, value)| variable_mistake(key, value)) {
            format!("in env of the check {name}, {why}")
        } else if self.hook.is_none() && !self.from_target.is_empty() {
            format!("the check {name} has from_target, which needs a hook")
        } else if let Some(why) =
            self.from_target.iter().find_map(|pattern| Patterns::validation_error(pattern))
        {
            why
        } else {
            let relative =
                self.read.iter().find(|folder| !folder.starts_with('/') && !folder.starts_with("~/"))?;
            format!("the folder {} must start with / or ~/", text::quoted(relative))
        })
    }
}

fn variable_mistake(name: &str, value: &str) -> Option<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"\A[A-Za-z_][A-Za-z0-9_]*\z"));
    let why = if !NAME.is_match(name) {
        "is no name for a variable: use letters, digits and _"
    } else if name == "HOME" || name.starts_with("COUNTERSIGN_") {
        "is set by Countersign: take it out"
    } else if value.len() > MAX_VALUE_BYTES || value.contains('\0') {
        "is longer than 4 KiB, or holds a zero byte"
    } else {
        return None;
    };
    Some(format!("{} {why}", text::quoted(name)))
}

/// Returns the first mistake in a policy's checks, and the offset of its table.
pub fn validation_error(rules: &[Spanned<CheckRule>]) -> Option<(usize, String)> {
    rules.iter().enumerate().find_map(|(index, table)| {
        let rule = table.get_ref();
        let why = if index == MAX_CHECKS {
            format!("a repository has at most {MAX_CHECKS} checks")
        } else if rules[..index].iter().any(|earlier| earlier.get_ref().is_named(&rule.name)) {
            format!("two checks are named {}", text::quoted(&rule.name))
        } else {
            rule.mistake()?
        };
        Some((table.span().start, why))
    })
}

#[cfg(test)]
mod tests {
    use super::CheckRule;
    use crate::policy::Policy;

    #[test]
    fn a_check_runs_tests_if_its_name_or_its_command_says_so() {
        let runs_tests = |name: &str, run: &str| {
            CheckRule { name: name.into(), run: run.into(), ..CheckRule::default() }.runs_tests()
        };
        for run in
            ["cargo test --offline", "uv run pytest", "npm run test:unit", "npx vitest", "./run_tests.sh"]
        {
            assert!(runs_tests("ci", run), "{run}");
        }
        for run in ["npm run lint", "test -s README.md", "make && test -f out", "npx eslint@latest"] {
            assert!(!runs_tests("ci", run), "{run}");
        }
        assert!(runs_tests("Unit tests", "make all"));
    }

    #[test]
    fn a_mistake_in_a_check_names_its_table() {
        let lint = "[[checks]]\nname = 'lint'\nrun = 'true'\n";
        for (second, why) in [
            ("name = 'Lint'\nrun = 'true'", "two checks are named"),
            ("run = 'true'", "needs a name"),
            ("name = 'test'", "needs a command"),
            ("name = 'test'\nrun = 'true'\ntimeout_seconds = 0", "from 1 to 14400"),
            ("name = 'test'\nrun = 'true'\nread = ['sdk']", "must start with /"),
            ("name = 'test'\nrun = 'true'\nenv = { 'A B' = '1' }", "no name for a variable"),
            ("name = 'test'\nrun = 'true'\nenv = { COUNTERSIGN_BASE = '1' }", "set by Countersign"),
        ] {
            let error = Policy::parse(&format!("{lint}[[checks]]\n{second}")).unwrap_err();
            assert!(error.message.starts_with("Line 4 ") && error.message.contains(why), "{error}");
        }
    }
}
