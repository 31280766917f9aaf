//! Requests changes, rejects a proposal, or abandons a whole change set.

use countersign_engine::{card::Card, setbacks::Standing};
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    Code, ProposalId, Result,
    change_set::{ChangeSet, ChangeSetEnd},
    event::Actor,
    feedback::{Feedback, Subject},
    proposal::{Delivery, Proposal, ProposalKind, ProposalState, ProposalStep},
    task::Task,
};

use super::{comments, setbacks};
use crate::{change_set, journal::OwnerJournal};

#[derive(Clone, Copy, PartialEq)]
enum Decision {
    Reject,
    RequestChanges,
}

/// Rejects a card. The change set stays open, so the agent can answer the note with a new version.
pub fn reject(home: &Home, id: ProposalId, note: &str) -> Result<Card> {
    decide(home, id, note, Decision::Reject)
}

/// Sends a card back to its agent. It needs a note or a drafted comment, or else a published card's failed CI or
/// request for changes.
pub fn request_changes(home: &Home, id: ProposalId, note: &str) -> Result<Card> {
    decide(home, id, note, Decision::RequestChanges)
}

/// Journals the decision, and sends the drafted comments with the note.
fn decide(home: &Home, id: ProposalId, note: &str, decision: Decision) -> Result<Card> {
    let note = comments::normalize_text(note, "note")?;
    let card: Proposal = home.journal.get(&id)?;
    card.ensure_decided_alone()?;
    // The cards whose agent is told, and that can have comments.
    let notified = match &card.kind {
        ProposalKind::Publication(_) | ProposalKind::Import(_) => vec![id],
        ProposalKind::Delivery(delivery) => delivery.parts.clone(),
        // The run that wrote it has ended.
        ProposalKind::Reply(_) => Vec::new(),
    };
    let mut drafts = Vec::new();
    for id in &notified {
        drafts.extend(comments::drafts(home, &home.journal.get(id)?)?);
    }

    home.journal.write(&Actor::Owner, |tx| {
        let mut card: Proposal = tx.get(&id)?;
        let standing = Standing::of(tx, &card, &tx.get(&card.change_set_id)?)?;
        let mut told: Vec<_> =
            standing.setbacks.iter().filter_map(|it| setbacks::for_agent(it.kind)).collect();
        told.dedup();
        let note = Some(note.as_deref().into_iter().chain(told).collect::<Vec<_>>().join("\n\n"))
            .filter(|all| !all.is_empty());
        if decision == Decision::RequestChanges {
            ensure_can_request_changes(tx, &card, note.is_some() || !drafts.is_empty())?;
        }
        let event = tx.advance(&mut card, decision.step(&note, drafts.len()))?;
        // Word that an earlier rejection was undone is no longer true.
        for id in &notified {
            let told = tx.feedback_of(tx.get::<Proposal>(id)?.change_set_id)?;
            told.iter()
                .filter(|it| it.proposal_id == *id && it.subject == Subject::RejectionUndone)
                .try_for_each(|it| event.delete::<Feedback>(&it.id))?;
        }
        match &card.kind {
            ProposalKind::Publication(_) | ProposalKind::Import(_) => {
                setbacks::mark_handled(tx, &event, &card, |kind| setbacks::for_agent(kind).is_some())?;
                event.put(&decision.feedback(&card, &note))?
            }
            ProposalKind::Reply(_) => {}
            ProposalKind::Delivery(delivery) => {
                decide_parts(tx, delivery, decision, &note, &drafts)?;
                let mut task: Task = tx.get(&delivery.task_id)?;
                task.turned_down = Some(id);
                task.set_by_agent = false;
                event.put(&task)?;
            }
        }
        for draft in drafts {
            // It may have been edited or deleted since it was read.
            if let Some(Feedback { text, .. }) = tx.find(&draft.id)? {
                event.put(&Feedback { text, ..draft })?;
            }
        }
        Ok(())
    })?;
    Card::read(home, id)
}

/// Records a decision on a delivery for each of its parts, except one that a newer version has replaced.
fn decide_parts(
    tx: &OwnerTx,
    delivery: &Delivery,
    decision: Decision,
    note: &Option<String>,
    drafts: &[Feedback],
) -> Result<()> {
    for id in &delivery.parts {
        let mut part: Proposal = tx.get(id)?;
        if part.is_pending() {
            let comments = drafts.iter().filter(|draft| draft.proposal_id == part.id).count();
            tx.advance(&mut part, decision.step(note, comments))?.put(&decision.feedback(&part, note))?;
        }
    }
    Ok(())
}

impl Decision {
    fn step(self, note: &Option<String>, comments: usize) -> ProposalStep {
        let note = note.clone();
        match self {
            Self::Reject => ProposalStep::Reject { note },
            Self::RequestChanges => ProposalStep::RequestChanges { note, comments },
        }
    }

    /// Returns the feedback for the card's agent.
    fn feedback(self, card: &Proposal, note: &Option<String>) -> Feedback {
        let subject = match self {
            Self::Reject => Subject::Rejected,
            Self::RequestChanges => Subject::ChangesRequested,
        };
        Feedback::new(card, &Actor::Owner, subject, note.clone().unwrap_or_default())
    }
}

fn ensure_can_request_changes(journal: &Journal, card: &Proposal, has_feedback: bool) -> Result<()> {
    match card.kind {
        ProposalKind::Publication(_) | ProposalKind::Import(_) => {
            let change_set: ChangeSet = journal.get(&card.change_set_id)?;
            if card.state() != ProposalState::Published {
                card.ensure_pending()?;
            } else if change_set.proposal_id != Some(card.id) {
                return Err(Code::StaleVersion.because("This change set has a newer card."));
            }
            change_set.ensure_open()?;
        }
        // A task goes on with a new change set where one has ended.
        ProposalKind::Delivery(_) => card.ensure_pending()?,
        ProposalKind::Reply(_) => {
            return Err(Code::InvalidArgument
                .because("A reply cannot be sent back.")
                .hint("Reject it, and ask again on the pull request."));
        }
    }
    if !has_feedback {
        return Err(Code::InvalidArgument
            .because("There is nothing to tell the agent.")
            .hint("Write a note, or comment on a line."));
    }
    Ok(())
}

/// Ends the proposal's change set by hand. Its branch and its pull request stay as they are.
pub fn abandon(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let change_set: ChangeSet = tx.get(&tx.get::<Proposal>(&id)?.change_set_id)?;
        change_set.ensure_open()?;
        if change_set.task_id().is_some() {
            return Err(Code::InvalidArgument
                .because("This change set belongs to a task.")
                .hint("Cancel the task, or remove it."));
        }
        for mut card in tx
            .unfinished_of(change_set.repository_id)?
            .into_iter()
            .filter(|card| card.change_set_id == change_set.id)
        {
            if card.state().is_in_flight() {
                return Err(Code::Busy.because("Its push has not been settled yet."));
            }
            if card.state() == ProposalState::Pending {
                tx.advance(&mut card, ProposalStep::Reject { note: None })?;
            }
        }
        change_set::end(tx, change_set, ChangeSetEnd::Abandoned)
    })?;
    Card::read(home, id)
}
