//! Starting in the tray when the owner logs in. The desktop's own entry is the only record of it.

use std::{env, path::Path};

use countersign_model::{Code, Result};
use tauri::{AppHandle, Manager, Wry, plugin::TauriPlugin};
use tauri_plugin_autostart::ManagerExt;

use crate::{IN_TRAY, notification::without_markup};

/// The entry's file name, without its extension.
const ENTRY: &str = if cfg!(target_os = "macos") { "dev.countersign.desktop" } else { "countersign" };

pub fn plugin(home: &Path) -> TauriPlugin<Wry> {
    tauri_plugin_autostart::Builder::new().app_name(ENTRY).args([IN_TRAY, "--home", &escaped(home)]).build()
}

pub fn is_on(app: &AppHandle) -> bool {
    app.autolaunch().is_enabled().unwrap_or(false)
}

pub fn set(app: &AppHandle, on: bool) -> Result<()> {
    let unchanged = |cause: String| {
        Code::Io
            .because(format!("The entry that starts Countersign at login was not changed: {cause}."))
            .hint("Add Countersign to the desktop's own list of start-up programs, or remove it there.")
    };
    if on && let Some(cause) = obstacle(app) {
        return Err(unchanged(cause.to_owned()));
    }
    let changed = if on { app.autolaunch().enable() } else { app.autolaunch().disable() };
    changed.map_err(|error| unchanged(error.to_string()))
}

/// Why the entry that the plugin writes would start nothing on this machine.
fn obstacle(app: &AppHandle) -> Option<&'static str> {
    let program = env::current_exe().ok()?;
    let usual_config = app.path().home_dir().ok()?.join(".config");
    if escaped(&program) != program.to_string_lossy() {
        Some("the app's path holds a space or a special character")
    } else if cfg!(target_os = "linux") && app.path().config_dir().ok()? != usual_config {
        Some("XDG_CONFIG_HOME is not ~/.config")
    } else {
        None
    }
}

/// An argument as the entry must hold it. The plugin escapes nothing.
fn escaped(argument: &Path) -> String {
    let argument = argument.to_string_lossy();
    if cfg!(target_os = "macos") { without_markup(&argument) } else { desktop_entry_argument(&argument) }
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
        assert_eq!(without_markup(home), r#"/my "100%" $a\b&amp;"#);
    }
}
