//! Workspaces, and whether each of their repositories is ready for a task.

use std::collections::HashSet;

use countersign_engine::task::start;
use countersign_journal::Home;
use countersign_model::{
    Code, Error, RepositoryId, Result,
    commit::NO_IDENTITY,
    event::{Actor, Event, EventKind},
    record::Record,
    repository::{Access, Repository},
    task::Workspace,
    text,
};
use countersign_system::os;
use serde::Serialize;
use serde_json::json;
use specta::Type;

use crate::{journal::OwnerJournal, repository};

const MAX_REPOSITORIES: usize = 256;
const MAX_NAME_CHARACTERS: usize = 60;
/// The least free disk space for a checkout to be worth attempting. It may need far more.
const LEAST_FREE_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Clone, Debug, Serialize, Type)]
pub struct RepositoryReadiness {
    pub repository_id: RepositoryId,
    pub name: String,
    pub target: String,
    pub problem: Option<Error>,
}

/// Removes duplicate ids, and checks that their number is within the limits.
pub(super) fn distinct(given: &[RepositoryId]) -> Result<Vec<RepositoryId>> {
    let mut seen = HashSet::new();
    let ids: Vec<_> = given.iter().copied().filter(|id| seen.insert(*id)).collect();
    if !(1..=MAX_REPOSITORIES).contains(&ids.len()) {
        return Err(Code::InvalidArgument.because("A workspace or a task has 1 to 256 repositories."));
    }
    Ok(ids)
}

/// Creates or replaces a workspace. Its tasks keep the repositories that they began with.
pub fn set_workspace(home: &Home, name: &str, repositories: &[RepositoryId]) -> Result<Workspace> {
    let name = name.trim();
    if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) || text::one_line(name) != name {
        return Err(Code::InvalidArgument.because("A workspace's name is one line of 1 to 60 characters."));
    }
    let repositories = distinct(repositories)?;
    home.journal.write(&Actor::Owner, |tx| {
        repositories.iter().try_for_each(|id| tx.get::<Repository>(id).map(drop))?;
        let name = start::workspace(tx, name).map_or(name.to_owned(), |known| known.name);
        let workspace = Workspace { name, repositories };
        let event = Event::new(EventKind::WorkspaceSet, format!("Set the workspace {}", workspace.name));
        tx.append(event.with(json!(workspace)))?.put(&workspace)?;
        Ok(workspace)
    })
}

/// Removes a workspace. Its repositories, their access settings and its tasks are kept.
pub fn remove_workspace(home: &Home, name: &str) -> Result<Workspace> {
    home.journal.write(&Actor::Owner, |tx| {
        let workspace = start::workspace(tx, name)?;
        let event = Event::new(EventKind::WorkspaceSet, format!("Removed the workspace {}", workspace.name));
        tx.append(event)?.delete::<Workspace>(&workspace.key())?;
        Ok(workspace)
    })
}

/// Sets an agent's access to each repository of the workspace.
pub fn set_workspace_access(home: &Home, name: &str, agent: &str, access: Access) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        start::workspace(tx, name)?
            .repositories
            .iter()
            .try_for_each(|id| repository::put_access(tx, *id, agent, access))
    })
}

/// Runs an approval's access checks against each repository of the workspace. It creates nothing on a remote,
/// not even a missing target.
pub fn readiness(home: &Home, name: &str) -> Result<Vec<RepositoryReadiness>> {
    home.parallel_map(&start::workspace(&home.journal, name)?.repositories, |home, id| {
        let repository: Repository = home.journal.get(id)?;
        let problem = ensure_locally_ready(home, &repository)
            .and_then(|()| repository::check_push_access(home, &repository))
            .err();
        Ok(RepositoryReadiness {
            repository_id: *id,
            name: repository.name,
            target: repository.target,
            problem,
        })
    })
}

/// Fails if the repository has no git identity, or the disk has no room for a checkout.
pub(super) fn ensure_locally_ready(home: &Home, repository: &Repository) -> Result<()> {
    if repository.commit_style().committer.email == NO_IDENTITY {
        return Err(Code::InvalidSettings
            .because(format!("{} has no git identity to commit with.", repository.name))
            .hint("Set its committer under Repositories, or with `countersign owner commits`."));
    }
    if os::free_bytes(home.root())? < LEAST_FREE_BYTES {
        return Err(Code::DiskFull.because("The disk has no room for a checkout."));
    }
    Ok(())
}
