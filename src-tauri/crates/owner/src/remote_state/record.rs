//! Records a fetched remote state in the journal, without overwriting newer facts written since the fetch
//! began.

use countersign_git::{facts, store::Store};
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    repository::{Destination, Observation, Repository},
    version::Version,
};

use super::RemoteState;
use crate::journal::OwnerJournal;

impl RemoteState {
    pub fn record(&self, home: &Home, repository: &Repository) -> Result<()> {
        if let Err(obstacle) = &self.permission {
            obstacle.log();
        }
        // Record this first, so that the cards' gates report a store that does not open.
        let is_newest = self.is_clone_only || self.record_observation(home, repository)?;
        let store = Store::of(home, repository.id)?;
        if is_newest && self.tips.is_ok() {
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
        self.branches.iter().try_for_each(|branch| self.record_branch(home, &store, repository, branch))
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
            if let Ok(tips) = &self.tips {
                self.record_rename(tx, repository)?;
                current.target_at = self.began;
                current.target_tip = tips.get(&self.default_target).copied().unwrap_or(last.target_tip);
                let in_use = tx.open_targets(repository.id)?;
                // A name that was only tried is not remembered as gone.
                let is_kept = |name: &String| {
                    tips.contains_key(name)
                        || in_use.contains(name)
                        || last.is_gone(name)
                        || *name == repository.target
                };
                let others = self.targets.iter().filter(|name| {
                    is_kept(name) && !(**name == self.default_target && tips.contains_key(*name))
                });
                current.other_targets = others.map(|name| (name.clone(), tips.get(name).copied())).collect();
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
                    format!("{} is now at {}", self.default_target, current.target_tip.short())
                }
                _ if current.other_targets != last.other_targets => "Looked at the other targets".to_owned(),
                _ => return tx.put_without_event(&current).map(|()| true),
            };
            tx.append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                .put(&current)?;
            Ok(true)
        })
    }

    /// Follows a renamed default branch, for the repository and for each open change set that goes into it.
    fn record_rename(&self, tx: &OwnerTx, polled: &Repository) -> Result<()> {
        let mut repository: Repository = tx.get(&polled.id)?;
        if self.default_target == polled.target || repository.target != polled.target {
            return Ok(());
        }
        let summary = format!("{} is now called {}", polled.target, self.default_target);
        let event = tx.append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?;
        repository.target.clone_from(&self.default_target);
        event.put(&repository)?;
        for mut change_set in
            tx.open_change_sets(repository.id)?.into_iter().filter(|it| it.target == polled.target)
        {
            change_set.target.clone_from(&self.default_target);
            event.put(&change_set)?;
        }
        Ok(())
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

    /// Brings a waiting card's target gate up to date. What the card first showed stays as it is.
    fn refresh_target_gate(
        &self,
        home: &Home,
        store: &Store,
        repository: &Repository,
        seen: Proposal,
    ) -> Result<()> {
        let version: Version = home.journal.get(&seen.version_key())?;
        let change_set: ChangeSet = home.journal.get(&version.stacked_on().unwrap_or(seen.change_set_id))?;
        let (name, tip) = match version.stack {
            // Until the parent is pushed there is nothing to compare with.
            Some(stack) if change_set.published_version < Some(stack.parent.number) => return Ok(()),
            Some(_) => (change_set.branch_name(), self.tip_of(repository, change_set.branch_name())),
            None => {
                (&*change_set.target, self.target_tip(store, repository, &change_set.target, version.base))
            }
        };
        let Ok(tip) = tip else { return Ok(()) };
        if seen.as_publication()?.target.tip == tip {
            return Ok(());
        }
        let facts = facts::target(store, &version, seen.as_publication()?.target.shown, tip)?;
        home.journal.write(&Actor::Countersign, |tx| {
            if tx.get::<Proposal>(&seen.id)? != seen {
                return Ok(());
            }
            let summary = format!("Compared version {} with {name} at {}", seen.version, tip.short());
            let event = tx.append(Event::new(EventKind::Observed, summary).about(&seen))?;
            let mut updated = seen.clone();
            updated.as_publication_mut()?.target = facts;
            event.put(&updated)
        })
    }
}
