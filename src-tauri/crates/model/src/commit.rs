//! Commit identities and settings, and commits as a card lists them.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ObjectId, Time, hook::Hook};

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

/// What git would do on a commit in the clone, as it was last read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GitConfig {
    pub identity: Identity,
    /// The value of `commit.gpgsign`.
    pub sign: bool,
    pub hooks: Vec<Hook>,
    /// When the identity last changed, or signing was turned off. An agent can do both.
    pub changed_at: Option<Time>,
}

impl Default for GitConfig {
    fn default() -> Self {
        let identity = Identity { name: "Owner".to_owned(), email: NO_IDENTITY.to_owned() };
        Self { identity, sign: false, hooks: Vec::new(), changed_at: None }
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
        if self.is_by_owner() {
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
