//! What the owner decides for a repository as a whole.

use std::path::Path;

use countersign_forge::connection::{Connection, ensure_clone_matches};
use countersign_git::checkout::Checkout;
use countersign_journal::{Appended, Home, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result, agent_name,
    change_set::is_branch_name,
    commit::{CommitStyle, Identity},
    event::{Actor, Event, EventKind},
    proposal::ProposalState,
    repository::{Access, AgentAccess, Destination, Observation, Repository},
    text,
};

use crate::journal::OwnerJournal;

/// Finds a linked repository by its id, its name, or a folder in its clone.
pub fn find_repository(home: &Home, given: &str) -> Result<Repository> {
    let mut named: Vec<Repository> = home.journal.all()?;
    named.retain(|known| {
        [&known.id.to_string(), &known.name].iter().any(|name| name.eq_ignore_ascii_case(given))
    });
    if named.len() > 1 {
        let ids: Vec<_> = named.iter().map(|known| known.id.to_string()).collect();
        return Err(Code::InvalidArgument
            .because(format!(
                "Several repositories are named {}: {}.",
                text::quoted(given),
                text::listed(&ids)
            ))
            .hint("Give its id or its folder."));
    }
    if let Some(only) = named.pop() {
        return Ok(only);
    }
    let around =
        Checkout::main_at(Path::new(given))?.map(|checkout| home.journal.repository_at(&checkout.git_dir));
    around.transpose()?.flatten().ok_or_else(|| {
        Code::NotFound
            .because(format!("No linked repository is called {}.", text::quoted(given)))
            .hint("Give its id, its name or its folder, or link it first.")
    })
}

pub fn set_access(home: &Home, id: RepositoryId, agent: &str, access: Access) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| put_access(tx, id, agent, access))
}

pub(crate) fn put_access(tx: &OwnerTx, id: RepositoryId, agent: &str, access: Access) -> Result<()> {
    let row = AgentAccess { repository_id: id, agent: agent_name::normalize(agent), access };
    let summary =
        format!("Set the access of {} in {} to {access}", row.agent, tx.get::<Repository>(&id)?.name);
    tx.append(Event::new(EventKind::AccessSet, summary).in_repository(id))?.put(&row)
}

/// Sets how commits and branches are made. Pending cards get a new version in this style from
/// [`sync`](crate::sync()). The prefix applies to all change sets that have no branch yet.
pub fn set_commit_style(
    home: &Home,
    id: RepositoryId,
    style: &CommitStyle,
    branch_prefix: &str,
) -> Result<Repository> {
    let [name, email, prefix] =
        [&style.committer.name, &style.committer.email, branch_prefix].map(|given| given.trim().to_owned());
    let is_valid = |value: &str| {
        (1..=200).contains(&value.len()) && !value.contains(|c: char| c.is_control() || "<>".contains(c))
    };
    if !is_valid(&name) || !is_valid(&email) || !email.contains('@') || email.contains(' ') {
        return Err(Code::InvalidArgument.because(
            "A committer needs a name and an e-mail address, each on one line and without < or >.",
        ));
    }
    if prefix.len() > 100 || !is_branch_name(&format!("{prefix}change-set")) {
        return Err(Code::InvalidArgument
            .because(format!("No branch's name can start with {}.", text::quoted(&prefix)))
            .hint("Give a prefix such as countersign/."));
    }
    home.journal.write(&Actor::Owner, |tx| {
        let commits = CommitStyle { committer: Identity { name, email }, ..style.clone() };
        let repository = Repository { commits, branch_prefix: prefix, ..tx.get(&id)? };
        let event =
            Event::new(EventKind::CommitStyleSet, format!("Set how commits are made in {}", repository.name));
        let event = tx.append(event.in_repository(id))?;
        // What was refused under the earlier settings is tried afresh.
        for waiting in
            tx.unfinished_of(id)?.into_iter().filter(|proposal| proposal.state() == ProposalState::Pending)
        {
            event.put(&waiting.without_refusal())?;
        }
        event.put(&repository)?;
        rename_unpushed_branches(tx, &event, &repository)?;
        Ok(repository)
    })
}

/// Gives the new prefix to branches that are not pushed yet, since the remote may refuse the old one.
fn rename_unpushed_branches(tx: &OwnerTx, event: &Appended, repository: &Repository) -> Result<()> {
    for mut change_set in tx.change_sets_in(repository.id)? {
        if !change_set.update_branch_prefix(repository) {
            continue;
        }
        match tx.newest_proposal(&change_set)? {
            Some(card) if card.state().is_in_flight() => continue,
            Some(mut card) => {
                card.as_publication_mut()?.broken_rules = None;
                event.put(&card)?;
            }
            None => {}
        }
        event.put(&change_set)?;
    }
    Ok(())
}

/// Checks that an approval could push to the repository, and records nothing. Returns a sentence for the
/// owner.
pub fn check_push_access(home: &Home, repository: &Repository) -> Result<String> {
    let Repository { id, destination, target, branch_prefix, .. } = repository;
    ensure_clone_matches(repository)?;
    let connection = Connection::open(home, *id, destination)?;
    if let Some(repositories) = connection.repositories()? {
        repositories.ensure_writable()?;
    }
    let label = destination.label();
    if !connection.target_remote().has_branch(target)? {
        return Err(Code::BaseNotOnTarget
            .because(format!("The target {target} is gone from {label}."))
            .hint("Restore that branch, or link the clone again with another target."));
    }
    if matches!(destination, Destination::Local { .. }) {
        return Ok(format!("It publishes to the clone itself, and {target} exists."));
    }
    connection.remote.dry_run_push(home.journal.get::<Observation>(id)?.target_tip, branch_prefix)?;
    Ok(format!("{label} answers, accepts a dry run of a push, and has {target}."))
}
