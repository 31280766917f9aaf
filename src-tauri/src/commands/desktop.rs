use std::{env, path::PathBuf};

use countersign_engine::place::Place;
use countersign_model::{Code, Error, text};
use countersign_system::settings::Settings;
use tauri::{AppHandle, Url, WebviewWindow};
use tauri_plugin_dialog::DialogExt;

use super::blocking;
use crate::{exit::Exit, login, root, window};

#[tauri::command]
#[specta::specta]
pub fn home_path(app: AppHandle) -> PathBuf {
    root(&app)
}

#[tauri::command]
#[specta::specta]
pub async fn settings(app: AppHandle) -> Result<Settings, Error> {
    blocking(move || Settings::read(&root(&app))).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_settings(app: AppHandle, settings: Settings) -> Result<(), Error> {
    blocking(move || crate::settings::save(&app, &settings)).await
}

#[tauri::command]
#[specta::specta]
pub fn starts_at_login(app: AppHandle) -> bool {
    login::is_on(&app)
}

#[tauri::command]
#[specta::specta]
pub async fn start_at_login(app: AppHandle, on: bool) -> Result<(), Error> {
    blocking(move || login::set(&app, on)).await
}

/// Returns the card that was chosen in the tray or a notification, and clears the choice.
#[tauri::command]
#[specta::specta]
pub fn take_chosen_place() -> Option<Place> {
    window::take_chosen()
}

/// Registers that the page is listening and will confirm the next exit request.
#[tauri::command]
#[specta::specta]
pub fn confirm_exits() {
    crate::exit::set_page_listens(true);
}

#[tauri::command]
#[specta::specta]
pub fn exit(app: AppHandle, how: Exit) {
    crate::exit::perform(&app, how);
}

#[tauri::command]
#[specta::specta]
pub async fn pick_folder(window: WebviewWindow) -> Result<Option<PathBuf>, Error> {
    let picker = window.dialog().file().set_title("Choose a clone").set_parent(&window);
    // GTK would start among the recent files, where a typed path cannot be accepted.
    let picker = picker.set_directory(env::home_dir().unwrap_or_default());
    blocking(move || Ok(picker.blocking_pick_folder().and_then(|folder| folder.into_path().ok()))).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_link(url: String) -> Result<(), Error> {
    let url = parse_web_url(&url)?;
    blocking(move || {
        tauri_plugin_opener::open_url(&url, None::<&str>).map_err(|error| {
            Code::Io.because(format!("No browser opened: {error}.")).hint(format!("Go to {url} yourself."))
        })
    })
    .await
}

/// Parses an http or https URL. Links come from providers, and any other scheme could start a program.
fn parse_web_url(url: &str) -> Result<Url, Error> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Code::InvalidArgument
            .because(format!("{} is not a web address.", text::quoted(url)))
            .hint("Countersign opens only http and https links.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_addresses_are_opened() {
        assert_eq!(
            parse_web_url("HTTPS://example.com/pulls/1").unwrap().as_str(),
            "https://example.com/pulls/1"
        );
        for other in ["file:///tmp/a", "javascript:1", "ssh://example.com", "--help", ""] {
            assert_eq!(parse_web_url(other).unwrap_err().code, Code::InvalidArgument, "{other}");
        }
    }
}
