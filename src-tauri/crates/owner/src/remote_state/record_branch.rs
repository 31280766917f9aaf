//! Records what has become of a change set's branch and its pull request.

use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    Result,
    change_set::{ChangeSet, ChangeSetEnd, ChangeSetState},
    event::{Actor, Event, EventKind},
    repository::Repository,
    version::Version,
};

use super::{RemoteBranch, RemoteState, is_target, merge_status};
use crate::{change_set, journal::OwnerJournal};

impl RemoteState {
    pub(super) fn record_branch(
        &self,
        home: &Home,
        store: &Store,
        repository: &Repository,
        branch: &RemoteBranch,
    ) -> Result<()> {
        let own_target = self.tip_of(repository, &branch.change_set.target);
        let target = own_target.or_else(|_| {
            self.target_tip(store, repository, &repository.target, home.journal.target_tip(repository.id)?)
        });
        let (Ok(target), Ok(tip), Ok(pull)) = (&target, &branch.tip, &branch.pull) else {
            return Ok(());
        };
        let seen = &branch.change_set;
        if let Some(tip) = *tip
            && !crate::branch::is_own(&home.journal, store, seen, tip)?
        {
            return Ok(());
        }
        let published = seen
            .published_version
            .map(|number| home.journal.get::<Version>(&seen.version_key(number)))
            .transpose()?;
        let ending_in = |base| match &published {
            Some(version) => merge_status::ending(store, version, base, *tip, seen.branch_tip, pull.as_ref()),
            None => Ok(None),
        };
        let mut ending = ending_in(*target)?;
        // Stacked work can have been merged into its parent's branch.
        if let (Some(ChangeSetEnd::Closed), Some(parent)) =
            (ending, published.as_ref().and_then(Version::stacked_on))
            && let Ok(parent_tip) =
                self.tip_of(repository, home.journal.get::<ChangeSet>(&parent)?.branch_name())
        {
            ending = ending_in(parent_tip)?;
        }
        let ours = published.iter().map(|version| version.composition).chain([*target]);
        let ours = ours.filter(|commit| store.has_commit(*commit));
        let theirs = tip.map(|tip| store.commits_beyond(tip, ours)).transpose()?.unwrap_or_default();
        let their_commits = store.lines(&theirs)?;
        home.journal.write(&Actor::Countersign, |tx| {
            let before: ChangeSet = tx.get(&seen.id)?;
            let newest = tx.newest_proposal(&before)?;
            if before.state() != ChangeSetState::Open
                || (before.published_version, before.branch_tip) != (seen.published_version, seen.branch_tip)
                || newest.is_some_and(|proposal| proposal.state().is_in_flight())
            {
                return Ok(());
            }
            let mut updated =
                before.clone().with_remote_state(*tip, pull.as_ref().map(|pull| pull.request.clone()));
            updated.their_commits = their_commits;
            if let Some(pull) = pull.as_ref().filter(|pull| before.pull_target.as_ref() != Some(&pull.target))
            {
                // Somebody has given it another base on the provider, or that branch was renamed.
                if before.pull_target.as_ref() == Some(&before.target)
                    && is_target(tx, repository, &pull.target)
                {
                    updated.target.clone_from(&pull.target);
                }
                updated.pull_target = Some(pull.target.clone());
            }
            let summary = match (ending, updated.branch_tip, &updated.pull_request) {
                (Some(end), ..) => return change_set::end(tx, updated, end),
                (None, Some(tip), _) if updated.branch_tip != before.branch_tip => {
                    format!("The branch is now at {}", tip.short())
                }
                (None, _, Some(pull)) if updated.pull_request != before.pull_request => {
                    format!("#{} is {}", pull.number, if pull.draft { "a draft" } else { "ready for review" })
                }
                (None, _, Some(pull)) if updated.pull_target != before.pull_target => {
                    format!(
                        "#{} goes into {}",
                        pull.number,
                        updated.pull_target.as_deref().unwrap_or_default()
                    )
                }
                _ => return Ok(()),
            };
            tx.append(Event::new(EventKind::Observed, summary).about(&updated))?.put(&updated)
        })
    }
}
