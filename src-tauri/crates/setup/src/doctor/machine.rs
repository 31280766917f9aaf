//! The programs and desktop services that Countersign uses.

use std::path::Path;

use countersign_git::command::Git;
use countersign_journal::Home;
use countersign_model::{Code, Result};
use countersign_owner::diagnostics;

use super::Diagnosis;

const MIN_GIT_VERSION: [u32; 2] = [2, 39];

pub fn git() -> Diagnosis {
    let version = || -> Result<String> {
        let output = Git::query(Path::new("/")).args(["--version"]).answer()?.unwrap_or_default();
        let version = output.split_whitespace().nth(2).unwrap_or("unknown");
        if version.split('.').map_while(|part| part.parse::<u32>().ok()).ge(MIN_GIT_VERSION) {
            return Ok(format!("Version {version}."));
        }
        Err(Code::GitFailed.because(format!("Its version is {version}.")).hint("Install git 2.39 or later."))
    };
    Diagnosis::of("Git", version())
}

/// Checks the keychain. A failure is only a warning: only an account needs it, and that has its own
/// diagnosis.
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
    has_desktop_service("org.kde.StatusNotifierWatcher")
}

pub fn notifications() -> Diagnosis {
    const NAME: &str = "Notifications";
    if cfg!(target_os = "macos") {
        Diagnosis::passed(NAME, "macOS shows them if System Settings allows it.")
    } else if has_desktop_service("org.freedesktop.Notifications") {
        Diagnosis::passed(NAME, "This desktop shows them.")
    } else {
        let hint = "Start a notification service such as dunst, or watch the window for new cards.";
        Diagnosis::attention(NAME, "Nothing on this desktop shows them.", hint)
    }
}

#[cfg(target_os = "linux")]
fn has_desktop_service(service: &str) -> bool {
    use zbus::blocking::{Connection, fdo::DBusProxy};
    let ask = || -> zbus::Result<bool> {
        let bus = DBusProxy::new(&Connection::session()?)?;
        Ok(bus.name_has_owner(service.try_into()?)?
            || bus.list_activatable_names()?.iter().any(|name| name.as_str() == service))
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn has_desktop_service(_: &str) -> bool {
    true
}

/// Checks the sandbox. A failure is only a warning: only checks need it, and they report it on their cards.
pub fn sandbox(root: &Path) -> Diagnosis {
    match Home::open(root).and_then(|home| diagnostics::sandbox(&home)) {
        Ok(output) => Diagnosis::passed("Sandbox", output),
        Err(error) => Diagnosis::attention("Sandbox", error.message, error.hint),
    }
}

/// Checks `countersign sandbox` from inside. A failure is only a warning, as publishing does not need it.
pub fn ways_out(root: &Path) -> Diagnosis {
    const NAME: &str = "Ways out of the sandbox";
    match Home::open(root).and_then(|home| diagnostics::ways_out(&home)) {
        Ok(output) => Diagnosis::passed(NAME, output),
        Err(error) => Diagnosis::attention(NAME, error.message, error.hint),
    }
}
