//! The owner's rules for one repository, and how they apply to a version's findings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;
use toml::Spanned;

use crate::{
    Code, Error, Result,
    file::FileChange,
    finding::{Finding, Level, Rule},
    patterns::Patterns,
    secret, text,
};

mod check_rule;
mod follow_up;
mod sandbox;
mod title;

pub use self::{check_rule::CheckRule, follow_up::FollowUp, sandbox::SandboxRule};

pub const MAX_BYTES: usize = 256 * 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub target: TargetRule,
    pub imports: ImportRule,
    pub block: Vec<Spanned<String>>,
    pub confirm: Vec<Spanned<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_pattern: Option<Spanned<String>>,
    rules: BTreeMap<Rule, Spanned<RuleLevel>>,
    /// The values marked as not secret. They are not serialised, since agents have no use for them.
    #[serde(skip_serializing)]
    pub not_secret: Vec<NotSecret>,
    checks: Vec<Spanned<CheckRule>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follow_up: Option<Spanned<FollowUp>>,
    /// It is not serialised, since it names the owner's folders.
    #[serde(skip_serializing)]
    sandbox: Option<Spanned<SandboxRule>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TargetRule {
    /// The target may move in other files.
    #[default]
    Unrelated,
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ImportRule {
    /// An import changes only the local change set, with no card of its own.
    #[default]
    Apply,
    /// Each import has a card, and takes effect only when that is approved.
    Ask,
}

/// The levels that the owner can give a rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RuleLevel {
    Block,
    Confirm,
    Info,
    Off,
}

/// The owner's statement that one value in one file is not a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct NotSecret {
    /// The file's path. Empty for a value in a message.
    pub path: String,
    pub fingerprint: String,
}

impl From<Level> for RuleLevel {
    fn from(level: Level) -> Self {
        match level {
            Level::Block => Self::Block,
            Level::Confirm => Self::Confirm,
            Level::Info => Self::Info,
        }
    }
}

impl Policy {
    pub fn parse(toml: &str) -> Result<Self> {
        if toml.len() > MAX_BYTES {
            return Err(Code::InvalidPolicy.because("The policy is larger than 256 KiB."));
        }
        let policy: Self = toml::from_str(toml)
            .map_err(|error| error_at(toml, error.span().unwrap_or_default().start, error.message()))?;
        for pattern in policy.block.iter().chain(&policy.confirm) {
            if let Some(why) = Patterns::validation_error(pattern.get_ref()) {
                return Err(error_at(toml, pattern.span().start, &why));
            }
        }
        if let Some((rule, level)) = policy.rules.iter().find(|(rule, _)| rule.about().is_none()) {
            return Err(error_at(toml, level.span().start, &format!("the level of {rule} cannot be set")));
        }
        if let Some(pattern) = &policy.title_pattern
            && let Some(why) = title::validation_error(pattern.get_ref())
        {
            return Err(error_at(toml, pattern.span().start, &why));
        }
        if let Some(table) = &policy.follow_up
            && let Some(why) = table.get_ref().mistake()
        {
            return Err(error_at(toml, table.span().start, &why));
        }
        if let Some(table) = &policy.sandbox
            && let Some(why) = table.get_ref().mistake()
        {
            return Err(error_at(toml, table.span().start, &why));
        }
        if let Some((offset, why)) = check_rule::validation_error(&policy.checks) {
            return Err(error_at(toml, offset, &why));
        }
        Ok(policy)
    }

    pub fn follow_up(&self) -> Option<&FollowUp> {
        self.follow_up.as_ref().map(Spanned::get_ref)
    }

    pub fn sandbox(&self) -> SandboxRule {
        self.sandbox.as_ref().map(|table| table.get_ref().clone()).unwrap_or_default()
    }

    pub fn checks(&self) -> impl Iterator<Item = &CheckRule> {
        self.checks.iter().map(Spanned::get_ref)
    }

    /// Returns one sentence on what a title must look like, if the policy has a pattern.
    pub fn title_rule(&self) -> Option<String> {
        self.title_pattern.as_ref().map(|pattern| title::describe(pattern.get_ref()))
    }

    /// Returns the finding for a title that does not match the policy's pattern.
    pub fn title_finding(&self, title: &str) -> Option<Finding> {
        let pattern = self.title_pattern.as_ref()?.get_ref();
        (!title::matches(pattern, title)).then(|| {
            let message = format!("{} It is {}.", title::describe(pattern), text::quoted(title));
            Finding { line: Some(1), ..Finding::new(Rule::Title, "", None, message) }
        })
    }

    pub fn level_of(&self, rule: Rule) -> RuleLevel {
        self.rules.get(&rule).map_or(rule.default_level().into(), |level| *level.get_ref())
    }

    /// Returns the findings of the policy's patterns, and `raised` at the policy's levels, most severe first.
    pub fn findings(
        &self,
        files: &[FileChange],
        raised: impl IntoIterator<Item = Finding>,
    ) -> Result<Vec<Finding>> {
        let mut findings = self.pattern_findings(files)?;
        findings.extend(raised.into_iter().filter_map(|finding| self.apply_level(finding)));
        findings.sort_by_key(|finding| finding.level);
        Ok(findings)
    }

    /// Gives a finding the level that the policy sets for it. Returns `None` if its rule is off.
    fn apply_level(&self, finding: Finding) -> Option<Finding> {
        let matches_finding = |mark: &NotSecret| {
            mark.path == finding.path && Some(&mark.fingerprint) == finding.fingerprint.as_ref()
        };
        let level = match self.rules.get(&finding.rule).map(Spanned::get_ref) {
            // The owner's own token, which no setting lets out.
            _ if finding.rule == Rule::Secret && finding.fingerprint.is_none() => Level::Block,
            Some(RuleLevel::Off) => return None,
            _ if self.not_secret.iter().any(matches_finding) => {
                let message = "The owner has marked this as not a secret.".to_owned();
                return Some(Finding { rule: Rule::NotSecret, level: Level::Info, message, ..finding });
            }
            Some(RuleLevel::Block) => Level::Block,
            Some(RuleLevel::Confirm) => Level::Confirm,
            Some(RuleLevel::Info) => Level::Info,
            None => finding.level,
        };
        Some(Finding { level, ..finding })
    }

    /// Returns a finding for each path that matches `block` or `confirm`. Both names of a renamed file count.
    fn pattern_findings(&self, files: &[FileChange]) -> Result<Vec<Finding>> {
        let rules = [
            (Rule::Block, Patterns::new(self.block.iter().map(Spanned::get_ref))?, "blocks"),
            (Rule::Confirm, Patterns::new(self.confirm.iter().map(Spanned::get_ref))?, "asks you to confirm"),
        ];
        let finding_for = |file: &FileChange, path: &str| {
            rules.iter().find_map(|(rule, patterns, verb)| {
                let pattern = patterns.matching(path)?;
                let message = format!("Policy {verb} changes to {pattern}.");
                Some(Finding::new(*rule, path, file.new.map(|side| side.id), message))
            })
        };
        Ok(files.iter().flat_map(|file| file.paths().filter_map(|path| finding_for(file, path))).collect())
    }
}

/// Builds an error that quotes the policy's line at the byte `offset`.
fn error_at(toml: &str, offset: usize, why: &str) -> Error {
    let line = toml.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let source = toml.lines().nth(line - 1).unwrap_or_default().trim_ascii();
    let excerpt = text::shortened(&secret::mask(source), 80);
    // Text copied from a web page has no-break spaces, which look like the spaces that TOML wants.
    let message =
        format!("Line {line} of the policy: {why}. It reads: {}", excerpt.replace('\u{a0}', "\\u{a0}"));
    Code::InvalidPolicy.because(text::one_line(&message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file::Status;

    fn levels(toml: &str, path: &str, old_path: Option<&str>) -> Vec<Level> {
        let file = FileChange {
            path: path.into(),
            old_path: old_path.map(Into::into),
            status: Status::Modified,
            old: None,
            new: None,
            additions: 0,
            deletions: 0,
        };
        Policy::parse(toml)
            .unwrap()
            .findings(&[file], [])
            .unwrap()
            .iter()
            .map(|finding| finding.level)
            .collect()
    }

    #[test]
    fn patterns_read_as_in_gitignore() {
        let policy = "block = ['deploy/prod/**', '!*.md', 'secrets/']\nconfirm = ['deploy/**', '*.sql']";
        assert_eq!(levels(policy, "deploy/prod/eu/app.yml", None), [Level::Block]);
        assert_eq!(levels(policy, "Deploy/PROD/app.yml", None), [Level::Block]);
        assert_eq!(levels(policy, "app/secrets/key", None), [Level::Block]);
        assert_eq!(levels(policy, "deploy/prod/README.md", None), [Level::Confirm]);
        assert_eq!(levels(policy, "db/001.sql", None), [Level::Confirm]);
        assert_eq!(levels(policy, "src/deploy/prod/app.yml", None), []);
    }

    #[test]
    fn a_file_cannot_be_renamed_out_of_a_rule() {
        assert_eq!(levels("block = ['deploy/**']", "old.yml", Some("deploy/app.yml")), [Level::Block]);
    }

    #[test]
    fn a_policy_saved_on_windows_reads_the_same() {
        assert_eq!(levels("\u{feff}target = 'exact'\r\nblock = ['a']\r\n", "a", None), [Level::Block]);
    }

    #[test]
    fn a_mistake_shows_what_came_along_with_a_paste() {
        for (pasted, shown) in
            [("```toml\nblock = []\n```", "```toml"), ("block =\u{a0}[]", r"block =\u{a0}[]")]
        {
            let error = Policy::parse(pasted).unwrap_err();
            assert!(error.message.ends_with(&format!("It reads: {shown}")), "{error}");
        }
    }

    #[test]
    fn a_mistake_names_its_line() {
        for second_line in [
            "blok = []",
            "rules = { secrets = 'off' }",
            "rules.ci = 'warn'",
            "rules.lfs = 'off'",
            "block = 'a'",
            "title_pattern = '(fix'",
            "block = ['a[']",
            "block = ['./a']",
            r"block = ['a\**']",
        ] {
            let error = Policy::parse(&format!("target = 'exact'\n{second_line}")).unwrap_err();
            assert!(error.message.starts_with("Line 2 "), "{second_line}: {error}");
        }
    }
}
