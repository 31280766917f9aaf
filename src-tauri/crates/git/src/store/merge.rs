//! Merges as git makes them, which say what a provider would do.

use countersign_model::{ObjectId, Result, file, file::Mode, path};
use countersign_system::os;
use git2::{FileFavor, IndexConflict, IndexEntry, MergeFileInput, MergeFileOptions, MergeOptions};

use super::Store;
use crate::libgit2::{InStore, ToGit, object_id};

/// The bits of an index entry's flags that say which side of a conflict it is.
const STAGE_BITS: u16 = 0x3000;

/// The result of merging two commits.
pub enum Merge {
    /// A commit that contains both sides. It is private unless it is one of them.
    Clean(ObjectId),
    Conflict(Vec<String>),
}

impl Store {
    pub fn merge(&self, ours: ObjectId, theirs: ObjectId) -> Result<Merge> {
        if self.contains(ours, theirs)? {
            return Ok(Merge::Clean(ours));
        }
        if self.contains(theirs, ours)? {
            return Ok(Merge::Clean(theirs));
        }
        let mut index = self.merged_index(ours, theirs)?;
        if index.has_conflicts() {
            return Ok(Merge::Conflict(conflicting_paths(&index)?));
        }
        let tree = object_id(index.write_tree_to(&self.git).in_store()?);
        Ok(Merge::Clean(self.private_commit(tree, &[ours, theirs])?))
    }

    /// Returns the paths where a merge would conflict. Writes no commit.
    pub fn trial_merge(&self, ours: ObjectId, theirs: ObjectId) -> Result<Vec<String>> {
        conflicting_paths(&self.merged_index(ours, theirs)?)
    }

    /// Applies the changes from `base` to `tree` on top of `onto`. Returns the new tree and the conflicting
    /// paths, where `onto` wins.
    pub fn replayed(
        &self,
        tree: ObjectId,
        base: ObjectId,
        onto: ObjectId,
    ) -> Result<(ObjectId, Vec<String>)> {
        if base == onto {
            return Ok((tree, Vec::new()));
        }
        let base = self.find_tree(base)?;
        let ours = self.find_tree(onto)?;
        let theirs = self.find_tree(tree)?;
        let merge =
            |favor| self.git.merge_trees(&base, &ours, &theirs, Some(MergeOptions::new().file_favor(favor)));
        let mut index = merge(FileFavor::Normal).in_store()?;
        let conflicts = conflicting_paths(&index)?;
        if !conflicts.is_empty() {
            index = merge(FileFavor::Ours).in_store()?;
        }
        // The remaining conflicts are on whole files: a deletion, a rename, a mode or a binary.
        Ok((self.resolve_conflicts(index, |conflict| Ok(conflict.our))?, conflicts))
    }

    /// Makes a merge for an agent to finish. Conflicting text gets conflict markers, and any other
    /// conflicting file is taken from `ours`.
    pub fn merge_with_markers(&self, ours: ObjectId, target: ObjectId) -> Result<ObjectId> {
        let index = self.merged_index(ours, target)?;
        let tree = self.resolve_conflicts(index, |IndexConflict { ancestor, our, their }| {
            let text = |side: &Option<IndexEntry>| match side {
                Some(it) if matches!(Mode::from_bits(it.mode as i32), Mode::File | Mode::Executable) => {
                    self.blob(object_id(it.id)).map(|content| Some(content).filter(|it| !file::is_binary(it)))
                }
                _ => Ok(None),
            };
            let (Some(change), Some(target)) = (text(&our)?, text(&their)?) else { return Ok(our) };
            let base = text(&ancestor)?.unwrap_or_default();
            let marked = git2::merge_file(
                MergeFileInput::new().content(&base),
                MergeFileInput::new().content(&change),
                MergeFileInput::new().content(&target),
                Some(MergeFileOptions::new().our_label("the change").their_label("the target")),
            )
            .in_store()?;
            let id = self.write_blob(marked.content())?.to_git();
            Ok(our.map(|entry| IndexEntry { id, ..entry }))
        })?;
        self.private_commit(tree, &[ours, target])
    }

    /// Resolves each conflict with `choose`, and writes the index as a tree.
    pub(super) fn resolve_conflicts(
        &self,
        mut index: git2::Index,
        mut choose: impl FnMut(IndexConflict) -> Result<Option<IndexEntry>>,
    ) -> Result<ObjectId> {
        let conflicts = index.conflicts().in_store()?.collect::<Result<Vec<_>, _>>().in_store()?;
        for conflict in conflicts {
            if let Some(any) =
                conflict.our.as_ref().or(conflict.their.as_ref()).or(conflict.ancestor.as_ref())
            {
                index.conflict_remove(&os::path_from_bytes(&any.path)).in_store()?;
            }
            if let Some(mut chosen) = choose(conflict)? {
                chosen.flags &= !STAGE_BITS;
                index.add(&chosen).in_store()?;
            }
        }
        Ok(object_id(index.write_tree_to(&self.git).in_store()?))
    }

    pub(super) fn merged_index(&self, ours: ObjectId, theirs: ObjectId) -> Result<git2::Index> {
        let ours = self.git.find_commit(ours.to_git()).in_store()?;
        let theirs = self.git.find_commit(theirs.to_git()).in_store()?;
        self.git.merge_commits(&ours, &theirs, None).in_store()
    }
}

fn conflicting_paths(index: &git2::Index) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for conflict in index.conflicts().in_store()? {
        let conflict = conflict.in_store()?;
        let entry = conflict.their.or(conflict.our).or(conflict.ancestor);
        paths.extend(entry.map(|entry| path::escape(&entry.path)));
    }
    Ok(paths)
}
