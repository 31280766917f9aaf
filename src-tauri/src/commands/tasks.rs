use countersign_engine::task::{
    start::TaskOrder,
    view::{TaskLine, TaskView},
};
use countersign_model::{Error, RepositoryId, TaskId, repository::Access, task::Workspace};
use countersign_owner as owner;
use countersign_owner::RepositoryReadiness;
use serde::Deserialize;
use specta::Type;
use tauri::AppHandle;

use super::in_home;

const MAX_LISTED: u32 = 100;

#[derive(Deserialize, Type)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum TaskControl {
    Pause,
    Resume,
    Revise { addition: String },
    Replace { instruction: String },
    Cancel,
    Repositories { ids: Vec<RepositoryId> },
}

#[tauri::command]
#[specta::specta]
pub async fn workspaces(app: AppHandle) -> Result<Vec<Workspace>, Error> {
    in_home(app, |home| home.journal.all()).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_workspace(app: AppHandle, name: String, ids: Vec<RepositoryId>) -> Result<Workspace, Error> {
    in_home(app, move |home| owner::set_workspace(home, &name, &ids)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_workspace(app: AppHandle, name: String) -> Result<Workspace, Error> {
    in_home(app, move |home| owner::remove_workspace(home, &name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_workspace_access(
    app: AppHandle,
    name: String,
    agent: String,
    access: Access,
) -> Result<(), Error> {
    in_home(app, move |home| owner::set_workspace_access(home, &name, &agent, access)).await
}

#[tauri::command]
#[specta::specta]
pub async fn readiness(app: AppHandle, name: String) -> Result<Vec<RepositoryReadiness>, Error> {
    in_home(app, move |home| owner::readiness(home, &name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn tasks(app: AppHandle) -> Result<Vec<TaskLine>, Error> {
    in_home(app, |home| Ok(home.journal.latest_tasks(MAX_LISTED)?.iter().map(TaskLine::from).collect())).await
}

#[tauri::command]
#[specta::specta]
pub async fn task(app: AppHandle, id: TaskId) -> Result<TaskView, Error> {
    in_home(app, move |home| TaskView::read(&home.journal, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_task(app: AppHandle, order: TaskOrder) -> Result<TaskView, Error> {
    in_home(app, move |home| owner::start_task(home, &order)).await
}

#[tauri::command]
#[specta::specta]
pub async fn control_task(app: AppHandle, id: TaskId, control: TaskControl) -> Result<TaskView, Error> {
    in_home(app, move |home| match control {
        TaskControl::Pause => owner::pause_task(home, id),
        TaskControl::Resume => owner::resume_task(home, id, None, None),
        TaskControl::Revise { addition } => owner::revise_task(home, id, &addition),
        TaskControl::Replace { instruction } => owner::replace_task_instruction(home, id, &instruction),
        TaskControl::Cancel => owner::cancel_task(home, id),
        TaskControl::Repositories { ids } => owner::set_task_repositories(home, id, &ids),
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_task(app: AppHandle, id: TaskId, discard: bool) -> Result<(), Error> {
    in_home(app, move |home| owner::remove_task(home, id, discard)).await
}
