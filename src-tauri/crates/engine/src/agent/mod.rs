//! What an agent can do, over MCP or the CLI: read, compose and propose. Nothing here decides.

mod bound;
mod brief;
mod call;
mod card_page;
mod current;
mod hook;
mod idempotency;
mod import;
mod list;
mod moved;
mod page;
mod propose;
mod push;
mod read;
pub mod request;
mod socket;
mod tasks;
mod unread;

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    time::SystemTime,
};

use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    ChangeSetId, Code, Error, FeedbackId, ProposalId, Result, agent_name,
    change_set::ChangeSet,
    event::Actor,
    recheck,
    repository::{Access, Repository},
    request::LinkRequest,
    run::Run,
    socket::AgentSocket,
    version::VersionKey,
};
use serde::Serialize;

pub use self::{
    bound::Audience,
    card_page::page_of_card,
    hook::{HookAnswer, HookEvent, HookRequest},
    page::{RESULT_BYTES, ToolResult, page_of_failure},
    read::POLL,
};
use crate::{
    card::{Card, VersionCard},
    git_config,
};

/// One agent, started in one folder.
pub struct Agent {
    home: Home,
    name: String,
    checkout: Option<Checkout>,
    /// The run that it is bound to, if Countersign started it.
    run: Option<Run>,
    /// The socket that it is bound to, if it calls through one of its own.
    socket: Option<AgentSocket>,
    /// The feedback in this call's result, which counts as read once the far side of the socket has it.
    undelivered: RefCell<Vec<FeedbackId>>,
    /// When its session began, if that is known.
    began: Option<SystemTime>,
    client_disconnected: Box<dyn Fn() -> bool + Send>,
}

/// The result of composing or proposing.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Proposed(Box<Card>),
    /// A version that nobody has proposed yet.
    Composed(Box<VersionCard>),
}

impl Answer {
    pub fn content(&self) -> &VersionCard {
        match self {
            Self::Proposed(card) => &card.content,
            Self::Composed(content) => content,
        }
    }
}

impl Agent {
    pub fn new(home: &Path, name: &str, started_in: &Path) -> Result<Self> {
        let home = Home::open(home)?;
        let checkout = Checkout::around(started_in)?;
        Ok(Self { name: agent_name::normalize(name), checkout, ..Self::with_home(home) })
    }

    /// Returns the caller through which the owner proposes a checkout of their own.
    pub fn for_owner(home: &Path, checkout: Checkout) -> Result<Self> {
        let name = agent_name::OWNER.to_owned();
        Ok(Self { name, checkout: Some(checkout), ..Self::with_home(Home::open(home)?) })
    }

    fn with_home(home: Home) -> Self {
        Self {
            home,
            name: String::new(),
            checkout: None,
            run: None,
            socket: None,
            undelivered: RefCell::default(),
            began: None,
            client_disconnected: Box::new(|| false),
        }
    }

    /// Sets the test for a disconnected client, so that a wait for events ends as soon as nobody is left to
    /// take the result.
    #[must_use]
    pub fn until(self, client_disconnected: impl Fn() -> bool + Send + 'static) -> Self {
        Self { client_disconnected: Box::new(client_disconnected), ..self }
    }

    /// Says when the agent's session began, so that edits from before then are marked.
    #[must_use]
    pub fn since(self, began: SystemTime) -> Self {
        Self { began: Some(began), ..self }
    }

    /// Returns the root of the checkout that the agent was started in.
    pub fn checkout_root(&self) -> Option<&PathBuf> {
        self.checkout.as_ref().map(|checkout| &checkout.root)
    }

    fn actor(&self) -> Actor {
        Actor::named(&self.name)
    }

    fn checkout_in(&self, repository: &Repository) -> Option<&Checkout> {
        self.checkout.as_ref().filter(|checkout| {
            checkout.git_dir == repository.git_dir || checkout.received_for() == Some(repository.id)
        })
    }

    fn access(&self, repository: &Repository) -> Result<Access> {
        if self.bound_change_sets()?.is_some_and(|bound| bound.iter().all(|(id, _)| *id != repository.id)) {
            return Ok(Access::None);
        }
        if self.socket.as_ref().is_some_and(|socket| !socket.repositories.contains(&repository.id)) {
            return Ok(Access::None);
        }
        let default = if self.run.is_some() || self.socket.is_some() || self.checkout_in(repository).is_some()
        {
            Access::Propose
        } else {
            Access::None
        };
        Ok(self.home.journal.access(repository.id, &self.name)?.unwrap_or(default))
    }

    fn ensure_access(&self, repository: &Repository, needs: Access) -> Result<()> {
        self.ensure_unbound(needs)?;
        recheck::ensure_access(&self.name, self.access(repository)?, needs)
    }

    fn repository(&self, id: &str, needs: Access) -> Result<Repository> {
        let found = id.parse().and_then(|id| self.home.journal.get(&id));
        let repository = found.map_err(|error| with_hint(error, "list_repositories gives the ids."))?;
        self.ensure_not_moved(&repository)?;
        self.ensure_access(&repository, needs)?;
        self.with_git_config(repository, needs)
    }

    /// Returns the repository with the clone's present git configuration, if the call may make a commit.
    fn with_git_config(&self, repository: Repository, needs: Access) -> Result<Repository> {
        let changed = || git_config::changed(&self.home, &repository, self.checkout_in(&repository));
        match (needs == Access::Propose).then(changed).flatten() {
            Some(current) => self
                .home
                .journal
                .write_as_agent(&self.name, |tx| git_config::record(tx, &repository, current)),
            None => Ok(repository),
        }
    }

    /// Returns the repository and checkout that the agent was started in. If the clone is not linked, asks
    /// the owner to link it and fails.
    fn current_repository(&self, needs: Access) -> Result<(Repository, &Checkout)> {
        self.ensure_unbound(needs)?;
        let checkout = self.checkout.as_ref().ok_or_else(|| {
            Code::NotLinked
                .because("This was not started inside a git checkout.")
                .hint("Start it in a clone that the owner has linked.")
        })?;
        let Some(repository) = self.repository_of(checkout)? else {
            for linked in self.home.journal.all::<Repository>()? {
                self.ensure_not_moved(&linked)?;
            }
            self.request_link(checkout)?;
            return Err(Code::NotLinked.because("This clone is not linked to Countersign."));
        };
        self.ensure_access(&repository, needs)?;
        Ok((self.with_git_config(repository, needs)?, checkout))
    }

    fn repository_of(&self, checkout: &Checkout) -> Result<Option<Repository>> {
        match checkout.received_for() {
            Some(id) => self.home.journal.find(&id),
            None => self.home.journal.repository_at(&checkout.git_dir),
        }
    }

    fn request_link(&self, checkout: &Checkout) -> Result<()> {
        let request = LinkRequest { path: checkout.clone_root()?, agent: self.name.clone() };
        self.home.journal.write_as_agent(&self.name, |tx| tx.request_link(&request, &checkout.name()))
    }

    fn change_set(&self, repository: &Repository, id: &str) -> Result<ChangeSet> {
        let id: ChangeSetId = id.parse()?;
        self.ensure_within_binding(id)?;
        let found =
            self.home.journal.find::<ChangeSet>(&id)?.filter(|found| found.repository_id == repository.id);
        found.ok_or_else(|| Code::NotFound.because(format!("This repository has no change set {id}.")))
    }

    /// Returns a change set that the agent may add to: an open one that belongs to `checkout` or to no
    /// checkout.
    fn writable_change_set(
        &self,
        repository: &Repository,
        id: &str,
        checkout: Option<&Checkout>,
    ) -> Result<ChangeSet> {
        let change_set = self.change_set(repository, id)?;
        self.ensure_own(&change_set, checkout)?;
        change_set.ensure_open()?;
        Ok(change_set)
    }

    /// Fails if the change set is somebody else's pull request, or belongs to another checkout that still exists.
    fn ensure_own(&self, change_set: &ChangeSet, checkout: Option<&Checkout>) -> Result<()> {
        if change_set.is_foreign() {
            return Err(Code::AgentNotAllowed
                .because(format!("Change set {} is somebody else's pull request.", change_set.id))
                .hint("Start a change set of your own."));
        }
        let is_anothers = match (change_set.checkout_id(), checkout) {
            (None, _) => false,
            (Some(id), _) if self.socket.is_some() && checkout.is_none_or(|own| own.id() != id) => {
                !self.may_take_up(change_set)?
            }
            (Some(_), None) => true,
            (Some(id), Some(checkout)) => id != checkout.id() && checkout.worktree(id)?.is_some(),
        };
        if is_anothers {
            return Err(Code::AgentNotAllowed
                .because(format!("Change set {} belongs to another checkout.", change_set.id))
                .hint("Work from that checkout, or start a new change set."));
        }
        Ok(())
    }

    fn answer(&self, (version, proposal): (VersionKey, Option<ProposalId>)) -> Result<Answer> {
        Ok(match proposal {
            Some(id) => Answer::Proposed(Box::new(Card::read(&self.home, id)?)),
            None => Answer::Composed(Box::new(VersionCard::read(&self.home, version)?)),
        })
    }
}

fn with_hint(error: Error, hint: &str) -> Error {
    if error.code == Code::NotFound { error.hint(hint) } else { error }
}
