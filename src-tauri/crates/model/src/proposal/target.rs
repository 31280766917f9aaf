//! How the target branch relates to a version.

use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// How a commit of the target relates to a version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetFacts {
    /// The commit that the card was drawn with. Only a refusal at the click moves it.
    pub shown: ObjectId,
    pub tip: ObjectId,
    pub contains_base: bool,
    /// The version's files that the target has changed between `shown` and `tip`.
    pub touched_since_shown: Vec<String>,
    /// The version's files that the target has changed since the base.
    pub touched_since_base: Vec<String>,
    /// The files that conflict in a trial merge with `tip`.
    pub conflicts: Vec<String>,
}

impl TargetFacts {
    /// Returns the facts for a target whose tip is the version's own base.
    pub fn at(base: ObjectId) -> Self {
        Self {
            shown: base,
            tip: base,
            contains_base: true,
            touched_since_shown: Vec::new(),
            touched_since_base: Vec::new(),
            conflicts: Vec::new(),
        }
    }
}
