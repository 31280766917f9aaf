use countersign_engine::{card::Card, feedback::post::PlacedPost};
use countersign_model::{
    Error, ProposalId, RepositoryId,
    pull_request::{PullRequestOptions, PullRequestText},
    repository::Repository,
};
use countersign_owner as owner;
use tauri::AppHandle;

use super::in_home;

/// Sets the title and body of the pull request that the card will open.
#[tauri::command]
#[specta::specta]
pub async fn describe(app: AppHandle, id: ProposalId, text: PullRequestText) -> Result<Card, Error> {
    in_home(app, move |home| owner::describe(home, id, &text)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_pull_request_options(
    app: AppHandle,
    id: ProposalId,
    options: PullRequestOptions,
) -> Result<Card, Error> {
    in_home(app, move |home| owner::set_pull_request_options(home, id, &options)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_pull_request_defaults(
    app: AppHandle,
    id: RepositoryId,
    options: PullRequestOptions,
) -> Result<Repository, Error> {
    in_home(app, move |home| owner::set_pull_request_defaults(home, id, &options)).await
}

#[tauri::command]
#[specta::specta]
pub async fn mark_ready(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::mark_ready(home, id)).await
}

/// Returns the pull request's line comments, each at the line that it has on this card.
#[tauri::command]
#[specta::specta]
pub async fn line_posts(app: AppHandle, id: ProposalId) -> Result<Vec<PlacedPost>, Error> {
    in_home(app, move |home| PlacedPost::on_card(home, id)).await
}

/// Posts the owner's comment, and returns its own card.
#[tauri::command]
#[specta::specta]
pub async fn reply(app: AppHandle, id: ProposalId, text: String, to: Option<String>) -> Result<Card, Error> {
    in_home(app, move |home| owner::reply(home, id, &text, to)).await
}

/// With no text, the reply is dropped.
#[tauri::command]
#[specta::specta]
pub async fn edit_reply(app: AppHandle, id: ProposalId, text: Option<String>) -> Result<Card, Error> {
    in_home(app, move |home| owner::edit_reply(home, id, text.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_setbacks(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::dismiss_setbacks(home, id)).await
}
