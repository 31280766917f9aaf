use countersign_model::{Error, ProposalId, RepositoryId};
use countersign_owner as owner;
use countersign_owner::{CheckSubject, CheckTrial};
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn check_trials(app: AppHandle, id: RepositoryId) -> Result<Vec<CheckTrial>, Error> {
    in_home(app, move |home| owner::check_trials(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_check(app: AppHandle, subject: CheckSubject, unconfined: bool) -> Result<(), Error> {
    in_home(app, move |home| owner::run_check(home, &subject, unconfined)).await
}

#[tauri::command]
#[specta::specta]
pub async fn waive_check(
    app: AppHandle,
    proposal_id: ProposalId,
    name: String,
    reason: String,
) -> Result<(), Error> {
    in_home(app, move |home| owner::waive_check(home, proposal_id, &name, &reason)).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_check(app: AppHandle, subject: CheckSubject) -> Result<(), Error> {
    in_home(app, move |home| owner::cancel_check(home, &subject)).await
}

#[tauri::command]
#[specta::specta]
pub async fn check_output(app: AppHandle, subject: CheckSubject) -> Result<String, Error> {
    in_home(app, move |home| owner::check_output(home, &subject)).await
}

#[tauri::command]
#[specta::specta]
pub async fn clear_check_cache(app: AppHandle, id: RepositoryId) -> Result<(), Error> {
    in_home(app, move |home| owner::clear_check_cache(home, id)).await
}
