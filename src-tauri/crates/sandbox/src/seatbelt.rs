//! The sandbox on macOS: a profile that denies all that is not listed here.
#![cfg_attr(not(target_os = "macos"), expect(dead_code, reason = "tests compile it on every platform"))]

use std::{ffi::OsString, fs, os::unix::fs::symlink, path::Path, process::Command};

use countersign_model::Result;
use countersign_system::os;

use crate::{Folders, Mount, MountAccess, NetworkAccess, Sandbox};

pub const PROGRAM: &str = "sandbox-exec";
pub const HINT: &str = "Start Countersign outside any other sandbox.";

/// The base profile. Only the named services are reachable, which excludes the keychain and the window
/// server.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/opt")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot") (subpath "/Applications")
  (subpath "/Library/Developer") (subpath "/Library/Frameworks") (subpath "/Library/Java")
  (subpath "/private/etc") (subpath "/private/var/select") (subpath "/private/var/db/timezone")
  (subpath "/nix/store") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// The owner's terminal and new ones, but not typing into the owner's.
const TERMINAL: &str = r#"(allow pseudo-tty)
(allow file-read* file-write-data file-ioctl (literal "/dev/tty") (literal "/dev/ptmx"))
(allow file-read* file-write-data file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))
(deny file-ioctl (ioctl-command TIOCSTI))
"#;

/// Returns the command's folders at their real paths, since Seatbelt cannot remap them.
pub fn inside(sandbox: &Sandbox) -> Folders {
    sandbox.folders.clone()
}

/// Builds the `sandbox-exec` command line, up to the program that it is to run.
pub fn command(sandbox: &Sandbox) -> Result<Command> {
    let Folders { work, home, temporary } = &sandbox.folders;
    let readable: Vec<_> =
        sandbox.safe_readable().iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut writable: Vec<_> = sandbox.writable.iter().filter_map(|path| path.canonicalize().ok()).collect();
    writable.extend([home, temporary].into_iter().chain(sandbox.work_is_writable.then_some(work)).cloned());

    // The last rule that matches decides.
    let mut rules: Vec<_> = readable.iter().map(|path| ("allow file-read*", path.as_path())).collect();
    rules.push(("deny file-read-data", &sandbox.countersign_home));
    rules.push(("allow file-read-data file-read*", work));
    rules.extend(writable.iter().map(|path| ("allow file-read-data file-read* file-write*", path.as_path())));
    rules.extend(sandbox.mounts().iter().flat_map(mount_rules));
    for Mount { from, at, .. } in sandbox.mounts().iter().filter(|mount| !mount.at.starts_with(work)) {
        if let Ok(relative) = at.strip_prefix(&sandbox.user_home) {
            os::clear_way(home, relative)?;
            os::remove_tree(&home.join(relative))?;
            home.join(relative).parent().into_iter().try_for_each(fs::create_dir_all)?;
            symlink(from, home.join(relative))?;
        }
    }
    if sandbox.network == NetworkAccess::InternetAndSockets {
        rules.extend(readable.iter().chain(&writable).map(|path| ("allow network-outbound", path.as_path())));
    }
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let network = if sandbox.network == NetworkAccess::Off { "" } else { NETWORK };
    let terminal = if sandbox.in_place.is_some() { TERMINAL } else { "" };
    command.args(arguments(rules.into_iter(), &format!("{network}{terminal}")));
    Ok(command)
}

/// Seatbelt cannot cover a path. It is closed instead, and what would have covered it is opened where it is.
fn mount_rules(Mount { from, at, access }: &Mount) -> Vec<(&'static str, &Path)> {
    let mut rules = Vec::new();
    rules.extend((from != at).then_some(("deny file-read-data file-write*", at.as_path())));
    rules.push(("allow file-read-data file-read*", from));
    rules.push((if *access == MountAccess::Read { "deny file-write*" } else { "allow file-write*" }, from));
    rules
}

/// Builds the profile and its arguments. Paths are passed as parameters, so none can end a string and become
/// a rule.
fn arguments<'a>(rules: impl Iterator<Item = (&'a str, &'a Path)>, more: &str) -> Vec<OsString> {
    let mut profile = format!("{BASE}{more}");
    let mut arguments = Vec::new();
    for (index, (rule, path)) in rules.enumerate() {
        profile.push_str(&format!("({rule} (subpath (param \"P{index}\")))\n"));
        let mut parameter = OsString::from(format!("-DP{index}="));
        parameter.push(path);
        arguments.push(parameter);
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clones_git_directory_is_closed_and_the_private_one_is_open() {
        let mount =
            Mount { from: "/private/git".into(), at: "/clone/.git".into(), access: MountAccess::Private };
        let rules = mount_rules(&mount);
        assert_eq!(rules[0], ("deny file-read-data file-write*", Path::new("/clone/.git")));
        assert_eq!(rules[2], ("allow file-write*", Path::new("/private/git")));
    }

    #[test]
    fn a_path_never_enters_the_profile() {
        let odd = Path::new(r#"/a")) (allow default) ;"#);
        let given = arguments([("allow file-read*", odd)].into_iter(), "");
        let profile = given[2].to_str().unwrap();
        assert_eq!(given[0].to_str().unwrap(), format!("-DP0={}", odd.display()));
        assert!(!profile.contains("allow default") && !profile.contains("network"), "{profile}");
    }
}
