//! All that the journal knows about one proposal, read at one moment.

use serde_json::json;

use crate::{
    change_set::ChangeSet,
    check::Check,
    digest,
    finding::Finding,
    policy::Policy,
    proposal::Proposal,
    repository::{Access, Observation, Repository},
    version::Version,
};

pub struct ProposalContext {
    pub proposal: Proposal,
    pub version: Version,
    pub change_set: ChangeSet,
    /// The repository, with the destination of this proposal's effect.
    pub repository: Repository,
    pub observation: Observation,
    /// The access that the owner has set for the proposing agent, if any.
    pub access: Option<Access>,
    pub policy: Policy,
    /// The findings under the current policy, most severe first.
    pub findings: Vec<Finding>,
    /// The current policy's checks on the composition. An import has none.
    pub checks: Vec<Check>,
    /// The publications of a delivery. A delivery's findings are those of its parts.
    pub parts: Vec<ProposalContext>,
}

impl ProposalContext {
    /// Whether the agent has something to act on: a decision, or a required check that failed.
    pub fn has_answer(&self) -> bool {
        !self.proposal.is_undecided() || self.checks.iter().any(Check::has_failed)
    }

    /// Returns a hash of everything that the owner decides on.
    pub fn card_digest(&self) -> String {
        let Self { proposal, version, change_set, repository, .. } = self;
        let decided = json!([
            proposal.effect(),
            proposal.version,
            proposal.composition,
            repository.destination.pin(),
            repository.target,
            change_set.branch_name(),
            version.lease,
            proposal.publication().and_then(|publication| publication.pull_request_text.as_ref()),
            proposal.reply(),
            proposal.delivery(),
            self.parts.iter().map(Self::card_digest).collect::<Vec<_>>(),
        ]);
        digest(decided.to_string())
    }
}
