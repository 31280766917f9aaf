use std::{env, path::PathBuf};

use countersign_journal::Home;
use countersign_model::{
    Error, RepositoryId,
    branch::BranchTemplate,
    commit::CommitSettings,
    repository::{Access, AgentAccess, Repository},
};
use countersign_owner as owner;
use countersign_owner::{FilterStatus, LinkChoice, LinkOutcome, Suggestion};
use serde::Serialize;
use specta::Type;
use tauri::AppHandle;

use super::in_home;

/// A linked repository, with its destination and each agent's access.
#[derive(Serialize, Type)]
pub struct LinkedRepository {
    repository: Repository,
    /// The destination, as cards name it.
    destination: String,
    /// What `{login}` stands for in its branch template.
    login: String,
    /// Each agent that has proposed here, or on which the owner has decided.
    agents: Vec<AgentAccess>,
}

impl LinkedRepository {
    fn read(home: &Home, repository: Repository) -> Result<Self, Error> {
        let mut agents: Vec<AgentAccess> = home.journal.all()?;
        agents.retain(|row| row.repository_id == repository.id);
        for agent in home.journal.agents_of(repository.id)? {
            agents.push(AgentAccess { repository_id: repository.id, agent, access: Access::Propose });
        }
        // The sort is stable, so the owner's decision stays ahead of the default, and is the one kept.
        agents.sort_by_key(|row| row.agent.to_lowercase());
        agents.dedup_by_key(|row| row.agent.to_lowercase());
        Ok(Self {
            destination: repository.destination.label(),
            login: repository.login(),
            repository,
            agents,
        })
    }
}

#[tauri::command]
#[specta::specta]
pub async fn repositories(app: AppHandle) -> Result<Vec<LinkedRepository>, Error> {
    in_home(app, |home| {
        home.journal.all()?.into_iter().map(|repository| LinkedRepository::read(home, repository)).collect()
    })
    .await
}

/// Inspects a clone and suggests how to link it.
#[tauri::command]
#[specta::specta]
pub async fn inspect(app: AppHandle, path: PathBuf) -> Result<Suggestion, Error> {
    // Expand `~` here, since a path typed into the dialog has not been through a shell.
    let expanded = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    in_home(app, move |home| owner::inspect(home, &expanded.unwrap_or(path))).await
}

#[tauri::command]
#[specta::specta]
pub async fn link(app: AppHandle, choice: LinkChoice) -> Result<LinkOutcome, Error> {
    in_home(app, move |home| owner::link(home, &choice)).await
}

#[tauri::command]
#[specta::specta]
pub async fn unpublished_work(app: AppHandle, id: RepositoryId) -> Result<Vec<String>, Error> {
    in_home(app, move |home| owner::unpublished_work(home, id)).await
}

/// Unlinks a repository. `discard` lists the unpublished work that the owner was shown, by title. Fails if
/// other work has arrived since.
#[tauri::command]
#[specta::specta]
pub async fn unlink(app: AppHandle, id: RepositoryId, discard: Vec<String>) -> Result<(), Error> {
    in_home(app, move |home| owner::unlink(home, id, &discard)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_link_request(app: AppHandle, path: PathBuf) -> Result<(), Error> {
    in_home(app, move |home| owner::dismiss_link_request(home, &path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_access(
    app: AppHandle,
    id: RepositoryId,
    agent: String,
    access: Access,
) -> Result<(), Error> {
    in_home(app, move |home| owner::set_access(home, id, &agent, access)).await
}

#[tauri::command]
#[specta::specta]
pub async fn create_sample(app: AppHandle) -> Result<Repository, Error> {
    in_home(app, owner::create_sample).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_commit_settings(
    app: AppHandle,
    id: RepositoryId,
    settings: CommitSettings,
    branch_template: String,
) -> Result<Repository, Error> {
    in_home(app, move |home| {
        owner::set_commit_settings(home, id, &settings, BranchTemplate::new(&branch_template)?)
    })
    .await
}

/// Returns the name that a template gives a typical change.
#[tauri::command]
#[specta::specta]
pub fn branch_example(template: String, login: String) -> Result<String, Error> {
    BranchTemplate::new(&template)?.example(&login)
}

#[tauri::command]
#[specta::specta]
pub async fn follow_rename(app: AppHandle, id: RepositoryId) -> Result<Repository, Error> {
    in_home(app, move |home| owner::follow_rename(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn filters(app: AppHandle, id: RepositoryId) -> Result<Vec<FilterStatus>, Error> {
    in_home(app, move |home| owner::filters(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn pin_filter(app: AppHandle, id: RepositoryId, name: String, shown: String) -> Result<(), Error> {
    in_home(app, move |home| owner::pin_filter(home, id, &name, Some(&shown))).await
}

#[tauri::command]
#[specta::specta]
pub async fn unpin_filter(app: AppHandle, id: RepositoryId, name: String) -> Result<(), Error> {
    in_home(app, move |home| owner::unpin_filter(home, id, &name)).await
}
