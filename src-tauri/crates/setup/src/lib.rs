//! Setting up, for the CLI and the window alike: connecting agent clients, and examining this machine.

pub mod connect;
pub mod doctor;

use std::{env, path::PathBuf};

use countersign_model::{Code, Result};

fn user_home() -> Result<PathBuf> {
    dirs::home_dir().ok_or_else(|| Code::NotFound.because("This user has no home folder.").hint("Set HOME."))
}

/// Returns the absolute path in an environment variable, or `None` if it is unset or empty.
fn path_from_env(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}
