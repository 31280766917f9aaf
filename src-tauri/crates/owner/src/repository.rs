//! What the owner decides for a repository as a whole.

use std::path::Path;

use countersign_forge::connection::{Connection, ensure_clone_matches};
use countersign_git::checkout::Checkout;
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result, agent_name,
    event::{Actor, Event, EventKind},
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

/// Checks that an approval could push to the repository, and records nothing. Returns a sentence for the
/// owner.
pub fn check_push_access(home: &Home, repository: &Repository) -> Result<String> {
    let Repository { id, destination, target, branch_template, .. } = repository;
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
    connection
        .remote
        .dry_run_push(home.journal.get::<Observation>(id)?.target_tip, branch_template.prefix())?;
    Ok(format!("{label} answers, accepts a dry run of a push, and has {target}."))
}
