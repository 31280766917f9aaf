//! Journals what was composed and proposed.

use serde_json::{Value, json};

use super::Composer;
use crate::{
    Code, ObjectId, ProposalId, Result, feedback,
    journal::Writer,
    recheck,
    record::{
        Actor, ChangeSet, Destination, Effect, Event, EventKind, KeyedCall, Listing, Proposal, ProposalState,
        Run, RunState, Step, Version, VersionKey,
    },
    task,
};

/// More than an owner will read. An agent that gets here is in a loop.
const MAX_PENDING: u32 = 200;

/// One call's changes to a change set, made in one transaction.
pub struct Composed {
    /// As it was read before composing.
    pub change_set: ChangeSet,
    pub version: Option<Version>,
    pub proposal: Option<Proposal>,
    /// The call's redacted arguments.
    pub arguments: Value,
    pub keyed: Option<KeyedCall>,
}

impl Composer<'_> {
    pub fn proposal(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        effect: Effect,
        agent: &str,
    ) -> Result<Proposal> {
        let earlier = self.newest_proposal(change_set)?;
        self.require_possible(change_set, earlier.as_ref(), effect)?;
        // A task's work goes out through its delivery. What follows on its pull request is an ordinary card.
        let delivered = change_set.published_version.is_some()
            && earlier.as_ref().is_some_and(|it| it.part_of.is_none() || it.state != ProposalState::Pending);
        let part_of = change_set
            .task_id
            .filter(|_| !delivered || (self.for_workflow && change_set.version == version.key.number));
        let pull_request_text = self.pull_request_text(change_set, earlier, version, effect)?;
        // The base can be newer than the last fetch, if it came from the clone. And a branch that stays
        // in the clone is measured against the clone's own target, not the remote's.
        let apart = effect != self.repository.destination.effect();
        let tip =
            if apart || self.store.contains(version.base, self.target)? { version.base } else { self.target };
        Ok(Proposal { pull_request_text, part_of, ..self.pending(change_set, version, effect, agent, tip)? })
    }

    /// `tip` is the commit of the target that its card shows.
    pub(super) fn pending(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        effect: Effect,
        agent: &str,
        tip: ObjectId,
    ) -> Result<Proposal> {
        Ok(Proposal::pending(
            change_set,
            version,
            effect,
            agent,
            recheck::target_facts(&self.store, version, tip, tip)?,
        ))
    }

    /// The effect that a proposal has unless the agent names one.
    pub fn usual_effect(&self, change_set: &ChangeSet) -> Result<Effect> {
        Ok(self
            .newest_proposal(change_set)?
            .map_or(self.repository.destination.effect(), |earlier| earlier.effect))
    }

    fn require_possible(
        &self,
        change_set: &ChangeSet,
        earlier: Option<&Proposal>,
        effect: Effect,
    ) -> Result<()> {
        let (message, hint) = match (&self.repository.destination, earlier) {
            (Destination::Local { .. }, _) if effect == Effect::ProviderPublication => {
                ("This repository has no remote.".to_owned(), "Use propose_native_publication.")
            }
            (_, Some(earlier)) if earlier.effect != effect && change_set.branch_tip.is_some() => (
                format!("This change set has a branch from a {}.", earlier.effect),
                "Propose it the same way, or start a new change set.",
            ),
            _ => return Ok(()),
        };
        Err(Code::InvalidArgument.because(message).hint(hint))
    }

    /// Refuses while a push may be on its way: a version composed then would stand on the wrong tip.
    /// And while a run writes, nobody else does.
    pub fn require_idle(&self, change_set: &ChangeSet) -> Result<()> {
        if let Some(id) = change_set.task_id.filter(|_| !self.for_workflow) {
            task::require_unowned(&self.home.journal, &self.home.journal.get(&id)?)?;
        }
        let writes = |run: &Run| run.change_set_id() == Some(change_set.id) && run.state != RunState::Queued;
        if let Some(run) = self.home.journal.runs_under_way()?.into_iter().find(writes) {
            return Err(Code::Busy
                .because(format!("A run of {} is working on this change set.", run.agent))
                .hint("Wait for its version, or have the owner stop it."));
        }
        match self.newest_proposal(change_set)? {
            Some(proposal) if proposal.state.is_in_flight() => {
                Err(Code::Busy.because(format!("Version {} is being published.", proposal.version)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn require_room(&self, proposal: &Proposal) -> Result<()> {
        if self.home.journal.pending_count(&proposal.agent)? < MAX_PENDING {
            return Ok(());
        }
        Err(Code::LimitExceeded
            .because(format!("{} has {MAX_PENDING} proposals pending, which is the limit.", proposal.agent))
            .hint("Wait for the owner, or withdraw those that are no longer needed."))
    }

    pub fn record(&self, actor: &Actor, composed: Composed) -> Result<(VersionKey, Option<ProposalId>)> {
        self.record_with(actor, composed, |_| Ok(()))
    }

    /// `first` runs in the same transaction, and can refuse it.
    pub fn record_with(
        &self,
        actor: &Actor,
        composed: Composed,
        first: impl FnOnce(&Writer) -> Result<()>,
    ) -> Result<(VersionKey, Option<ProposalId>)> {
        let Composed { mut change_set, version, proposal, mut arguments, keyed } = composed;
        if let Some(version) = &version {
            // Objects, then refs, then the journal: it never names a commit that is not durable.
            self.store.keep(version.composition)?;
            let snapshot =
                version.origin.iter().flat_map(|origin| origin.amended.into_iter().chain([origin.snapshot]));
            let held = version.amendments.left_out.iter().map(|file| file.held_in);
            snapshot.chain(held).try_for_each(|commit| self.store.keep(commit))?;
        }
        self.home.journal.write(actor, |journal| {
            first(journal)?;
            if journal.find::<ChangeSet>(&change_set.id)?.is_some_and(|now| now != change_set) {
                return Err(Code::Busy.because("The change set's branch changed while this was composed."));
            }
            self.require_idle(&change_set)?;
            self.retire(journal, &change_set, Step::Supersede)?;
            proposal.iter().try_for_each(|proposal| self.require_room(proposal))?;

            let (mut last, by_agent) = (None, matches!(actor, Actor::Agent(_)));
            if let Some(mut version) = version {
                let summary = format!("Composed version {}: {}", version.key.number, version.message.title());
                let data = json!({ "composition_oid": version.composition, "arguments": arguments.take() });
                let event = journal
                    .append(Event::new(EventKind::Composed, summary).of_change_set(&change_set).with(data))?;
                (change_set.version, version.seq) = (version.key.number, event.seq);
                // A version of the owner's does not change which task the checkout is at.
                if by_agent || change_set.composed_seq == 0 {
                    change_set.composed_seq = event.seq;
                }
                event.put(&change_set)?;
                event.put(&version)?;
                if self.for_workflow && *actor != Actor::Countersign {
                    feedback::mark_answered(journal, &event, change_set.id)?;
                }
                last = Some(event);
            }
            if let Some(proposal) = &proposal {
                let listing = Listing::new(proposal, &change_set, &journal.version_of(proposal)?);
                let summary = format!("Proposed to publish version {}: {}", proposal.version, listing.title);
                let data = json!({ "composition_oid": proposal.composition, "arguments": arguments.take() });
                let event = journal
                    .append(Event::new(EventKind::Proposed, summary).of_proposal(proposal).with(data))?;
                change_set.proposal_id = Some(proposal.id);
                event.put(&change_set)?;
                event.put(proposal)?;
                event.put(&listing)?;
                if by_agent {
                    feedback::mark_answered(journal, &event, change_set.id)?;
                }
                last = Some(event);
            }
            if let (Some(event), Some(keyed)) = (last, keyed) {
                event.put(&keyed)?;
            }
            Ok((change_set.newest(), proposal.map(|proposal| proposal.id)))
        })
    }

    /// Takes back a pending card whose edits the checkout no longer has.
    pub fn withdraw(&self, actor: &Actor, change_set: &ChangeSet) -> Result<()> {
        self.home.journal.write(actor, |journal| self.retire(journal, change_set, Step::Withdraw))
    }

    fn retire(&self, journal: &Writer, change_set: &ChangeSet, step: Step) -> Result<()> {
        let pending =
            self.newest_proposal(change_set)?.filter(|proposal| proposal.state == ProposalState::Pending);
        let Some(mut proposal) = pending else { return Ok(()) };
        proposal.advance(step)?;
        let kind = if step == Step::Withdraw { EventKind::Withdrawn } else { EventKind::Superseded };
        let summary = format!("The proposal of version {} is {}", proposal.version, proposal.state);
        journal.append(Event::new(kind, summary).of_proposal(&proposal))?.put(&proposal)
    }
}
