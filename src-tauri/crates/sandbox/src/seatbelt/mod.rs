//! The sandbox on macOS, which `sandbox-exec` enforces.
#![cfg_attr(not(target_os = "macos"), expect(dead_code, reason = "tests compile it on every platform"))]

mod profile;

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use countersign_model::Result;
use countersign_system::os;

use self::profile::Reach;
use crate::{Folders, Mount, Sandbox};

pub const PROGRAM: &str = "sandbox-exec";
pub const HINT: &str = "Start Countersign outside any other sandbox.";

/// Returns the command's folders at their real paths, since Seatbelt cannot remap them.
pub fn inside(sandbox: &Sandbox) -> Folders {
    sandbox.folders.clone()
}

/// Builds the `sandbox-exec` command line, up to the program that it is to run.
pub fn command(sandbox: &Sandbox) -> Result<Command> {
    let Folders { work, home, temporary } = &sandbox.folders;
    let real = |path: &Path| path.canonicalize().ok();
    let readable: Vec<_> = sandbox.safe_readable().into_iter().filter_map(real).collect();
    let mut writable: Vec<_> = sandbox.writable.iter().filter_map(|path| real(path)).collect();
    writable.extend([home, temporary].into_iter().chain(sandbox.work_is_writable.then_some(work)).cloned());
    link_mounts_into_home(sandbox)?;

    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.args(profile::arguments(&Reach {
        readable: &readable,
        hidden: &sandbox.countersign_home,
        work,
        writable: &writable,
        mounts: sandbox.mounts(),
        network: sandbox.network,
        has_owners_terminal: sandbox.in_place.is_some(),
    }));
    Ok(command)
}

/// What is shown inside the owner's home on Linux gets a link in the sandbox's own home.
fn link_mounts_into_home(sandbox: &Sandbox) -> Result<()> {
    let Folders { work, home, .. } = &sandbox.folders;
    for Mount { from, at, .. } in sandbox.mounts().iter().filter(|mount| !mount.at.starts_with(work)) {
        if let Ok(relative) = at.strip_prefix(&sandbox.user_home) {
            os::clear_way(home, relative)?;
            os::remove_tree(&home.join(relative))?;
            home.join(relative).parent().into_iter().try_for_each(fs::create_dir_all)?;
            symlink(from, home.join(relative))?;
        }
    }
    Ok(())
}
