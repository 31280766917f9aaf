//! The sandbox on Linux: new namespaces, and a root folder that holds only what is listed here.

use std::{
    fs, io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use countersign_model::{Code, Result};
use countersign_system::os;
use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, Scope};

use crate::{Folders, MountAccess, NetworkAccess, Sandbox, seccomp};

pub const PROGRAM: &str = "bwrap";
pub const HINT: &str = "Install bubblewrap, and allow it user namespaces: on Ubuntu 24.04, with the \
                        AppArmor profile bwrap-userns-restrict.";

/// The folders of programs, libraries and their settings. This excludes `/run` or `/var`, where the desktop's
/// sockets are.
const SYSTEM_FOLDERS: [&str; 14] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/snap",
    "/nix/store",
    "/gnu/store",
    "/run/current-system",
    "/home/linuxbrew/.linuxbrew",
    "/sys/devices/system/cpu",
];

/// Returns the command's folders, at the paths that it sees in the sandbox.
pub fn inside(sandbox: &Sandbox) -> Folders {
    let home = if sandbox.home_at_usual_path { sandbox.user_home.clone() } else { "/sandbox/home".into() };
    let work = if sandbox.in_place.is_some() { sandbox.folders.work.clone() } else { "/sandbox/work".into() };
    Folders { work, home, temporary: "/tmp".into() }
}

/// Builds the `bwrap` command line, up to the program that it is to run.
pub fn command(sandbox: &Sandbox) -> Result<Command> {
    let Sandbox { folders, user_home, countersign_home, network, .. } = sandbox;
    let mounted = inside(sandbox);
    let mut command = base_command(sandbox)?;
    command.arg("--bind").args([&folders.temporary, &mounted.temporary]);
    let beside = stand_in_for_parent(sandbox);
    if let Some((private, parent)) = beside {
        command.arg("--bind").args([private, parent]);
    }

    // The resolver's settings are often a link into /run.
    let resolver =
        Path::new("/etc/resolv.conf").canonicalize().ok().filter(|_| *network != NetworkAccess::Off);
    for folder in SYSTEM_FOLDERS.iter().map(Path::new).chain(resolver.as_deref()) {
        command.arg("--ro-bind-try").args([folder, folder]);
    }

    // Either home may lie in one of those folders, and the owner's toolchains in theirs.
    let mut hidden_folders = Vec::new();
    if !sandbox.home_at_usual_path {
        command.arg("--tmpfs").arg(user_home);
        hidden_folders.push(user_home);
    }
    command.arg("--bind").args([&folders.home, &mounted.home]);
    let in_system = |path: &Path| {
        SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with(user_home)
    };
    let readable = sandbox.safe_readable();
    for path in readable.iter().filter(|path| !in_system(path)) {
        command.arg("--ro-bind-try").args([path, path]);
    }
    for path in &sandbox.writable {
        command.arg("--bind").args([path, path]);
    }
    if in_system(countersign_home) || readable.iter().any(|path| countersign_home.starts_with(path)) {
        command.arg("--tmpfs").arg(countersign_home);
        hidden_folders.push(countersign_home);
    }

    command.arg(if sandbox.work_is_writable { "--bind" } else { "--ro-bind" });
    command.args([&folders.work, &mounted.work]);
    for mount in sandbox.mounts() {
        command.arg(if mount.access == MountAccess::Read { "--ro-bind" } else { "--bind" });
        command.args([&mount.from, &mount.at]);
    }

    // Mounting would follow a link that an earlier sandbox left in one of its own folders.
    let own = sandbox.mounts().iter().filter(|mount| mount.access == MountAccess::Private);
    let own = own.map(|mount| (&*mount.from, &*mount.at)).chain(beside);
    let fixed = [&mounted.home, &mounted.work, countersign_home].into_iter().chain(&sandbox.writable);
    let places = fixed.chain(sandbox.mounts().iter().map(|mount| &mount.at)).map(PathBuf::as_path);
    let places: Vec<_> = places.chain(readable).chain(beside.map(|(_, parent)| parent)).collect();
    for (private, at) in
        own.chain([(&*folders.home, &*mounted.home), (&*folders.temporary, &*mounted.temporary)])
    {
        places
            .iter()
            .filter_map(|it| it.strip_prefix(at).ok())
            .try_for_each(|it| os::clear_way(private, it))?;
    }

    for folder in hidden_folders.into_iter().rev().chain([&PathBuf::from("/")]) {
        command.arg("--remount-ro").arg(folder);
    }
    command.arg("--chdir").arg(&mounted.work).arg("--");
    Ok(command)
}

/// Returns the private folder for the checkout's parent, and that parent, unless it is private or the system's.
fn stand_in_for_parent(sandbox: &Sandbox) -> Option<(&Path, &Path)> {
    let parent = sandbox.folders.work.parent().filter(|parent| parent.parent().is_some())?;
    let is_covered = SYSTEM_FOLDERS.iter().chain(&["/tmp"]).any(|folder| parent.starts_with(folder));
    (!is_covered && !parent.starts_with(&sandbox.user_home))
        .then_some((&sandbox.in_place.as_ref()?.beside, parent))
}

/// Builds a `bwrap` command with new namespaces and no capabilities, before anything is mounted.
fn base_command(&Sandbox { ref folders, network, ref in_place, .. }: &Sandbox) -> Result<Command> {
    let filter = folders.temporary.with_file_name("filter");
    let program = seccomp::filter(network).map_err(|error| Code::NoSandbox.because(error.to_string()))?;
    fs::write(&filter, program)?;

    // bubblewrap takes the filter as an open file.
    let mut command = Command::new("/bin/sh");
    // Ctrl+C is for the command, and bubblewrap would end the whole sandbox on it.
    let ignore_keys = if in_place.is_some() { "trap '' INT QUIT; " } else { "" };
    command.args(["-c", &format!(r#"{ignore_keys}exec "$@" 3<"$0""#)]).arg(filter);
    command.arg(os::find_program(PROGRAM).unwrap_or_default());
    command.args(["--seccomp", "3", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]);
    command.args((network != NetworkAccess::Off).then_some("--share-net"));
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    if network == NetworkAccess::InternetAndSockets {
        hide_abstract_sockets(&mut command)?;
        // Root needs this one to start a client's own sandbox inside.
        command.args(os::is_root().then_some(["--cap-add", "CAP_SETFCAP"]).into_iter().flatten());
    }
    Ok(command)
}

/// Blocks the command's access to abstract sockets that it did not create, such as the display's. They have
/// no file to leave out. It also blocks signals to processes outside, which share the terminal's process group.
#[expect(unsafe_code, reason = "Landlock confines its caller, which must be the child")]
fn hide_abstract_sockets(command: &mut Command) -> Result<()> {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset =
        required.scope(Scope::AbstractUnixSocket | Scope::Signal).and_then(Ruleset::create).map_err(
            |_| {
                Code::NoSandbox
            .because("This kernel cannot keep an agent away from your display and session bus.")
            .hint("A sandboxed agent needs Linux 6.12 or later, with Landlock on. Install a newer kernel.")
            },
        )?;
    let mut ruleset = Some(ruleset);
    let restrict = move || match ruleset.take().map(|ruleset| ruleset.restrict_self()) {
        Some(Ok(_)) => Ok(()),
        _ => Err(io::ErrorKind::PermissionDenied.into()),
    };
    // SAFETY: restricting makes two bare system calls, which is safe between fork and exec.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

#[cfg(test)]
mod tests {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    use super::*;

    #[test]
    fn a_kernel_without_landlock_starts_no_run() {
        let on_an_older_kernel = || {
            let missing = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
            let unknown = SeccompAction::Errno(libc::ENOSYS as u32);
            let processor = std::env::consts::ARCH.try_into().unwrap();
            let filter = SeccompFilter::new(missing, SeccompAction::Allow, unknown, processor).unwrap();
            seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
            hide_abstract_sockets(&mut Command::new("true"))
        };

        let refusal = std::thread::spawn(on_an_older_kernel).join().unwrap().unwrap_err();

        assert!(refusal.code == Code::NoSandbox && refusal.hint.contains("6.12"), "{refusal:?}");
    }
}
