//! Findings about what surrounds a publication: its destination and the other cards.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    finding::{Finding, Rule},
    proposal::{Proposal, ProposalState},
    repository::{Destination, Repository},
    secret, text,
};

const OVERLAPS_LISTED: u32 = 3;

/// Reports a public destination, and pending cards that change the same files.
pub fn findings(journal: &Journal, proposal: &Proposal, repository: &Repository) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    if let Destination::Provider { repository: hosted, .. } = &repository.destination
        && !hosted.private
    {
        let description = format!("{} is public, so anybody can read this once it is pushed.", hosted.path);
        found.push(Finding::new(Rule::PublicDestination, "", Some(proposal.composition), description));
    }
    if proposal.state() == ProposalState::Pending {
        for (path, shared, message) in journal.overlaps(proposal.id, OVERLAPS_LISTED)? {
            let title = text::shortened(&secret::mask(message.title()), 60);
            let files = match shared - 1 {
                0 => "this file".to_owned(),
                more => format!("this file and {}", text::count(more, "other")),
            };
            let description = format!("The waiting card \"{title}\" changes {files} too.");
            let finding = Finding::new(Rule::PendingOverlap, &path, Some(proposal.composition), description);
            if !found.contains(&finding) {
                found.push(finding);
            }
        }
    }
    Ok(found)
}
