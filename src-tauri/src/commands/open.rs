use countersign_model::{Error, ProposalId};
use countersign_owner as owner;
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn open_editor(app: AppHandle, id: ProposalId, path: String, line: u32) -> Result<(), Error> {
    in_home(app, move |home| owner::open_editor(home, id, &path, line)).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_terminal(app: AppHandle, id: ProposalId) -> Result<(), Error> {
    in_home(app, move |home| owner::open_terminal(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn checkout_text(app: AppHandle, id: ProposalId, path: String) -> Result<String, Error> {
    in_home(app, move |home| owner::checkout_text(home, id, &path)).await
}
