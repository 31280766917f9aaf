//! Brings one repository up to date: signing, unfinished pushes, the remote, pull requests, and grants.

use std::collections::HashSet;

use countersign_engine::{card::Card, context};
use countersign_git::store::Store;
use countersign_journal::{Home, Journal};
use countersign_model::{
    Code, ProposalId, RepositoryId, Result, Time,
    change_set::ChangeSet,
    event::Actor,
    proposal::Proposal,
    recheck,
    repository::{Observation, PublishTo, Repository},
};

use crate::{
    automation::follow,
    commits, grants,
    poll::{Depth, is_poll_due, log_error, poll_and_resume, poll_remote},
    publish, revise,
    revise::Revision,
    trigger::Trigger,
};

/// Whether it is time to look at the remote or at its pull requests.
pub fn is_time(home: &Home, id: RepositoryId, now: Time) -> Result<bool> {
    Ok(is_poll_due(home, id, now)?
        || follow::find_due(&home.journal, &home.journal.get(&id)?, now, Trigger::Schedule)?.is_some())
}

/// Whether a card is to be signed, to follow its parent, or to go out under a grant. One that waits only for a
/// grant's daily limit goes out with a later poll.
pub fn has_cards_to_advance(journal: &Journal, id: RepositoryId) -> Result<bool> {
    Ok(!cards_to_restyle(journal, id, Trigger::Schedule)?.is_empty()
        || !cards_to_follow(journal, id, Trigger::Schedule)?.is_empty()
        || !grants::ready_cards(journal, id)?.is_empty())
}

/// Syncs one repository. Problems with a destination or a card are recorded on the cards, and only local
/// failures are returned.
pub fn sync_repository(home: &Home, id: RepositoryId, trigger: Trigger) -> Result<()> {
    let journal = &home.journal;
    commits::follow_git_config(home, id)?;
    // Signing comes first and needs no network, so a card is signed at once, wherever the owner is.
    for card in cards_to_restyle(journal, id, trigger)? {
        log_error(revise::revise_as(home, card, Revision::Restyle, &Actor::Countersign));
    }
    let repository: Repository = journal.get(&id)?;
    if trigger == Trigger::Request || is_poll_due(home, id, home.clock.now())? {
        poll_and_resume(home, &repository, trigger)?;
    }
    follow_pull_requests(home, id, trigger)?;
    for (card, approval) in grants::ready_cards(journal, id)? {
        log_error(publish::approve_under_grant(home, card, &approval));
    }
    // A damaged store is a failure even when nothing was due.
    Store::of(home, id).map(drop)
}

/// Returns the pending cards whose commit does not match the repository's commit style.
fn cards_to_restyle(
    journal: &Journal,
    repository: RepositoryId,
    trigger: Trigger,
) -> Result<Vec<ProposalId>> {
    let mut cards = Vec::new();
    for id in journal.pending_in_another_style(&journal.get(&repository)?)? {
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

/// Reads the pull requests that are due, and follows what has become of them.
fn follow_pull_requests(home: &Home, id: RepositoryId, trigger: Trigger) -> Result<()> {
    follow_parents(home, id, trigger)?;
    let repository: Repository = home.journal.get(&id)?;
    if let Some(due) = follow::find_due(&home.journal, &repository, home.clock.now(), trigger)?
        && follow::poll(home, &repository, due)?
    {
        poll_remote(home, &repository, PublishTo::Remote, trigger, Depth::Full(None))?;
        follow_parents(home, id, trigger)?;
    }
    log_error(follow::record_conflicts(home, &repository));
    Ok(())
}

/// Looks at a card's remote now, and returns the card.
pub fn refresh(home: &Home, id: ProposalId) -> Result<Card> {
    let card: Proposal = home.journal.get(&id)?;
    let repository: Repository = home.journal.get(&card.repository_id)?;
    let to = card.publish_to().unwrap_or(repository.destination.publish_to());
    poll_remote(home, &repository, to, Trigger::Request, Depth::Full(None))?;
    commits::follow_git_config(home, repository.id)?;
    follow_pull_requests(home, repository.id, Trigger::Request)?;
    match home.journal.get::<Observation>(&repository.id)?.obstacle.filter(|_| to == PublishTo::Remote) {
        Some(obstacle) => Err(obstacle),
        None => Card::read(home, id),
    }
}
