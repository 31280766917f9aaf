//! Journals what was composed and proposed.

use countersign_git::facts;
use countersign_journal::AgentTx;
use countersign_model::{
    Code, Result, TaskId,
    change_set::ChangeSet,
    event::Actor,
    listing::Listing,
    proposal::{Proposal, Publication},
    pull_request::PullRequestOptions,
    repository::PublishTo,
    run::{Run, RunState},
    version::Version,
};
use serde_json::{Value, json};

use super::{Composer, ComposerRole};
use crate::{branch, task};

/// The most pending proposals that one agent may have. It is more than an owner will read, so reaching it
/// suggests a loop.
const MAX_PENDING: u32 = 200;

/// One call's changes to a change set, made in one transaction.
pub struct Composed {
    /// The change set as it was read before composing.
    pub change_set: ChangeSet,
    pub version: Option<Version>,
    pub proposal: Option<Proposal>,
    /// The call's redacted arguments.
    pub arguments: Value,
}

/// Changes whose commits are safe in the store, so that the journal may name them.
pub struct KeptVersion {
    composed: Composed,
    /// The name that the template gives the branch, if that is not pushed yet.
    branch: Option<String>,
}

impl Composer<'_> {
    /// Builds a pending card that would publish `version`.
    pub fn publication(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        to: PublishTo,
        agent: &str,
    ) -> Result<Proposal> {
        let earlier = self.newest_proposal(change_set)?;
        self.ensure_can_publish_to(change_set, earlier.as_ref(), to)?;
        // The base can be newer than the last fetch, if it came from the clone. And a branch that stays
        // in the clone is measured against the clone's own target, not the remote's.
        let stays_in_clone = to != self.repository.destination.publish_to();
        let base = version.fork_point();
        let seen = match version.stacked_on() {
            Some(parent) => self
                .home
                .journal
                .get::<ChangeSet>(&parent)?
                .branch_tip
                .filter(|tip| self.store.contains(*tip, base).unwrap_or(false)),
            None => self.observed_tip(&version.target)?,
        };
        let tip = match seen {
            Some(tip) if !stays_in_clone && !self.store.contains(base, tip)? => tip,
            _ => base,
        };
        let text = self.pull_request_text(change_set, earlier.as_ref(), version, to)?;
        let options = match earlier.as_ref().and_then(Proposal::publication) {
            _ if text.is_none() => PullRequestOptions::default(),
            Some(earlier) if earlier.pull_request_text.is_some() => earlier.pull_request_options.clone(),
            _ => self.repository.pull_requests.clone(),
        };
        let unfilled = text.as_ref().zip(self.unfilled_template(version)?);
        let publication = Publication {
            unfilled_template: unfilled
                .filter(|(text, it)| text.body.contains(&it.text))
                .map(|(_, it)| it.path),
            pull_request_options: options,
            part_of: self.delivering_task(change_set, earlier.as_ref(), version),
            pull_request_text: text,
            ..Publication::new(to, facts::target(&self.store, version, tip, tip)?)
        };
        Ok(Proposal::pending(change_set, version, publication.into(), agent))
    }

    /// Returns the task whose delivery decides this publication. A follow-up on a delivered pull request is
    /// an ordinary card.
    fn delivering_task(
        &self,
        change_set: &ChangeSet,
        earlier: Option<&Proposal>,
        version: &Version,
    ) -> Option<TaskId> {
        let awaits_delivery = |card: &Proposal| card.part_of().is_some() && card.is_pending();
        let is_delivered =
            change_set.published_version.is_some() && earlier.is_some_and(|card| !awaits_delivery(card));
        let is_part = match self.role {
            ComposerRole::Ordinary => !is_delivered,
            ComposerRole::Workflow => !is_delivered || change_set.version == version.key.number,
        };
        change_set.task_id().filter(|_| is_part)
    }

    /// Returns where a publication goes by default: where the last one went, or else the repository's
    /// destination.
    pub fn default_destination(&self, change_set: &ChangeSet) -> Result<PublishTo> {
        let earlier = self.newest_proposal(change_set)?.and_then(|card| card.publish_to());
        Ok(earlier.unwrap_or(self.repository.destination.publish_to()))
    }

    fn ensure_can_publish_to(
        &self,
        change_set: &ChangeSet,
        earlier: Option<&Proposal>,
        to: PublishTo,
    ) -> Result<()> {
        if to == PublishTo::Remote && self.repository.destination.publish_to() == PublishTo::Clone {
            return Err(Code::InvalidArgument
                .because("This repository has no remote.")
                .hint("Use propose_native_publication."));
        }
        match earlier {
            Some(earlier) if earlier.publish_to() != Some(to) && change_set.branch_tip.is_some() => {
                Err(Code::InvalidArgument
                    .because(format!("This change set has a branch from a {}.", earlier.effect()))
                    .hint("Propose it the same way, or start a new change set."))
            }
            _ => Ok(()),
        }
    }

    /// Fails while a run writes the change set, or while a push may be on its way: a version composed then
    /// would stand on the wrong tip.
    pub fn ensure_idle(&self, change_set: &ChangeSet) -> Result<()> {
        let journal = &self.home.journal;
        match (self.role, change_set.task_id()) {
            (ComposerRole::Ordinary, Some(id)) => task::ensure_not_at_work(journal, &journal.get(&id)?)?,
            (ComposerRole::Ordinary, None) | (ComposerRole::Workflow, _) => {}
        }
        let writes =
            |run: &Run| run.change_set_id() == Some(change_set.id) && run.state() != RunState::Queued;
        if let Some(run) = journal.runs_under_way()?.into_iter().find(writes) {
            return Err(Code::Busy
                .because(format!("A run of {} is working on this change set.", run.agent))
                .hint("Wait for its version, or have the owner stop it."));
        }
        match self.newest_proposal(change_set)? {
            Some(proposal) if proposal.state().is_in_flight() => {
                Err(Code::Busy.because(format!("Version {} is being published.", proposal.version)))
            }
            _ => Ok(()),
        }
    }

    /// Fails if the agent has reached its limit of pending proposals.
    pub(super) fn ensure_room(&self, proposal: &Proposal) -> Result<()> {
        if self.home.journal.pending_count(&proposal.agent)? < MAX_PENDING {
            return Ok(());
        }
        Err(Code::LimitExceeded
            .because(format!("{} has {MAX_PENDING} proposals pending, which is the limit.", proposal.agent))
            .hint("Wait for the owner, or withdraw those that are no longer needed."))
    }

    /// Makes the commits durable. Objects come first, then refs, then the journal.
    pub fn keep(&self, composed: Composed) -> Result<KeptVersion> {
        if let Some(version) = &composed.version {
            self.store.keep(version.composition)?;
            version.private_commits().try_for_each(|commit| self.store.keep(commit))?;
        }
        let Composed { change_set, version, proposal, .. } = &composed;
        let to = proposal
            .as_ref()
            .and_then(Proposal::publish_to)
            .unwrap_or(self.repository.destination.publish_to());
        let branch = version.as_ref().filter(|_| change_set.can_rename_branch());
        let branch =
            branch.map(|version| branch::name_for(self.home, self.repository, change_set, version, to));
        Ok(KeptVersion { branch: branch.transpose()?, composed })
    }

    /// Journals the version and the proposal. They supersede the card that waits.
    pub fn record(&self, tx: &AgentTx, KeptVersion { composed, branch }: KeptVersion) -> Result<()> {
        let Composed { mut change_set, version, proposal, mut arguments } = composed;
        if tx.find::<ChangeSet>(&change_set.id)?.is_some_and(|now| now != change_set) {
            return Err(Code::Busy.because("The change set's branch changed while this was composed."));
        }
        self.ensure_idle(&change_set)?;
        if let Some(waiting) = tx.newest_proposal(&change_set)?.filter(Proposal::is_pending) {
            tx.supersede(waiting.id)?;
        }
        // A task's run makes a version and no card, so the version is its answer.
        let answers_feedback = match self.role {
            ComposerRole::Ordinary => proposal.is_some(),
            ComposerRole::Workflow => true,
        };

        if let Some(version) = version {
            tx.add_version(&change_set, version, arguments.take())?;
        }
        if let Some(name) = branch {
            change_set = tx.name_branch(change_set.id, &name)?;
        }
        if let Some(proposal) = &proposal {
            self.ensure_room(proposal)?;
            let listing = Listing::new(proposal, &change_set, &tx.version_of(proposal)?);
            let summary = format!("Proposed to publish version {}: {}", proposal.version, listing.title);
            let data = json!({ "composition_oid": proposal.composition, "arguments": arguments });
            tx.propose(&change_set, proposal, &listing, &summary, data)?;
        }
        if answers_feedback && matches!(tx.actor(), Actor::Agent(_)) {
            tx.mark_feedback_answered(change_set.id)?;
        }
        Ok(())
    }

    /// Withdraws the change set's pending card, if it has one, because the checkout no longer has its edits.
    pub fn withdraw(&self, agent: &str, change_set: &ChangeSet) -> Result<()> {
        self.home.journal.write_as_agent(agent, |tx| match tx.newest_proposal(change_set)? {
            Some(card) if card.is_pending() => tx.withdraw(card.id),
            _ => Ok(()),
        })
    }
}
