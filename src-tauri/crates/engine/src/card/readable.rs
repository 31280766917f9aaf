//! Whether a card's diff can be shown whole.

use countersign_git::{diff, store::Store};
use countersign_journal::Home;
use countersign_model::{ProposalId, Result, proposal::Proposal};

/// Fails if the store lacks any of a card's files. They were all compared when its version was made.
pub fn ensure_readable(home: &Home, id: ProposalId) -> Result<()> {
    let proposal: Proposal = home.journal.get(&id)?;
    let files = home.journal.version_of(&proposal)?.files;
    diff::ensure_readable(&Store::of(home, proposal.repository_id)?, &files)
}
