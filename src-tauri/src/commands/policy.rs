use countersign_model::{Error, ProposalId, RepositoryId, repository::Repository};
use countersign_owner as owner;
use countersign_owner::{PolicyChange, PolicyForm};
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn policy_form(app: AppHandle, id: RepositoryId) -> Result<PolicyForm, Error> {
    in_home(app, move |home| PolicyForm::of(&home.journal.get::<Repository>(&id)?.policy)).await
}

#[tauri::command]
#[specta::specta]
pub async fn change_policy(
    app: AppHandle,
    id: RepositoryId,
    toml: Option<String>,
    changes: Vec<PolicyChange>,
) -> Result<(), Error> {
    in_home(app, move |home| owner::change_policy(home, id, toml.as_deref(), &changes)).await
}

#[tauri::command]
#[specta::specta]
pub async fn mark_not_secret(app: AppHandle, id: ProposalId, finding: String) -> Result<(), Error> {
    in_home(app, move |home| owner::mark_not_secret(home, id, &finding).map(drop)).await
}
