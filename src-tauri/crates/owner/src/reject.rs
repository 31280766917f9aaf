//! Sending a proposal back, and turning down a proposal or a whole change set.

use countersign_core::{
    Code, Home, ProposalId, Result,
    card::Card,
    journal::{Appended, Writer},
    record::{
        Actor, ChangeSet, ChangeSetState, Effect, Event, EventKind, Feedback, Proposal, ProposalState, Step,
        Subject, Task,
    },
    text,
};
use serde_json::json;

use crate::{comments, survey};

/// The change set stays open, so the agent can answer the note with a new version.
pub fn reject(home: &Home, id: ProposalId, note: &str) -> Result<Card> {
    send_back(home, id, note, Step::Reject)
}

/// Needs a note or a drafted comment.
pub fn request_changes(home: &Home, id: ProposalId, note: &str) -> Result<Card> {
    send_back(home, id, note, Step::RequestChanges)
}

/// The drafted comments go with the note. The decision on a delivery is one on each of its parts.
fn send_back(home: &Home, id: ProposalId, note: &str, step: Step) -> Result<Card> {
    let note = comments::words(note, "note")?;
    let card: Proposal = home.journal.get(&id)?;
    if card.effect == Effect::Reply {
        return discard_reply(home, id, note, step);
    }
    card.require_own_decision()?;
    // A delivery's comments are on its parts.
    let mut drafts = Vec::new();
    for id in card.consignment.as_ref().map_or(&[id][..], |it| &it.parts) {
        drafts.extend(comments::drafts(home, &home.journal.get(id)?)?);
    }
    home.journal.write(&Actor::Owner, |journal| {
        let card: Proposal = journal.get(&id)?;
        if step == Step::RequestChanges {
            ensure_can_request_changes(journal, &card, note.is_some() || !drafts.is_empty())?;
        }
        let event = turn_down(journal, card.clone(), step, note.as_deref(), drafts.len())?;
        if let Some(delivery) = &card.consignment {
            for id in &delivery.parts {
                // A part that a newer version has replaced is past deciding.
                let part: Proposal = journal.get(id)?;
                if part.state == ProposalState::Pending {
                    let comments = drafts.iter().filter(|draft| draft.proposal_id == part.id).count();
                    turn_down(journal, part, step, note.as_deref(), comments)?;
                }
            }
            let task = journal.get(&delivery.task_id)?;
            event.put(&Task { turned_down: Some(id), set_by_agent: false, ..task })?;
        }
        for draft in drafts {
            // It may have been edited or deleted since it was read.
            if let Some(Feedback { text, .. }) = journal.find(&draft.id)? {
                event.put(&Feedback { text, ..draft })?;
            }
        }
        Ok(())
    })?;
    Card::read(home, id)
}

/// The run that wrote it has ended, so there is nobody to tell.
fn discard_reply(home: &Home, id: ProposalId, note: Option<String>, step: Step) -> Result<Card> {
    if step != Step::Reject {
        return Err(Code::InvalidArgument
            .because("A reply cannot be sent back.")
            .hint("Reject it, and ask again on the pull request."));
    }
    home.journal.write(&Actor::Owner, |journal| {
        let mut card = Proposal { note, last_refusal: None, ..journal.get(&id)? };
        card.advance(step)?;
        journal.append(rejection(&card))?.put(&card)
    })?;
    Card::read(home, id)
}

/// Journals the decision on one card, and the note for its agent. A delivery's agent is told on each part.
fn turn_down<'a>(
    journal: &Writer<'a>,
    mut card: Proposal,
    step: Step,
    note: Option<&str>,
    comments: usize,
) -> Result<Appended<'a>> {
    card.advance(step)?;
    card.note = note.map(str::to_owned);
    card.last_refusal = None;
    let (event, subject) = if step == Step::Reject {
        (rejection(&card), Subject::Rejected)
    } else {
        (request(&card, comments), Subject::ChangesRequested)
    };
    let event = journal.append(event)?;
    event.put(&card)?;
    if card.consignment.is_none() {
        event.put(&Feedback::new(&card, &Actor::Owner, subject, note.unwrap_or_default()))?;
    }
    Ok(event)
}

fn ensure_can_request_changes(journal: &Writer, card: &Proposal, has_words: bool) -> Result<()> {
    card.state.after(Step::RequestChanges)?;
    // A task goes on with a new change set where one has ended.
    if card.consignment.is_none() {
        journal.get::<ChangeSet>(&card.change_set_id)?.require_open()?;
    }
    if !has_words {
        return Err(Code::InvalidArgument
            .because("There is nothing to tell the agent.")
            .hint("Write a note, or comment on a line."));
    }
    Ok(())
}

fn request(proposal: &Proposal, comments: usize) -> Event {
    let with = match comments {
        0 => String::new(),
        _ => format!(", with {}", text::count(comments, "comment")),
    };
    let summary = format!("Requested changes to version {}{with}", proposal.version);
    let event = Event::new(EventKind::ChangesRequested, summary);
    event.of_proposal(proposal).with(json!({ "note": proposal.note }))
}

/// Ends the proposal's change set by hand. Its branch and its pull request stay as they are.
pub fn abandon(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |journal| {
        let change_set: ChangeSet = journal.get(&journal.get::<Proposal>(&id)?.change_set_id)?;
        change_set.require_open()?;
        if change_set.task_id.is_some() {
            return Err(Code::InvalidArgument
                .because("This change set belongs to a task.")
                .hint("Cancel the task, or remove it."));
        }
        for mut card in journal
            .unfinished_of(change_set.repository_id)?
            .into_iter()
            .filter(|card| card.change_set_id == change_set.id)
        {
            if card.state.is_in_flight() {
                return Err(Code::Busy.because("Its push has not been settled yet."));
            }
            if card.state == ProposalState::Pending {
                card.advance(Step::Reject)?;
                journal.append(rejection(&card))?.put(&card)?;
            }
        }
        survey::end(journal, change_set, ChangeSetState::Abandoned, None)
    })?;
    Card::read(home, id)
}

fn rejection(proposal: &Proposal) -> Event {
    let what = if proposal.effect == Effect::Reply {
        "a reply".to_owned()
    } else {
        format!("version {}", proposal.version)
    };
    let event = Event::new(EventKind::Rejected, format!("Rejected {what}"));
    event.of_proposal(proposal).with(json!({ "note": proposal.note }))
}
