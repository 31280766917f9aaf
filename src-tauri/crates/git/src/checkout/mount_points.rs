//! The empty files that Claude Code's sandbox puts in a checkout while it runs a command.
//!
//! It guards a name that does not exist by mounting `/dev/null` on it, and bubblewrap makes an empty,
//! read-only file to mount on. A sandbox that is killed leaves them behind.

use std::path::Path;

/// The names that the sandbox guards in its working folder, besides those inside `.claude`.
const GUARDED_NAMES: [&str; 17] = [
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
/// A sandbox makes many placeholders at once. Fewer than this are taken for the user's own files.
const MIN_PLACEHOLDERS: usize = 3;

/// Whether an untracked file is one of the sandbox's mount points.
pub(super) fn is_mount_point(file: &Path) -> bool {
    let working_folder = match file.parent() {
        Some(folder) if folder.ends_with(".claude") => folder.parent(),
        folder => folder.filter(|_| GUARDED_NAMES.iter().any(|name| file.ends_with(name))),
    };
    working_folder.is_some_and(|folder| {
        is_placeholder(file)
            && GUARDED_NAMES.iter().filter(|name| is_placeholder(&folder.join(name))).count()
                >= MIN_PLACEHOLDERS
    })
}

/// Whether this is an empty, read-only file or, seen from inside the sandbox, the device mounted on it.
fn is_placeholder(file: &Path) -> bool {
    file.symlink_metadata().is_ok_and(|metadata| {
        if metadata.is_file() {
            metadata.len() == 0 && metadata.permissions().readonly()
        } else {
            !metadata.is_dir() && !metadata.is_symlink()
        }
    })
}
