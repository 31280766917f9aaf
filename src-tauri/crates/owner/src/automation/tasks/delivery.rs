//! Creates and withdraws a task's delivery card.

use countersign_engine::task;
use countersign_journal::OwnerTx;
use countersign_model::{
    Result,
    event::EventKind,
    listing::Listing,
    proposal::{Delivery, Proposal, ProposalKind, ProposalState, ProposalStep},
    proposal_context::ProposalContext,
    secret,
    task::Task,
};

/// Journals the card, which is filed under the first of its parts. The caller stores the task.
pub fn offer(tx: &OwnerTx, task: &mut Task, first: &ProposalContext, delivery: Delivery) -> Result<()> {
    let ProposalContext { change_set, version, .. } = first;
    let card = Proposal::pending(change_set, version, ProposalKind::Delivery(delivery), &task.implementer);
    let event = tx.append(task.event(EventKind::Proposed, "ready for delivery").about(&card))?;
    event.put(&card)?;
    task.delivery_id = Some(card.id);
    task.turned_down = None;
    event.put(&Listing::new(&card, change_set, version).titled(secret::mask(task.title())))
}

/// Invalidates the checkpoint, and withdraws the delivery card even if it is partly delivered.
///
/// What has been pushed stays, and a part whose push has begun goes on as a card of its own. The caller stores the task.
pub fn invalidate_checkpoint(tx: &OwnerTx, task: &mut Task) -> Result<()> {
    let card = task.delivery_id.map(|id| tx.get::<Proposal>(&id)).transpose()?;
    if let Some(mut card) =
        card.filter(|card| matches!(card.state(), ProposalState::Pending | ProposalState::Pushed))
    {
        let event = tx.advance(&mut card, ProposalStep::Withdraw)?;
        for id in card.delivery().iter().flat_map(|delivery| &delivery.parts) {
            let mut part: Proposal = tx.get(id)?;
            if part.state().is_in_flight() || part.state() == ProposalState::Pushed {
                part.as_publication_mut()?.part_of = None;
                event.put(&part)?;
            }
        }
    }
    task::invalidate_checkpoint(tx, task)
}
