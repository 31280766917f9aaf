//! Locates the `countersign` command, for code that tells an agent's client to start it.

use std::{env, path::PathBuf};

use countersign_model::{Code, Result};

use crate::os;

/// Returns the command's path: beside the app, where it is installed, or else on `PATH`.
pub fn path() -> Result<PathBuf> {
    let beside = env::current_exe()?.canonicalize()?.with_file_name("countersign");
    Some(beside).filter(|program| program.is_file()).or_else(|| os::find_program("countersign")).ok_or_else(
        || {
            Code::NotFound
                .because("The countersign command is neither beside the app nor on PATH.")
                .hint("Install Countersign again.")
        },
    )
}
