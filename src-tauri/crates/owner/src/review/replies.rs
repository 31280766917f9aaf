//! The owner's own comments on a pull request, and their edits to an agent's reply.

use countersign_engine::{card::Card, context, reply as replies};
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, Result,
    event::{Actor, Event, EventKind},
    proposal::{Proposal, ProposalKind, ProposalStep, Reply},
    proposal_context::ProposalContext,
    pull_request::SeenPost,
    text,
};

use crate::{journal::OwnerJournal, publish};

/// Posts the owner's words on a card's pull request, as they are written. `to` is the post that they answer. Returns
/// the reply's own card, which waits in the inbox if it could not be posted.
pub fn reply(home: &Home, id: ProposalId, words: &str, to: Option<String>) -> Result<Card> {
    let text = replies::words(words.trim_start_matches('\u{feff}'))?;
    let queued = home.journal.write(&Actor::Owner, |tx| {
        let ProposalContext { proposal, change_set, repository, .. } = context::read(tx, id)?;
        let thread = change_set.thread(&repository).ok_or_else(|| {
            Code::InvalidArgument.because("This change set has no pull request.").hint("Publish it first.")
        })?;
        if let Some(post) = &to
            && tx.find::<SeenPost>(&SeenPost::key_for(&thread, post))?.is_none()
        {
            return Err(Code::NotFound
                .because(format!("This pull request has no comment {}.", text::quoted(post)))
                .hint("`countersign show` gives the ids."));
        }
        let reply = Reply { text, by_owner: true, to };
        tx.get::<Proposal>(&publish::queue_reply(tx, &change_set, &proposal.agent, reply)?)
    })?;
    // A refusal is on the reply's card.
    publish::resume(home, &queued).or_else(|why| {
        if home.journal.get::<Proposal>(&queued.id)?.is_pending() { Ok(()) } else { Err(why) }
    })?;
    Card::read(home, queued.id)
}

/// Replaces the reply that a waiting card would post, or with no words drops it. The card gets a new digest. What the
/// agent began stays under its name, and inert.
pub fn edit_reply(home: &Home, id: ProposalId, words: Option<&str>) -> Result<Card> {
    let words = words.map(|words| replies::words(words.trim_start_matches('\u{feff}'))).transpose()?;
    home.journal.write(&Actor::Owner, |tx| {
        let mut card: Proposal = tx.get(&id)?;
        card.ensure_pending()?;
        let summary = if words.is_some() { "Edited the reply" } else { "Dropped the reply" };
        let event = Event::new(EventKind::ReplyEdited, summary).about(&card);
        match (&mut card.kind, words) {
            (ProposalKind::Publication(publication), words) if publication.reply.is_some() => {
                publication.reply = words
            }
            (ProposalKind::Reply(reply), Some(words)) => reply.text = words,
            (ProposalKind::Reply(_), None) => {
                return tx.advance(&mut card, ProposalStep::Reject { note: None }).map(drop);
            }
            _ => {
                return Err(Code::NotFound
                    .because("This card has no reply.")
                    .hint("To write one, use `countersign owner reply`."));
            }
        }
        tx.append(event)?.put(&card)
    })?;
    Card::read(home, id)
}
