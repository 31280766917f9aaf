//! Which of a checkout's edits are new to a change set.
//!
//! A checkout keeps its edits after they are proposed, and can serve several change sets in turn.
//! The anchor is the last snapshot that is spoken for: only what differs from it is new.

use countersign_model::{
    ChangeSetId, ObjectId, Result,
    change_set::{ChangeSet, ChangeSetState},
    proposal::ProposalState,
    version::{Footing, Origin, Version, VersionKey},
};

use super::{CheckoutInput, Composer};

pub(super) struct Anchor {
    pub change_set: ChangeSet,
    pub origin: Origin,
}

impl Composer<'_> {
    pub(super) fn footing(&self, change_set: &ChangeSet, revision: &CheckoutInput) -> Result<Footing> {
        let mut claimed = match revision.last {
            Some(other) if other.id != change_set.id => self.claimed_by(other)?,
            _ => None,
        };
        while let Some(theirs) = claimed.filter(|key| key.change_set_id != change_set.id)
            && self.has_left(revision, &self.home.journal.get(&theirs)?)?
        {
            claimed = self.claimed_before(theirs.change_set_id)?;
        }
        let Some(own) = self.origin_of(change_set.newest())? else {
            return Ok(Footing { anchor: claimed, carried: None });
        };
        let unpublished =
            (change_set.published_version != Some(change_set.version)).then_some(change_set.version);
        if let Some(theirs) = claimed.map(|key| self.origin_of(key)).transpose()?.flatten()
            && theirs.snapshot != own.snapshot
            && self.store.contains(theirs.snapshot, own.snapshot)?
        {
            // The checkout has worked for another change set since, whose edits stay there.
            return Ok(Footing { anchor: claimed, carried: unpublished });
        }
        Ok(match unpublished {
            Some(_) => own.footing,
            None => Footing { anchor: Some(change_set.newest()), carried: None },
        })
    }

    /// The last snapshot whose edits a change set still stands for.
    fn claimed_by(&self, change_set: &ChangeSet) -> Result<Option<VersionKey>> {
        let turned_down = self.newest_proposal(change_set)?.is_some_and(|proposal| {
            matches!(proposal.state(), ProposalState::Rejected | ProposalState::Withdrawn)
        });
        Ok(match (change_set.state(), change_set.published_version) {
            (ChangeSetState::Open, _) if !turned_down => Some(change_set.newest()),
            (ChangeSetState::Open | ChangeSetState::Merged, Some(number)) => {
                Some(change_set.version_key(number))
            }
            _ => self.claimed_before(change_set.id)?,
        })
    }

    fn claimed_before(&self, change_set_id: ChangeSetId) -> Result<Option<VersionKey>> {
        Ok(self.origin_of(VersionKey { change_set_id, number: 1 })?.and_then(|origin| origin.footing.anchor))
    }

    /// Whether the checkout has put another task's edits away, by a stash or a switch of branch.
    /// Measured against that task's snapshot, their absence would count as undoing them.
    fn has_left(&self, revision: &CheckoutInput, task: &Version) -> Result<bool> {
        let Some(origin) = &task.origin else { return Ok(false) };
        let mut put_away = !self.store.contains(revision.snapshot.head, origin.head)?;
        for path in task.files.iter().map(|file| &file.path).filter(|path| revision.covers(path)) {
            let entry = |tree| self.store.entry(tree, path);
            let (before, edited) = (entry(origin.snapshot_base)?, entry(origin.snapshot)?);
            // An imported file, or a colleague's, was never in the checkout.
            if before == edited {
                continue;
            }
            let now = entry(revision.snapshot.tree)?;
            if now == edited {
                return Ok(false);
            }
            put_away |= now == before;
        }
        Ok(put_away)
    }

    /// The anchor, unless the checkout has since pulled what became of it. Git's own history then
    /// says what is new.
    pub(super) fn anchor(&self, footing: Footing, own: &ChangeSet, head: ObjectId) -> Result<Option<Anchor>> {
        let Some(key) = footing.anchor else { return Ok(None) };
        let Some(origin) = self.origin_of(key)? else { return Ok(None) };
        let change_set: ChangeSet = self.home.journal.get(&key.change_set_id)?;
        let landed = match change_set.published_version {
            Some(number) if change_set.id == own.id => {
                Some(self.home.journal.get::<Version>(&change_set.version_key(number))?.composition)
            }
            _ => change_set.merged_as().filter(|commit| self.store.has_commit(*commit)),
        };
        let pulled = match landed {
            Some(landed) => {
                self.store.contains(head, landed)? && !self.store.contains(origin.snapshot, landed)?
            }
            None => false,
        };
        let origin = Origin { snapshot: origin.amended.unwrap_or(origin.snapshot), ..origin };
        Ok((!pulled).then_some(Anchor { change_set, origin }))
    }

    fn origin_of(&self, key: VersionKey) -> Result<Option<Origin>> {
        Ok(self.home.journal.find::<Version>(&key)?.and_then(|version| version.origin))
    }
}
