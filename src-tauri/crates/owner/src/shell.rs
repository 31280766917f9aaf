//! What the owner's login shell has, and an app that a launcher starts may lack.

use std::{ffi::OsString, path::Path};

use countersign_model::Result;
use countersign_sandbox::Toolchains;
use countersign_system::home_folder::HomeFolder;

/// Returns the variables that find the owner's git, SSH agent and proxy.
pub fn shell_variables(home: &Path) -> Result<Vec<(String, OsString)>> {
    Ok(Toolchains::find(&HomeFolder::create(home)?)?.for_connecting().collect())
}
