use countersign_engine::{card::Card, catch_up::CaughtUp, clone, inbox::Inbox};
use countersign_model::{ChangeSetId, CheckoutId, Error, ProposalId, RepositoryId, recheck::Approval};
use countersign_owner as owner;
use countersign_owner::{OwnCheckout, PullRequestChoice, Revision, Stage};
use tauri::{AppHandle, ipc::Channel};

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn inbox(app: AppHandle, search: String, finished: u32) -> Result<Inbox, Error> {
    in_home(app, move |home| Inbox::read(home, &search, finished)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss(app: AppHandle, id: ChangeSetId) -> Result<(), Error> {
    in_home(app, move |home| owner::dismiss(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn card(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| Card::read_unmasked(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn approve(
    app: AppHandle,
    id: ProposalId,
    digest: String,
    confirmed: Vec<String>,
    progress: Channel<Stage>,
) -> Result<Card, Error> {
    // Send errors are ignored: the push continues even if the page has gone.
    let report = move |stage| drop(progress.send(stage));
    in_home(app, move |home| owner::approve(home, id, &Approval { digest, confirmed, grant: None }, &report))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn reject(app: AppHandle, id: ProposalId, note: String) -> Result<Card, Error> {
    in_home(app, move |home| owner::reject(home, id, &note)).await
}

#[tauri::command]
#[specta::specta]
pub async fn undo_rejection(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::undo_rejection(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn checkouts(app: AppHandle, repository: RepositoryId) -> Result<Vec<OwnCheckout>, Error> {
    in_home(app, move |home| owner::checkouts(home, repository)).await
}

/// Proposes a checkout's changes as the owner's, on a new change set unless one is given.
#[tauri::command]
#[specta::specta]
pub async fn propose(
    app: AppHandle,
    repository: RepositoryId,
    checkout: CheckoutId,
    message: String,
    change_set: Option<ChangeSetId>,
) -> Result<Card, Error> {
    in_home(app, move |home| owner::propose(home, repository, checkout, &message, change_set)).await
}

#[tauri::command]
#[specta::specta]
pub async fn abandon(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::abandon(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn rename_branch(app: AppHandle, id: ProposalId, name: String) -> Result<Card, Error> {
    in_home(app, move |home| owner::rename_branch(home, id, &name)).await
}

/// Returns the new version's card.
#[tauri::command]
#[specta::specta]
pub async fn revise(app: AppHandle, id: ProposalId, revision: Revision) -> Result<Card, Error> {
    in_home(app, move |home| owner::revise(home, id, revision)).await
}

/// Resolves a pushed branch whose draft pull request was refused.
#[tauri::command]
#[specta::specta]
pub async fn settle(app: AppHandle, id: ProposalId, settlement: PullRequestChoice) -> Result<Card, Error> {
    in_home(app, move |home| owner::settle(home, id, settlement)).await
}

/// Returns the card of the version for the new target.
#[tauri::command]
#[specta::specta]
pub async fn retarget(app: AppHandle, id: ProposalId, branch: String) -> Result<Card, Error> {
    in_home(app, move |home| owner::retarget(home, id, &branch)).await
}

/// Lists the branches that a card can be given as its target, as the clone last fetched them.
#[tauri::command]
#[specta::specta]
pub async fn targets(app: AppHandle, repository: RepositoryId) -> Result<Vec<String>, Error> {
    in_home(app, move |home| clone::known_targets(home, &home.journal.get(&repository)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn send_conflict_back(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::send_conflict_back(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn refresh(app: AppHandle, id: ProposalId) -> Result<Card, Error> {
    in_home(app, move |home| owner::refresh(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn catch_up(app: AppHandle, id: ProposalId) -> Result<CaughtUp, Error> {
    in_home(app, move |home| owner::catch_up(home, id)).await
}
