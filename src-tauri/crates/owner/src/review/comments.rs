//! The owner's comments on lines. They are drafts, which no agent sees, until the card is sent back.

use countersign_engine::feedback::{comment, comment::TrackedComment};
use countersign_git::store::Store;
use countersign_journal::{Appended, Home, OwnerTx};
use countersign_model::{
    Code, FeedbackId, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    feedback::{Feedback, FeedbackState, Lines, Subject},
    proposal::{Proposal, ProposalState},
};

use crate::journal::OwnerJournal;

/// An agent reads these through results of a few kilobytes.
const MAX_CHARACTERS: usize = 2000;

/// A card that has been replaced takes comments too: they follow their lines into the new version.
pub fn comment(home: &Home, id: ProposalId, lines: Lines, text: &str) -> Result<FeedbackId> {
    let (card, text) = (home.journal.get::<Proposal>(&id)?, comment_text(text)?);
    if !matches!(card.state(), ProposalState::Pending | ProposalState::Superseded) {
        return Err(card.state().not_pending());
    }
    let mut version = home.journal.version_of(&card)?;
    // The quote leaves out the owner's own token too.
    version.findings.extend_from_slice(card.owners_findings());
    let passage = comment::passage(&Store::of(home, card.repository_id)?, &version, lines)?;
    let draft = Feedback {
        state: FeedbackState::Draft,
        ..Feedback::new(&card, &Actor::Owner, Subject::Comment(passage), text)
    };
    home.journal.write(&Actor::Owner, |journal| drafted(journal, &draft, "Drafted")?.put(&draft))?;
    Ok(draft.id)
}

pub fn edit_comment(home: &Home, id: FeedbackId, text: &str) -> Result<()> {
    let text = comment_text(text)?;
    home.journal.write(&Actor::Owner, |journal| {
        let draft = Feedback { text, ..journal.get(&id)? };
        drafted(journal, &draft, "Edited")?.put(&draft)
    })
}

pub fn delete_comment(home: &Home, id: FeedbackId) -> Result<()> {
    home.journal.write(&Actor::Owner, |journal| {
        drafted(journal, &journal.get(&id)?, "Deleted")?.delete::<Feedback>(&id)
    })
}

/// The event has neither the text nor the change set, so that a waiting agent hears nothing of it.
fn drafted<'a>(journal: &OwnerTx<'a>, draft: &Feedback, verb: &str) -> Result<Appended<'a>> {
    if draft.state != FeedbackState::Draft {
        return Err(Code::InvalidArgument
            .because("This comment has been sent to the agent.")
            .hint("Write another on the next version."));
    }
    let change_set: ChangeSet = journal.get(&draft.change_set_id)?;
    change_set.ensure_open()?;
    let event = Event::new(EventKind::Drafted, format!("{verb} a comment on version {}", draft.version));
    journal.append(event.in_repository(change_set.repository_id))
}

/// The card's drafts as they are to be sent, with their lines counted in its version where they still hold.
/// This reads the store, so it runs before the transaction.
pub(crate) fn drafts(home: &Home, card: &Proposal) -> Result<Vec<Feedback>> {
    // A card whose store is gone can still be rejected.
    if home.journal.feedback_of(card.change_set_id)?.iter().all(|it| it.state != FeedbackState::Draft) {
        return Ok(Vec::new());
    }
    let mut drafts = Vec::new();
    for TrackedComment { mut feedback, now, outdated, .. } in comment::tracked(home, card)? {
        if feedback.state == FeedbackState::Draft {
            if !outdated {
                (feedback.version, feedback.subject) = (card.version, Subject::Comment(now));
            }
            drafts.push(Feedback { proposal_id: card.id, state: FeedbackState::Unread, ..feedback });
        }
    }
    Ok(drafts)
}

fn comment_text(text: &str) -> Result<String> {
    words(text, "comment")?
        .ok_or_else(|| Code::InvalidArgument.because("The comment is empty.").hint("Say what should change."))
}

/// A note or a comment as it is kept, unless it is blank.
pub(crate) fn words(text: &str, noun: &str) -> Result<Option<String>> {
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.chars().count() > MAX_CHARACTERS {
        return Err(Code::InvalidArgument
            .because(format!("The {noun} is longer than 2,000 characters."))
            .hint("Shorten it."));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}
