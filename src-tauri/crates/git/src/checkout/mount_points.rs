//! The empty files that Claude Code's sandbox puts in a checkout while it runs a command.
//!
//! It guards a name that does not exist by mounting `/dev/null` on it, and bubblewrap makes an empty,
//! read-only file to mount on. A sandbox that is killed leaves them behind.

use std::path::Path;

/// The names that it guards in its working folder, besides those inside `.claude`.
const NAMES: [&str; 17] = [
    ".bash_profile",
    ".bashrc",
    ".claude",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
    // These would make the folder a bare repository.
    "HEAD",
    "config",
    "hooks",
    "objects",
    "refs",
];
/// A sandbox makes many at once. Fewer than this are somebody's own files.
const AT_LEAST: usize = 3;

/// Whether an untracked file is one of them.
pub(super) fn is_mount_point(file: &Path) -> bool {
    let working_folder = match file.parent() {
        Some(folder) if folder.ends_with(".claude") => folder.parent(),
        folder => folder.filter(|_| NAMES.iter().any(|name| file.ends_with(name))),
    };
    working_folder.is_some_and(|folder| {
        is_placeholder(file)
            && NAMES.iter().filter(|name| is_placeholder(&folder.join(name))).count() >= AT_LEAST
    })
}

/// An empty, read-only file, or from inside the sandbox the device that is mounted on it.
fn is_placeholder(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|it| {
        if it.is_file() {
            it.len() == 0 && it.permissions().readonly()
        } else {
            !it.is_dir() && !it.is_symlink()
        }
    })
}
