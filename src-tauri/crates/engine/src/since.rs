//! What changed between two versions, leaving out what merely came from the target.

use countersign_git::{diff, diff::replayed, store::Store};
use countersign_journal::Home;
use countersign_model::{
    ProposalId, Result,
    file::{FileChange, Mode},
    proposal::Proposal,
    version::{Version, VersionKey},
};
use serde::Serialize;
use specta::Type;

/// The difference between a version and an earlier one.
#[derive(Debug, Serialize, Type)]
pub struct Since {
    pub files: Vec<FileChange>,
    /// Files in which the target changed what the earlier version changed. There the old side is the
    /// target's, so that a version that undoes the target's change shows as doing so.
    pub conflicts: Vec<String>,
    /// The earlier version's message, if it was another.
    pub earlier_message: Option<String>,
}

/// Compares a card's version with an earlier one, as that would be on the same base.
pub fn since(home: &Home, id: ProposalId, number: u32) -> Result<Since> {
    let proposal: Proposal = home.journal.get(&id)?;
    let now = home.journal.version_of(&proposal)?;
    let earlier: Version = home.journal.get(&VersionKey { number, ..now.key })?;
    now.ensure_stored()?;
    earlier.ensure_stored()?;
    let store = Store::of(home, proposal.repository_id)?;
    let in_memory = Store::of(home, proposal.repository_id)?.in_memory()?;
    let (tree, conflicts) = in_memory.replayed(earlier.tree, earlier.base, now.base)?;
    let files = diff::changes(&in_memory, tree, now.tree)?;
    for old in files.iter().filter_map(|file| file.old) {
        if old.mode != Mode::Submodule && store.size(old.id).is_err() {
            replayed::hold(old.id, in_memory.blob(old.id)?);
        }
    }
    Ok(Since {
        files,
        conflicts,
        earlier_message: (earlier.message != now.message)
            .then(|| format!("{}\n\n{}", earlier.message.title(), earlier.message.body()).trim().to_owned()),
    })
}
