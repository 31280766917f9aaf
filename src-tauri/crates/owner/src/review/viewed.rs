//! Sets the owner's viewed marks.

use countersign_journal::Home;
use countersign_model::{Code, ProposalId, Result, event::Actor, proposal::Proposal, text, viewed::Viewed};

use crate::journal::OwnerJournal;

pub fn set_viewed(home: &Home, id: ProposalId, path: &str, viewed: bool) -> Result<()> {
    let proposal: Proposal = home.journal.get(&id)?;
    let file = home.journal.version_of(&proposal)?.files.into_iter().find(|file| file.path == path);
    let file = file.ok_or_else(|| {
        Code::NotFound.because(format!("This version leaves {} alone.", text::quoted(path)))
    })?;
    let mark = Viewed { change_set_id: proposal.change_set_id, file };
    home.journal.write(&Actor::Owner, |tx| tx.mark_viewed(&mark, viewed))
}
