//! The inbox's index of proposals.

use serde::{Deserialize, Serialize};

use crate::{
    ProposalId, change_set::ChangeSet, proposal::Proposal, record::record, secret, version::Version,
};

/// A proposal's title and search text for the inbox. They are stored apart because a version can be
/// megabytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    pub proposal_id: ProposalId,
    /// The title, with its secrets masked, since it goes to the tray and to notifications too.
    pub title: String,
    /// The search text. It is stored in lower case, because SQLite can only fold the case of ASCII.
    words: String,
}

record!(Listing, "listings", "proposal", |listing| -> ProposalId { listing.proposal_id });

impl Listing {
    /// Replaces the title, for a card that is not about its version's message.
    #[must_use]
    pub fn titled(self, title: String) -> Self {
        Self { words: format!("{}\n{}", title.to_lowercase(), self.words), title, ..self }
    }

    pub fn new(proposal: &Proposal, change_set: &ChangeSet, version: &Version) -> Self {
        let commit = version.composition.to_string();
        let mut words = vec![
            version.description().as_str(),
            version.message.as_str(),
            &proposal.agent,
            change_set.branch_name(),
            &commit,
        ];
        words.extend(version.files.iter().flat_map(|file| file.paths()));
        Self {
            proposal_id: proposal.id,
            title: secret::mask(version.description().title()),
            words: words.join("\n").to_lowercase(),
        }
    }
}
