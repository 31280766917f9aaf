//! A checkout's work that has been merged, and that the checkout has not pulled.
//!
//! Those lines stay, whether or not the checkout still has them: their absence cannot be told from a stash. The one
//! exception is a file that still has some of them uncommitted, which no stash or reset leaves.

use std::collections::HashSet;

use countersign_git::{
    checkout::Checkout,
    delta::{Delta, Renames},
    diff,
    store::Store,
};
use countersign_model::{ObjectId, Result, change_set::ChangeSet, version::Origin};

use crate::compose::{Composer, Target};

/// The merged work, the newest first.
pub struct Unpulled(pub Vec<MergedWork>);

pub struct MergedWork {
    pub change_set: ChangeSet,
    pub edits: Delta,
    /// The edits of an earlier version, if the checkout's branch is built on that one.
    earlier: Option<Delta>,
    /// A file that resembles one of these is a rename only if the checkout is known to have had that one.
    pub renames: Renames,
    /// The checkout's HEAD when the work was proposed.
    pub head: ObjectId,
    /// The files in which the checkout has taken back some of it on purpose.
    pub taken_back: Vec<String>,
    pub snapshot: ObjectId,
    merged_as: ObjectId,
}

impl MergedWork {
    fn stays_in(&self, path: &str) -> bool {
        self.taken_back.iter().all(|file| file != path)
    }
}

impl Unpulled {
    /// Finds it among the `recent` change sets of a checkout, which is on `branch` at `head` and has `files`.
    pub fn find(
        composer: &Composer,
        recent: &[ChangeSet],
        (checkout, branch, head, files): (&Checkout, &str, ObjectId, ObjectId),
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
            let was_committed = store.tree_of(origin.head)? == store.tree_of(origin.snapshot)?;
            let has_kept_it = store.contains(head, origin.head)?
                && (was_committed || origin.resets.is_none() || origin.resets == Some(checkout.resets()?));
            let renames = if has_kept_it { Renames::Followed } else { Renames::Ignored };
            let presence = edits.presence_with(renames, store, files, |_| true)?;
            let earlier = earlier_version(composer, change_set, origin, (head, floor))?;
            if is_same_branch || earlier.is_some() || !presence.held.is_empty() {
                let is_partly_held = |path: &str| {
                    [&presence.held, &presence.missing].iter().all(|paths| paths.iter().any(|it| it == path))
                };
                let taken_back =
                    Delta { from: head, to: edits.to }.presence(store, files, is_partly_held)?.held;
                found.push(MergedWork {
                    change_set: change_set.clone(),
                    edits,
                    earlier,
                    renames,
                    head: origin.head,
                    taken_back,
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
        self.0.iter().try_fold(store.tree_of(tree)?, |tree, work| {
            work.edits.fill_with(work.renames, store, tree, |_| true)
        })
    }

    /// Like [`Self::fill`], for the checkout's own files.
    pub fn fill_checkout(&self, store: &Store, tree: ObjectId) -> Result<ObjectId> {
        self.0.iter().try_fold(store.tree_of(tree)?, |tree, work| {
            let tree = match work.earlier {
                Some(earlier) => {
                    // The two versions can stand on different commits of the target, whose changes are no part of this.
                    let mut own = diff::changed_paths(store, work.edits.from, work.edits.to)?;
                    own.extend(diff::changed_paths(store, earlier.from, earlier.to)?);
                    Delta { from: earlier.to, to: work.edits.to }
                        .fill(store, tree, |path| own.contains(path))?
                }
                None => tree,
            };
            work.edits.fill_with(work.renames, store, tree, |path| work.stays_in(path))
        })
    }

    /// Returns the snapshots of the merged work that `files` has whole.
    pub fn snapshots_held_by(&self, store: &Store, files: ObjectId) -> Result<Vec<ObjectId>> {
        let mut held = Vec::new();
        for work in &self.0 {
            if work
                .edits
                .presence_with(work.renames, store, files, |path| work.stays_in(path))?
                .missing
                .is_empty()
            {
                held.push(work.snapshot);
            }
        }
        Ok(held)
    }
}

/// Returns the edits of the newest earlier version whose commit `head` has, unless it has the merged one's. The upper
/// branch of a stack is like that once the lower one has been revised.
fn earlier_version(
    composer: &Composer,
    change_set: &ChangeSet,
    merged: &Origin,
    (head, floor): (ObjectId, ObjectId),
) -> Result<Option<Delta>> {
    let store = &composer.store;
    if store.contains(head, merged.head)? {
        return Ok(None);
    }
    for card in composer.home.journal.publications_of(change_set.id)?.iter().rev() {
        let version = composer.home.journal.version_of(card)?;
        if let Some(origin) = version.origin.filter(|_| version.removed.is_none())
            && store.contains(head, origin.head)?
            && !store.contains(floor, origin.head)?
        {
            return Ok(Some(Delta { from: origin.snapshot_base, to: origin.head }));
        }
    }
    Ok(None)
}
