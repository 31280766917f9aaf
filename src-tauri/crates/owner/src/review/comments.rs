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

/// The length limit of a comment or note. An agent reads them in tool results of a few kilobytes.
const MAX_CHARACTERS: usize = 2000;

/// Drafts a comment on lines of a card. A superseded card accepts comments too: they follow their lines into
/// the new version.
pub fn comment(home: &Home, id: ProposalId, lines: Lines, text: &str) -> Result<FeedbackId> {
    let card = home.journal.get::<Proposal>(&id)?;
    let text = comment_text(text)?;
    if !matches!(card.state(), ProposalState::Pending | ProposalState::Superseded | ProposalState::Published)
    {
        return Err(card.state().not_pending());
    }
    let mut version = home.journal.version_of(&card)?;
    // Include these so that the quote masks the owner's own token too.
    version.findings.extend_from_slice(card.owners_findings());
    let passage = comment::passage(&Store::of(home, card.repository_id)?, &version, lines)?;
    let draft = Feedback {
        state: FeedbackState::Draft,
        ..Feedback::new(&card, &Actor::Owner, Subject::Comment(passage), text)
    };
    home.journal.write(&Actor::Owner, |tx| append_draft_event(tx, &draft, "Drafted")?.put(&draft))?;
    Ok(draft.id)
}

pub fn edit_comment(home: &Home, id: FeedbackId, text: &str) -> Result<()> {
    let text = comment_text(text)?;
    home.journal.write(&Actor::Owner, |tx| {
        let draft = Feedback { text, ..tx.get(&id)? };
        append_draft_event(tx, &draft, "Edited")?.put(&draft)
    })
}

pub fn delete_comment(home: &Home, id: FeedbackId) -> Result<()> {
    home.journal
        .write(&Actor::Owner, |tx| append_draft_event(tx, &tx.get(&id)?, "Deleted")?.delete::<Feedback>(&id))
}

/// Appends the event for a change to a draft. It names neither the text nor the change set, so that a waiting
/// agent learns nothing from it.
fn append_draft_event<'a>(tx: &OwnerTx<'a>, draft: &Feedback, verb: &str) -> Result<Appended<'a>> {
    if draft.state != FeedbackState::Draft {
        return Err(Code::InvalidArgument
            .because("This comment has been sent to the agent.")
            .hint("Write another on the next version."));
    }
    let change_set: ChangeSet = tx.get(&draft.change_set_id)?;
    change_set.ensure_open()?;
    let event = Event::new(EventKind::Drafted, format!("{verb} a comment on version {}", draft.version));
    tx.append(event.in_repository(change_set.repository_id))
}

/// Returns the card's drafts ready to send, with their lines mapped to its version unless they are outdated.
/// This reads the store, so it runs before the transaction.
pub(crate) fn drafts(home: &Home, card: &Proposal) -> Result<Vec<Feedback>> {
    // A card whose store is gone can still be rejected.
    if home
        .journal
        .feedback_of(card.change_set_id)?
        .iter()
        .all(|feedback| feedback.state != FeedbackState::Draft)
    {
        return Ok(Vec::new());
    }
    let mut drafts = Vec::new();
    for TrackedComment { mut feedback, now, outdated, .. } in comment::tracked(home, card)? {
        if feedback.state == FeedbackState::Draft {
            if !outdated {
                feedback.version = card.version;
                feedback.subject = Subject::Comment(now);
            }
            drafts.push(Feedback { proposal_id: card.id, state: FeedbackState::Unread, ..feedback });
        }
    }
    Ok(drafts)
}

fn comment_text(text: &str) -> Result<String> {
    normalize_text(text, "comment")?
        .ok_or_else(|| Code::InvalidArgument.because("The comment is empty.").hint("Say what should change."))
}

/// Normalizes a note or a comment, and checks its length. Returns `None` if it is blank.
pub(crate) fn normalize_text(text: &str, noun: &str) -> Result<Option<String>> {
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.chars().count() > MAX_CHARACTERS {
        return Err(Code::InvalidArgument
            .because(format!("The {noun} is longer than 2,000 characters."))
            .hint("Shorten it."));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}
