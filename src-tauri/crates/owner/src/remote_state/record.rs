//! Records a fetched remote state in the journal, without overwriting newer facts written since the fetch
//! began.

use countersign_git::{facts, store::Store};
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Result,
    change_set::{ChangeSet, ChangeSetState},
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    repository::{Destination, Observation, Repository},
    version::Version,
};

use super::{RemoteBranch, RemoteState, merge_status};
use crate::{change_set, journal::OwnerJournal};

impl RemoteState {
    pub fn record(&self, home: &Home, repository: &Repository) -> Result<()> {
        if let Err(obstacle) = &self.permission {
            obstacle.log();
        }
        // Record this first, so that the cards' gates report a store that does not open.
        let is_newest = self.is_clone_only || self.record_observation(home, repository)?;
        let store = Store::of(home, repository.id)?;
        if is_newest && self.target.is_ok() {
            let mut waiting = home.journal.pending_of(repository.id)?;
            waiting.retain(|proposal| proposal.publish_to() == Some(repository.destination.publish_to()));
            for proposal in waiting {
                // A card whose commit is lost is refused when it is approved, and must not hold up the
                // others.
                if store.has_commit(proposal.composition) {
                    self.refresh_target_gate(home, &store, repository, proposal)?;
                }
            }
        }
        self.branches.iter().try_for_each(|branch| self.record_branch(home, &store, branch))
    }

    /// Records the target's tip and any obstacle. Returns whether this state is the newest.
    fn record_observation(&self, home: &Home, repository: &Repository) -> Result<bool> {
        home.journal.write(&Actor::Countersign, |tx| {
            let last: Observation = tx.get(&repository.id)?;
            // A clock that was set back must not make every later poll look old.
            if self.began < last.at && last.at <= home.clock.now() {
                return Ok(false);
            }
            self.record_visibility(tx, repository)?;
            let mut current = Observation {
                obstacle: self.permission.clone().err(),
                renamed: self.renamed,
                at: self.began,
                ..last.clone()
            };
            if let Ok(tip) = self.target {
                current.target_tip = tip;
                current.target_at = self.began;
            }
            let code =
                |seen: &Observation| seen.obstacle.as_ref().map(|obstacle| (obstacle.code, seen.renamed));
            let summary = match &current.obstacle {
                Some(obstacle) if code(&current) != code(&last) => {
                    obstacle.message.trim_end_matches('.').to_owned()
                }
                None if last.obstacle.is_some() => {
                    format!("{} can be pushed to again", repository.destination.label())
                }
                _ if current.target_tip != last.target_tip => {
                    format!("{} is now at {}", repository.target, current.target_tip.short())
                }
                _ => return tx.put_without_event(&current).map(|()| true),
            };
            tx.append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                .put(&current)?;
            Ok(true)
        })
    }

    /// Records a change of visibility, since a repository can be made public long after it was linked.
    fn record_visibility(&self, tx: &OwnerTx, polled: &Repository) -> Result<()> {
        let mut repository: Repository = tx.get(&polled.id)?;
        let same = repository.destination.pin() == polled.destination.pin();
        match (&mut repository.destination, self.private) {
            (Destination::Provider { repository: hosted, .. }, Some(is_private))
                if same && hosted.private != is_private =>
            {
                hosted.private = is_private;
                let summary =
                    format!("{} is now {}", hosted.path, if is_private { "private" } else { "public" });
                tx.append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                    .put(&repository)
            }
            _ => Ok(()),
        }
    }

    fn record_branch(&self, home: &Home, store: &Store, branch: &RemoteBranch) -> Result<()> {
        let (Ok(target), Ok(tip), Ok(pull)) = (&self.target, &branch.tip, &branch.pull) else {
            return Ok(());
        };
        let seen = &branch.change_set;
        let published = seen
            .published_version
            .map(|number| home.journal.get::<Version>(&seen.version_key(number)))
            .transpose()?;
        let ending = published
            .as_ref()
            .map(|version| {
                merge_status::ending(store, version, *target, *tip, seen.branch_tip, pull.as_ref())
            })
            .transpose()?
            .flatten();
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
            let summary = match (ending, updated.branch_tip, &updated.pull_request) {
                (Some(end), ..) => return change_set::end(tx, updated, end),
                (None, Some(tip), _) if updated.branch_tip != before.branch_tip => {
                    format!("The branch is now at {}", tip.short())
                }
                (None, _, Some(pull)) if updated.pull_request != before.pull_request => {
                    format!("#{} is {}", pull.number, if pull.draft { "a draft" } else { "ready for review" })
                }
                _ => return Ok(()),
            };
            tx.append(Event::new(EventKind::Observed, summary).about(&updated))?.put(&updated)
        })
    }

    /// Brings a waiting card's target gate up to date. What the card first showed stays as it is.
    fn refresh_target_gate(
        &self,
        home: &Home,
        store: &Store,
        repository: &Repository,
        seen: Proposal,
    ) -> Result<()> {
        let version = home.journal.get(&seen.version_key())?;
        let tip = self.target_for(store, &version)?;
        if seen.as_publication()?.target.tip == tip {
            return Ok(());
        }
        let facts = facts::target(store, &version, seen.as_publication()?.target.shown, tip)?;
        home.journal.write(&Actor::Countersign, |tx| {
            if tx.get::<Proposal>(&seen.id)? != seen {
                return Ok(());
            }
            let summary =
                format!("Compared version {} with {} at {}", seen.version, repository.target, tip.short());
            let event = tx.append(Event::new(EventKind::Observed, summary).about(&seen))?;
            let mut updated = seen.clone();
            updated.as_publication_mut()?.target = facts;
            event.put(&updated)
        })
    }
}
