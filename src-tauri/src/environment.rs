//! Sets the variables that the app needs, before any of its threads or libraries reads one.

use std::{env, ffi::OsString, fs, os::unix::process::CommandExt, path::Path, process::Command};

use countersign_system::settings::Settings;

/// Marks a process that has the login shell's variables already.
const HAS_SHELL_VARIABLES: &str = "COUNTERSIGN_HAS_SHELL_VARIABLES";

/// Call this first in `main`, while the process has one thread.
#[expect(
    unsafe_code,
    reason = "Tauri, GTK and WebKit read these variables themselves, and have no setting for them"
)]
pub fn prepare(home: &Path) {
    if cfg!(target_os = "macos") && env::var_os(HAS_SHELL_VARIABLES).is_none() {
        restart_with_shell_variables(home);
    }
    // With this variable, any program could drive the window and approve without the owner.
    if !cfg!(debug_assertions) && !Settings::read(home).is_ok_and(|settings| settings.terminal_approvals) {
        // SAFETY: no other thread has started.
        unsafe { env::remove_var("TAURI_WEBVIEW_AUTOMATION") }
    }
    // With no GPU, OpenGL is Mesa's software renderer, which is large, and slower than drawing without it.
    if cfg!(target_os = "linux") && !has_gpu() {
        for (name, value) in [("WEBKIT_DISABLE_COMPOSITING_MODE", "1"), ("GDK_GL", "disable")] {
            if env::var_os(name).is_none() {
                // SAFETY: no other thread has started.
                unsafe { env::set_var(name, value) }
            }
        }
    }
}

/// An app that the Finder starts lacks the owner's PATH, SSH agent and proxy. Asking the shell starts threads, after
/// which no variable can be set safely, so the process is replaced. If that fails, the app goes on as it is.
fn restart_with_shell_variables(home: &Path) {
    let variables: Vec<(String, OsString)> = countersign_owner::shell_variables(home).unwrap_or_default();
    if let Ok(program) = env::current_exe() {
        let mut app = Command::new(program);
        let error = app.args(env::args_os().skip(1)).envs(variables).env(HAS_SHELL_VARIABLES, "1").exec();
        eprintln!("Countersign goes on without your shell's PATH: {error}");
    }
}

fn has_gpu() -> bool {
    let mut devices = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
        || ["/dev/nvidiactl", "/dev/dxg"].iter().any(|device| Path::new(device).exists())
}
