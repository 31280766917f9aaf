//! What brings a published card back to the owner.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Ci, CiState, Post, PostKind};
use crate::{ObjectId, digest, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Setback {
    /// Stays the same for as long as it is the same failure, review or conflict.
    pub id: String,
    pub kind: SetbackKind,
    pub text: String,
    /// Whether the owner has sent it to the agent, or dismissed it.
    pub handled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SetbackKind {
    CiFailed,
    ChangesRequested,
    Conflict,
}

impl Setback {
    fn new(kind: SetbackKind, identity: String, text: String) -> Self {
        Self { id: format!("{:.16}", digest(identity)), kind, text, handled: false }
    }

    pub fn of_ci(ci: &Ci) -> Option<Self> {
        let failed = ci.results.iter().filter(|result| result.state == CiState::Failed);
        let names: Vec<_> = failed.map(|result| &result.name).collect();
        let text = format!("CI failed: {}", text::listed(&names));
        (!names.is_empty()).then(|| Self::new(SetbackKind::CiFailed, format!("ci {}", ci.commit_oid), text))
    }

    /// Returns the requests for changes to this version that their authors have not taken back. `posts` are oldest
    /// first.
    pub fn of_reviews(posts: &[Post], version: u32) -> Vec<Self> {
        let verdicts =
            posts.iter().filter(|post| matches!(post.kind, PostKind::Approval | PostKind::ChangesRequested));
        let latest: BTreeMap<_, _> = verdicts.map(|post| (&post.author, post)).collect();
        let standing = latest
            .into_values()
            .filter(|post| post.kind == PostKind::ChangesRequested && post.version == Some(version));
        let setback = |post: &Post| {
            let text = format!("{} requested changes", text::one_line(&post.author));
            Self::new(SetbackKind::ChangesRequested, format!("review {}", post.id), text)
        };
        standing.map(setback).collect()
    }

    pub fn of_conflict(head: ObjectId, base_name: &str, paths: &[String]) -> Option<Self> {
        let text = format!("It conflicts with {base_name} in {}", text::listed(paths));
        (!paths.is_empty()).then(|| Self::new(SetbackKind::Conflict, format!("conflict {head}"), text))
    }
}
