//! A policy as the window's forms show it, and the changes that they can make.

use countersign_journal::Home;
use countersign_model::{
    RepositoryId, Result,
    finding::Rule,
    policy::{FollowUp, ImportRule, NotSecret, Policy, RuleLevel, TargetRule},
};
use serde::{Deserialize, Serialize};
use specta::Type;
use strum::VariantArray;

use super::{document, edit_policy};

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
    Patterns {
        block: Vec<String>,
        confirm: Vec<String>,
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
        let Policy { target, imports, not_secret, .. } = policy;
        Ok(Self { target, imports, block, confirm, title_pattern, rules, not_secret, follow_up })
    }
}

pub fn change_policy(home: &Home, id: RepositoryId, change: &PolicyChange) -> Result<()> {
    edit_policy(home, id, "Changed the policy", |policy| match change {
        PolicyChange::Target { to } => document::set(policy.as_table_mut(), "target", to.to_string()),
        PolicyChange::Imports { to } => document::set(policy.as_table_mut(), "imports", to.to_string()),
        PolicyChange::Patterns { block, confirm } => {
            document::set_list(policy, "block", block);
            document::set_list(policy, "confirm", confirm);
        }
        PolicyChange::TitlePattern { to } if to.trim().is_empty() => drop(policy.remove("title_pattern")),
        PolicyChange::TitlePattern { to } => document::set(policy.as_table_mut(), "title_pattern", to),
        PolicyChange::Level { rule, to } => document::set_level(policy, *rule, *to),
        PolicyChange::FollowUp { to } => document::set_follow_up(policy, to.as_ref()),
        PolicyChange::Suspect { fingerprint } => document::unmark(policy, fingerprint),
    })
}
