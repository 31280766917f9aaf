//! Starts the app in the tray at login. The desktop's autostart entry is the only record of this setting.

use std::{env, path::Path};

use countersign_model::{Code, Result};
use tauri::{AppHandle, Manager, Wry, plugin::TauriPlugin};
use tauri_plugin_autostart::ManagerExt;

use crate::{IN_TRAY, notification::escape_markup};

/// The entry's file name, without its extension.
const ENTRY: &str = if cfg!(target_os = "macos") { "dev.countersign.desktop" } else { "countersign" };

pub fn plugin(home: &Path) -> TauriPlugin<Wry> {
    tauri_plugin_autostart::Builder::new()
        .app_name(ENTRY)
        .args([IN_TRAY, "--home", &escape_argument(home)])
        .build()
}

pub fn is_on(app: &AppHandle) -> bool {
    app.autolaunch().is_enabled().unwrap_or(false)
}

/// Adds or removes the autostart entry.
pub fn set(app: &AppHandle, on: bool) -> Result<()> {
    let failure = |cause: String| {
        Code::Io
            .because(format!("The entry that starts Countersign at login was not changed: {cause}."))
            .hint("Add Countersign to the desktop's own list of start-up programs, or remove it there.")
    };
    if on && let Some(cause) = unsupported_reason(app) {
        return Err(failure(cause.to_owned()));
    }
    let changed = if on { app.autolaunch().enable() } else { app.autolaunch().disable() };
    changed.map_err(|error| failure(error.to_string()))
}

/// Returns the reason why the plugin's autostart entry would not work on this machine, if there is one.
fn unsupported_reason(app: &AppHandle) -> Option<&'static str> {
    let program = env::current_exe().ok()?;
    let default_config = app.path().home_dir().ok()?.join(".config");
    if escape_argument(&program) != program.to_string_lossy() {
        Some("the app's path holds a space or a special character")
    } else if cfg!(target_os = "linux") && app.path().config_dir().ok()? != default_config {
        Some("XDG_CONFIG_HOME is not ~/.config")
    } else {
        None
    }
}

/// Escapes an argument for the autostart entry, which the plugin does not do.
fn escape_argument(argument: &Path) -> String {
    let argument = argument.to_string_lossy();
    if cfg!(target_os = "macos") { escape_markup(&argument) } else { desktop_entry_argument(&argument) }
}

fn desktop_entry_argument(argument: &str) -> String {
    if !argument.contains(|c: char| c.is_whitespace() || r#""'\<>~|&;$*?#()`%"#.contains(c)) {
        return argument.to_owned();
    }
    // A desktop entry's argument is escaped for its quotes, and then once more as part of a value.
    let escape = |text: String, special: char| text.replace(special, &format!("\\{special}"));
    let quoted = format!("\"{}\"", ['\\', '"', '`', '$'].into_iter().fold(argument.to_owned(), escape));
    quoted.replace('\\', r"\\").replace('\n', r"\n").replace('%', "%%")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_stays_one_argument() {
        let home = r#"/my "100%" $a\b&"#;
        assert_eq!(desktop_entry_argument("/app"), "/app");
        assert_eq!(desktop_entry_argument(home), r#""/my \\"100%%\\" \\$a\\\\b&""#);
        assert_eq!(escape_markup(home), r#"/my "100%" $a\b&amp;"#);
    }
}
