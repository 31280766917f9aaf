//! Finds the reference of a version: the checkout as it would be now, had the agent made no edit since.

use countersign_git::delta::Delta;
use countersign_model::{
    Error, ObjectId, Result,
    change_set::ChangeSet,
    version::{Origin, Version},
};

use super::CheckoutComposer;
use crate::compose::{Composer, target::Target};

/// Two private commits. The edits from `reference` to the checkout are made on `start`.
#[derive(Clone, Copy)]
pub(super) struct Basis {
    pub reference: ObjectId,
    pub start: ObjectId,
    /// Whether the version is to have the commit of the target that the checkout stands on.
    pub takes_floor: bool,
}

impl CheckoutComposer<'_> {
    /// Returns the basis for adding to a change set's own version.
    ///
    /// If the version conflicts with what the checkout has pulled, only the whole checkout resolves that. A card with
    /// less of it stays on its old base.
    pub(super) fn basis_of(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        target: &Target,
        is_whole: bool,
    ) -> Result<Basis> {
        let snapshot = version.origin.as_ref().map(|origin| (origin.snapshot, origin.snapshot_base));
        let basis =
            self.basis(version, Composer::start_of(change_set, version), snapshot, target, is_whole)?;
        self.with_lower_updates(change_set, basis)
    }

    /// Returns the bases for stacking on a version, the better one first.
    ///
    /// Its snapshot is the exact reference, but may have edits that the version lacks, as after unstacking. Those must
    /// be on the new card, so the reference then has only what both have.
    pub(super) fn bases_of_parent(
        &self,
        parent: &ChangeSet,
        version: &Version,
        target: &Target,
    ) -> Result<Vec<Basis>> {
        let mut snapshots = Vec::new();
        match &version.origin {
            None => snapshots.push(Some((version.composition, version.target_base()))),
            Some(origin) => {
                if origin.target != version.target || self.has_all(version, origin)? {
                    snapshots.push(Some((origin.snapshot, origin.snapshot_base)));
                }
                snapshots.extend(
                    self.common_edits(version, origin)?.map(|common| Some((common, origin.snapshot_base))),
                );
            }
        }
        // The checkout may have pulled the branch instead.
        snapshots.extend(parent.branch_tip.map(|_| None));

        let mut bases = Vec::new();
        for snapshot in snapshots {
            let basis = self.basis(version, version.composition, snapshot, target, false)?;
            if basis.takes_floor || !self.is_cut_from(target)? {
                bases.push(self.with_lower_updates(parent, basis)?);
            }
        }
        Ok(bases)
    }

    /// Whether a version has all the edits of its snapshot.
    fn has_all(&self, version: &Version, origin: &Origin) -> Result<bool> {
        let edits = Delta { from: origin.snapshot_base, to: origin.snapshot };
        Ok(edits.presence(&self.composer.store, version.tree, |_| true)?.missing.is_empty())
    }

    /// Returns a version's snapshot without the edits that the version lacks. `None` if there are none, or if they
    /// cannot be told from what only the version has.
    fn common_edits(&self, version: &Version, origin: &Origin) -> Result<Option<ObjectId>> {
        let store = &self.composer.store;
        let union = store.merge_trees(origin.snapshot_base, version.tree, origin.snapshot)?;
        let common = store.merge_trees(union.tree, origin.snapshot, version.tree)?;
        let is_found =
            union.is_clean() && common.is_clean() && common.tree != store.tree_of(origin.snapshot)?;
        is_found.then(|| self.composer.commit(common.tree, &[origin.snapshot])).transpose()
    }

    /// Brings a start and its snapshot, which is given with its base, up to what the checkout has pulled since.
    fn basis(
        &self,
        version: &Version,
        first_start: ObjectId,
        snapshot: Option<(ObjectId, ObjectId)>,
        target: &Target,
        is_whole: bool,
    ) -> Result<Basis> {
        let composer = self.composer;
        let store = &composer.store;
        let head = self.input.snapshot.head;

        // The target goes into the start first where it can. Otherwise merged work that the snapshot has and the
        // start lacks would seem to be removed from it.
        let mut start = first_start;
        let mut shared = self.floor;
        let mut takes_floor = self.is_cut_from(target)?;
        if takes_floor {
            match composer.try_merge(start, self.floor)? {
                Some(merged) => start = merged,
                None if is_whole => shared = store.merge_base(start, self.floor)?.unwrap_or(self.floor),
                None => takes_floor = false,
            }
        }
        if takes_floor && store.contains(head, first_start)? {
            return Ok(Basis { reference: start, start, takes_floor });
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
        Ok(Basis { reference: composer.commit(tree, &[reference, shared])?, start, takes_floor })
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

    /// Adds to the reference what the checkout has since proposed for the change sets below, once the start has that.
    fn with_lower_updates(&self, change_set: &ChangeSet, mut basis: Basis) -> Result<Basis> {
        let composer = self.composer;
        let store = &composer.store;
        let newer = self.input.recent.iter().filter(|other| other.composed_seq > change_set.composed_seq);
        for other in newer.rev() {
            let version = match other.merged_as() {
                Some(_) => composer.published_version(other)?,
                None => self.live_version(other)?,
            };
            let Some(Version { composition, origin: Some(origin), removed: None, .. }) = version else {
                continue;
            };
            let is_in_start =
                |commit| Ok::<_, Error>(store.has_commit(commit) && store.contains(basis.start, commit)?);
            if !is_in_start(other.merged_as().unwrap_or(composition))? {
                continue;
            }
            let tree = store.merge_commits(origin.snapshot, basis.reference)?.tree;
            let update = Delta { from: basis.reference, to: tree };
            let is_held = |tree| {
                Ok::<_, Error>(
                    update.presence(store, tree, |path| self.input.covers(path))?.missing.is_empty(),
                )
            };
            if is_held(self.files)? && is_held(basis.start)? {
                basis.reference = composer.commit(tree, &[basis.reference, origin.snapshot])?;
            }
        }
        Ok(basis)
    }

    /// Takes out of the reference the edits that the checkout does not have, so that they stay on the card.
    pub(super) fn without_missing(&self, basis: Basis) -> Result<Basis> {
        let store = &self.composer.store;
        let filled = Delta { from: self.floor, to: basis.reference }.fill(store, self.files, |_| true)?;
        let tree = store.merge_trees(filled, basis.reference, self.files)?.tree;
        Ok(Basis { reference: self.composer.commit(tree, &[basis.reference])?, ..basis })
    }
}
