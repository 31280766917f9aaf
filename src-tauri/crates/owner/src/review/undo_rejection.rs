//! Undoes a rejection, so that the card waits again.

use countersign_engine::{card::Card, context, rejection, task};
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    ProposalId, Result,
    check::{CheckRun, CheckState},
    event::Actor,
    feedback::{Feedback, Subject},
    policy::Policy,
    proposal::{Proposal, ProposalKind, ProposalStep},
    record::Record,
    repository::Repository,
    task::TaskStep,
};

use crate::journal::OwnerJournal;

/// Makes a rejected card wait again, and tells its agent. The comments that went with the rejection stay sent.
pub fn undo_rejection(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut card: Proposal = tx.get(&id)?;
        rejection::ensure_can_undo(tx, &card)?;
        match card.kind.clone() {
            ProposalKind::Publication(_) | ProposalKind::Import(_) => reopen(tx, card),
            ProposalKind::Reply(_) => tx.advance(&mut card, ProposalStep::UndoRejection).map(drop),
            ProposalKind::Delivery(delivery) => {
                delivery.parts.iter().try_for_each(|part| reopen(tx, tx.get(part)?))?;
                tx.advance(&mut card, ProposalStep::UndoRejection)?;
                let mut task = task::get(tx, delivery.task_id)?;
                task.turned_down = None;
                task.delivery_id = Some(id);
                task.checkpoint = Some(delivery.checkpoint);
                tx.advance(&mut task, TaskStep::OfferAgain).map(drop)
            }
        }
    })?;
    Card::read(home, id)
}

/// Reopens one card, replaces what its agent was told, and lets the checks that the rejection stopped run again.
fn reopen(tx: &OwnerTx, mut card: Proposal) -> Result<()> {
    let event = tx.advance(&mut card, ProposalStep::UndoRejection)?;
    for told in tx.feedback_of(card.change_set_id)? {
        if told.proposal_id == card.id && told.subject == Subject::Rejected {
            event.delete::<Feedback>(&told.id)?;
        }
    }
    event.put(&Feedback::new(&card, &Actor::Owner, Subject::RejectionUndone, ""))?;

    let policy = Policy::parse(&tx.get::<Repository>(&card.repository_id)?.policy)?;
    for rule in policy.checks().filter(|_| card.publication().is_some()) {
        let key = context::queued_check(tx, &card, rule)?.key();
        if tx.find::<CheckRun>(&key)?.is_some_and(|run| run.state() == CheckState::Cancelled) {
            event.delete::<CheckRun>(&key)?;
        }
    }
    Ok(())
}
