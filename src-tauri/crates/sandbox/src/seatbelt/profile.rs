//! Builds the Seatbelt profile, which denies all that it does not list. It does no I/O, so it is tested on Linux too.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::{Mount, MountAccess, NetworkAccess};

/// `deny default` does not cover `process-info*`. That, and any rule for all of `sysctl-read`, would let a command read
/// the arguments and environment of the owner's other processes.
const PROCESSES: &str = r#"(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name-prefix "net.routetable.")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.ipc.somaxconn" "kern.ngroups" "kern.secure_kernel"
    "kern.sysv.semmns" "kern.usrstack64" "kern.version" "sysctl.proc_cputype" "sysctl.proc_translated" "vm.loadavg"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
"#;

/// Only the named services are reachable, which excludes the keychain and the window server. Xcode's `git` and `cc`
/// read its licence from `/Library/Preferences`, and their own paths from a cache that stays read-only, since the
/// owner's tools trust it. `mktemp` ignores TMPDIR; the folder that it uses cannot be listed, so nobody else's
/// temporary files can be found in it.
const SYSTEM: &str = r#"(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.bsd.dirhelper"))
(allow file-read-metadata)
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/opt")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot") (subpath "/Applications")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (subpath "/Library/Frameworks") (subpath "/Library/Java")
  (literal "/Library/Preferences/com.apple.dt.Xcode.plist" "/Library/Preferences/.GlobalPreferences.plist")
  (subpath "/private/etc") (subpath "/private/var/select") (subpath "/private/var/db/timezone")
  (literal "/private/var/db/xcode_select_link") (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db$")
  (subpath "/nix/store") (literal "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp\.[^/]+"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

/// Terminals that the command opens itself.
const TERMINALS: &str = r#"(allow pseudo-tty)
(allow file-read* file-write-data file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write-data file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
"#;

/// The owner's terminal, but not typing into it.
const OWNERS_TERMINAL: &str = r#"(allow file-read* file-write-data file-ioctl (literal "/dev/tty"))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))
(deny file-ioctl (ioctl-command TIOCSTI))
"#;

/// Tests start servers. macOS has no private loopback, so this also reaches the owner's own.
const LOOPBACK: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow system-socket (socket-domain AF_UNIX))
"#;

const INTERNET: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"
  "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// What a command may reach. All paths are absolute, with no link in them.
pub struct Reach<'a> {
    pub readable: &'a [PathBuf],
    /// Closed even where it lies in a readable folder, except for the folders below.
    pub hidden: &'a Path,
    pub work: &'a Path,
    pub writable: &'a [PathBuf],
    pub mounts: &'a [Mount],
    pub network: NetworkAccess,
    pub has_owners_terminal: bool,
}

/// Returns the arguments of `sandbox-exec`. Paths are passed as parameters, so none can end a string and become a
/// rule.
pub fn arguments(reach: &Reach) -> Vec<OsString> {
    let internet = if reach.network == NetworkAccess::Off { "" } else { INTERNET };
    let terminal = if reach.has_owners_terminal { OWNERS_TERMINAL } else { "" };
    let mut profile = [PROCESSES, SYSTEM, TERMINALS, terminal, LOOPBACK, internet].concat();
    let mut arguments = Vec::new();
    for (index, (rule, filter, path)) in path_rules(reach).into_iter().enumerate() {
        profile += &format!("({rule} ({filter} (param \"P{index}\")))\n");
        let mut parameter = OsString::from(format!("-DP{index}="));
        parameter.push(path);
        arguments.push(parameter);
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}

/// Returns each rule with its filter and its path. The last rule that matches decides.
fn path_rules<'a>(reach: &Reach<'a>) -> Vec<(&'static str, &'static str, &'a Path)> {
    let under = |rule, path: &'a Path| (rule, "subpath", path);
    let mut rules: Vec<_> = reach.readable.iter().map(|path| under("allow file-read*", path)).collect();
    rules.push(under("deny file-read-data", reach.hidden));
    // Tools such as esbuild list each folder above a project, and give up if they cannot.
    rules.extend(reach.work.ancestors().skip(1).map(|folder| ("allow file-read-data", "literal", folder)));
    rules.push(under("allow file-read-data file-read*", reach.work));
    for path in reach.writable {
        rules.push(under("allow file-read-data file-read* file-write*", path));
        rules.push(under("allow network-bind network-inbound network-outbound", path));
    }
    // Seatbelt cannot cover a path. It is closed instead, and what would have covered it is opened where it is.
    for Mount { from, at, access } in reach.mounts {
        rules.extend((from != at).then(|| under("deny file-read-data file-write* network-outbound", at)));
        rules.push(under("allow file-read-data file-read*", from));
        rules.push(under(
            if *access == MountAccess::Read { "deny file-write*" } else { "allow file-write*" },
            from,
        ));
    }
    if reach.network == NetworkAccess::InternetAndSockets {
        rules.extend(reach.readable.iter().map(|path| under("allow network-outbound", path)));
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORK: &str = r#"/Users/o/code/a")) (allow default) ;"#;

    fn with_reach<T>(network: NetworkAccess, read: impl FnOnce(&Reach) -> T) -> T {
        let git = Path::new(WORK).join(".git");
        read(&Reach {
            readable: &["/Users/o/Library".into()],
            hidden: Path::new("/Users/o/Library/countersign"),
            work: Path::new(WORK),
            writable: &[WORK.into(), "/Users/o/Library/countersign/own".into()],
            mounts: &[Mount { from: "/private/git".into(), at: git, access: MountAccess::Private }],
            network,
            has_owners_terminal: false,
        })
    }

    /// Whether the last path rule about an operation on a path allows it.
    fn allows(network: NetworkAccess, operation: &str, path: &str) -> bool {
        let path = Path::new(path);
        let covers =
            |named: &str| named.strip_suffix('*').map_or(named == operation, |it| operation.starts_with(it));
        with_reach(network, |reach| {
            let last = path_rules(reach).into_iter().rfind(|(rule, filter, scope)| {
                rule.split(' ').any(covers)
                    && if *filter == "literal" { path == *scope } else { path.starts_with(scope) }
            });
            last.is_some_and(|(rule, ..)| rule.starts_with("allow"))
        })
    }

    fn profile(network: NetworkAccess) -> String {
        with_reach(network, arguments).pop().unwrap().into_string().unwrap()
    }

    #[test]
    fn a_command_reaches_its_own_folders_and_neither_the_home_nor_the_clones_git_directory() {
        let in_work = |name: &str| format!("{WORK}/{name}");
        for (operation, path, expected) in [
            ("file-write-data", &*in_work("a.rs"), true),
            ("file-read-data", &in_work(".git/config"), false),
            ("file-write-data", &in_work(".git/hooks/pre-push"), false),
            ("file-write-data", "/private/git/index", true),
            ("file-read-data", "/Users/o/Library/sdk", true),
            ("file-write-data", "/Users/o/Library/sdk", false),
            ("file-read-data", "/Users/o/Library/countersign/journal.db", false),
            ("file-write-data", "/Users/o/Library/countersign/own/a", true),
            ("file-read-data", "/Users/o/code", true),
            ("file-read-data", "/Users/o/code/other/a.rs", false),
            ("network-bind", &in_work("test.sock"), true),
            ("network-outbound", &in_work(".git/fsmonitor--daemon.ipc"), false),
            ("network-outbound", "/Users/o/Library/agent.sock", false),
        ] {
            assert_eq!(allows(NetworkAccess::Internet, operation, path), expected, "{operation} {path}");
        }
        assert!(allows(NetworkAccess::InternetAndSockets, "network-outbound", "/Users/o/Library/agent.sock"));
    }

    #[test]
    fn a_path_never_enters_the_profile() {
        let given = with_reach(NetworkAccess::Off, arguments);
        assert!(given.iter().any(|argument| argument.to_str().unwrap().ends_with(&format!("={WORK}"))));
        assert!(!profile(NetworkAccess::Off).contains("allow default"));
    }

    #[test]
    fn the_profile_is_balanced_and_opens_no_other_process_and_no_network_unasked() {
        let offline = profile(NetworkAccess::Off);
        assert!(!offline.contains("(remote ip)") && profile(NetworkAccess::Internet).contains("(remote ip)"));
        assert!(offline.contains("(deny process-info*)") && !offline.contains("sysctl-read)"));
        assert!(!offline.contains("/dev/tty\""));
        let all = [&offline, OWNERS_TERMINAL, INTERNET].concat();
        assert_eq!(all.matches('(').count(), all.matches(')').count());
    }
}
