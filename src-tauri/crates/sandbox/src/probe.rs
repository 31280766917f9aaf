//! Finds out whether a sandbox works here.

use std::{process::Stdio, time::Duration};

use countersign_model::{Code, Result, text};
use countersign_system::{home_folder::HomeFolder, os};

use crate::{
    Folders, NetworkAccess, Sandbox, platform,
    supervise::{Process, ProcessOutcome, Stdout},
    toolchains::Toolchains,
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// What ordinary checks need. A profile on macOS can let `true` run, and none of these.
const NEEDS: &str = r#"set -e
made=$(mktemp -d)
rmdir "$made"
touch made "$HOME/made" "$TMPDIR/made"
ls .. / >/dev/null
git --version >/dev/null"#;

pub fn ensure_installed() -> Result<()> {
    let missing =
        || Code::NoSandbox.because(format!("{} is not installed.", platform::PROGRAM)).hint(platform::HINT);
    os::find_program(platform::PROGRAM).map(drop).ok_or_else(missing)
}

/// Tests the sandbox by running a command in it. Being installed is not enough, since many systems forbid the
/// namespaces that one needs.
pub fn probe(home: &HomeFolder, toolchains: &Toolchains, network: NetworkAccess) -> Result<String> {
    let program = platform::PROGRAM;
    let scratch = home.scratch()?;
    let unavailable = |why: String| Err(Code::NoSandbox.because(why).hint(platform::HINT));
    ensure_installed()?;
    let sandbox = Sandbox::new(home, toolchains, Folders::create(scratch.path())?, network)?;
    let mut output = Vec::new();
    let process = Process::start(sandbox.command(NEEDS)?, Stdio::null(), Stdout::Together)?;
    let collect_output = |_, bytes: &[u8]| {
        output.extend(bytes);
        Ok(())
    };
    match process.watch(TIMEOUT, collect_output, || Ok(true))? {
        ProcessOutcome::Exited(status) if status.success() => Ok(format!("{program} ran a command.")),
        _ => unavailable(format!(
            "{program} could not run a command: {}.",
            text::quoted(String::from_utf8_lossy(&output).trim())
        )),
    }
}
