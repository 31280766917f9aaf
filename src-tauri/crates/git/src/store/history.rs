//! Ancestry queries.

use countersign_model::{ObjectId, Result, commit::CommitLine, text};
use git2::ErrorCode;

use super::Store;
use crate::libgit2::{InStore, ToGit, object_id, store_error};

impl Store {
    pub fn has_commit(&self, id: ObjectId) -> bool {
        self.git.find_commit(id.to_git()).is_ok()
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: ObjectId, commit: ObjectId) -> Result<bool> {
        Ok(tip == commit || self.git.graph_descendant_of(tip.to_git(), commit.to_git()).in_store()?)
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        match self.git.merge_base(one.to_git(), other.to_git()) {
            Ok(base) => Ok(Some(object_id(base))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(store_error(error)),
        }
    }

    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(self.git.find_commit(commit.to_git()).in_store()?.parent_ids().map(object_id).collect())
    }

    /// Returns the commits that `tip` contains and none of `known` does, newest first.
    pub fn commits_beyond(
        &self,
        tip: ObjectId,
        known: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let mut walk = self.git.revwalk().in_store()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL).in_store()?;
        walk.push(tip.to_git()).in_store()?;
        for commit in known {
            walk.hide(commit.to_git()).in_store()?;
        }
        walk.map(|commit| Ok(object_id(commit.in_store()?))).collect()
    }

    /// Describes the first of `commits`: as many as a card has room for.
    pub fn lines(&self, commits: &[ObjectId]) -> Result<Vec<CommitLine>> {
        let describe = |oid: &ObjectId| {
            let commit = self.git.find_commit(oid.to_git()).in_store()?;
            let short = |bytes: &[u8]| text::shortened(&text::readable(bytes), 100);
            let author = short(commit.author().name_bytes());
            Ok(CommitLine { oid: *oid, author, subject: short(commit.summary_bytes().unwrap_or_default()) })
        };
        commits.iter().take(CommitLine::LISTED).map(describe).collect()
    }

    /// Writes a commit with another tree and parent, and the author and message of `commit`, as a rebase does.
    pub fn rewritten(&self, commit: ObjectId, tree: ObjectId, parent: ObjectId) -> Result<ObjectId> {
        let old = self.git.find_commit(commit.to_git()).in_store()?;
        let parent = self.git.find_commit(parent.to_git()).in_store()?;
        let message = text::readable(old.message_raw_bytes());
        let new = self.git.commit(
            None,
            &old.author(),
            &old.committer(),
            &message,
            &self.find_tree(tree)?,
            &[&parent],
        );
        Ok(object_id(new.in_store()?))
    }

    /// Returns those of `commits` that no other one contains, each once and in the same order.
    pub fn independent(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut kept: Vec<ObjectId> = Vec::new();
        'commits: for &commit in commits {
            for &other in commits {
                if kept.contains(&commit) || (other != commit && self.contains(other, commit)?) {
                    continue 'commits;
                }
            }
            kept.push(commit);
        }
        Ok(kept)
    }
}
