//! Tells the agent of the owner's amendments, and of conflicts.

use countersign_engine::{card::Card, compose::Amendment};
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Code, ProposalId, Result,
    event::{Actor, Event, EventKind},
    feedback::{Feedback, Subject},
    message::Message,
    proposal::{Proposal, ProposalState, ProposalStep},
    pull_request::SetbackKind,
    text,
};

use crate::{journal::OwnerJournal, review};

/// Sends the conflict that is on a card to its agent, with the lines and the steps.
pub fn send_conflict_back(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut card: Proposal = tx.get(&id)?;
        let conflict =
            card.last_refusal.clone().filter(|why| why.code == Code::Conflict).ok_or_else(|| {
                Code::InvalidArgument
                    .because("This card has no conflict.")
                    .hint("To send it back with a note, request changes.")
            })?;
        if card.note.as_ref() == Some(&conflict.message) {
            return Ok(());
        }
        let steps = format!("{} The change set is {}.", Code::Conflict.because("").hint, card.change_set_id);
        let words =
            format!("{} {steps}\n\n{}", conflict.message, conflict.excerpt.as_deref().unwrap_or_default());
        let event = tx.advance(&mut card, ProposalStep::ReportConflict(conflict.hint(steps)))?;
        review::mark_handled(tx, &event, &card, |kind| kind == SetbackKind::Conflict)?;
        event.put(&Feedback::new(&card, &Actor::Owner, Subject::ChangesRequested, words.trim_end()))
    })?;
    Card::read(home, id)
}

pub fn notify_agent(tx: &OwnerTx, id: ProposalId, amendment: &Amendment) -> Result<()> {
    const STAYS_OUT: &str = "These lines stay out of your next versions, although your copy keeps them. Edits elsewhere in the file go through.";
    const IS_BACK: &str = "It is part of this change set again.";
    let card: Proposal = tx.get(&id)?;
    if card.state() != ProposalState::Pending {
        return Err(card.state().not_pending());
    }
    let for_each_path = |paths: &[String], subject: fn(String) -> Subject, words: &str| {
        paths.iter().map(|path| (subject(path.clone()), words.to_owned())).collect()
    };
    let (summary, feedback): (_, Vec<_>) = match amendment {
        Amendment::LeaveOut { paths } => (
            format!("Left out {}", text::listed(paths)),
            for_each_path(paths, |path| Subject::LeftOut { path }, STAYS_OUT),
        ),
        Amendment::PutBack { paths } => (
            format!("Put back {}", text::listed(paths)),
            for_each_path(paths, |path| Subject::PutBack { path }, IS_BACK),
        ),
        Amendment::Reword { message } => {
            let message = Message::new(message)?.as_str().to_owned();
            ("Reworded the message".to_owned(), vec![(Subject::Reworded, message)])
        }
    };
    let event = tx.append(Event::new(EventKind::Amended, summary).about(&card))?;
    feedback
        .into_iter()
        .try_for_each(|(subject, words)| event.put(&Feedback::new(&card, &Actor::Owner, subject, words)))
}
