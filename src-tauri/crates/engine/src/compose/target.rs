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

    /// Returns the branch that a change set's checkout counts as cut from, which is usually the one `found` now.
    ///
    /// A published change set keeps its target, and so does one that the owner has given another.
    pub fn cut_from(&self, change_set: &ChangeSet, snapshot: &mut Snapshot, found: Target) -> Result<Target> {
        let Some(version) = self.newest_version(change_set)? else { return Ok(found) };
        let Some(origin) = version.origin.filter(|origin| origin.target != version.target) else {
            let is_fixed = change_set.branch_tip.is_some() && found.name != change_set.target;
            return if is_fixed { self.take_in(snapshot, &change_set.target) } else { Ok(found) };
        };
        if found.name == origin.target {
            return Ok(found);
        }
        let has_old_base = |commit| self.store.contains(commit, origin.snapshot_base);
        let is_gone = self.home.journal.get::<Observation>(&self.repository.id)?.is_gone(&origin.target);
        if !has_old_base(snapshot.head)?
            || ((is_gone || found.name == change_set.target) && has_old_base(found.tip)?)
        {
            Ok(found)
        } else if is_gone {
            Ok(Target { name: origin.target, tip: origin.snapshot_base })
        } else {
            self.take_in(snapshot, &origin.target)
        }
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
