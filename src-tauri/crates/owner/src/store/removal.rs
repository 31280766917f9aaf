//! Rewrites versions so that none needs the files of one that is removed.
//!
//! A later proposal from a checkout is measured against an earlier version's snapshot, so every snapshot must
//! stay readable. A removed version gets one in which the checkout has made no edit.

use std::collections::{HashMap, HashSet};

use countersign_git::{diff, store::Store};
use countersign_model::{
    ObjectId, Result,
    version::{StackBase, Version},
};

/// Makes a removed version name none of its own commits.
pub fn drop_own_edits(version: &mut Version) {
    let base = version.target_base();
    version.base = base;
    version.stack = version.stack.map(|stack| StackBase { commit: base, ..stack });
    for file in &mut version.amendments.left_out {
        file.base = base;
        file.held_in = base;
    }
    if let Some(origin) = &mut version.origin {
        origin.snapshot = base;
        origin.snapshot_base = base;
        origin.head = base;
        // The same files are new work now.
        origin.fingerprint.clear();
    }
}

/// Takes removed files out of the snapshots that other versions have of the same checkout.
pub struct Scrubber<'a> {
    store: &'a Store,
    /// By path, the contents that only removed versions have.
    unwanted: HashMap<String, HashSet<ObjectId>>,
    /// The private commit that takes the place of each one that was rewritten.
    replaced: HashMap<ObjectId, ObjectId>,
}

impl<'a> Scrubber<'a> {
    pub fn new<'v>(
        store: &'a Store,
        removed: impl Iterator<Item = &'v Version>,
        stored: impl Iterator<Item = &'v Version>,
    ) -> Self {
        let wanted: HashSet<_> =
            stored.flat_map(|version| &version.files).filter_map(|file| Some(file.new?.id)).collect();
        let mut unwanted = HashMap::<_, HashSet<_>>::new();
        for file in removed.flat_map(|version| &version.files) {
            let [old, new] = [file.old, file.new].map(|side| side.map(|entry| entry.id));
            if let Some(new) = new.filter(|new| Some(*new) != old && !wanted.contains(new)) {
                unwanted.entry(file.path.clone()).or_default().insert(new);
            }
        }
        Self { store, unwanted, replaced: HashMap::new() }
    }

    /// Records that a removed version was rewritten from `before` to `after`. Later snapshots have its
    /// snapshot as a parent.
    pub fn record_removed(&mut self, before: &Version, after: &Version) {
        if let Some((before, after)) = before.origin.as_ref().zip(after.origin.as_ref()) {
            self.replaced.insert(before.snapshot, after.snapshot);
        }
    }

    /// Removes the unwanted files from a version's snapshots. Versions must be passed oldest first.
    pub fn scrub(&mut self, version: &mut Version) -> Result<()> {
        for file in &mut version.amendments.left_out {
            let held = file.paths().collect::<Vec<_>>();
            // It can be an earlier version's commit, which has that version's other files too.
            if self.is_in_history(file.held_in, file.base)? {
                let alone = self.store.grafted(file.base, &held, file.held_in)?;
                let tree = self.without_unwanted(alone, file.base)?;
                file.held_in = self.store.private_commit(tree, &[file.base])?;
            }
        }
        let Some(origin) = &mut version.origin else { return Ok(()) };
        if self.is_in_history(origin.head, origin.snapshot_base)? {
            origin.head = origin.snapshot_base;
        }
        origin.snapshot = self.rewritten(origin.snapshot, origin.snapshot_base)?;
        Ok(())
    }

    /// Whether one of the commits from `base` up to `tip` has a removed file.
    pub fn is_in_history(&self, tip: ObjectId, base: ObjectId) -> Result<bool> {
        for commit in self.store.commits_beyond(tip, [base])? {
            let parent = self.store.parents(commit)?.first().copied().unwrap_or(base);
            if !self.unwanted_paths(commit, parent)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn rewritten(&mut self, commit: ObjectId, base: ObjectId) -> Result<ObjectId> {
        if let Some(replacement) = self.replaced.get(&commit) {
            return Ok(*replacement);
        } else if !self.store.is_private(commit)? {
            return Ok(commit);
        }
        let tree = self.without_unwanted(commit, base)?;
        let parents = self.store.parents(commit)?;
        let new_parents: Vec<_> =
            parents.iter().map(|parent| self.rewritten(*parent, base)).collect::<Result<_>>()?;
        let same = new_parents == parents && tree == self.store.tree_of(commit)?;
        let rewritten = if same { commit } else { self.store.private_commit(tree, &new_parents)? };
        self.replaced.insert(commit, rewritten);
        Ok(rewritten)
    }

    /// Returns the tree with each removed file as `base` has it.
    fn without_unwanted(&self, tree: ObjectId, base: ObjectId) -> Result<ObjectId> {
        let paths = self.unwanted_paths(tree, base)?;
        self.store.grafted(tree, &paths.iter().map(String::as_str).collect::<Vec<_>>(), base)
    }

    fn unwanted_paths(&self, tree: ObjectId, base: ObjectId) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for path in diff::changed_paths(self.store, base, tree)? {
            if let Some(contents) = self.unwanted.get(&path)
                && self.store.entry(tree, &path)?.is_some_and(|entry| contents.contains(&entry.id))
            {
                paths.push(path);
            }
        }
        Ok(paths)
    }
}
