use countersign_model::Error;
use countersign_setup::{
    connect::{Client, ClientStatus, Extras, Plan},
    doctor::Diagnosis,
};
use tauri::AppHandle;

use super::blocking;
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
