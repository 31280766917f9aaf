//! Journals what a survey saw. Others may have written since it began, and their facts are newer.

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
        // First, so that the cards' gates name a store that does not open.
        let is_newest = self.aside || self.record_observation(home, repository)?;
        let store = Store::of(home, repository.id)?;
        if is_newest && self.target.is_ok() {
            let mut waiting = home.journal.pending_of(repository.id)?;
            waiting.retain(|proposal| proposal.publish_to() == Some(repository.destination.publish_to()));
            for proposal in waiting {
                // A card whose commit is lost is refused at its own click, and must not hold up the others.
                if store.has_commit(proposal.composition) {
                    self.redraw(home, &store, repository, proposal)?;
                }
            }
        }
        self.branches.iter().try_for_each(|branch| self.record_branch(home, &store, branch))
    }

    /// Returns whether this survey is the newest.
    fn record_observation(&self, home: &Home, repository: &Repository) -> Result<bool> {
        home.journal.write(&Actor::Countersign, |journal| {
            let last: Observation = journal.get(&repository.id)?;
            // A clock that was set back must not make every later survey look old.
            if self.began < last.at && last.at <= home.clock.now() {
                return Ok(false);
            }
            self.record_visibility(journal, repository)?;
            let mut now = Observation {
                obstacle: self.permission.clone().err(),
                renamed: self.renamed,
                at: self.began,
                ..last.clone()
            };
            if let Ok(tip) = self.target {
                (now.target_tip, now.target_at) = (tip, self.began);
            }
            let code =
                |seen: &Observation| seen.obstacle.as_ref().map(|obstacle| (obstacle.code, seen.renamed));
            let summary = match &now.obstacle {
                Some(obstacle) if code(&now) != code(&last) => {
                    obstacle.message.trim_end_matches('.').to_owned()
                }
                None if last.obstacle.is_some() => {
                    format!("{} can be pushed to again", repository.destination.label())
                }
                _ if now.target_tip != last.target_tip => {
                    format!("{} is now at {}", repository.target, now.target_tip.short())
                }
                _ => return journal.put_without_event(&now).map(|()| true),
            };
            journal
                .append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                .put(&now)?;
            Ok(true)
        })
    }

    /// A repository can be made public long after it was linked.
    fn record_visibility(&self, journal: &OwnerTx, surveyed: &Repository) -> Result<()> {
        let mut repository: Repository = journal.get(&surveyed.id)?;
        let same = repository.destination.pin() == surveyed.destination.pin();
        match (&mut repository.destination, self.private) {
            (Destination::Provider { repository: hosted, .. }, Some(now))
                if same && hosted.private != now =>
            {
                hosted.private = now;
                let summary = format!("{} is now {}", hosted.path, if now { "private" } else { "public" });
                journal
                    .append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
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
        let their_commits =
            store.lines(&tip.map(|tip| store.commits_beyond(tip, ours)).transpose()?.unwrap_or_default())?;
        home.journal.write(&Actor::Countersign, |journal| {
            let before: ChangeSet = journal.get(&seen.id)?;
            let newest = journal.newest_proposal(&before)?;
            if before.state() != ChangeSetState::Open
                || (before.published_version, before.branch_tip) != (seen.published_version, seen.branch_tip)
                || newest.is_some_and(|proposal| proposal.state().is_in_flight())
            {
                return Ok(());
            }
            let mut now = before.clone().seen_at(*tip, pull.as_ref().map(|pull| pull.request.clone()));
            now.their_commits = their_commits;
            let summary = match (ending, now.branch_tip, &now.pull_request) {
                (Some(end), ..) => return change_set::end(journal, now, end),
                (None, Some(tip), _) if now.branch_tip != before.branch_tip => {
                    format!("The branch is now at {}", tip.short())
                }
                (None, _, Some(pull)) if now.pull_request != before.pull_request => {
                    format!("#{} is {}", pull.number, if pull.draft { "a draft" } else { "ready for review" })
                }
                _ => return Ok(()),
            };
            journal.append(Event::new(EventKind::Observed, summary).about(&now))?.put(&now)
        })
    }

    /// Brings a waiting card's target gate up to date. What the card first showed stays as it is.
    fn redraw(&self, home: &Home, store: &Store, repository: &Repository, seen: Proposal) -> Result<()> {
        let version = home.journal.get(&seen.version_key())?;
        let tip = self.target_for(store, &version)?;
        if seen.as_publication()?.target.tip == tip {
            return Ok(());
        }
        let facts = facts::target(store, &version, seen.as_publication()?.target.shown, tip)?;
        home.journal.write(&Actor::Countersign, |journal| {
            if journal.get::<Proposal>(&seen.id)? != seen {
                return Ok(());
            }
            let summary =
                format!("Compared version {} with {} at {}", seen.version, repository.target, tip.short());
            let event = journal.append(Event::new(EventKind::Observed, summary).about(&seen))?;
            let mut redrawn = seen.clone();
            redrawn.as_publication_mut()?.target = facts;
            event.put(&redrawn)
        })
    }
}
