//! Takes a published card's setbacks, a failed run or finished work off the owner's list.

use countersign_engine::card::Card;
use countersign_journal::{Appended, Home, OwnerTx};
use countersign_model::{
    ChangeSetId, ProposalId, Result,
    change_set::ChangeSet,
    dismissal::Dismissal,
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    pull_request::{PullRequestPoll, SetbackKind},
};

use crate::journal::OwnerJournal;

/// Moves a published card out of "Waiting for you", until something else comes up.
pub fn dismiss_setbacks(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let card: Proposal = tx.get(&id)?;
        let event = Event::new(EventKind::Dismissed, "Dismissed what came up on the pull request");
        mark_handled(tx, &tx.append(event.about(&card))?, &card, |_| true)
    })?;
    Card::read(home, id)
}

/// Takes a change set off the inbox, until it has another card, a setback or another failed run. A card that
/// is undecided stays.
pub fn dismiss(home: &Home, id: ChangeSetId) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let change_set: ChangeSet = tx.get(&id)?;
        let dismissal = Dismissal {
            change_set_id: id,
            proposal_id: tx
                .newest_proposal(&change_set)?
                .filter(|card| !card.is_pending())
                .map(|card| card.id),
            run_id: tx
                .latest_runs(Some(id), 1)?
                .pop()
                .filter(|run| run.state().is_failure())
                .map(|run| run.id),
        };
        tx.append(Event::new(EventKind::Dismissed, "Took it off the inbox").about(&change_set))?
            .put(&dismissal)
    })
}

pub fn mark_handled(
    tx: &OwnerTx,
    event: &Appended,
    card: &Proposal,
    is_handled: impl Fn(SetbackKind) -> bool,
) -> Result<()> {
    let Some(mut poll) =
        tx.find::<PullRequestPoll>(&card.change_set_id)?.filter(|poll| poll.version == card.version)
    else {
        return Ok(());
    };
    poll.setbacks.iter_mut().for_each(|setback| setback.handled |= is_handled(setback.kind));
    event.put(&poll)
}

/// Returns what the agent is told of a setback that goes to it. A conflict is sent with its lines, once an update has
/// met it.
pub fn for_agent(kind: SetbackKind) -> Option<&'static str> {
    match kind {
        SetbackKind::CiFailed => Some(
            "CI failed on the pull request. Mend the cause. read_change_set has the failed jobs, with the end of each log that could be read.",
        ),
        SetbackKind::ChangesRequested => Some(
            "A reviewer has requested changes on the pull request. Make them. read_change_set has the comments.",
        ),
        SetbackKind::Conflict => None,
    }
}
