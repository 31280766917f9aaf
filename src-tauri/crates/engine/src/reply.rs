//! A reply on a pull request: its card, and its words as they are posted.

use countersign_journal::{AgentTx, Journal};
use countersign_model::{
    Code, ProposalId, Result,
    change_set::ChangeSet,
    listing::Listing,
    markdown,
    proposal::{Proposal, ProposalKind, Reply},
    secret, text,
    version::Version,
};
use serde_json::Value;

/// The longest reply. Even when escaped, it fits in a comment on every provider.
pub const MAX_CHARACTERS: usize = 8000;

/// Validates and normalizes a reply's text, and masks its secrets.
pub fn words(given: &str) -> Result<String> {
    if given.trim().is_empty() || given.chars().count() > MAX_CHARACTERS {
        return Err(Code::InvalidArgument.because("A reply has 1 to 8,000 characters."));
    }
    Ok(secret::mask(given.replace("\r\n", "\n").trim()))
}

/// Returns the hidden marker that finds a reply again if the response to posting it was lost. An agent's text
/// cannot contain one.
pub fn marker(id: ProposalId) -> String {
    format!("<!-- countersign-reply {id} -->")
}

/// Returns the Markdown of a card's reply. The owner's is sent as written. An agent's is made inert and, since it is
/// posted as the owner, names the agent.
pub fn as_markdown(card: &Proposal) -> Option<String> {
    let words = card.reply()?;
    if matches!(card.kind, ProposalKind::Reply(Reply { by_owner: true, .. })) {
        return Some(words.to_owned());
    }
    let signature = format!("({}, through Countersign, on {})", card.agent, card.composition.short());
    Some(format!("{}\n\n{}", markdown::neutralize(words), markdown::neutralize(&signature)))
}

/// Journals a pending card for a reply.
pub fn propose(tx: &AgentTx, change_set: &ChangeSet, agent: &str, words: String) -> Result<ProposalId> {
    let NewReply { card, listing, pull_request } =
        NewReply::new(tx, change_set, agent, Reply::of_agent(words))?;
    tx.propose(change_set, &card, &listing, &format!("Proposed a reply on #{pull_request}"), Value::Null)?;
    Ok(card.id)
}

/// A reply's card before it is journaled.
pub struct NewReply {
    pub card: Proposal,
    pub listing: Listing,
    /// The number of the pull request that it goes on.
    pub pull_request: u32,
}

impl NewReply {
    /// Builds the card. It is about the version that the pull request holds, whatever has been composed
    /// since.
    pub fn new(journal: &Journal, change_set: &ChangeSet, agent: &str, reply: Reply) -> Result<Self> {
        let pull_request = change_set.pull_request.as_ref().map(|pull| pull.number).ok_or_else(|| {
            Code::InvalidArgument
                .because("This change set has no pull request.")
                .hint("Say it in your last message.")
        })?;
        let number = change_set.published_version.unwrap_or(change_set.version);
        let version: Version = journal.get(&change_set.version_key(number))?;
        let first_line = text::shortened(reply.text.lines().next().unwrap_or_default(), 100);
        let card = Proposal::pending(change_set, &version, ProposalKind::Reply(reply), agent);
        let listing = Listing::new(&card, change_set, &version)
            .titled(format!("Reply on #{pull_request}: {first_line}"));
        Ok(Self { card, listing, pull_request })
    }
}
