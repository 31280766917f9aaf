//! Brings one repository up to date: signing, unfinished pushes, the remote, pull requests, and grants.

use std::{collections::HashSet, time::Duration};

use countersign_engine::{card::Card, context};
use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Journal};
use countersign_model::{
    Code, ProposalId, RepositoryId, Result, Time,
    change_set::ChangeSet,
    event::Actor,
    proposal::{Proposal, ProposalState},
    recheck,
    repository::{Observation, PublishTo, Repository},
    request::PollRequest,
};

use crate::{
    automation::follow,
    findings, grants,
    journal::OwnerJournal,
    publish, push_rules,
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
        || !cards_to_follow(journal, repository.id, Trigger::Schedule)?.is_empty()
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
    follow_parents(home, id, trigger)?;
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
    if journal.find::<PollRequest>(&repository)?.is_some() {
        return Ok(true);
    }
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

/// Returns the cards of stacked change sets whose parent has a newer version or has ended, the lowest first.
fn cards_to_follow(journal: &Journal, repository: RepositoryId, trigger: Trigger) -> Result<Vec<ProposalId>> {
    let mut cards = Vec::new();
    for change_set in journal.stacked_change_sets(repository)? {
        let Some(base) = change_set.stacked_on else { continue };
        let parent: ChangeSet = journal.get(&base.change_set_id)?;
        if parent.is_open()
            && (parent.version == base.number || journal.live_version(&parent)? <= Some(base.number))
        {
            continue;
        }
        // A card that is with the agent follows with the agent's next version.
        let Some(card) =
            journal.newest_proposal(&change_set)?.filter(|card| card.version == change_set.version)
        else {
            continue;
        };
        let needs_owner = [Code::Conflict, Code::NothingToPublish, Code::SigningFailed];
        let has_failed = card.last_refusal.as_ref().is_some_and(|why| needs_owner.contains(&why.code));
        if (card.is_pending() || card.state().is_pushed()) && (!has_failed || trigger == Trigger::Request) {
            cards.push(card.id);
        }
    }
    Ok(cards)
}

/// Gives each stacked change set a version that follows its parent. That can make the next one up due.
fn follow_parents(home: &Home, repository: RepositoryId, trigger: Trigger) -> Result<()> {
    let mut tried = HashSet::new();
    while let Some(card) =
        cards_to_follow(&home.journal, repository, trigger)?.into_iter().find(|card| tried.insert(*card))
    {
        log_error(revise::revise_as(home, card, Revision::FollowParent, &Actor::Countersign));
    }
    Ok(())
}

/// Looks at a card's remote now, and returns the card.
pub fn refresh(home: &Home, id: ProposalId) -> Result<Card> {
    let card: Proposal = home.journal.get(&id)?;
    let repository: Repository = home.journal.get(&card.repository_id)?;
    let to = card.publish_to().unwrap_or(repository.destination.publish_to());
    poll_remote(home, &repository, to, Trigger::Request, None)?;
    follow_parents(home, repository.id, Trigger::Request)?;
    if let Some(due) = follow::find_due(&home.journal, &repository, home.clock.now(), Trigger::Request)? {
        follow::poll(home, &repository, due)?;
    }
    match home.journal.get::<Observation>(&repository.id)?.obstacle.filter(|_| to == PublishTo::Remote) {
        Some(obstacle) => Err(obstacle),
        None => Card::read(home, id),
    }
}

fn poll_and_resume(home: &Home, repository: &Repository, trigger: Trigger) -> Result<()> {
    let unfinished = home.journal.unfinished_of(repository.id)?;
    let resume = |is_wanted: fn(ProposalState) -> bool| {
        for card in unfinished.iter().rev().filter(|card| is_wanted(card.state())) {
            log_error(publish::resume(home, card));
        }
    };

    resume(ProposalState::is_in_flight);
    let request = home.journal.find::<PollRequest>(&repository.id)?;
    let polled =
        poll_remote(home, repository, repository.destination.publish_to(), trigger, request.as_ref());
    if let Some(request) = request {
        home.journal.write(&Actor::Countersign, |tx| tx.answer_poll_request(&request))?;
    }
    polled?;
    if repository.destination.publish_to() != PublishTo::Clone {
        poll_remote(home, repository, PublishTo::Clone, trigger, None)?;
    }
    // This follows the poll, which may have found the branch merged or its pull request opened by hand.
    resume(|state| state == ProposalState::Pushed);
    Ok(())
}

/// Polls one destination of a repository: its own, or the clone if something is published there.
fn poll_remote(
    home: &Home,
    linked: &Repository,
    to: PublishTo,
    trigger: Trigger,
    request: Option<&PollRequest>,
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
    let connection = Connection::open(home, repository.id, &repository.destination);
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
fn log_error<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        error.log();
    }
}
