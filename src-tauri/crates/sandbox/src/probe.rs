//! Finds out whether a sandbox works here.

use std::{process::Stdio, time::Duration};

use countersign_model::{Code, Result, text};
use countersign_system::{home_folder::HomeFolder, os};

use crate::{
    Folders, NetworkAccess, Sandbox, platform,
    supervise::{Ending, Process, Stdout},
    toolchains::Toolchains,
};

const LIMIT: Duration = Duration::from_secs(30);

/// Runs a command in a sandbox. Being installed says little, since many systems forbid the namespaces
/// that one needs.
pub fn probe(home: &HomeFolder, toolchains: &Toolchains, network: NetworkAccess) -> Result<String> {
    let (program, scratch) = (platform::PROGRAM, home.scratch()?);
    let missing = |why: String| Err(Code::NoSandbox.because(why).hint(platform::HINT));
    if os::find_program(program).is_none() {
        return missing(format!("{program} is not installed."));
    }
    let sandbox = Sandbox::new(home, toolchains, Folders::create(scratch.path())?, network)?;
    let mut said = Vec::new();
    let process = Process::start(sandbox.command("true")?, Stdio::null(), Stdout::Together)?;
    let keep = |_, bytes: &[u8]| {
        said.extend(bytes);
        Ok(())
    };
    match process.watch(LIMIT, keep, || Ok(true))? {
        Ending::Exited(status) if status.success() => Ok(format!("{program} ran a command.")),
        _ => missing(format!(
            "{program} could not run a command: {}.",
            text::quoted(String::from_utf8_lossy(&said).trim())
        )),
    }
}
