//! Which earlier version of a card the owner has reviewed.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    proposal::{Proposal, ProposalState},
};

/// Returns the newest earlier version that the owner decided on, if its files are still stored.
///
/// One that a grant pushed may never have been read, and nor may one that a newer version replaced while it waited.
pub(super) fn last_version(journal: &Journal, card: &Proposal) -> Result<Option<u32>> {
    if card.publication().is_none() || card.version == 1 {
        return Ok(None);
    }
    let was_decided = |earlier: &Proposal| match earlier.approved() {
        Some(approved) => approved.grant.is_none(),
        None => matches!(earlier.state(), ProposalState::ChangesRequested | ProposalState::Rejected),
    };
    let cards = journal.publications_of(card.change_set_id)?;
    let decided = cards.iter().filter(|earlier| earlier.version < card.version && was_decided(earlier));
    let Some(last) = decided.max_by_key(|earlier| earlier.version) else { return Ok(None) };
    Ok(journal.version_of(last)?.removed.is_none().then_some(last.version))
}
