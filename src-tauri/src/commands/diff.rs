use base64::{Engine, prelude::BASE64_STANDARD};
use countersign_engine::since::Since;
use countersign_git::{
    diff,
    diff::{Folds, Found, Outline, Reading, Row, RowRun, Searched, Sides},
    store::Store,
};
use countersign_model::{Error, ObjectId, ProposalId, RepositoryId, file::FileChange};
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn diff_ensure_readable(app: AppHandle, id: ProposalId) -> Result<(), Error> {
    in_home(app, move |home| countersign_engine::card::ensure_readable(home, id)).await
}

/// Returns one outline for each file, in the same order.
#[tauri::command]
#[specta::specta]
pub async fn diff_outlines(
    app: AppHandle,
    repository: RepositoryId,
    files: Vec<Sides>,
    reading: Reading,
) -> Result<Vec<Outline>, Error> {
    in_home(app, move |home| diff::outlines(&Store::of(home, repository)?, &files, reading)).await
}

#[tauri::command]
#[specta::specta]
pub async fn diff_folds(
    app: AppHandle,
    repository: RepositoryId,
    files: Vec<FileChange>,
) -> Result<Folds, Error> {
    in_home(app, move |home| diff::folds(&Store::of(home, repository)?, &files)).await
}

#[tauri::command]
#[specta::specta]
pub async fn diff_page(
    app: AppHandle,
    repository: RepositoryId,
    sides: Sides,
    runs: Vec<RowRun>,
    from: u32,
    to: u32,
) -> Result<Vec<Row>, Error> {
    in_home(app, move |home| diff::page(&Store::of(home, repository)?, sides, &runs, from..to)).await
}

#[tauri::command]
#[specta::specta]
pub async fn diff_search(
    app: AppHandle,
    repository: RepositoryId,
    files: Vec<Searched>,
    query: String,
) -> Result<Found, Error> {
    in_home(app, move |home| diff::search(&Store::of(home, repository)?, &files, &query)).await
}

#[tauri::command]
#[specta::specta]
pub async fn diff_source(app: AppHandle, repository: RepositoryId, blob: ObjectId) -> Result<String, Error> {
    in_home(app, move |home| diff::source(&Store::of(home, repository)?, blob)).await
}

/// Returns an image's bytes in base64.
#[tauri::command]
#[specta::specta]
pub async fn diff_image(app: AppHandle, repository: RepositoryId, blob: ObjectId) -> Result<String, Error> {
    in_home(app, move |home| Ok(BASE64_STANDARD.encode(Store::of(home, repository)?.blob(blob)?))).await
}

/// Compares the card's version with an earlier `version`.
#[tauri::command]
#[specta::specta]
pub async fn diff_since(app: AppHandle, id: ProposalId, version: u32) -> Result<Since, Error> {
    in_home(app, move |home| countersign_engine::since::since(home, id, version)).await
}

#[tauri::command]
#[specta::specta]
pub async fn viewed(app: AppHandle, id: ProposalId) -> Result<Vec<String>, Error> {
    in_home(app, move |home| countersign_engine::viewed::read(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_viewed(app: AppHandle, id: ProposalId, path: String, viewed: bool) -> Result<(), Error> {
    in_home(app, move |home| countersign_owner::set_viewed(home, id, &path, viewed)).await
}
