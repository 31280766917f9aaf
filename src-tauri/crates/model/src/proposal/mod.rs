//! Proposals: what an agent asks the owner for, and what becomes of it.

mod kind;
mod receipt;
mod state;
mod step;
mod target;

use serde::{Deserialize, Serialize};

pub use self::{
    kind::{Delivery, Effect, Import, ProposalKind, Publication, Reply},
    receipt::{Receipt, ReceiptKind},
    state::ProposalState,
    step::{Intent, ProposalStep},
    target::TargetFacts,
};
use crate::{
    ChangeSetId, Code, Error, GrantId, ObjectId, ProposalId, RepositoryId, Result, TaskId, Time,
    change_set::ChangeSet,
    event::{Event, EventSubject},
    finding::Finding,
    record::record,
    repository::PublishTo,
    version::{Version, VersionKey},
};

/// A request for one effect on one pinned version and commit. Its state changes only by a [`ProposalStep`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ProposalId,
    pub repository_id: RepositoryId,
    pub change_set_id: ChangeSetId,
    pub version: u32,
    pub composition: ObjectId,
    pub agent: String,
    pub created_at: Time,
    #[serde(flatten)]
    pub kind: ProposalKind,
    state: ProposalState,
    approved: Option<Approved>,
    confirmed: Vec<String>,
    /// The time from the approval to the last receipt.
    pub duration_ms: Option<u32>,
    pub receipts: Vec<Receipt>,
    pub last_refusal: Option<Error>,
    /// Why it was rejected or sent back.
    pub note: Option<String>,
    /// When the owner last undid its rejection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reopened_at: Option<Time>,
}

record!(Proposal, "proposals", "proposal", |proposal| -> ProposalId { proposal.id });

/// The owner's approval, under which a recovery finishes the publication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approved {
    pub digest: String,
    pub at: Time,
    /// The grant that stood in for the click.
    pub grant: Option<GrantId>,
}

impl Proposal {
    pub fn pending(change_set: &ChangeSet, version: &Version, kind: ProposalKind, agent: &str) -> Self {
        Self {
            id: ProposalId::random(),
            repository_id: change_set.repository_id,
            change_set_id: change_set.id,
            version: version.key.number,
            composition: version.composition,
            agent: agent.to_owned(),
            created_at: Time::now(),
            kind,
            state: ProposalState::Pending,
            approved: None,
            confirmed: Vec::new(),
            duration_ms: None,
            receipts: Vec::new(),
            last_refusal: None,
            note: None,
            reopened_at: None,
        }
    }

    pub fn state(&self) -> ProposalState {
        self.state
    }

    pub fn is_pending(&self) -> bool {
        self.state == ProposalState::Pending
    }

    pub fn approved(&self) -> Option<&Approved> {
        self.approved.as_ref()
    }

    /// Returns the ids of the findings that the owner confirmed with the approval.
    pub fn confirmed(&self) -> &[String] {
        &self.confirmed
    }

    pub fn version_key(&self) -> VersionKey {
        VersionKey { change_set_id: self.change_set_id, number: self.version }
    }

    pub fn effect(&self) -> Effect {
        match &self.kind {
            ProposalKind::Publication(publication) => publication.to.into(),
            ProposalKind::Import(_) => Effect::Import,
            ProposalKind::Reply(_) => Effect::Reply,
            ProposalKind::Delivery(_) => Effect::Delivery,
        }
    }

    pub fn publication(&self) -> Option<&Publication> {
        match &self.kind {
            ProposalKind::Publication(publication) => Some(publication),
            ProposalKind::Import(_) | ProposalKind::Reply(_) | ProposalKind::Delivery(_) => None,
        }
    }

    /// Like [`Self::publication`], for an operation that no other kind allows.
    pub fn as_publication(&self) -> Result<&Publication> {
        self.publication().ok_or_else(not_a_publication)
    }

    pub fn as_publication_mut(&mut self) -> Result<&mut Publication> {
        match &mut self.kind {
            ProposalKind::Publication(publication) => Ok(publication),
            ProposalKind::Import(_) | ProposalKind::Reply(_) | ProposalKind::Delivery(_) => {
                Err(not_a_publication())
            }
        }
    }

    pub fn delivery(&self) -> Option<&Delivery> {
        match &self.kind {
            ProposalKind::Delivery(delivery) => Some(delivery),
            ProposalKind::Publication(_) | ProposalKind::Import(_) | ProposalKind::Reply(_) => None,
        }
    }

    /// Returns the version that its card shows, if that is not one of the change set's.
    pub fn preview(&self) -> Option<&Version> {
        match &self.kind {
            ProposalKind::Import(import) => Some(&import.preview),
            ProposalKind::Publication(_) | ProposalKind::Reply(_) | ProposalKind::Delivery(_) => None,
        }
    }

    pub fn preview_mut(&mut self) -> Option<&mut Version> {
        match &mut self.kind {
            ProposalKind::Import(import) => Some(&mut import.preview),
            ProposalKind::Publication(_) | ProposalKind::Reply(_) | ProposalKind::Delivery(_) => None,
        }
    }

    /// Returns the comment that it posts on the pull request, as its effect or after its push.
    pub fn reply(&self) -> Option<&str> {
        match &self.kind {
            ProposalKind::Publication(publication) => publication.reply.as_deref(),
            ProposalKind::Reply(reply) => Some(&reply.text),
            ProposalKind::Import(_) | ProposalKind::Delivery(_) => None,
        }
    }

    /// Returns where it pushes, if it is a publication.
    pub fn publish_to(&self) -> Option<PublishTo> {
        Some(self.publication()?.to)
    }

    /// Returns the task whose delivery decides it, if any.
    pub fn part_of(&self) -> Option<TaskId> {
        self.publication()?.part_of
    }

    /// Returns the findings that the owner's side has raised so far.
    pub fn owners_findings(&self) -> &[Finding] {
        self.publication().and_then(|publication| publication.owners_findings.as_deref()).unwrap_or_default()
    }

    /// Returns the proposal with its last refusal cleared, for when the cause has been dealt with.
    #[must_use]
    pub fn without_refusal(self) -> Self {
        Self { last_refusal: None, ..self }
    }

    /// Returns the publication without what was found out about its branch's last name.
    pub fn for_another_branch(mut self) -> Result<Self> {
        self.last_refusal.take_if(|why| matches!(why.code, Code::BranchTaken | Code::PushRejected));
        let publication = self.as_publication_mut()?;
        publication.broken_rules = None;
        publication.branch_refusal = None;
        Ok(self)
    }

    pub fn ensure_pending(&self) -> Result<()> {
        if self.is_pending() { Ok(()) } else { Err(self.state.not_pending()) }
    }

    /// Fails for a card that only its task's delivery decides.
    pub fn ensure_decided_alone(&self) -> Result<()> {
        if self.part_of().is_none() || self.state == ProposalState::Published {
            return Ok(());
        }
        Err(Code::NotPending
            .because("This is one part of a task, which is delivered as a whole.")
            .hint("Use the task's delivery card."))
    }

    /// Whether the owner has yet to answer, or their click is still being carried out.
    pub fn is_undecided(&self) -> bool {
        match self.state {
            ProposalState::Pending | ProposalState::Publishing => true,
            ProposalState::Pushed => self.last_refusal.is_none(),
            _ => false,
        }
    }
}

impl EventSubject for Proposal {
    fn identify(&self, event: &mut Event) {
        event.repository_id = Some(self.repository_id);
        event.change_set_id = Some(self.change_set_id);
        event.proposal_id = Some(self.id);
    }
}

fn not_a_publication() -> Error {
    Code::InvalidArgument
        .because("This card publishes no code.")
        .hint("Use the change set's publication card.")
}
