//! Who makes commits, and how a card lists them.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ObjectId;

/// The committer's address where git has none.
pub const NO_IDENTITY: &str = "owner@countersign.invalid";

/// What the owner puts on each commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct CommitStyle {
    pub committer: Identity,
    /// A `Signed-off-by` line that names the committer.
    pub sign_off: bool,
    /// A signature, made with the owner's own git set-up.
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
    /// As many as a card has room for.
    pub const LISTED: usize = 20;
}
