//! Proposes a checkout's changes as the owner's own work.

use countersign_engine::{
    agent::{Agent, Answer, request::PublishChanges},
    card::Card,
    clone,
};
use countersign_git::checkout::{Branches, Checkout};
use countersign_journal::Home;
use countersign_model::{
    ChangeSetId, CheckoutId, Code, RepositoryId, Result, agent_name, repository::Repository, version::Version,
};
use serde::Serialize;
use specta::Type;

/// A worktree of a linked clone, from which the owner can propose.
#[derive(Clone, Debug, Serialize, Type)]
pub struct OwnCheckout {
    pub id: CheckoutId,
    pub name: String,
    /// The branch that is checked out, or `HEAD`.
    pub branch: String,
    /// The open change set that the owner last proposed from this branch.
    pub open: Option<OwnChangeSet>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct OwnChangeSet {
    pub id: ChangeSetId,
    /// Its title, in quotes, with its pull request's number.
    pub label: String,
}

/// Lists a repository's checkouts, the main one first.
pub fn checkouts(home: &Home, id: RepositoryId) -> Result<Vec<OwnCheckout>> {
    let repository: Repository = home.journal.get(&id)?;
    let main = main_checkout(&repository)?;
    let mut listed = Vec::new();
    for root in main.worktrees()? {
        // Git still lists a worktree whose folder is gone.
        let Ok(Some(checkout)) = main.worktree(CheckoutId::of(&root)) else { continue };
        let branch = Branches::read(&repository, &checkout)?.current;
        let open = open_change_set(home, id, checkout.id(), &branch)?;
        listed.push(OwnCheckout { id: checkout.id(), name: checkout.name(), branch, open });
    }
    Ok(listed)
}

/// Makes a card of all the changes in a checkout. It is the next version of `change_set`, or else
/// starts a change set. It waits for the click like any other, and no agent's grant covers it.
pub fn propose(
    home: &Home,
    id: RepositoryId,
    checkout: CheckoutId,
    message: &str,
    change_set: Option<ChangeSetId>,
) -> Result<Card> {
    let checkout = main_checkout(&home.journal.get(&id)?)?.worktree(checkout)?.ok_or_else(|| {
        Code::NotFound.because("That checkout is gone.").hint("Choose another of the repository's checkouts.")
    })?;
    let request = PublishChanges {
        message: message.to_owned(),
        change_set_id: change_set.map(|id| id.to_string()),
        new_change_set: change_set.is_none().then_some(true),
        ..PublishChanges::default()
    };
    match Agent::for_owner(home.root(), checkout)?.publish_changes(&request)? {
        Answer::Proposed(card) => Ok(*card),
        Answer::Composed(_) => Err(Code::NothingToPublish.because("The checkout holds nothing new.")),
    }
}

fn main_checkout(repository: &Repository) -> Result<Checkout> {
    Checkout::of(repository)?.ok_or_else(|| {
        Code::NotFound
            .because(format!("The clone of {} is no longer where it was linked.", repository.name))
            .hint("Link it again from where it is now.")
    })
}

fn open_change_set(
    home: &Home,
    repository: RepositoryId,
    checkout: CheckoutId,
    branch: &str,
) -> Result<Option<OwnChangeSet>> {
    let journal = &home.journal;
    let recent = journal.latest_of_checkout(repository, checkout, clone::RECENT_CHANGE_SETS)?;
    for change_set in recent.iter().filter(|it| it.is_open() && it.version > 0) {
        let version: Version = journal.get(&change_set.newest())?;
        if version.agent == agent_name::OWNER && version.local_branch().unwrap_or("HEAD") == branch {
            return Ok(Some(OwnChangeSet { id: change_set.id, label: journal.label_of(change_set)? }));
        }
    }
    Ok(None)
}
