//! What a run's checkout starts from, and how it becomes a version.

use countersign_git::checkout::Snapshot;
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    message::Message,
    proposal::ProposalState,
    run::{Role, Start},
};

use super::{Composer, Resolutions, Work};

impl Composer<'_> {
    /// Returns the commit that a run starts from. If the change set conflicts with the target, an implementer
    /// starts on the unfinished merge.
    pub fn start_of_run(&self, change_set: &ChangeSet, role: Role) -> Result<Start> {
        let commit = self.newest_files(change_set)?;
        let version = change_set.version;
        let base = self.newest_version(change_set)?.map_or(commit, |newest| newest.base);
        let tip = self.target_of(change_set)?.tip;
        // A stacked change set gets the target's commits through its parent.
        if role == Role::Implementer
            && change_set.stacked_on.is_none()
            && !self.store.contains(commit, tip)?
        {
            let conflicts = self.store.trial_merge(commit, tip)?;
            if !conflicts.is_empty() {
                let commit = self.store.merge_with_markers(commit, tip)?;
                return Ok(Start { commit, base: tip, version, conflicts });
            }
        }
        Ok(Start { commit, base, version, conflicts: Vec::new() })
    }

    /// Returns the change set's newest files, with what others have pushed. If the newest version was
    /// rejected or withdrawn and a branch exists, returns the branch's tip instead.
    fn newest_files(&self, change_set: &ChangeSet) -> Result<ObjectId> {
        let turned_down = self
            .newest_proposal(change_set)?
            .filter(|proposal| proposal.version == change_set.version && proposal.part_of().is_none())
            .is_some_and(|proposal| {
                matches!(proposal.state(), ProposalState::Rejected | ProposalState::Withdrawn)
            });
        match change_set.branch_tip {
            Some(tip) if turned_down => Ok(tip),
            _ if change_set.version == 0 => Ok(self.target_of(change_set)?.tip),
            _ => self.caught_up(change_set, &self.home.journal.get(&change_set.newest())?),
        }
    }

    /// Applies the edits that a run made to `start` on top of the change set as it is now. Returns `None` if
    /// it made none and the message is unchanged.
    pub fn work_of_run(
        &self,
        change_set: &ChangeSet,
        (start, snapshot): (ObjectId, &Snapshot),
        message: Message,
        agent: &str,
    ) -> Result<Option<Work>> {
        snapshot.import_files(&self.store, start)?;
        let (message, mut amendments) = self.inherited(change_set, message)?;
        let mut tree = snapshot.tree;
        let mut rewritten = Vec::new();
        for file in &mut amendments.left_out {
            self.follow_rename(tree, file, start)?;
            let (without, finding) = self.without_unless_rewritten(tree, file, start)?;
            tree = without;
            rewritten.extend(finding);
        }
        let retitled = change_set.published_version.is_none()
            && self.newest_version(change_set)?.is_some_and(|newest| newest.message != message);
        if tree == self.store.tree_of(start)? && !retitled {
            return Ok(None);
        }
        let edited = self.store.private_commit(tree, &[start])?;
        let onto = if change_set.version == 0 { start } else { self.newest_files(change_set)? };
        let commit = self.merge(edited, onto, "commits on its branch", &mut Resolutions::default())?;
        let mut work = self.work_outside_checkout(change_set, commit, (message, amendments), agent)?;
        work.findings
            .retain(|inherited| !snapshot.findings.contains(inherited) && !rewritten.contains(inherited));
        work.findings.extend(rewritten);
        work.findings.extend_from_slice(&snapshot.findings);
        Ok(Some(work))
    }
}
