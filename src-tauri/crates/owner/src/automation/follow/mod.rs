//! Follows pull requests: their CI, comments and reviews.

mod ours;
mod ready;
mod routing;
mod schedule;

use std::{cell::LazyCell, time::Duration};

use countersign_forge::{
    connection::{BaseRepo, Connection},
    provider::{Pull, PullState},
};
use countersign_journal::{Home, Journal, Lock};
use countersign_model::{
    Result,
    change_set::{ChangeSet, ChangeSetEnd},
    event::{Actor, Event, EventKind},
    pull_request::PullRequestWatch,
    repository::{Destination, Repository},
};

use self::schedule::Due;
pub use self::{ours::record_conflicts, ready::mark_ready, schedule::find_due};
use crate::{change_set, journal::OwnerJournal, trigger::Trigger};

/// How long after a change a pull request is read again. Its time is rounded to seconds, and GitLab moves it at most
/// once a minute.
const SETTLES_AFTER: Duration = Duration::from_secs(70);

/// Reads what is due, and records what has changed. Returns whether one of our pull requests has ended, become ready
/// or got another base, which a poll of the remote records.
pub fn poll(home: &Home, repository: &Repository, due: Due) -> Result<bool> {
    let _lock = Lock::Follow(repository.id).acquire(home)?;
    let connection =
        Connection::open_with(home, repository.id, &repository.destination, due.trigger.priority());
    let connection = || connection.as_ref().map_err(Clone::clone);
    let base_repo = LazyCell::new(|| connection().and_then(Connection::base_repo));

    let began = home.clock.now();
    let watch = home.journal.find(&repository.id)?.unwrap_or(PullRequestWatch {
        repository_id: repository.id,
        read_at: due.routing.as_ref().map_or(began, |routing| routing.since),
        newest_update: None,
        tried_at: None,
        fetch_error: None,
    });
    let listed = due.list.then(|| list(&connection()?.unverified_base_repo()?, &watch));
    let all = || listed.iter().flatten().flatten();
    let changed: Vec<_> = all().filter(|pull| has_changed(pull, &watch)).collect();

    let mut is_remote_stale = false;
    for change_set in &due.ours {
        let is_its = |pull: &&&Pull| {
            change_set.pull_request.as_ref().is_some_and(|own| own.number == pull.request.number)
        };
        let pull = changed.iter().find(is_its);
        is_remote_stale |= pull.is_some_and(|pull| differs(pull, change_set));
        let reads = ours::Reads {
            posts: pull.is_some() || due.trigger == Trigger::Request,
            ci: due.ci.contains(change_set),
        };
        if reads.posts || reads.ci {
            ours::poll(home, repository, connection(), &base_repo, change_set, reads)?;
        }
    }
    let Some(listed) = &listed else { return Ok(is_remote_stale) };
    let result = listed.as_ref().map_err(Clone::clone).and_then(|_| {
        let mut others = Vec::new();
        for pull in changed.into_iter().filter(|_| due.routing.is_some()) {
            others.extend((!is_ours(&home.journal, repository, pull)?).then_some(pull));
        }
        others.into_iter().try_for_each(|pull| poll_other(home, repository, &base_repo, pull))
    });
    let newest_update = all().map(|pull| pull.updated_at).max().max(watch.newest_update);
    let updated = match result {
        Ok(()) => PullRequestWatch { read_at: began, newest_update, fetch_error: None, ..watch },
        Err(why) => PullRequestWatch { fetch_error: Some(why), ..watch },
    };
    record_watch(home, &PullRequestWatch { tried_at: Some(began), ..updated })?;
    Ok(is_remote_stale)
}

fn list(base_repo: &BaseRepo, watch: &PullRequestWatch) -> Result<Vec<Pull>> {
    let unsettled = watch.read_at.minus(SETTLES_AFTER);
    let since = watch.newest_update.map_or(unsettled, |newest| newest.min(unsettled));
    base_repo.provider.updated_pulls(base_repo.on, since)
}

/// Goes by the provider's clock too, in case ours is ahead of it.
fn has_changed(pull: &Pull, watch: &PullRequestWatch) -> bool {
    pull.updated_at.plus(SETTLES_AFTER) >= watch.read_at
        || watch.newest_update.is_some_and(|newest| pull.updated_at > newest)
}

fn differs(pull: &Pull, change_set: &ChangeSet) -> bool {
    pull.state != PullState::Open
        || change_set.pull_request.as_ref() != Some(&pull.request)
        || change_set.pull_target.as_ref() != Some(&pull.target)
}

fn record_watch(home: &Home, watch: &PullRequestWatch) -> Result<()> {
    home.journal.write(&Actor::Countersign, |tx| {
        let known = tx.find::<PullRequestWatch>(&watch.repository_id)?.and_then(|last| last.fetch_error);
        match &watch.fetch_error {
            Some(why) if known.is_none_or(|known| known.code != why.code) => {
                let summary = format!(
                    "The list of pull requests cannot be read: {}",
                    why.message.trim_end_matches('.')
                );
                tx.append(Event::new(EventKind::Observed, summary).in_repository(watch.repository_id))?
                    .put(watch)
            }
            _ => tx.put_without_event(watch),
        }
    })
}

/// Reads somebody else's pull request for posts that ask for the agent, or ends its change set once it is closed.
fn poll_other<'a>(
    home: &Home,
    repository: &Repository,
    base_repo: &LazyCell<Result<BaseRepo<'a>>, impl FnOnce() -> Result<BaseRepo<'a>>>,
    pull: &Pull,
) -> Result<()> {
    let number = pull.request.number;
    let verified = || base_repo.as_ref().map_err(Clone::clone);
    if pull.state == PullState::Open {
        let posts = verified()?.provider.posts(verified()?.on, number)?;
        return routing::record_posts(home, repository, verified()?, &pull.request, None, posts).map(drop);
    }
    let is_its =
        |change_set: &ChangeSet| change_set.pull_request.as_ref().is_some_and(|own| own.number == number);
    let Some(ended) = home.journal.foreign_and_open(repository.id)?.into_iter().find(is_its) else {
        return Ok(());
    };
    verified()?;
    home.journal
        .write(&Actor::Countersign, |tx| change_set::end(tx, tx.get(&ended.id)?, ChangeSetEnd::Closed))
}

/// Returns whether Countersign opened the pull request. It may belong to another linked clone, or be so new
/// that its change set does not name it yet.
fn is_ours(journal: &Journal, repository: &Repository, pull: &Pull) -> Result<bool> {
    let number = pull.request.number;
    for change_set in journal.change_sets_named(&pull.branch)?.into_iter().filter(ChangeSet::is_open) {
        let destination = journal.get::<Repository>(&change_set.repository_id)?.destination;
        let is_its = match (&change_set.pull_request, &destination) {
            (Some(own), _) => own.number == number,
            (None, Destination::Provider { repository: pushed_to, .. }) => {
                let is_pushed = change_set.branch_tip.is_some() || change_set.named_at().is_none();
                is_pushed && pull.head_repository.as_ref() == Some(&pushed_to.id)
            }
            (None, Destination::Git { .. } | Destination::Local { .. }) => false,
        };
        if is_its && destination.thread(number) == repository.destination.thread(number) {
            return Ok(true);
        }
    }
    Ok(false)
}
