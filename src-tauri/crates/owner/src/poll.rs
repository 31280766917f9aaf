//! Polls a repository's remote, and finishes the pushes that were interrupted.

use std::time::Duration;

use countersign_engine::context;
use countersign_forge::connection::Connection;
use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, Error, RepositoryId, Result, Time,
    account::ProviderKind,
    event::Actor,
    proposal::{Proposal, ProposalState},
    repository::{Observation, PublishTo, Repository},
    request::PollRequest,
};

use crate::{
    findings,
    journal::OwnerJournal,
    publish, push_rules, remote_state,
    remote_state::{BranchQuery, RemoteState},
    trigger::Trigger,
};

// How often the remote is polled.
const WHILE_PUSH_IS_UNSETTLED: Duration = Duration::from_secs(10);
/// A card is on screen, waits for the remote to come back, or is owed its pull request.
const WHILE_AWAITED: Duration = Duration::from_secs(30);
const WHILE_WORK_IS_OPEN: Duration = Duration::from_secs(2 * 60);
const WHILE_DENIED: Duration = Duration::from_secs(5 * 60);
const WHILE_IDLE: Duration = Duration::from_secs(15 * 60);

// How often such a poll asks the provider's API although no branch has moved.
const API_WHILE_CARDS_WAIT: Duration = Duration::from_secs(10 * 60);
const API_WHILE_IDLE: Duration = Duration::from_secs(60 * 60);

/// Whether to poll now. Its cost does not grow with the number of cards, since the app asks all day.
pub fn is_poll_due(home: &Home, repository: RepositoryId, now: Time) -> Result<bool> {
    let journal = &home.journal;
    let observation: Observation = journal.get(&repository)?;
    let newest = journal.newest_unfinished_of(repository)?;
    if journal.find::<PollRequest>(&repository)?.is_some()
        || newest.as_ref().is_some_and(|card| card.created_at > observation.at && card.created_at.is_past())
    {
        return Ok(true);
    }
    let obstacle = observation.obstacle.as_ref();
    let interval = if obstacle.is_some_and(|obstacle| obstacle.code == Code::KeychainUnavailable) {
        // Each attempt may put an unlock dialog in front of the owner.
        WHILE_IDLE
    } else if is_denied(obstacle) {
        WHILE_DENIED
    } else if journal.any_in_states(repository, &[ProposalState::Publishing, ProposalState::Uncertain])? {
        WHILE_PUSH_IS_UNSETTLED
    } else if (newest.is_some() && (obstacle.is_some() || Lock::Window.is_held(home)))
        || journal.any_in_states(repository, &[ProposalState::Pushed])?
    {
        WHILE_AWAITED
    } else if newest.is_some() || journal.any_published_and_open(repository)? {
        WHILE_WORK_IS_OPEN
    } else {
        WHILE_IDLE
    };
    // A time in the future means that the clock has been set back.
    let last = observation.at.max(observation.target_at);
    Ok(now.since(last) >= interval || last.since(now) >= WHILE_IDLE)
}

pub fn poll_and_resume(home: &Home, repository: &Repository, trigger: Trigger) -> Result<()> {
    let unfinished = home.journal.unfinished_of(repository.id)?;
    let resume = |is_wanted: &dyn Fn(&Proposal) -> bool| {
        for card in unfinished.iter().rev().filter(|card| is_wanted(card)) {
            log_error(publish::resume(home, card));
        }
    };

    resume(&|card| card.state().is_in_flight());
    let request = home.journal.find::<PollRequest>(&repository.id)?;
    let is_routine =
        trigger == Trigger::Schedule && request.is_none() && is_api_fresh(home, repository, &unfinished)?;
    let depth = if is_routine { Depth::TipsFirst } else { Depth::Full(request.as_ref()) };
    let polled = poll_remote(home, repository, repository.destination.publish_to(), trigger, depth);
    if let Some(request) = request {
        home.journal.write(&Actor::Countersign, |tx| tx.answer_poll_request(&request))?;
    }
    polled?;
    if repository.destination.publish_to() != PublishTo::Clone {
        poll_remote(home, repository, PublishTo::Clone, trigger, Depth::Full(None))?;
    }
    // This follows the poll, which may have found the branch merged or its pull request opened by hand.
    resume(&|card| {
        card.state() == ProposalState::Pushed
            && (trigger == Trigger::Request || !is_denied(card.last_refusal.as_ref()))
    });
    Ok(())
}

/// Whether the provider has refused the token or the account, which asking again soon does not change.
fn is_denied(why: Option<&Error>) -> bool {
    why.is_some_and(|why| matches!(why.code, Code::AuthFailed | Code::PermissionDenied))
}

/// Whether what the provider's API last said of a repository can stand, as long as no branch has moved.
fn is_api_fresh(home: &Home, repository: &Repository, unfinished: &[Proposal]) -> Result<bool> {
    let observation: Observation = home.journal.get(&repository.id)?;
    let is_unchecked = |card: &Proposal| {
        card.created_at > observation.at
            || card.state().is_in_flight()
            || (card.is_pending()
                && card.publish_to() == Some(PublishTo::Remote)
                && card.publication().is_some_and(|it| it.broken_rules.is_none()))
    };
    let lifetime = if unfinished.is_empty() { API_WHILE_IDLE } else { API_WHILE_CARDS_WAIT };
    Ok(repository.destination.provider() != ProviderKind::Git
        && observation.obstacle.is_none()
        && home.clock.now().since(observation.at) < lifetime
        && observation.at <= home.clock.now()
        && !unfinished.iter().any(is_unchecked))
}

/// How far a poll goes.
#[derive(Clone, Copy)]
pub enum Depth<'a> {
    /// It asks git, which costs no request to the API, and goes on only if a branch has moved.
    TipsFirst,
    /// With the request that it answers, if any.
    Full(Option<&'a PollRequest>),
}

/// Polls one destination of a repository: its own, or the clone if something is published there.
pub fn poll_remote(
    home: &Home,
    linked: &Repository,
    to: PublishTo,
    trigger: Trigger,
    depth: Depth,
) -> Result<()> {
    let journal = &home.journal;
    let mut cards = journal.pending_of(linked.id)?;
    cards.retain(|card| card.publish_to() == Some(to));
    let mut branches = Vec::new();
    for change_set in journal.published_and_open(linked.id)? {
        if journal.newest_proposal(&change_set)?.is_some_and(|card| card.publish_to() == Some(to)) {
            branches.push(BranchQuery { change_set, pushed: true });
        }
    }
    if branches.is_empty() && cards.is_empty() && to != linked.destination.publish_to() {
        return Ok(());
    }

    let repository = linked.clone().publishing_to(to);
    let connection = Connection::open_with(home, repository.id, &repository.destination, trigger.priority());
    let request = match (depth, &connection) {
        (Depth::TipsFirst, Ok(open))
            if remote_state::confirm_unmoved(home, &repository, open, &branches)? =>
        {
            return Ok(());
        }
        (Depth::TipsFirst, _) => None,
        (Depth::Full(request), _) => request,
    };
    let requested = Vec::from_iter(request.map(|request| request.target.as_str()));
    let remote_state = RemoteState::fetch(home, &repository, &connection, branches, &requested)?;
    remote_state.record(home, &repository)?;
    let (Ok(connection), Ok(())) = (&connection, &remote_state.permission) else { return Ok(()) };
    log_error(publish::point_past_merged_parents(home, &repository, connection));
    for card in &cards {
        let publication = card.as_publication()?;
        if trigger == Trigger::Request || publication.broken_rules.is_none() {
            log_error(push_rules::check_card(home, connection, &context::read(journal, card.id)?));
        }
        if trigger == Trigger::Request || findings::are_due(publication) {
            log_error(findings::scan(home, connection, &context::read(journal, card.id)?));
        }
    }
    Ok(())
}

/// Logs one card's failure, which must not hold up the others.
pub fn log_error<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        error.log();
    }
}
