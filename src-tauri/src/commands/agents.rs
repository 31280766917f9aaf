use std::{env, path::Path};

use countersign_model::{Error, RepositoryId, SocketId};
use countersign_owner::sockets::{self, SocketStatus};
use countersign_setup::{
    connect::{Client, ClientStatus, Extras, Plan},
    doctor::Diagnosis,
};
use tauri::AppHandle;

use super::{blocking, in_home};
use crate::root;

#[tauri::command]
#[specta::specta]
pub async fn clients(app: AppHandle) -> Result<Vec<ClientStatus>, Error> {
    blocking(move || Ok(countersign_setup::connect::clients(&root(&app)))).await
}

#[tauri::command]
#[specta::specta]
pub async fn plan_connection(app: AppHandle, client: Client, extras: Extras) -> Result<Plan, Error> {
    blocking(move || Plan::new(&root(&app), client, extras)).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect(app: AppHandle, client: Client, extras: Extras, digest: String) -> Result<(), Error> {
    blocking(move || Plan::new(&root(&app), client, extras)?.ensure_unchanged(&digest)?.apply()).await
}

#[tauri::command]
#[specta::specta]
pub async fn plan_disconnection(app: AppHandle, client: Client) -> Result<Plan, Error> {
    blocking(move || Plan::to_disconnect(&root(&app), client)).await
}

#[tauri::command]
#[specta::specta]
pub async fn disconnect(app: AppHandle, client: Client, digest: String) -> Result<(), Error> {
    blocking(move || Plan::to_disconnect(&root(&app), client)?.ensure_unchanged(&digest)?.apply()).await
}

#[tauri::command]
#[specta::specta]
pub async fn doctor(app: AppHandle) -> Result<Vec<Diagnosis>, Error> {
    blocking(move || Ok(countersign_setup::doctor::examine(&root(&app)))).await
}

#[tauri::command]
#[specta::specta]
pub async fn sockets(app: AppHandle) -> Result<Vec<SocketStatus>, Error> {
    in_home(app, sockets::list).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_socket(
    app: AppHandle,
    path: String,
    agent: String,
    repositories: Vec<RepositoryId>,
) -> Result<(), Error> {
    let path = path.trim();
    let path = env::home_dir().unwrap_or_default().join(Path::new(path.strip_prefix("~/").unwrap_or(path)));
    in_home(app, move |home| sockets::add(home, &path, &agent, &repositories).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn revoke_socket(app: AppHandle, id: SocketId) -> Result<(), Error> {
    in_home(app, move |home| sockets::revoke(home, id).map(drop)).await
}
