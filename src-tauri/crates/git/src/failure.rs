//! Turns git's complaints into errors.

use std::sync::LazyLock;

use countersign_model::{Code, Error, regexes};
use regex::Regex;

/// The error for a store that must be rebuilt. `cause` follows a colon.
pub fn damaged(cause: &str) -> Error {
    Code::StoreDamaged.because(format!("Countersign's store of this repository is damaged: {cause}."))
}

/// The same, where git or libgit2 could not read an object.
pub fn unreadable_object() -> Error {
    damaged("a git object is missing or unreadable")
}

/// The error for a failed git command. Git's own words go to the log alone, as they can name this machine's paths.
pub fn from_stderr(what: &str, stderr: &str) -> Error {
    let no_room = ["No space left on device", "Out of diskspace", "quota exceeded", "File too large"];
    let error = if no_room.iter().any(|words| stderr.contains(words)) {
        Code::DiskFull.because("The disk is full.")
    } else if blames_a_store(stderr) {
        unreadable_object()
    } else {
        Code::GitFailed.because(format!("{what} failed."))
    };
    error.caused_by_output(stderr)
}

/// Whether git has complained of a file of objects in a store, and not in a clone or a remote.
pub fn blames_a_store(stderr: &str) -> bool {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(
            r"stores/[0-9a-f-]{36}\.git/+objects/.* (is empty|is corrupt|does not match index|is too small)",
        )
    });
    COMPLAINT.is_match(stderr)
}
