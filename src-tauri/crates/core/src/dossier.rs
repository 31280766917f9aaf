//! All that the journal knows about one proposal, read at one moment.

use serde_json::json;

use crate::{
    ProposalId, Result,
    check::Check,
    digest,
    finding::{Finding, surroundings},
    journal::Journal,
    policy::Policy,
    record::{Access, ChangeSet, Effect, Observation, Proposal, Repository, Version},
    task::delivery,
};

pub struct Dossier {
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
    pub parts: Vec<Dossier>,
}

impl Dossier {
    pub fn read(journal: &Journal, id: ProposalId) -> Result<Self> {
        journal.read(|| {
            let proposal: Proposal = journal.get(&id)?;
            let version = journal.version_of(&proposal)?;
            let repository = journal.get::<Repository>(&proposal.repository_id)?.for_effect(proposal.effect);
            let policy = Policy::parse(&repository.policy)?;
            let mut raised = proposal.owners_findings.clone().unwrap_or_default();
            // The owner's own token also has the shape of any token.
            let known = |found: &&Finding| {
                let same_place =
                    |own: &Finding| own.line.is_some() && (&own.path, own.line) == (&found.path, found.line);
                found.rule.is_about_secrets() && proposal.owners_findings.iter().flatten().any(same_place)
            };
            raised.extend(version.findings.iter().filter(|found| !known(found)).cloned());
            raised.extend(surroundings::findings(journal, &proposal, &repository)?);
            let parts =
                proposal.consignment.iter().flat_map(|it| &it.parts).map(|id| Self::read(journal, *id));
            let parts: Vec<_> = parts.collect::<Result<_>>()?;
            Ok(Self {
                change_set: journal.get(&proposal.change_set_id)?,
                observation: journal.get(&repository.id)?,
                access: journal.access(repository.id, &proposal.agent)?,
                findings: if matches!(proposal.effect, Effect::Reply | Effect::Delivery) {
                    parts.iter().flat_map(|part| part.findings.clone()).collect()
                } else {
                    delivery::scope_findings(&proposal, policy.findings(&version.files, raised)?)
                },
                checks: policy
                    .checks()
                    .filter(|_| proposal.effect.is_publication())
                    .map(|rule| Check::read(journal, repository.id, proposal.composition, rule))
                    .collect::<Result<_>>()?,
                policy,
                proposal,
                version,
                repository,
                parts,
            })
        })
    }

    /// Whether the agent has something to act on: a decision, or a required check that failed.
    pub fn has_answer(&self) -> bool {
        !self.proposal.is_undecided() || self.checks.iter().any(Check::has_failed)
    }

    /// A hash of what the owner decides on.
    pub fn card_digest(&self) -> String {
        let Self { proposal, version, change_set, repository, .. } = self;
        let decided = json!([
            proposal.effect,
            proposal.version,
            proposal.composition,
            repository.destination.pin(),
            repository.target,
            change_set.branch_name(),
            version.lease,
            proposal.pull_request_text,
            proposal.reply,
            proposal.consignment,
            self.parts.iter().map(Self::card_digest).collect::<Vec<_>>(),
        ]);
        digest(decided.to_string())
    }
}
