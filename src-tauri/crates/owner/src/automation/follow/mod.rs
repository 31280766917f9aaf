//! Follows pull requests by asking: their CI, their comments and their reviews.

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
    pull_request::{Ci, CiChange, CiState, Followed, Routing},
    repository::{Observation, Repository},
    version::Version,
};

pub use self::ready::mark_ready;
use crate::{change_set, journal::OwnerJournal, trigger::Trigger};

const SHORTEST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
/// Somebody may be waiting for the agent.
const PAUSE_WITH_ROUTING: Duration = Duration::from_secs(60);
/// How far a provider's clock may be from ours.
const SKEW: Duration = Duration::from_secs(5 * 60);

/// What is to be read now.
pub struct Due {
    ours: Vec<ChangeSet>,
    others: Option<Routing>,
}

/// A pull request is asked less often the longer it has been quiet.
pub fn due(journal: &Journal, repository: &Repository, now: Time, trigger: Trigger) -> Result<Option<Due>> {
    let routing =
        journal.find::<Routing>(&repository.id)?.filter(|_| repository.destination.thread(0).is_some());
    let longest = if routing.is_some() { PAUSE_WITH_ROUTING } else { LONGEST_PAUSE };
    let mut ours = Vec::new();
    for change_set in
        journal.published_and_open(repository.id)?.into_iter().filter(|it| it.pull_request.is_some())
    {
        let rests = |last: Followed| {
            Some(last.version) == change_set.published_version
                && now.since(last.at) < (now.since(last.changed_at) / 4).clamp(SHORTEST_PAUSE, longest)
        };
        if trigger == Trigger::Request || !journal.find(&change_set.id)?.is_some_and(rests) {
            ours.push(change_set);
        }
    }
    let others = routing.filter(|it| {
        let pause = if it.fetch_error.is_some() { LONGEST_PAUSE } else { PAUSE_WITH_ROUTING };
        trigger == Trigger::Request || it.tried_at.is_none_or(|at| now.since(at) >= pause)
    });
    // Each attempt may put an unlock dialog in front of the owner, so the survey finds out when it opens.
    let obstacle = journal.get::<Observation>(&repository.id)?.obstacle;
    let locked =
        trigger == Trigger::Schedule && obstacle.is_some_and(|why| why.code == Code::KeychainUnavailable);
    Ok((!locked && (others.is_some() || !ours.is_empty())).then_some(Due { ours, others }))
}

pub fn read(home: &Home, repository: &Repository, Due { ours, others }: Due) -> Result<()> {
    let _only_reader = Lock::Follow(repository.id).acquire(home)?;
    let connection = Connection::open(home, repository.id, &repository.destination);
    let base_repo = connection.as_ref().map_err(Clone::clone).and_then(Connection::base_repo);
    for change_set in &ours {
        read_ours(home, repository, &base_repo, change_set)?;
    }
    let Some(routing) = others else { return Ok(()) };
    let began = home.clock.now();
    let read = base_repo.and_then(|base_repo| read_others(home, repository, &base_repo, &routing));
    home.journal.write(&Actor::Countersign, |journal| {
        // The owner may have turned it off meanwhile.
        let Some(last) = journal.find::<Routing>(&repository.id)? else { return Ok(()) };
        let read_at = if read.is_ok() { began } else { last.read_at };
        let now = Routing { read_at, tried_at: Some(began), fetch_error: read.err(), ..last.clone() };
        match &now.fetch_error {
            Some(why) if last.fetch_error.is_none_or(|known| known.code != why.code) => {
                let summary = format!(
                    "Other people's pull requests cannot be read: {}",
                    why.message.trim_end_matches('.')
                );
                journal
                    .append(Event::new(EventKind::Observed, summary).in_repository(repository.id))?
                    .put(&now)
            }
            _ => journal.put_without_event(&now),
        }
    })
}

fn read_ours(
    home: &Home,
    repository: &Repository,
    base_repo: &Result<BaseRepo>,
    change_set: &ChangeSet,
) -> Result<()> {
    let (Some(pull), Some(version)) = (&change_set.pull_request, change_set.published_version) else {
        return Ok(());
    };
    let commit = home.journal.get::<Version>(&change_set.version_key(version))?.composition;
    let (ci, news) = match base_repo {
        Ok(base_repo) => {
            let posts = base_repo.provider.posts(base_repo.on, pull.number);
            let news = posts.and_then(|posts| {
                routing::take_in(home, repository, base_repo, pull, Some(change_set.id), posts)
            });
            (base_repo.provider.ci(base_repo.on, pull.number, commit), news)
        }
        Err(why) => (Ci::new(commit, Vec::new(), Some(why.clone())), Err(why.clone())),
    };
    home.journal.write(&Actor::Countersign, |journal| {
        let (last, at) = (journal.find::<Followed>(&change_set.id)?, home.clock.now());
        let changed = last.as_ref().is_none_or(|last| last.ci != ci);
        let changed_at =
            last.as_ref().filter(|_| !changed && news != Ok(true)).map_or(at, |last| last.changed_at);
        let now =
            Followed { change_set_id: change_set.id, version, ci, fetch_error: news.err(), at, changed_at };
        let known = last.filter(|last| last.version == version).map_or(CiState::None, |last| last.ci.state);
        if now.ci.state == known {
            return journal.put_without_event(&now);
        }
        let summary = format!("CI on #{} {}", pull.number, now.ci.state.describe());
        let event = Event::new(EventKind::CiChanged, summary).about(change_set);
        journal.append(event.with(CiChange { state: now.ci.state, commit_oid: commit }))?.put(&now)
    })
}

/// Only those that have changed since the last look are opened.
fn read_others(home: &Home, repository: &Repository, base_repo: &BaseRepo, routing: &Routing) -> Result<()> {
    let open = base_repo.provider.open_pulls(base_repo.on)?;
    home.journal.write(&Actor::Countersign, |journal| {
        let mut gone = journal.foreign_and_open(repository.id)?;
        gone.retain(|it| {
            open.iter()
                .all(|pull| it.pull_request.as_ref().is_none_or(|own| own.number != pull.request.number))
        });
        gone.into_iter().try_for_each(|it| change_set::end(journal, it, ChangeSetEnd::Closed))
    })?;
    for pull in open.iter().filter(|pull| pull.updated_at.after_by(SKEW) >= routing.read_at) {
        if !is_ours(&home.journal, pull)? {
            let posts = base_repo.provider.posts(base_repo.on, pull.request.number)?;
            routing::take_in(home, repository, base_repo, &pull.request, None, posts)?;
        }
    }
    Ok(())
}

/// It may be of another linked clone, or so new that its change set does not name it yet.
fn is_ours(journal: &Journal, pull: &Pull) -> Result<bool> {
    let Some(id) = pull.branch.rsplit_once("change-set-").and_then(|(_, id)| id.parse().ok()) else {
        return Ok(false);
    };
    Ok(journal.find::<ChangeSet>(&id)?.is_some_and(|change_set| {
        change_set.state() == ChangeSetState::Open
            && change_set.pull_request.is_none_or(|own| own.number == pull.request.number)
    }))
}
