//! Questions about ancestry.

use git2::ErrorCode;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::Store;
use crate::{ObjectId, Result, text};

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

impl Store {
    pub fn has_commit(&self, id: ObjectId) -> bool {
        self.git.find_commit(id.0).is_ok()
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: ObjectId, commit: ObjectId) -> Result<bool> {
        Ok(tip == commit || self.git.graph_descendant_of(tip.0, commit.0)?)
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        match self.git.merge_base(one.0, other.0) {
            Ok(base) => Ok(Some(ObjectId(base))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(self.git.find_commit(commit.0)?.parent_ids().map(ObjectId).collect())
    }

    /// The commits that `tip` contains and none of `known` does, newest first.
    pub fn commits_beyond(
        &self,
        tip: ObjectId,
        known: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let mut walk = self.git.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
        walk.push(tip.0)?;
        for commit in known {
            walk.hide(commit.0)?;
        }
        walk.map(|commit| Ok(ObjectId(commit?))).collect()
    }

    /// Describes the first of `commits`: as many as a card has room for.
    pub fn lines(&self, commits: &[ObjectId]) -> Result<Vec<CommitLine>> {
        let describe = |oid: &ObjectId| {
            let commit = self.git.find_commit(oid.0)?;
            let short = |bytes: &[u8]| text::shortened(&text::readable(bytes), 100);
            let author = short(commit.author().name_bytes());
            Ok(CommitLine { oid: *oid, author, subject: short(commit.summary_bytes().unwrap_or_default()) })
        };
        commits.iter().take(CommitLine::LISTED).map(describe).collect()
    }
}
