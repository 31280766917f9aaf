//! Checks that a task's delivery card still matches the task and its parts.

use countersign_journal::Journal;
use countersign_model::{
    Code, ProposalId, Result,
    proposal::{Delivery, Proposal, ProposalState},
    proposal_context::ProposalContext,
    task::Task,
};

use super::Checkpoint;
use crate::context;

/// Refuses an agent's change to a task whose delivery is approved and unfinished, which would void the approval.
pub fn ensure_not_approved(journal: &Journal, task: &Task) -> Result<()> {
    let card = task.delivery_id.map(|id| journal.get::<Proposal>(&id)).transpose()?;
    match card.map(|card| card.state()) {
        Some(state) if state.is_in_flight() => Err(Code::Busy.because("The task is being delivered.")),
        Some(ProposalState::Pushed) => Err(Code::AgentNotAllowed
            .because("The task is delivered in part.")
            .hint("Wait for the owner to deliver the rest.")),
        _ => Ok(()),
    }
}

/// Fails unless the task still holds what was checked, reviewed and put on this card.
pub fn ensure_checkpoint_holds(journal: &Journal, id: ProposalId, delivery: &Delivery) -> Result<()> {
    let task: Task = journal.get(&delivery.task_id)?;
    if Checkpoint::of(journal, &task)?.digest != delivery.checkpoint {
        return Err(Code::StaleVersion
            .because("The task has changed since its checkpoint, so its review and this card are void.")
            .hint("Resume the task, to have it checked and reviewed again."));
    }
    if task.delivery_id != Some(id) {
        return Err(Code::NotPending
            .because("This is no longer the task's delivery card.")
            .hint("Open the task."));
    }
    Ok(())
}

/// Fails if a part is not covered by its delivery's approval. It is checked inside the transaction that
/// journals the intent.
pub fn ensure_covers(journal: &Journal, part: &Proposal) -> Result<()> {
    let Some(task) = part.part_of().map(|id| journal.get::<Task>(&id)).transpose()? else { return Ok(()) };
    let delivery = task.delivery_id.map(|id| context::read(journal, id)).transpose()?;
    if let Some(context @ ProposalContext { proposal, .. }) = &delivery
        && let Some(delivery) = proposal.delivery().filter(|delivery| delivery.parts.contains(&part.id))
        && let Some(approved) = proposal.approved()
    {
        ensure_checkpoint_holds(journal, proposal.id, delivery)?;
        if approved.digest != context.card_digest() {
            return Err(Code::StaleCard.because("The delivery card is not the one that was approved."));
        }
        return Ok(());
    }
    part.ensure_decided_alone()
}
