//! The branch that work is for, and its newest known commit.

use countersign_git::checkout::Snapshot;
use countersign_model::{Code, ObjectId, Result, change_set::ChangeSet, repository::Observation};

use super::Composer;

#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub tip: ObjectId,
}

impl Composer<'_> {
    /// Returns a target's tip as the owner's side last saw it.
    pub fn observed_tip(&self, target: &str) -> Result<Option<ObjectId>> {
        let observation: Observation = self.home.journal.get(&self.repository.id)?;
        Ok(observation.tip_of(self.repository, target).filter(|tip| self.store.has_commit(*tip)))
    }

    /// Returns a change set's target. Its newest version may stand on a commit that has not been fetched yet.
    pub fn target_of(&self, change_set: &ChangeSet) -> Result<Target> {
        let base = self.newest_version(change_set)?.map(|version| version.target_base());
        let tip = match (self.observed_tip(&change_set.target)?, base) {
            (Some(tip), Some(base)) if !self.store.contains(tip, base)? => base,
            (Some(tip), _) | (None, Some(tip)) => tip,
            (None, None) => self.home.journal.target_tip(self.repository.id)?,
        };
        Ok(Target { name: change_set.target.clone(), tip })
    }

    /// Returns the branch that a change set's checkout counts as cut from, if that is not the one `found` now.
    ///
    /// A published change set keeps its target, and so does one that the owner has given another.
    pub fn fixed_target(&self, change_set: &ChangeSet, found: &str) -> Result<Option<String>> {
        let Some(version) = self.newest_version(change_set)?.filter(|_| found != change_set.target) else {
            return Ok(None);
        };
        let observation: Observation = self.home.journal.get(&self.repository.id)?;
        let cut_from =
            version.origin.map(|origin| origin.target).filter(|cut_from| *cut_from != version.target);
        let fixed = match cut_from {
            Some(cut_from) => Some(cut_from).filter(|cut_from| !observation.is_gone(cut_from)),
            None => change_set.branch_tip.map(|_| change_set.target.clone()),
        };
        Ok(fixed.filter(|fixed| fixed != found))
    }

    /// Brings the snapshot into the store, with the clone's view of the target `name` if that is newer.
    /// Nothing trusts that view: the click fetches the real target and looks for the base in it.
    pub fn take_in(&self, snapshot: &mut Snapshot, name: &str) -> Result<Target> {
        let observed = self.observed_tip(name)?;
        let known = observed.map_or_else(|| self.home.journal.target_tip(self.repository.id), Ok)?;
        let tracked = snapshot.tracked(self.repository.targeting(name).tracking_ref())?;
        let tip = match (snapshot.import(&self.store, known, tracked), tracked) {
            (Err(error), _) if error.code == Code::UnsupportedRepository && observed.is_some() => {
                snapshot.carry_over(&self.store, known)?;
                known
            }
            (Err(error), _) => return Err(error),
            (Ok(()), Some(tracked)) if observed.is_none() || self.store.contains(tracked, known)? => tracked,
            (Ok(()), _) => known,
        };
        Ok(Target { name: name.to_owned(), tip })
    }

    /// Returns the newest commit of the target that `commit` holds.
    pub(crate) fn base_of(&self, commit: ObjectId, target: &Target) -> Result<ObjectId> {
        self.store.merge_base(commit, target.tip)?.ok_or_else(|| {
            Code::BaseNotOnTarget.because(format!("This work shares no history with {}.", target.name))
        })
    }
}
