//! Brings one repository up to date: signing, unfinished pushes, the remote, pull requests, and grants.

use std::time::Duration;

use countersign_engine::context;
use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Journal};
use countersign_model::{
    Code, ProposalId, RepositoryId, Result, Time,
    event::Actor,
    proposal::ProposalState,
    recheck,
    repository::{Observation, PublishTo, Repository},
};

use crate::{
    automation::follow,
    findings, grants, publish, push_rules,
    remote_state::{BranchQuery, RemoteState},
    revise,
    revise::Revision,
    trigger::Trigger,
};

// How often the remote is polled.
const WHILE_PUSH_IS_UNSETTLED: Duration = Duration::from_secs(10);
const WHILE_CARDS_WAIT: Duration = Duration::from_secs(30);
const WHILE_BRANCHES_ARE_OPEN: Duration = Duration::from_secs(2 * 60);
const WHILE_IDLE: Duration = Duration::from_secs(15 * 60);

/// Whether [`sync_repository`] has something to do. It reads only the journal.
pub fn is_due(journal: &Journal, repository: &Repository, now: Time) -> Result<bool> {
    Ok(is_poll_due(journal, repository.id, now)?
        || !cards_to_restyle(journal, repository.id, Trigger::Schedule)?.is_empty()
        || follow::find_due(journal, repository, now, Trigger::Schedule)?.is_some()
        || !grants::ready_cards(journal, repository.id)?.is_empty())
}

/// Syncs one repository. Problems with a destination or a card are recorded on the cards, and only local
/// failures are returned.
pub fn sync_repository(home: &Home, id: RepositoryId, trigger: Trigger) -> Result<()> {
    let journal = &home.journal;
    // Signing comes first and needs no network, so a card is signed at once, wherever the owner is.
    for card in cards_to_restyle(journal, id, trigger)? {
        log_error(revise::revise_as(home, card, Revision::Restyle, &Actor::Countersign));
    }
    let repository: Repository = journal.get(&id)?;
    if trigger == Trigger::Request || is_poll_due(journal, id, home.clock.now())? {
        poll_and_resume(home, &repository, trigger)?;
    }
    if let Some(due) = follow::find_due(journal, &repository, home.clock.now(), trigger)? {
        follow::poll(home, &repository, due)?;
    }
    for (card, approval) in grants::ready_cards(journal, id)? {
        log_error(publish::approve_under_grant(home, card, &approval));
    }
    // A damaged store is a failure even when nothing was due.
    Store::of(home, id).map(drop)
}

fn is_poll_due(journal: &Journal, repository: RepositoryId, now: Time) -> Result<bool> {
    let observation: Observation = journal.get(&repository)?;
    let unfinished = journal.unfinished_of(repository)?;
    let interval =
        if unfinished.iter().any(|card| card.created_at > observation.at && card.created_at.is_past()) {
            return Ok(true);
        } else if observation.obstacle.is_some_and(|obstacle| obstacle.code == Code::KeychainUnavailable) {
            // Each attempt may put an unlock dialog in front of the owner.
            WHILE_IDLE
        } else if unfinished.iter().any(|card| card.state().is_in_flight()) {
            WHILE_PUSH_IS_UNSETTLED
        } else if !unfinished.is_empty() {
            WHILE_CARDS_WAIT
        } else if journal.any_published_and_open(repository)? {
            WHILE_BRANCHES_ARE_OPEN
        } else {
            WHILE_IDLE
        };
    // A time in the future means that the clock has been set back.
    Ok(now.since(observation.at) >= interval || observation.at.since(now) >= WHILE_IDLE)
}

/// Returns the pending cards whose commit does not match the repository's commit style.
fn cards_to_restyle(
    journal: &Journal,
    repository: RepositoryId,
    trigger: Trigger,
) -> Result<Vec<ProposalId>> {
    let style = journal.get::<Repository>(&repository)?.commits;
    let mut cards = Vec::new();
    for id in journal.pending_in_another_style(repository, &style)? {
        let context = context::read(journal, id)?;
        // Each attempt may ask for a passphrase, so one that failed is left for the owner to repeat.
        let has_failed =
            context.proposal.last_refusal.as_ref().is_some_and(|why| why.code != Code::CommitNotReady);
        let is_newest = context.change_set.is_open() && recheck::ensure_pinned(&context).is_ok();
        if is_newest && (!has_failed || trigger == Trigger::Request) {
            cards.push(id);
        }
    }
    Ok(cards)
}

fn poll_and_resume(home: &Home, repository: &Repository, trigger: Trigger) -> Result<()> {
    let unfinished = home.journal.unfinished_of(repository.id)?;
    let resume = |is_wanted: fn(ProposalState) -> bool| {
        for card in unfinished.iter().rev().filter(|card| is_wanted(card.state())) {
            log_error(publish::resume(home, card));
        }
    };

    resume(ProposalState::is_in_flight);
    poll_remote(home, repository, repository.destination.publish_to(), trigger)?;
    if repository.destination.publish_to() != PublishTo::Clone {
        poll_remote(home, repository, PublishTo::Clone, trigger)?;
    }
    // This follows the poll, which may have found the branch merged or its pull request opened by hand.
    resume(|state| state == ProposalState::Pushed);
    Ok(())
}

/// Polls one destination of a repository: its own, or the clone if something is published there.
fn poll_remote(home: &Home, linked: &Repository, to: PublishTo, trigger: Trigger) -> Result<()> {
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
    let connection = Connection::open(home, repository.id, &repository.destination);
    let remote_state = RemoteState::fetch(home, &repository, &connection, branches)?;
    remote_state.record(home, &repository)?;
    let (Ok(connection), Ok(())) = (&connection, &remote_state.permission) else { return Ok(()) };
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
fn log_error<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        error.log();
    }
}
