//! A policy as the window's forms show it, and the changes that they can make.

use countersign_journal::Home;
use countersign_model::{
    RepositoryId, Result,
    finding::Rule,
    policy::{CheckRule, FollowUp, ImportRule, NotSecret, Policy, RuleLevel, TargetRule},
};
use serde::{Deserialize, Serialize};
use specta::Type;
use strum::VariantArray;
use toml_edit::DocumentMut;

use super::{document, edited, replace};

#[derive(Serialize, Type)]
pub struct PolicyForm {
    target: TargetRule,
    imports: ImportRule,
    block: Vec<String>,
    confirm: Vec<String>,
    title_pattern: String,
    rules: Vec<RuleRow>,
    not_secret: Vec<NotSecret>,
    follow_up: Option<FollowUp>,
    checks: Vec<CheckRule>,
}

#[derive(Serialize, Type)]
struct RuleRow {
    rule: Rule,
    about: String,
    level: RuleLevel,
    usual: RuleLevel,
}

#[derive(Deserialize, Type)]
#[serde(tag = "set", rename_all = "snake_case")]
pub enum PolicyChange {
    Target {
        to: TargetRule,
    },
    Imports {
        to: ImportRule,
    },
    Block {
        to: Vec<String>,
    },
    Confirm {
        to: Vec<String>,
    },
    Checks {
        to: Vec<CheckRule>,
    },
    /// An empty pattern allows any title.
    TitlePattern {
        to: String,
    },
    Level {
        rule: Rule,
        to: RuleLevel,
    },
    /// With none, routing is off.
    FollowUp {
        to: Option<FollowUp>,
    },
    /// Takes back a mark of "not a secret".
    Suspect {
        fingerprint: String,
    },
}

impl PolicyForm {
    pub fn of(toml: &str) -> Result<Self> {
        let policy = Policy::parse(toml)?;
        let row = |&rule: &Rule| {
            let level = policy.level_of(rule);
            let usual = rule.default_level().into();
            Some(RuleRow { rule, about: rule.about()?.to_owned(), level, usual })
        };
        let [block, confirm] = [&policy.block, &policy.confirm]
            .map(|patterns| patterns.iter().map(|pattern| pattern.get_ref().clone()).collect());
        let rules = Rule::VARIANTS.iter().filter_map(row).collect();
        let follow_up = policy.follow_up().cloned();
        let title_pattern = policy.title_pattern.as_ref().map(|it| it.get_ref().clone()).unwrap_or_default();
        let checks = policy.checks().cloned().collect();
        let Policy { target, imports, not_secret, .. } = policy;
        Ok(Self { target, imports, block, confirm, title_pattern, rules, not_secret, follow_up, checks })
    }
}

/// Makes the forms' changes, all or none. They are made in `toml` if the owner has edited that too, and
/// otherwise in the stored policy.
pub fn change_policy(
    home: &Home,
    id: RepositoryId,
    toml: Option<&str>,
    changes: &[PolicyChange],
) -> Result<()> {
    replace(home, id, "Changed the policy", |stored| {
        let toml = toml.unwrap_or(stored);
        if changes.is_empty() {
            return Ok(toml.to_owned());
        }
        edited(toml, |policy| changes.iter().for_each(|change| change.apply(policy)))
    })
}

impl PolicyChange {
    fn apply(&self, policy: &mut DocumentMut) {
        match self {
            Self::Target { to } => document::set(policy.as_table_mut(), "target", to.to_string()),
            Self::Imports { to } => document::set(policy.as_table_mut(), "imports", to.to_string()),
            Self::Block { to } => document::set_list(policy, "block", to),
            Self::Confirm { to } => document::set_list(policy, "confirm", to),
            Self::TitlePattern { to } if to.trim().is_empty() => drop(policy.remove("title_pattern")),
            Self::TitlePattern { to } => document::set(policy.as_table_mut(), "title_pattern", to),
            Self::Level { rule, to } => document::set_level(policy, *rule, *to),
            Self::FollowUp { to } => document::set_follow_up(policy, to.as_ref()),
            Self::Checks { to } => document::set_checks(policy, to),
            Self::Suspect { fingerprint } => document::unmark(policy, fingerprint),
        }
    }
}
