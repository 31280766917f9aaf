//! Finds the reference of a version: the checkout as it would be now, had the agent made no edit since.

use countersign_git::delta::Delta;
use countersign_model::{
    ObjectId, Result,
    change_set::{ChangeSet, ChangeSetState},
    version::Version,
};

use super::CheckoutComposer;
use crate::compose::{Composer, Target};

/// Two private commits. The edits from `reference` to the checkout are made on `start`.
#[derive(Clone, Copy)]
pub(super) struct Basis {
    pub reference: ObjectId,
    pub start: ObjectId,
}

impl CheckoutComposer<'_> {
    /// Returns the basis for adding to a change set's own version.
    pub(super) fn basis_of(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        target: &Target,
    ) -> Result<Basis> {
        let snapshot = version.origin.as_ref().map(|origin| (origin.snapshot, origin.snapshot_base));
        let basis = self.basis(version, Composer::start_of(change_set, version), snapshot, target)?;
        self.with_lower_updates(change_set, basis)
    }

    /// Returns the bases for stacking on a version, the better one first.
    ///
    /// Its snapshot is the exact reference, but may have edits that the version lacks, as after unstacking. Those must
    /// be on the new card, so the version's own files stand in for it then.
    pub(super) fn bases_of_parent(
        &self,
        parent: &ChangeSet,
        version: &Version,
        target: &Target,
    ) -> Result<Vec<Basis>> {
        let store = &self.composer.store;
        let mut snapshots = Vec::new();
        if let Some(origin) = version.origin.as_ref().filter(|origin| {
            origin.target != version.target
                || self.has_all(version, origin.snapshot_base, origin.snapshot).unwrap_or(false)
        }) {
            snapshots.push(Some((origin.snapshot, origin.snapshot_base)));
        }
        if version.origin.as_ref().is_none_or(|origin| store.tree_of(origin.snapshot) != Ok(version.tree)) {
            snapshots.push(Some((version.composition, version.target_base())));
        }
        // The checkout may have pulled the branch instead.
        snapshots.extend(parent.branch_tip.map(|_| None));

        let mut bases = Vec::new();
        for snapshot in snapshots {
            let basis = self.basis(version, version.composition, snapshot, target)?;
            if !self.is_cut_from(target)? || store.contains(basis.start, self.floor)? {
                bases.push(self.with_lower_updates(parent, basis)?);
            }
        }
        Ok(bases)
    }

    /// Whether a version has all the edits of a snapshot.
    fn has_all(&self, version: &Version, base: ObjectId, snapshot: ObjectId) -> Result<bool> {
        Ok(Delta { from: base, to: snapshot }
            .presence(&self.composer.store, version.tree, |_| true)?
            .missing
            .is_empty())
    }

    /// Brings a start and its snapshot, which is given with its base, up to what the checkout has pulled since.
    fn basis(
        &self,
        version: &Version,
        first_start: ObjectId,
        snapshot: Option<(ObjectId, ObjectId)>,
        target: &Target,
    ) -> Result<Basis> {
        let composer = self.composer;
        let store = &composer.store;
        let head = self.input.snapshot.head;

        // The target goes into the start first where it can. Otherwise merged work that the snapshot has and the
        // start lacks would seem to be removed from it.
        let mut start = first_start;
        let mut shared = self.floor;
        if self.is_cut_from(target)? {
            start = composer.try_merge(start, self.floor)?.unwrap_or(start);
            shared = store.merge_base(start, self.floor)?.unwrap_or(self.floor);
        }
        if store.contains(head, first_start)? {
            return Ok(Basis { reference: start, start });
        }

        let (mut reference, mut base) = snapshot.unwrap_or((shared, shared));
        if let Some(pulled) = store.merge_base(head, first_start)?
            && !store.contains(self.floor, pulled)?
            && !store.contains(reference, pulled)?
        {
            let tree =
                store.merge_commits(reference, self.tied_to_snapshot(pulled, version, reference)?)?.tree;
            reference = composer.commit(tree, &[reference, pulled])?;
            let pulled_base = composer.base_of(pulled, &self.input.target)?;
            base = if store.contains(pulled_base, base)? { pulled_base } else { base };
        }
        // Where the snapshot conflicts with the target it wins, as the start does, so the checkout's lines decide.
        let tree = store.merge_trees(base, reference, shared)?.tree;
        Ok(Basis { reference: composer.commit(tree, &[reference, shared])?, start })
    }

    /// Returns a commit of a branch, with the snapshot that it was published from as a further parent. A merge with a
    /// later snapshot then finds that one as its base.
    fn tied_to_snapshot(&self, pulled: ObjectId, version: &Version, reference: ObjectId) -> Result<ObjectId> {
        let journal = &self.composer.home.journal;
        let store = &self.composer.store;
        for id in [version.key.change_set_id].into_iter().chain(version.stacked_on()) {
            for card in journal.publications_of(id)?.iter().rev().filter(|card| card.state().is_pushed()) {
                if store.has_commit(card.composition)
                    && store.contains(pulled, card.composition)?
                    && let Some(origin) = journal.version_of(card)?.origin
                    && store.contains(reference, origin.snapshot)?
                {
                    return self.composer.commit(pulled, &[pulled, origin.snapshot]);
                }
            }
        }
        Ok(pulled)
    }

    /// Adds to the reference what the checkout has since proposed for the change sets that this one was built on.
    fn with_lower_updates(&self, change_set: &ChangeSet, mut basis: Basis) -> Result<Basis> {
        let composer = self.composer;
        let store = &composer.store;
        let newer = self.input.recent.iter().take_while(|other| other.composed_seq > change_set.composed_seq);
        for other in
            newer.filter(|other| other.id != self.change_set.id).collect::<Vec<_>>().into_iter().rev()
        {
            let Some(snapshot) = self.lower_snapshot(change_set, other, basis.reference)? else { continue };
            let tree = store.merge_commits(snapshot, basis.reference)?.tree;
            let update = Delta { from: basis.reference, to: tree };
            if update.presence(store, self.files, |path| self.input.covers(path))?.missing.is_empty() {
                basis.reference = composer.commit(tree, &[basis.reference, snapshot])?;
            }
        }
        Ok(basis)
    }

    /// Returns the newest snapshot of `other`, if the reference descends from an earlier one.
    fn lower_snapshot(
        &self,
        change_set: &ChangeSet,
        other: &ChangeSet,
        reference: ObjectId,
    ) -> Result<Option<ObjectId>> {
        let journal = &self.composer.home.journal;
        let number = match other.state() {
            ChangeSetState::Open => journal.live_version(other)?,
            ChangeSetState::Merged => other.published_version,
            ChangeSetState::Closed | ChangeSetState::Abandoned => None,
        };
        let origin_of = |change_set: &ChangeSet, number| {
            journal.get::<Version>(&change_set.version_key(number)).map(|it| (it.seq, it.origin))
        };
        let Some(number) = number else { return Ok(None) };
        let ((first_seq, Some(first)), (_, Some(newest))) = (origin_of(other, 1)?, origin_of(other, number)?)
        else {
            return Ok(None);
        };
        let is_lower = first_seq < origin_of(change_set, 1)?.0
            && self.composer.store.contains(reference, first.snapshot)?;
        Ok(is_lower.then_some(newest.snapshot))
    }

    /// Takes out of the reference the edits that the checkout does not have, so that they stay on the card.
    pub(super) fn without_missing(&self, basis: Basis) -> Result<Basis> {
        let store = &self.composer.store;
        let filled = Delta { from: self.floor, to: basis.reference }.fill(store, self.files)?;
        let tree = store.merge_trees(filled, basis.reference, self.files)?.tree;
        Ok(Basis { reference: self.composer.commit(tree, &[basis.reference])?, ..basis })
    }
}
