use countersign_engine::{
    card::{Card, feedback_prompt},
    compose::Amendment,
    feedback::comment::Comment,
    session::SessionView,
};
use countersign_model::{Error, FeedbackId, ProposalId, feedback::Lines};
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

/// Returns how feedback reaches the card's agent, and the owner's prompts.
#[tauri::command]
#[specta::specta]
pub async fn session(app: AppHandle, id: ProposalId) -> Result<SessionView, Error> {
    in_home(app, move |home| SessionView::read(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn wake_agent(app: AppHandle, id: ProposalId) -> Result<(), Error> {
    in_home(app, move |home| owner::wake_agent(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn resume_agent(app: AppHandle, id: ProposalId) -> Result<(), Error> {
    in_home(app, move |home| owner::resume_agent(home, id)).await
}

/// Returns the card's feedback as a prompt to paste into an agent.
#[tauri::command]
#[specta::specta]
pub async fn prompt(app: AppHandle, id: ProposalId) -> Result<String, Error> {
    in_home(app, move |home| Ok(feedback_prompt(&Card::read(home, id)?))).await
}
