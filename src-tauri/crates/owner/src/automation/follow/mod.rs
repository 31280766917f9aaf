//! Polls pull requests for their CI, comments and reviews.

mod ready;
mod routing;

use std::time::Duration;

use countersign_forge::{
    connection::{BaseRepo, Connection},
    provider::Pull,
};
use countersign_journal::{Home, Journal, Lock};
use countersign_model::{
    Code, Result, Time,
    change_set::{ChangeSet, ChangeSetEnd, ChangeSetState},
    event::{Actor, Event, EventKind},
    pull_request::{Ci, CiChange, CiState, PullRequestPoll, Routing},
    repository::{Observation, Repository},
    version::Version,
};

pub use self::ready::mark_ready;
use crate::{change_set, journal::OwnerJournal, trigger::Trigger};

const MIN_POLL_INTERVAL: Duration = Duration::from_secs(10);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(5 * 60);
/// The longest interval while routing is on, when somebody may be waiting for the agent.
const ROUTING_POLL_INTERVAL: Duration = Duration::from_secs(60);
/// How far a provider's clock may be from ours.
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);

/// The pull requests that are due to be polled.
pub struct Due {
    ours: Vec<ChangeSet>,
    others: Option<Routing>,
}

/// Returns what is due to be polled. The longer a pull request has been quiet, the less often it is polled.
pub fn find_due(
    journal: &Journal,
    repository: &Repository,
    now: Time,
    trigger: Trigger,
) -> Result<Option<Due>> {
    let routing =
        journal.find::<Routing>(&repository.id)?.filter(|_| repository.destination.thread(0).is_some());
    let max_interval = if routing.is_some() { ROUTING_POLL_INTERVAL } else { MAX_POLL_INTERVAL };
    let mut ours = Vec::new();
    for change_set in journal
        .published_and_open(repository.id)?
        .into_iter()
        .filter(|change_set| change_set.pull_request.is_some())
    {
        let is_fresh = |last: PullRequestPoll| {
            Some(last.version) == change_set.published_version
                && now.since(last.at)
                    < (now.since(last.changed_at) / 4).clamp(MIN_POLL_INTERVAL, max_interval)
        };
        if trigger == Trigger::Request || !journal.find(&change_set.id)?.is_some_and(is_fresh) {
            ours.push(change_set);
        }
    }
    let others = routing.filter(|routing| {
        let interval = if routing.fetch_error.is_some() { MAX_POLL_INTERVAL } else { ROUTING_POLL_INTERVAL };
        trigger == Trigger::Request || routing.tried_at.is_none_or(|at| now.since(at) >= interval)
    });
    // Each attempt may show the owner an unlock dialog, so only the remote poll retries a locked keychain.
    let obstacle = journal.get::<Observation>(&repository.id)?.obstacle;
    let locked =
        trigger == Trigger::Schedule && obstacle.is_some_and(|why| why.code == Code::KeychainUnavailable);
    Ok((!locked && (others.is_some() || !ours.is_empty())).then_some(Due { ours, others }))
}

/// Polls the pull requests that are due, and records what has changed.
pub fn poll(home: &Home, repository: &Repository, Due { ours, others }: Due) -> Result<()> {
    let _lock = Lock::Follow(repository.id).acquire(home)?;
    let connection = Connection::open(home, repository.id, &repository.destination);
    let base_repo = connection.as_ref().map_err(Clone::clone).and_then(Connection::base_repo);
    for change_set in &ours {
        poll_ours(home, repository, &base_repo, change_set)?;
    }
    let Some(routing) = others else { return Ok(()) };
    let began = home.clock.now();
    let result = base_repo.and_then(|base_repo| poll_others(home, repository, &base_repo, &routing));
    home.journal.write(&Actor::Countersign, |tx| {
        // The owner may have turned it off meanwhile.
        let Some(last) = tx.find::<Routing>(&repository.id)? else { return Ok(()) };
        let read_at = if result.is_ok() { began } else { last.read_at };
        let updated = Routing { read_at, tried_at: Some(began), fetch_error: result.err(), ..last.clone() };
        match &updated.fetch_error {
            Some(why) if last.fetch_error.is_none_or(|known| known.code != why.code) => {
                let summary = format!(
                    "Other people's pull requests cannot be read: {}",
                    why.message.trim_end_matches('.')
                );
                tx.append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                    .put(&updated)
            }
            _ => tx.put_without_event(&updated),
        }
    })
}

fn poll_ours(
    home: &Home,
    repository: &Repository,
    base_repo: &Result<BaseRepo>,
    change_set: &ChangeSet,
) -> Result<()> {
    let (Some(pull), Some(version)) = (&change_set.pull_request, change_set.published_version) else {
        return Ok(());
    };
    let commit = home.journal.get::<Version>(&change_set.version_key(version))?.composition;
    let (ci, has_new_posts) = match base_repo {
        Ok(base_repo) => {
            let posts = base_repo.provider.posts(base_repo.on, pull.number);
            let has_new_posts = posts.and_then(|posts| {
                routing::record_posts(home, repository, base_repo, pull, Some(change_set.id), posts)
            });
            (base_repo.provider.ci(base_repo.on, pull.number, commit), has_new_posts)
        }
        Err(why) => (Ci::new(commit, Vec::new(), Some(why.clone())), Err(why.clone())),
    };
    home.journal.write(&Actor::Countersign, |tx| {
        let last = tx.find::<PullRequestPoll>(&change_set.id)?;
        let at = home.clock.now();
        let changed = last.as_ref().is_none_or(|last| last.ci != ci);
        let changed_at = last
            .as_ref()
            .filter(|_| !changed && has_new_posts != Ok(true))
            .map_or(at, |last| last.changed_at);
        let followed = PullRequestPoll {
            change_set_id: change_set.id,
            version,
            ci,
            fetch_error: has_new_posts.err(),
            at,
            changed_at,
        };
        let last_state =
            last.filter(|last| last.version == version).map_or(CiState::None, |last| last.ci.state);
        if followed.ci.state == last_state {
            return tx.put_without_event(&followed);
        }
        let summary = format!("CI on #{} {}", pull.number, followed.ci.state.describe());
        let event = Event::new(EventKind::CiChanged, summary).about(change_set);
        tx.append(event.with(CiChange { state: followed.ci.state, commit_oid: commit }))?.put(&followed)
    })
}

/// Polls other people's pull requests. Comments are fetched only for those updated since the last poll.
fn poll_others(home: &Home, repository: &Repository, base_repo: &BaseRepo, routing: &Routing) -> Result<()> {
    let open = base_repo.provider.open_pulls(base_repo.on)?;
    home.journal.write(&Actor::Countersign, |tx| {
        let mut closed = tx.foreign_and_open(repository.id)?;
        closed.retain(|change_set| {
            open.iter().all(|pull| {
                change_set.pull_request.as_ref().is_none_or(|own| own.number != pull.request.number)
            })
        });
        closed.into_iter().try_for_each(|change_set| change_set::end(tx, change_set, ChangeSetEnd::Closed))
    })?;
    for pull in open.iter().filter(|pull| pull.updated_at.plus(CLOCK_SKEW) >= routing.read_at) {
        if !is_ours(&home.journal, pull)? {
            let posts = base_repo.provider.posts(base_repo.on, pull.request.number)?;
            routing::record_posts(home, repository, base_repo, &pull.request, None, posts)?;
        }
    }
    Ok(())
}

/// Returns whether Countersign opened the pull request. It may belong to another linked clone, or be so new
/// that its change set does not name it yet.
fn is_ours(journal: &Journal, pull: &Pull) -> Result<bool> {
    let Some(id) = pull.branch.rsplit_once("change-set-").and_then(|(_, id)| id.parse().ok()) else {
        return Ok(false);
    };
    Ok(journal.find::<ChangeSet>(&id)?.is_some_and(|change_set| {
        change_set.state() == ChangeSetState::Open
            && change_set.pull_request.is_none_or(|own| own.number == pull.request.number)
    }))
}
