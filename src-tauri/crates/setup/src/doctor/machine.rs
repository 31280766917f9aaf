//! The programs and desktop services that Countersign uses.

use std::path::Path;

use countersign_git::command::Git;
use countersign_journal::Home;
use countersign_model::{Code, Result};
use countersign_owner::diagnostics;

use super::Diagnosis;

const OLDEST_GIT: [u32; 2] = [2, 39];

pub fn git() -> Diagnosis {
    let version = || -> Result<String> {
        let said = Git::asking(Path::new("/")).args(["--version"]).answer()?.unwrap_or_default();
        let version = said.split_whitespace().nth(2).unwrap_or("unknown");
        if version.split('.').map_while(|part| part.parse::<u32>().ok()).ge(OLDEST_GIT) {
            return Ok(format!("Version {version}."));
        }
        Err(Code::GitFailed.because(format!("Its version is {version}.")).hint("Install git 2.39 or later."))
    };
    Diagnosis::of("Git", version())
}

/// Only an account needs it, and that has a diagnosis of its own.
pub fn keychain() -> Diagnosis {
    match diagnostics::keychain() {
        Ok(()) => Diagnosis::passed("Keychain", "It answers."),
        Err(error) => Diagnosis::attention("Keychain", error.message, error.hint),
    }
}

pub fn tray() -> Diagnosis {
    if has_tray() {
        return Diagnosis::passed("Tray", "This desktop shows tray icons.");
    }
    Diagnosis::attention(
        "Tray",
        "This desktop shows no tray icons.",
        "Keep the window open, or add a tray: on GNOME, the AppIndicator extension.",
    )
}

pub fn has_tray() -> bool {
    desktop_offers("org.kde.StatusNotifierWatcher")
}

pub fn notifications() -> Diagnosis {
    const NAME: &str = "Notifications";
    if cfg!(target_os = "macos") {
        Diagnosis::passed(NAME, "macOS shows them if System Settings allows it.")
    } else if desktop_offers("org.freedesktop.Notifications") {
        Diagnosis::passed(NAME, "This desktop shows them.")
    } else {
        let hint = "Start a notification service such as dunst, or watch the window for new cards.";
        Diagnosis::attention(NAME, "Nothing on this desktop shows them.", hint)
    }
}

#[cfg(target_os = "linux")]
fn desktop_offers(service: &str) -> bool {
    use zbus::blocking::{Connection, fdo::DBusProxy};
    let ask = || -> zbus::Result<bool> {
        let bus = DBusProxy::new(&Connection::session()?)?;
        Ok(bus.name_has_owner(service.try_into()?)?
            || bus.list_activatable_names()?.iter().any(|name| name.as_str() == service))
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn desktop_offers(_: &str) -> bool {
    true
}

/// Only checks need it, and they say so on their cards.
pub fn sandbox(root: &Path) -> Diagnosis {
    match Home::open(root).and_then(|home| diagnostics::sandbox(&home)) {
        Ok(said) => Diagnosis::passed("Sandbox", said),
        Err(error) => Diagnosis::attention("Sandbox", error.message, error.hint),
    }
}
