//! All that the journal knows about one proposal, read at one moment.

use serde_json::json;

use crate::{
    change_set::ChangeSet,
    check::Check,
    digest,
    finding::Finding,
    hook::Hook,
    policy::Policy,
    proposal::Proposal,
    pull_request::PullRequestOptions,
    repository::{Access, Observation, Repository},
    version::Version,
};

pub struct ProposalContext {
    pub proposal: Proposal,
    pub version: Version,
    pub change_set: ChangeSet,
    /// The repository, with the destination of this proposal's effect.
    pub repository: Repository,
    /// The change set that the version is stacked on.
    pub parent: Option<StackParent>,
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

/// The change set that a version is stacked on, as it is now.
pub struct StackParent {
    pub change_set: ChangeSet,
    /// Its title, in quotes, with its pull request's number.
    pub label: String,
    /// Its newest version that has not been rejected or withdrawn.
    pub live_version: Option<u32>,
    /// Whether its branch goes where this version's does: to the remote, or into the clone.
    pub has_same_destination: bool,
}

impl ProposalContext {
    /// Returns what a sentence calls the branch that the version builds on: its parent, or else the target.
    pub fn base_name(&self) -> &str {
        self.parent.as_ref().map_or(&self.change_set.target, |parent| &parent.label)
    }

    /// Returns the branch that the pull request is to go into. One from a fork cannot go into its parent's.
    pub fn pull_target(&self) -> &str {
        let is_fork = self.repository.destination.upstream().is_some();
        match &self.parent {
            Some(parent) if parent.change_set.is_open() && !is_fork => parent.change_set.branch_name(),
            _ => &self.change_set.target,
        }
    }

    /// Whether there is a pull request that goes into another branch than it should.
    pub fn must_point_pull_request(&self) -> bool {
        let change_set = &self.change_set;
        change_set.is_open() && change_set.pull_target.as_deref().is_some_and(|now| now != self.pull_target())
    }

    /// Whether the parent has been revised or has ended, so that a new version must follow it.
    pub fn must_follow_parent(&self) -> bool {
        self.parent.as_ref().zip(self.version.stack).is_some_and(|(parent, stack)| {
            !parent.change_set.is_open() || parent.live_version > Some(stack.parent.number)
        })
    }

    /// Returns the clone's hooks that no check stands in for.
    pub fn hooks_not_run(&self) -> Vec<Hook> {
        let hooks = self.repository.git_config.hooks.iter().copied();
        hooks.filter(|hook| self.policy.checks().all(|check| check.hook != Some(*hook))).collect()
    }

    /// Whether the agent has something to act on: a decision, or a required check that failed.
    pub fn has_answer(&self) -> bool {
        !self.proposal.is_undecided() || self.checks.iter().any(Check::has_failed)
    }

    /// Returns a hash of everything that the owner decides on.
    pub fn card_digest(&self) -> String {
        let Self { proposal, version, change_set, repository, .. } = self;
        let mut decided = json!([
            proposal.effect(),
            proposal.version,
            proposal.composition,
            repository.destination.pin(),
            // The same work is another pull request once it is stacked, or no longer.
            self.parent.as_ref().map_or(json!(change_set.target), |parent| {
                json!([change_set.target, parent.change_set.branch_name()])
            }),
            change_set.branch_name(),
            version.lease,
            proposal.publication().and_then(|publication| publication.pull_request_text.as_ref()),
            proposal.reply(),
            proposal.delivery(),
            self.parts.iter().map(Self::card_digest).collect::<Vec<_>>(),
        ]);
        let options = proposal.publication().map(|publication| &publication.pull_request_options);
        if let Some(options) = options.filter(|options| **options != PullRequestOptions::default()) {
            decided = json!([decided, options]);
        }
        digest(decided.to_string())
    }
}
