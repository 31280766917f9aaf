use countersign_engine::{
    card::{Card, feedback_prompt},
    compose::Amendment,
    feedback::comment::Comment,
    listening::is_listening,
};
use countersign_model::{ChangeSetId, Error, FeedbackId, ProposalId, feedback::Lines};
use countersign_owner as owner;
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn comments(app: AppHandle, id: ProposalId) -> Result<Vec<Comment>, Error> {
    in_home(app, move |home| Comment::on_card(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn comment(
    app: AppHandle,
    id: ProposalId,
    lines: Lines,
    text: String,
) -> Result<FeedbackId, Error> {
    in_home(app, move |home| owner::comment(home, id, lines, &text)).await
}

#[tauri::command]
#[specta::specta]
pub async fn edit_comment(app: AppHandle, id: FeedbackId, text: String) -> Result<(), Error> {
    in_home(app, move |home| owner::edit_comment(home, id, &text)).await
}

#[tauri::command]
#[specta::specta]
pub async fn delete_comment(app: AppHandle, id: FeedbackId) -> Result<(), Error> {
    in_home(app, move |home| owner::delete_comment(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn request_changes(app: AppHandle, id: ProposalId, note: String) -> Result<Card, Error> {
    in_home(app, move |home| owner::request_changes(home, id, &note)).await
}

#[tauri::command]
#[specta::specta]
pub async fn amend(app: AppHandle, id: ProposalId, amendment: Amendment) -> Result<Card, Error> {
    in_home(app, move |home| owner::amend(home, id, &amendment)).await
}

/// Returns whether an agent is waiting for feedback on the change set.
#[tauri::command]
#[specta::specta]
pub async fn listening(app: AppHandle, id: ChangeSetId) -> Result<bool, Error> {
    in_home(app, move |home| Ok(is_listening(home, id))).await
}

/// Returns the card's feedback as a prompt to paste into an agent.
#[tauri::command]
#[specta::specta]
pub async fn prompt(app: AppHandle, id: ProposalId) -> Result<String, Error> {
    in_home(app, move |home| Ok(feedback_prompt(&Card::read(home, id)?))).await
}
