//! Commit identities and settings, and commits as a card lists them.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ObjectId;

/// The committer's email address if git has none configured.
pub const NO_IDENTITY: &str = "owner@countersign.invalid";

/// The owner's settings for each commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct CommitStyle {
    pub committer: Identity,
    /// Whether to add a `Signed-off-by` line that names the committer.
    pub sign_off: bool,
    /// Whether to sign the commit, using the owner's own git configuration.
    pub signed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Identity {
    pub name: String,
    pub email: String,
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
