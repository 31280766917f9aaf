use std::time::Duration;

use countersign_engine::card::Card;
use countersign_model::{
    Error, GrantId, ProposalId, RepositoryId,
    grant::{Grant, GrantLimits},
    recheck::Approval,
};
use countersign_owner as owner;
use countersign_owner::Grants;
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn grants(app: AppHandle) -> Result<Grants, Error> {
    in_home(app, owner::grants).await
}

#[tauri::command]
#[specta::specta]
pub async fn make_grant(
    app: AppHandle,
    id: RepositoryId,
    name: String,
    limits: GrantLimits,
    hours: u32,
) -> Result<Grant, Error> {
    in_home(app, move |home| owner::make_grant(home, id, &name, limits, Duration::from_hours(hours.into())))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn approve_when_checks_pass(
    app: AppHandle,
    id: ProposalId,
    digest: String,
    confirmed: Vec<String>,
) -> Result<Card, Error> {
    in_home(app, move |home| {
        owner::approve_when_checks_pass(home, id, Approval { digest, confirmed, grant: None })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn revoke_grant(app: AppHandle, id: GrantId) -> Result<(), Error> {
    in_home(app, move |home| owner::revoke_grant(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn pause_grants(app: AppHandle, paused: bool) -> Result<(), Error> {
    in_home(app, move |home| owner::pause_grants(home, paused)).await
}
