//! Commit identities and settings, and commits as a card lists them.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ObjectId, Time, git_setting, git_setting::GitSetting, hook::Hook};

/// The committer's email address if git has none configured.
pub const NO_IDENTITY: &str = "owner@countersign.invalid";

/// The owner's settings for each commit. What is `None` follows the clone's git configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct CommitSettings {
    pub committer: Option<Identity>,
    pub author: CommitAuthor,
    /// Whether to add a `Signed-off-by` line that names the committer.
    pub sign_off: bool,
    pub signed: Option<bool>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Type,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum CommitAuthor {
    /// The committer, with a trailer that names the agent.
    #[default]
    Owner,
    Agent,
}

/// What git would do on a commit on the default target in the clone, as it was last read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GitConfig {
    pub identity: Identity,
    /// The value of `commit.gpgsign`.
    pub sign: bool,
    /// The settings of identity and signing, in git's order, if any of them depends on the branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[specta(skip)]
    pub by_branch: Vec<GitSetting>,
    pub hooks: Vec<Hook>,
    /// When the identity last changed, or signing was turned off. An agent can do both.
    pub changed_at: Option<Time>,
}

impl GitConfig {
    /// Returns the identity that git uses on a branch of the clone.
    pub fn identity_on(&self, branch: Option<&str>) -> Identity {
        let value = |key, usual: &str| {
            branch
                .and_then(|branch| git_setting::value_on(&self.by_branch, key, branch))
                .unwrap_or(usual)
                .to_owned()
        };
        Identity {
            name: value("user.name", &self.identity.name),
            email: value("user.email", &self.identity.email),
        }
    }

    /// Whether git signs on a branch of the clone.
    pub fn signs_on(&self, branch: Option<&str>) -> bool {
        branch.filter(|_| !self.by_branch.is_empty()).map_or(self.sign, |branch| {
            git_setting::value_on(&self.by_branch, "commit.gpgsign", branch).is_some_and(git_setting::is_true)
        })
    }
}

impl Default for GitConfig {
    fn default() -> Self {
        let identity = Identity { name: "Owner".to_owned(), email: NO_IDENTITY.to_owned() };
        Self { identity, sign: false, by_branch: Vec::new(), hooks: Vec::new(), changed_at: None }
    }
}

/// How one commit is made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct CommitStyle {
    pub committer: Identity,
    /// `None` for a commit that an agent authored before the owner had the choice. It meets either setting.
    pub author: Option<CommitAuthor>,
    pub sign_off: bool,
    pub signed: bool,
}

impl CommitStyle {
    /// Whether a commit in this style is what `wanted` asks for.
    pub fn meets(&self, wanted: &Self) -> bool {
        Self { author: self.author.or(wanted.author), ..self.clone() } == *wanted
    }

    pub fn is_by_owner(&self) -> bool {
        self.author == Some(CommitAuthor::Owner)
    }

    /// Returns the author of this agent's commit. The reserved domain keeps a provider from crediting an agent's own
    /// commit to somebody's account.
    pub fn author_of(&self, agent: &str) -> Identity {
        if self.is_by_owner() || agent == crate::agent_name::OWNER {
            return self.committer.clone();
        }
        let local: String = agent
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        Identity { name: agent.to_owned(), email: format!("{local}@agents.countersign.invalid") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}

/// A commit, as a card lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CommitLine {
    pub oid: ObjectId,
    pub author: String,
    pub subject: String,
}

impl CommitLine {
    /// The most commits that a card lists.
    pub const LISTED: usize = 20;
}
