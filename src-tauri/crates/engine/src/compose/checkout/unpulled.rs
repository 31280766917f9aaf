//! A checkout's work that has been merged, and that the checkout has not pulled.
//!
//! Those lines stay, whether or not the checkout still has them: their absence cannot be told from a stash.

use std::collections::HashSet;

use countersign_git::{delta::Delta, store::Store};
use countersign_model::{ObjectId, Result, change_set::ChangeSet};

use crate::compose::{Composer, Target};

/// The merged work, the newest first.
pub struct Unpulled(pub Vec<MergedWork>);

pub struct MergedWork {
    pub change_set: ChangeSet,
    pub edits: Delta,
    /// The checkout's HEAD when the work was proposed.
    pub head: ObjectId,
    snapshot: ObjectId,
    merged_as: ObjectId,
}

impl Unpulled {
    /// Finds it among the `recent` change sets of a checkout, which is on `branch` at `floor` and has `files`.
    pub fn find(
        composer: &Composer,
        recent: &[ChangeSet],
        (branch, files): (&str, ObjectId),
        floor: ObjectId,
        target: &Target,
    ) -> Result<Self> {
        let store = &composer.store;
        let mut found: Vec<MergedWork> = Vec::new();
        if recent.iter().all(|change_set| change_set.merged_as().is_none()) {
            return Ok(Self(found));
        }
        let ahead = store.commits_beyond(target.tip, [floor])?;
        let is_ahead: HashSet<_> = ahead.iter().collect();
        let mut merged: Vec<_> = recent
            .iter()
            .filter_map(|it| Some((it, it.merged_as().filter(|commit| is_ahead.contains(commit))?)))
            .collect();
        merged.sort_by_cached_key(|(_, merged_as)| ahead.iter().position(|commit| commit == merged_as));

        'merged: for (change_set, merged_as) in merged {
            let Some(version) = composer.published_version(change_set)?.filter(|it| it.removed.is_none())
            else {
                continue;
            };
            let Some(origin) = &version.origin else { continue };
            for newer in found.iter().filter(|newer| newer.edits.to == newer.snapshot) {
                if store.contains(newer.snapshot, origin.snapshot)? {
                    continue 'merged;
                }
            }
            let mut edits = Delta { from: origin.snapshot_base, to: origin.snapshot };
            // A snapshot can have edits that were not published with it, as after unstacking.
            if !edits.presence(store, version.tree, |_| true)?.missing.is_empty() {
                edits = Delta { from: version.base, to: version.tree };
            }
            let is_same_branch = origin.checkout.branch.as_deref().is_none_or(|own| own == branch);
            if is_same_branch || !edits.presence(store, files, |_| true)?.held.is_empty() {
                found.push(MergedWork {
                    change_set: change_set.clone(),
                    edits,
                    head: origin.head,
                    snapshot: origin.snapshot,
                    merged_as,
                });
            }
        }
        Ok(Self(found))
    }

    /// Returns the oldest commit of the target that has all of it.
    pub fn merged_as(&self) -> Option<ObjectId> {
        self.0.first().map(|work| work.merged_as)
    }

    /// Returns `tree` with whatever it lacks of the merged work.
    pub fn fill(&self, store: &Store, tree: ObjectId) -> Result<ObjectId> {
        self.0.iter().try_fold(store.tree_of(tree)?, |tree, work| work.edits.fill(store, tree))
    }

    /// Returns the snapshots of the merged work that `files` has whole.
    pub fn snapshots_held_by(&self, store: &Store, files: ObjectId) -> Result<Vec<ObjectId>> {
        let mut held = Vec::new();
        for work in &self.0 {
            if work.edits.presence(store, files, |_| true)?.missing.is_empty() {
                held.push(work.snapshot);
            }
        }
        Ok(held)
    }
}
