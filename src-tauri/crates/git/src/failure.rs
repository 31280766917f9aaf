//! Turns git's error output into errors.

use std::sync::LazyLock;

use countersign_model::{Code, Error, regexes};
use regex::Regex;

/// Returns the error for a store that must be rebuilt. `cause` follows a colon.
pub fn damaged(cause: &str) -> Error {
    Code::StoreDamaged.because(format!("Countersign's store of this repository is damaged: {cause}."))
}

/// Returns the [`damaged`] error for an object that git or libgit2 could not read.
pub fn unreadable_object() -> Error {
    damaged("a git object is missing or unreadable")
}

/// Returns the error for a failed git command. Git's output goes only to the log, as it can name this
/// machine's paths.
pub fn from_stderr(what: &str, stderr: &str) -> Error {
    let disk_full = ["No space left on device", "Out of diskspace", "quota exceeded", "File too large"];
    let error = if disk_full.iter().any(|words| stderr.contains(words)) {
        Code::DiskFull.because("The disk is full.")
    } else if reports_corrupt_store(stderr) {
        unreadable_object()
    } else {
        Code::GitFailed.because(format!("{what} failed."))
    };
    error.caused_by_output(stderr)
}

/// Whether git reported a corrupt object file in a store, rather than in a clone or a remote.
pub fn reports_corrupt_store(stderr: &str) -> bool {
    static CORRUPT_OBJECT: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(
            r"stores/[0-9a-f-]{36}\.git/+objects/.* (is empty|is corrupt|does not match index|is too small)",
        )
    });
    CORRUPT_OBJECT.is_match(stderr)
}
