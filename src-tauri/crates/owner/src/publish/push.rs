//! Pushes an approved commit to its dedicated branch.

use countersign_forge::{connection::Connection, remote::Pushed};
use countersign_git::{facts, lfs, store::Store};
use countersign_model::{
    Code, Error, ObjectId, Result,
    proposal::ProposalState,
    proposal_context::ProposalContext,
    recheck,
    recheck::{Approval, Facts},
};

use super::{Publisher, Stage};
use crate::{
    branch, commits, findings, remote_state,
    remote_state::{BranchQuery, RemoteState},
};

impl Publisher<'_> {
    /// Rechecks and pushes. Leaves the proposal `pushed`, `published` or `uncertain`, or else `pending` with
    /// the returned refusal.
    pub(super) fn push(
        &self,
        context: &ProposalContext,
        approval: &Approval,
        connection: &Result<Connection>,
    ) -> Result<()> {
        let ProposalContext { proposal, version, change_set, repository, .. } = context;
        let store = Store::of(self.home, repository.id)?;
        let retrying = proposal.state() == ProposalState::Uncertain;
        let route = connection.as_ref().ok().and_then(|open| open.route(change_set, context.pull_target()));
        let compare_url = route.map(|(provider, route)| provider.compare_url(&route));

        let remote_state = self.remote_state(context, connection, retrying)?;
        if retrying {
            match find_pushed_tip(&store, context, &remote_state) {
                Ok(Some(tip)) => return self.recorder.mark_pushed(tip, compare_url),
                Ok(None) => {}
                Err(unknown) => return self.recorder.mark_uncertain(&unknown),
            }
        }
        let facts = self.gather_facts(&store, context, connection, &remote_state);
        // On a retry the earlier push may still arrive, so a transient error leaves the card uncertain.
        let refuse = |refusal: Error| match refusal.code {
            code if retrying && code.is_transient() => self.recorder.mark_uncertain(&refusal),
            _ => self.recorder.refuse(&refusal, facts.target.as_ref().ok()).and(Err(refusal)),
        };
        let branch = match self
            .scan(context, connection, &facts)
            .and_then(|()| self.recorder.begin_push(approval, &facts))
        {
            Ok(branch) => branch,
            Err(refusal) => return refuse(refusal),
        };

        (self.progress)(Stage::Pushing);
        let remote = &connection.as_ref().map_err(Clone::clone)?.remote;
        let uploaded = lfs::outgoing(&store, &version.files, version.lease)
            .and_then(|pointers| remote.upload(&pointers, &self.lock));
        if let Err(refusal) = uploaded {
            return refuse(refusal);
        }
        let (refused, why) = match remote.push(&branch, version.composition, version.lease, &self.lock) {
            Ok(Pushed::Accepted) => return self.recorder.mark_pushed(version.composition, compare_url),
            Ok(Pushed::Refused(why)) => (true, why),
            Ok(Pushed::Unknown(why)) | Err(why) => (false, why),
        };
        // Git's response may have been lost or altered, so check the branch itself.
        let after = self.remote_state(context, connection, false)?;
        match find_pushed_tip(&store, context, &after) {
            Ok(Some(tip)) => self.recorder.mark_pushed(tip, compare_url),
            Ok(None) if refused => {
                // Somebody may have made the branch since the recheck.
                let taken = self
                    .ensure_branch_is_own(&store, context, &after)
                    .err()
                    .filter(|it| it.code == Code::BranchTaken);
                let why = taken.unwrap_or(why);
                refuse(why).or_else(|refusal| after.record(self.home, repository).and(Err(refusal)))
            }
            _ => self.recorder.mark_uncertain(&why),
        }
    }

    /// Runs the whole recheck without pushing. A refusal is recorded on the card.
    pub(super) fn dry_run(&self, approval: &Approval) -> Result<()> {
        let context = self.recorder.context()?;
        let connection = Connection::open(self.home, context.repository.id, &context.repository.destination);
        let store = Store::of(self.home, context.repository.id)?;
        let remote_state = self.remote_state(&context, &connection, false)?;
        let facts = self.gather_facts(&store, &context, &connection, &remote_state);
        let verdict = self
            .scan(&context, &connection, &facts)
            .and_then(|()| recheck::verdict(&self.recorder.context()?, approval, &facts));
        verdict
            .map(drop)
            .or_else(|refusal| self.recorder.refuse(&refusal, facts.target.as_ref().ok()).and(Err(refusal)))
    }

    /// Scans for the findings that need the owner's tokens. It is skipped only where the recheck refuses
    /// anyway.
    fn scan(&self, context: &ProposalContext, connection: &Result<Connection>, facts: &Facts) -> Result<()> {
        match (connection, &facts.permission, &facts.commit) {
            (Ok(connection), Ok(()), Ok(_)) => findings::scan(self.home, connection, context),
            _ => Ok(()),
        }
    }

    fn remote_state(
        &self,
        context: &ProposalContext,
        connection: &Result<Connection>,
        retrying: bool,
    ) -> Result<RemoteState> {
        commits::follow_git_config(self.home, context.repository.id)?;
        let queries = BranchQuery::of(&self.home.journal, context, retrying)?;
        let remote_state = RemoteState::fetch(
            self.home,
            &context.repository,
            connection,
            queries,
            &[&context.change_set.target],
        )?;
        remote_state.record(self.home, &context.repository)?;
        Ok(remote_state)
    }

    /// Fails if the remote has the branch, and somebody else made it. Returns whether it has.
    fn ensure_branch_is_own(
        &self,
        store: &Store,
        context: &ProposalContext,
        remote_state: &RemoteState,
    ) -> Result<bool> {
        let ProposalContext { change_set, repository, .. } = context;
        match remote_state.branch_of(change_set).map_or(Ok(None), |branch| branch.tip.clone())? {
            Some(tip) if !branch::is_own(&self.home.journal, store, change_set, tip)? => {
                Err(branch::exists(repository, change_set.branch_name()))
            }
            tip => Ok(tip.is_some()),
        }
    }

    fn gather_facts(
        &self,
        store: &Store,
        context: &ProposalContext,
        connection: &Result<Connection>,
        remote_state: &RemoteState,
    ) -> Facts {
        let ProposalContext { proposal, version, change_set, repository, .. } = context;
        let base_tip = || remote_state.base_tip(store, context);
        let ending = remote_state.branch_of(change_set).iter().try_for_each(|branch| {
            let pull = branch.pull.clone()?;
            recheck::ensure_not_ended(pull.and_then(|pull| pull.state.ending()).unwrap_or(change_set.state()))
        });
        let commit = || {
            let target_tip =
                remote_state.target_tip(store, repository, &change_set.target, version.target_base())?;
            facts::commit(store, version, &[base_tip()?, target_tip])
        };
        Facts {
            permission: remote_state.permission.clone(),
            pull_request: ending,
            target: base_tip()
                .and_then(|tip| facts::target(store, version, proposal.as_publication()?.target.shown, tip)),
            commit: commit(),
            branch: self.ensure_branch_is_own(store, context, remote_state).and_then(|exists| {
                let connection = connection.as_ref().map_err(Clone::clone)?;
                if exists { Ok(()) } else { branch::ensure_free(connection, repository, change_set) }
            }),
        }
    }
}

/// Returns the branch's tip, if the composition has reached it. A branch that was since merged and deleted
/// counts, or a retry would recreate it.
fn find_pushed_tip(
    store: &Store,
    context: &ProposalContext,
    remote_state: &RemoteState,
) -> Result<Option<ObjectId>> {
    let version = &context.version;
    let contains_version = |commit: ObjectId| {
        Ok::<_, Error>(store.has_commit(commit) && store.contains(commit, version.composition)?)
    };
    if let Some(branch) = remote_state.branch_of(&context.change_set) {
        let tip = branch.tip.clone()?;
        if tip.map(contains_version).transpose()? == Some(true) {
            return Ok(tip);
        }
        let head = branch.pull.clone()?.and_then(|pull| pull.head);
        if head.map(contains_version).transpose()? == Some(true)
            || (tip.is_none() && was_merged(store, context, remote_state)?)
        {
            return Ok(Some(version.composition));
        }
    }
    Ok(None)
}

/// Returns whether the target has this change set's commit, by its trailer. The same edits alone prove no
/// push, since somebody else may have made them.
fn was_merged(
    store: &Store,
    ProposalContext { version, change_set, repository, .. }: &ProposalContext,
    remote_state: &RemoteState,
) -> Result<bool> {
    let target = remote_state.target_tip(store, repository, &change_set.target, version.target_base())?;
    let Some(commit) = remote_state::merge_commit_of(store, version, target, true)? else { return Ok(false) };
    Ok(store.message_of(commit)?.contains(&change_set.id.to_string()))
}
