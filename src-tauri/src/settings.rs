//! Writes `settings.json`, and applies the settings that the web view cannot apply itself.

use countersign_journal::Home;
use countersign_model::{Code, Result};
use countersign_system::settings::{FILE, Settings, Theme};
use tauri::AppHandle;
use tauri_plugin_store::StoreBuilder;

use crate::{root, window};

pub fn save(app: &AppHandle, settings: &Settings) -> Result<()> {
    match Home::open(&root(app)) {
        Ok(home) => countersign_owner::change_settings(&home, || write(app, settings))?,
        // The change is recorded once the journal opens again.
        Err(_) => write(app, settings)?,
    }
    app.set_theme(native_theme(settings.theme));
    if let Some(Err(error)) = window::get(app).map(|window| window.set_zoom(zoom_factor(settings))) {
        tracing::warn!(%error, "the window was not zoomed");
    }
    Ok(())
}

fn write(app: &AppHandle, settings: &Settings) -> Result<()> {
    let save_error = |error| {
        Code::Io
            .because(format!("{FILE} could not be saved: {error}."))
            .hint("Check that the Countersign home can be written, then try again.")
    };
    let store =
        StoreBuilder::new(app, root(app).join(FILE)).disable_auto_save().build().map_err(save_error)?;
    for (key, value) in serde_json::to_value(settings)?.as_object().into_iter().flatten() {
        store.set(key, value.clone());
    }
    let saved = store.save();
    // An open store is saved again at exit, over whatever the owner has since written in the file.
    store.close_resource();
    saved.map_err(save_error)
}

/// Returns the zoom factor, clamped to 50–200%. Beyond that, the Settings page could not be used to reset it.
pub fn zoom_factor(settings: &Settings) -> f64 {
    f64::from(settings.zoom.clamp(50, 200)) / 100.0
}

/// Converts a theme to Tauri's, where `None` follows the system.
pub fn native_theme(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}
