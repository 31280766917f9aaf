//! What an agent can do, over MCP or the CLI: read, compose and propose. Nothing here decides.

mod bound;
mod call;
mod hear;
mod import;
mod keyed;
mod list;
mod moved;
mod page;
mod propose;
mod read;
pub mod request;
mod tasks;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::{
    bound::Audience,
    page::{RESULT_BYTES, page_of_card, page_of_failure},
    read::POLL,
};
use crate::{
    ChangeSetId, Code, Error, Home, ProposalId, Result,
    card::{Card, VersionCard},
    checkout::Checkout,
    recheck,
    record::{Access, Actor, ChangeSet, Event, EventKind, LinkRequest, Record, Repository, Run, VersionKey},
    text,
};

const MAX_NAME_CHARACTERS: usize = 40;

/// One agent, started in one folder.
pub struct Agent {
    home: Home,
    name: String,
    checkout: Option<Checkout>,
    /// The run that it is bound to, if Countersign started it.
    run: Option<Run>,
    client_left: Box<dyn Fn() -> bool + Send>,
}

/// What composing or proposing returns.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Proposed(Box<Card>),
    /// A version that nobody has proposed yet.
    Composed(Box<VersionCard>),
}

impl Agent {
    pub fn new(home: &Path, name: &str, started_in: &Path) -> Result<Self> {
        let (home, checkout) = (Home::open(home)?, Checkout::around(started_in)?);
        Ok(Self { name: label(name), checkout, ..Self::at(home) })
    }

    fn at(home: Home) -> Self {
        Self { home, name: String::new(), checkout: None, run: None, client_left: Box::new(|| false) }
    }

    /// Makes a wait for events end as soon as nobody is left to take the result.
    #[must_use]
    pub fn until(self, client_left: impl Fn() -> bool + Send + 'static) -> Self {
        Self { client_left: Box::new(client_left), ..self }
    }

    /// The root of the checkout that it was started in.
    pub fn checkout_root(&self) -> Option<&PathBuf> {
        self.checkout.as_ref().map(|checkout| &checkout.root)
    }

    fn actor(&self) -> Actor {
        Actor::Agent(self.name.clone())
    }

    fn checkout_in(&self, repository: &Repository) -> Option<&Checkout> {
        self.checkout.as_ref().filter(|checkout| checkout.git_dir == repository.git_dir)
    }

    fn access(&self, repository: &Repository) -> Result<Access> {
        if self.reach()?.is_some_and(|reach| reach.iter().all(|(id, _)| *id != repository.id)) {
            return Ok(Access::None);
        }
        let default = if self.run.is_some() || self.checkout_in(repository).is_some() {
            Access::Propose
        } else {
            Access::None
        };
        Ok(self.home.journal.access(repository.id, &self.name)?.unwrap_or(default))
    }

    fn require(&self, repository: &Repository, needs: Access) -> Result<()> {
        self.require_unbound(needs)?;
        recheck::require_access(&self.name, self.access(repository)?, needs)
    }

    fn repository(&self, id: &str, needs: Access) -> Result<Repository> {
        let found = id.parse().and_then(|id| self.home.journal.get(&id));
        let repository = found.map_err(|error| with_hint(error, "list_repositories gives the ids."))?;
        self.ensure_not_moved(&repository)?;
        self.require(&repository, needs)?;
        Ok(repository)
    }

    /// The repository and checkout that it was started in. If that is not linked, the owner is asked.
    fn own(&self, needs: Access) -> Result<(Repository, &Checkout)> {
        self.require_unbound(needs)?;
        let checkout = self.checkout.as_ref().ok_or_else(|| {
            Code::NotLinked
                .because("This was not started inside a git checkout.")
                .hint("Start it in a clone that the owner has linked.")
        })?;
        let Some(repository) = self.home.journal.repository_at(&checkout.git_dir)? else {
            for linked in self.home.journal.all::<Repository>()? {
                self.ensure_not_moved(&linked)?;
            }
            self.request_link(checkout)?;
            return Err(Code::NotLinked.because("This clone is not linked to Countersign."));
        };
        self.require(&repository, needs)?;
        Ok((repository, checkout))
    }

    fn request_link(&self, checkout: &Checkout) -> Result<()> {
        let path = checkout.worktrees()?.into_iter().next().filter(|main| *main != checkout.git_dir);
        let request =
            LinkRequest { path: path.unwrap_or_else(|| checkout.root.clone()), agent: self.name.clone() };
        self.home.journal.write(&self.actor(), |journal| {
            if journal.find::<LinkRequest>(&request.key())?.is_some() {
                return Ok(());
            }
            let summary =
                format!("{} wants to propose from {}, which is not linked", self.name, checkout.name());
            journal.append(Event::new(EventKind::LinkRequested, summary))?.put(&request)
        })
    }

    fn change_set(&self, repository: &Repository, id: &str) -> Result<ChangeSet> {
        let id: ChangeSetId = id.parse()?;
        self.require_within_binding(id)?;
        let found =
            self.home.journal.find::<ChangeSet>(&id)?.filter(|found| found.repository_id == repository.id);
        found.ok_or_else(|| Code::NotFound.because(format!("This repository has no change set {id}.")))
    }

    /// A change set that it may add to: an open one, of `checkout` or of none.
    fn writable(&self, repository: &Repository, id: &str, checkout: Option<&Checkout>) -> Result<ChangeSet> {
        let change_set = self.change_set(repository, id)?;
        self.require_own(&change_set, checkout)?;
        change_set.require_open()?;
        Ok(change_set)
    }

    fn require_own(&self, change_set: &ChangeSet, checkout: Option<&Checkout>) -> Result<()> {
        if change_set.foreign {
            return Err(Code::AgentNotAllowed
                .because(format!("Change set {} is somebody else's pull request.", change_set.id))
                .hint("Start a change set of your own."));
        }
        if change_set.checkout_id.is_some_and(|owner| Some(owner) != checkout.map(Checkout::id)) {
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

/// An agent's name as cards and commits carry it. It is self-reported, so it is kept plain.
pub fn label(name: &str) -> String {
    let plain: String = name.chars().filter(|c| c.is_alphanumeric() || " -_.".contains(*c)).collect();
    match plain.trim_matches(|c: char| !c.is_alphanumeric()) {
        "" => "agent".to_owned(),
        plain => text::shortened(plain, MAX_NAME_CHARACTERS).trim_end_matches(['…', ' ']).to_owned(),
    }
}
