//! Whether a rejection can still be undone.

use countersign_journal::Journal;
use countersign_model::{
    Code, Result,
    change_set::ChangeSet,
    proposal::{Delivery, Proposal, ProposalKind, ProposalState},
};

use crate::{task, task::Checkpoint};

/// Fails unless the card is rejected, and nothing has taken its place since.
pub fn ensure_can_undo(journal: &Journal, card: &Proposal) -> Result<()> {
    if card.state() != ProposalState::Rejected {
        return Err(Code::InvalidArgument
            .because("This card is not rejected.")
            .hint("There is nothing to undo."));
    }
    card.ensure_decided_alone()?;
    match &card.kind {
        ProposalKind::Publication(_) => ensure_is_newest(journal, card),
        ProposalKind::Import(_) => {
            journal.get::<ChangeSet>(&card.change_set_id)?.ensure_open()?;
            journal.version_of(card)?.ensure_stored()
        }
        ProposalKind::Reply(_) => journal.get::<ChangeSet>(&card.change_set_id)?.ensure_open(),
        ProposalKind::Delivery(delivery) => ensure_task_is_unchanged(journal, card, delivery),
    }
}

fn ensure_is_newest(journal: &Journal, card: &Proposal) -> Result<()> {
    let change_set: ChangeSet = journal.get(&card.change_set_id)?;
    change_set.ensure_open()?;
    if change_set.proposal_id != Some(card.id) || change_set.version != card.version {
        return Err(Code::StaleVersion
            .because("A newer version has taken this one's place.")
            .hint("Decide on the newest card instead."));
    }
    if journal.runs_under_way()?.iter().any(|run| run.change_set_id() == Some(change_set.id)) {
        return Err(Code::Busy
            .because("An agent is working on this change set.")
            .hint("Wait for its version, or stop its run."));
    }
    journal.version_of(card)?.ensure_stored()
}

fn ensure_task_is_unchanged(journal: &Journal, card: &Proposal, delivery: &Delivery) -> Result<()> {
    let task = task::get(journal, delivery.task_id)?;
    if task.turned_down != Some(card.id)
        || !task.stage().can_be_offered_again()
        || Checkpoint::of(journal, &task)?.digest != delivery.checkpoint
    {
        return Err(Code::StaleVersion
            .because("The task has changed since this delivery was rejected.")
            .hint("Give it a follow-up, and it is offered again."));
    }
    delivery.parts.iter().try_for_each(|part| ensure_is_newest(journal, &journal.get(part)?))
}
