//! Binds an agent to the socket that it calls through, which fixes its name and its repositories.

use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    ChangeSetId, Code, FeedbackId, ProposalId, Result,
    change_set::ChangeSet,
    proposal::Proposal,
    repository::{Access, Repository},
    socket::AgentSocket,
    version::Version,
};

use super::Agent;
use crate::{clone, feedback};

impl Agent {
    pub fn on_socket(home: Home, socket: AgentSocket, checkout: Option<Checkout>) -> Self {
        Self { name: socket.agent.clone(), socket: Some(socket), checkout, ..Self::with_home(home) }
    }

    pub fn is_disconnected(&self) -> bool {
        (self.client_disconnected)()
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Returns the repository of the agent's checkout, if the agent may read it.
    pub fn readable_repository(&self) -> Result<Repository> {
        Ok(self.current_repository(Access::Read)?.0)
    }

    pub fn ensure_can_read(&self, repository: &Repository) -> Result<()> {
        self.ensure_access(repository, Access::Read)
    }

    /// Fails unless the agent may read all that a card shows. A task's delivery can hold other repositories.
    pub fn ensure_can_read_card(&self, id: ProposalId) -> Result<()> {
        let card: Proposal = self.home.journal.get(&id)?;
        if card.delivery().is_some() {
            return Err(Code::AgentNotAllowed.because("A task's delivery cannot be read through a socket."));
        }
        self.ensure_can_read(&self.home.journal.get(&card.repository_id)?)
    }

    /// Whether a change set of another checkout is this agent's own, and not that of a checkout of the owner's.
    pub(super) fn may_take_up(&self, change_set: &ChangeSet) -> Result<bool> {
        let journal = &self.home.journal;
        let origin = journal.find::<Version>(&change_set.newest())?.and_then(|version| version.origin);
        Ok(origin.is_some_and(|origin| origin.agent.eq_ignore_ascii_case(&self.name))
            && clone::checkout_of(&journal.get(&change_set.repository_id)?, change_set)?.is_none())
    }

    /// Marks feedback as read. Through a socket, that waits for [`Self::confirm_delivery`].
    pub(super) fn mark_read(&self, ids: &[FeedbackId]) {
        if self.socket.is_some() {
            self.undelivered.borrow_mut().extend(ids);
        } else {
            feedback::mark_read(&self.home, &self.name, ids);
        }
    }

    /// Marks a change set's feedback as read, unless this agent only observes it.
    pub fn mark_read_if_recipient(&self, change_set: ChangeSetId, ids: &[FeedbackId]) -> Result<()> {
        if self.receives_feedback_on(&self.home.journal.get(&change_set)?)? {
            self.mark_read(ids);
        }
        Ok(())
    }

    /// Records that the far side of the socket has this call's result.
    pub fn confirm_delivery(&self) {
        feedback::mark_read(&self.home, &self.name, &self.undelivered.take());
    }
}
