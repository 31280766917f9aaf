use std::{env, fs, path::PathBuf};

use countersign_engine::activity::Activity;
use countersign_journal::EventFilter;
use countersign_model::{ChangeSetId, Code, Error, event::Event};
use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, WebviewWindow};
use tauri_plugin_dialog::DialogExt;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn activity(app: AppHandle, filter: EventFilter, every_step: bool) -> Result<Activity, Error> {
    in_home(app, move |home| Activity::read(&home.journal, &filter, every_step)).await
}

/// An event in a change set's history.
#[derive(Serialize, Type)]
pub struct HistoryEntry {
    event: Event,
    /// The failure that it records, if it records one.
    failure: Option<Code>,
}

/// Returns a change set's events, oldest first.
#[tauri::command]
#[specta::specta]
pub async fn lifecycle(app: AppHandle, id: ChangeSetId) -> Result<Vec<HistoryEntry>, Error> {
    let moment = |event: Event| HistoryEntry { failure: event.failure_code(), event };
    in_home(app, move |home| Ok(home.journal.events_of(id, 0)?.into_iter().map(moment).collect())).await
}

/// Writes the matching events as JSON Lines, oldest first, to a file that the owner picks. Returns its path,
/// or nothing if the owner cancels.
#[tauri::command]
#[specta::specta]
pub async fn export_activity(
    app: AppHandle,
    window: WebviewWindow,
    filter: EventFilter,
) -> Result<Option<PathBuf>, Error> {
    let picker = window.dialog().file().set_title("Export activity").set_parent(&window);
    let picker = picker.set_directory(env::home_dir().unwrap_or_default());
    let picker = picker.set_file_name("countersign-activity.jsonl");
    in_home(app, move |home| {
        let Some(path) = picker.blocking_save_file().and_then(|file| file.into_path().ok()) else {
            return Ok(None);
        };
        let events = home.journal.latest_events(&filter, u32::MAX)?;
        let lines = events.iter().rev().map(|event| Ok(serde_json::to_string(event)? + "\n"));
        fs::write(&path, lines.collect::<Result<String, Error>>()?).map_err(|error| {
            Code::Io
                .because(format!("{} could not be written: {error}.", path.display()))
                .hint("Export to another folder.")
        })?;
        Ok(Some(path))
    })
    .await
}
