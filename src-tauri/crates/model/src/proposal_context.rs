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
    /// With the destination of this proposal's effect.
    pub repository: Repository,
    pub observation: Observation,
    /// What the owner has decided for the proposing agent, if anything.
    pub access: Option<Access>,
    pub policy: Policy,
    /// Under today's policy, the gravest first.
    pub findings: Vec<Finding>,
    /// Today's checks, on the composition. An import has none.
    pub checks: Vec<Check>,
    /// Of a delivery. Its findings are theirs.
    pub parts: Vec<ProposalContext>,
}

impl ProposalContext {
    /// Whether the agent has something to act on: a decision, or a required check that failed.
    pub fn has_answer(&self) -> bool {
        !self.proposal.is_undecided() || self.checks.iter().any(Check::has_failed)
    }

    /// A hash of what the owner decides on.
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
            proposal.publication().and_then(|it| it.pull_request_text.as_ref()),
            proposal.reply(),
            proposal.delivery(),
            self.parts.iter().map(Self::card_digest).collect::<Vec<_>>(),
        ]);
        digest(decided.to_string())
    }
}
