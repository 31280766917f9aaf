//! Keeps the lines that the owner has left out off the cards of a checkout that still has them.

use std::slice;

use countersign_git::{
    delta::{Delta, file_at},
    diff,
};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    file::Entry,
    finding::{Finding, Rule},
    version::{LeftOut, Version},
};

use super::{CheckoutInput, Composer};

/// How many of a checkout's change sets pass their amendments on.
pub const SEARCHED_CHANGE_SETS: usize = 10;

impl Composer<'_> {
    /// Returns the checkout's files without the lines that are left out, and updates `own` to what those are now.
    /// It also returns a finding for each file whose dropped lines have been rewritten.
    /// `floor` is the pushed commit that the checkout stands on.
    pub(super) fn mask_left_out(
        &self,
        (change_set, basis): (&ChangeSet, Option<&Version>),
        input: &CheckoutInput,
        floor: ObjectId,
        own: &mut Vec<LeftOut>,
    ) -> Result<(ObjectId, Vec<Finding>)> {
        let all = input.snapshot.tree;
        let own_count = own.len();
        self.inherit_left_out(change_set, basis, input, own)?;

        let mut masked = all;
        let mut kept = Vec::new();
        let mut findings = Vec::new();
        for (index, mut file) in own.drain(..).enumerate() {
            if input.covers(&file.path) {
                self.follow_rename(masked, &mut file, floor)?;
                let (without, rewritten) = self.without_unless_rewritten(masked, &file, floor)?;
                let is_rewritten = rewritten.is_some();
                findings.extend(rewritten);
                if without != masked {
                    file.base =
                        self.commit(self.with_files(floor, slice::from_ref(&file), without)?, &[floor])?;
                    file.held_in =
                        self.commit(self.with_files(floor, slice::from_ref(&file), all)?, &[file.base])?;
                    file.findings.clear();
                } else if index >= own_count || is_rewritten {
                    // The edits are undone. A change set's own stay out, in case they were only stashed.
                    continue;
                }
                masked = without;
            }
            kept.push(file);
        }
        *own = kept;
        Ok((masked, findings))
    }

    /// Adds what the owner has left out of the checkout's other change sets, unless this one has those lines.
    fn inherit_left_out(
        &self,
        change_set: &ChangeSet,
        basis: Option<&Version>,
        input: &CheckoutInput,
        own: &mut Vec<LeftOut>,
    ) -> Result<()> {
        let last_seq = input.recent.first().map_or(0, |last| last.composed_seq);
        let mut has_seen_branch = false;
        for (index, other) in input.recent.iter().enumerate().take(SEARCHED_CHANGE_SETS) {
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

    /// Returns a file with its left-out lines and without them, both moved on to what the checkout has pulled since.
    fn both_ways(&self, file: &LeftOut, path: &str, floor: ObjectId) -> Result<[Option<Entry>; 2]> {
        let store = &self.store;
        let old_floor = store.merge_base(file.base, floor)?.unwrap_or(floor);
        let at = |tree| file_at(store, tree, path);
        let (without, _) = store.merge_file(path, [at(old_floor)?, at(floor)?, at(file.base)?])?;
        let (with, _) = store.merge_file(path, [at(file.base)?, at(file.held_in)?, without])?;
        Ok([with, without])
    }

    /// Moves left-out lines to the new path of their file, if `tree` has renamed it.
    pub(super) fn follow_rename(&self, tree: ObjectId, file: &mut LeftOut, floor: ObjectId) -> Result<()> {
        let store = &self.store;
        if file.old_path.is_some() || file_at(store, tree, &file.path)?.is_some() {
            return Ok(());
        }
        let [with @ Some(_), without @ Some(_)] = self.both_ways(file, &file.path, floor)? else {
            return Ok(());
        };
        let floor_with = |path: &str, entry| store.edited(store.tree_of(floor)?, &[(path, entry)]);
        let changes = diff::changes(store, floor_with(&file.path, with)?, tree)?;
        if let Some(renamed) = changes.into_iter().find(|it| it.old_path.as_ref() == Some(&file.path)) {
            file.path = renamed.path;
            file.base = self.commit(floor_with(&file.path, without)?, &[floor])?;
            file.held_in = self.commit(floor_with(&file.path, with)?, &[file.base])?;
        }
        Ok(())
    }

    /// Like [`Self::without`], but dropped lines that the agent has rewritten stay, with a finding. They may be half
    /// of a new change.
    pub(super) fn without_unless_rewritten(
        &self,
        tree: ObjectId,
        file: &LeftOut,
        floor: ObjectId,
    ) -> Result<(ObjectId, Option<Finding>)> {
        if !file.is_partial {
            return Ok((self.without(tree, file, floor)?, None));
        }
        let path = file.path.as_str();
        let [with, without] = self.both_ways(file, path, floor)?;
        let now = file_at(&self.store, tree, path)?;
        let (entry, conflict) = self.store.merge_file(path, [with, now, without])?;
        let message = "The agent has rewritten lines that you dropped. The card has its new ones.";
        let finding = conflict.filter(|_| now.is_some()).map(|conflict| {
            Finding::new(Rule::RewrittenDrop, path, None, message).with_excerpt(&conflict.excerpt("the drop"))
        });
        Ok((if entry == now { tree } else { self.store.edited(tree, &[(path, entry)])? }, finding))
    }

    /// Returns `tree` without a file's left-out lines, even where they have been edited again.
    pub(super) fn without(&self, mut tree: ObjectId, file: &LeftOut, floor: ObjectId) -> Result<ObjectId> {
        let store = &self.store;
        for path in file.paths() {
            let [with, without] = self.both_ways(file, path, floor)?;
            let now = file_at(store, tree, path)?;
            let is_deletion_undone = with.is_none() && now.is_some();
            let (entry, _) = store.merge_file(path, [with, without, now])?;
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
