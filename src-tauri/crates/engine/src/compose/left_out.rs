//! Keeps the lines that the owner has left out off the cards of a checkout that still has them.

use std::slice;

use countersign_git::delta::{Delta, file_at};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    finding::Finding,
    version::{LeftOut, Version},
};

use super::{CheckoutInput, Composer};

impl Composer<'_> {
    /// Returns the checkout's files without the lines that are left out, and updates `own` to what those are now.
    /// `floor` is the pushed commit that the checkout stands on.
    pub(super) fn mask_left_out(
        &self,
        (change_set, basis): (&ChangeSet, Option<&Version>),
        input: &CheckoutInput,
        floor: ObjectId,
        own: &mut Vec<LeftOut>,
    ) -> Result<ObjectId> {
        let all = input.snapshot.tree;
        let own_count = own.len();
        self.inherit_left_out(change_set, basis, input, own)?;

        let mut masked = all;
        let mut kept = Vec::new();
        for (index, mut file) in own.drain(..).enumerate() {
            if input.covers(&file.path) {
                let without = self.without(masked, &file, floor)?;
                if without != masked {
                    file.base =
                        self.commit(self.with_files(floor, slice::from_ref(&file), without)?, &[floor])?;
                    file.held_in =
                        self.commit(self.with_files(floor, slice::from_ref(&file), all)?, &[file.base])?;
                    file.findings.clear();
                } else if index >= own_count {
                    // The edits are undone. A change set's own stay out, in case they were only stashed.
                    continue;
                }
                masked = without;
            }
            kept.push(file);
        }
        *own = kept;
        Ok(masked)
    }

    /// Adds what the owner has left out of the checkout's other change sets, unless this one has those lines.
    fn inherit_left_out(
        &self,
        change_set: &ChangeSet,
        basis: Option<&Version>,
        input: &CheckoutInput,
        own: &mut Vec<LeftOut>,
    ) -> Result<()> {
        const SEARCHED: usize = 10;
        let last_seq = input.recent.first().map_or(0, |last| last.composed_seq);
        let mut has_seen_branch = false;
        for (index, other) in input.recent.iter().enumerate().take(SEARCHED) {
            let Some(version) = self.newest_version(other)? else { continue };
            let is_last_of_branch = !has_seen_branch && input.is_branch_of(&version);
            has_seen_branch |= is_last_of_branch;
            // The last one has inherited from those before it, unless the owner has amended one since.
            if other.id == change_set.id || !(index == 0 || is_last_of_branch || version.seq > last_seq) {
                continue;
            }
            for file in version.amendments.left_out {
                let is_named = basis.is_none() && input.paths.iter().any(|path| path.as_str() == file.path);
                let is_own = match basis.filter(|basis| basis.file(&file.path).is_ok()) {
                    Some(basis) => {
                        let lines = Delta { from: file.base, to: file.held_in };
                        lines.presence(&self.store, basis.tree, |path| path == file.path)?.is_whole()
                    }
                    None => false,
                };
                if !is_named && !is_own && own.iter().all(|known| known.path != file.path) {
                    own.push(file);
                }
            }
        }
        Ok(())
    }

    /// Returns `tree` without a file's left-out lines, even where they have been edited again.
    pub(super) fn without(&self, mut tree: ObjectId, file: &LeftOut, floor: ObjectId) -> Result<ObjectId> {
        let store = &self.store;
        let old_floor = store.merge_base(file.base, floor)?.unwrap_or(floor);
        for path in file.paths() {
            let at = |tree| file_at(store, tree, path);
            // What the checkout has pulled since is not left out, so the change is first moved on to that.
            let (before, _) = store.merge_file(path, [at(old_floor)?, at(floor)?, at(file.base)?])?;
            let (after, _) = store.merge_file(path, [at(file.base)?, at(file.held_in)?, before])?;
            let now = at(tree)?;
            let is_deletion_undone = after.is_none() && now.is_some();
            let (entry, _) = store.merge_file(path, [after, before, now])?;
            if entry != now && !is_deletion_undone {
                tree = store.edited(tree, &[(path, entry)])?;
            }
        }
        Ok(tree)
    }

    /// Returns the tree of `onto`, with these files as `source` has them. One path may lie inside another.
    pub(super) fn with_files(&self, onto: ObjectId, files: &[LeftOut], source: ObjectId) -> Result<ObjectId> {
        let mut paths = files.iter().flat_map(LeftOut::paths);
        paths.try_fold(self.store.tree_of(onto)?, |tree, path| self.store.grafted(tree, &[path], source))
    }
}

/// Moves each finding about a left-out file from `findings` to that file.
pub fn set_findings_aside(findings: &mut Vec<Finding>, files: &mut [LeftOut]) {
    for file in files {
        let own: Vec<_> =
            findings.extract_if(.., |finding| file.paths().any(|path| path == finding.path)).collect();
        file.findings.extend(own);
    }
}
