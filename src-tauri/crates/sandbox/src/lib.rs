//! The allow-list sandbox of checks and agent runs, and the supervision of what runs in it.

#[cfg(target_os = "linux")]
mod bubblewrap;
pub mod log;
mod probe;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
mod supervise;
mod toolchains;
mod watchdog;

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use countersign_model::Result;
use countersign_system::{home_folder::HomeFolder, os};

#[cfg(target_os = "linux")]
use self::bubblewrap as platform;
#[cfg(target_os = "macos")]
use self::seatbelt as platform;
pub use self::{
    probe::{ensure_installed, probe},
    supervise::{Process, ProcessOutcome, Stdout, Stream},
    toolchains::Toolchains,
};

/// A command's own folders.
#[derive(Clone)]
pub struct Folders {
    /// The working folder.
    pub work: PathBuf,
    pub home: PathBuf,
    pub temporary: PathBuf,
}

impl Folders {
    /// Creates the three folders under `root`, where they are missing.
    pub fn create(root: &Path) -> Result<Self> {
        os::create_private_folder(root)?;
        let root = root.canonicalize()?;
        let [work, home, temporary] = ["work", "home", "tmp"].map(|name| root.join(name));
        [&work, &home, &temporary].into_iter().try_for_each(fs::create_dir_all)?;
        Ok(Self { work, home, temporary })
    }
}

/// What a command can connect to.
#[derive(Clone, Copy, PartialEq)]
pub enum NetworkAccess {
    Off,
    /// The network, and no Unix socket.
    Internet,
    /// The network, and the Unix sockets that it makes or that lie in its folders.
    InternetAndSockets,
}

/// Whether a folder can be shown at another path than its own. On macOS it cannot.
pub const CAN_MOUNT: bool = cfg!(target_os = "linux");

/// What differs for a sandbox in the owner's own checkout and terminal. Its work folder keeps its path.
pub struct InPlace {
    /// A private folder that stands in for the one around the checkout, where worktrees are usually made.
    pub beside: PathBuf,
    pub mounts: Vec<Mount>,
}

/// A file or a folder that is shown at `at`, over whatever is there.
pub struct Mount {
    pub from: PathBuf,
    pub at: PathBuf,
    pub access: MountAccess,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MountAccess {
    Read,
    Write,
    /// It is the sandbox's own, and may hold links that an earlier one left.
    Private,
}

impl Mount {
    /// Shows a path as itself.
    pub fn of(path: &Path, access: MountAccess) -> Self {
        Self { from: path.to_owned(), at: path.to_owned(), access }
    }

    /// Returns the path by which a command reaches it.
    pub fn seen_at(&self) -> &Path {
        if CAN_MOUNT { &self.at } else { &self.from }
    }
}

/// Everything that a command can reach, besides the system's programs.
pub struct Sandbox {
    folders: Folders,
    user_home: PathBuf,
    countersign_home: PathBuf,
    /// Files and folders that it can read, each at its own path.
    pub readable: Vec<PathBuf>,
    /// Files and folders that it can change, each at its own path.
    pub writable: Vec<PathBuf>,
    pub work_is_writable: bool,
    /// Whether its home takes the path of the owner's, so that `~` leads to what it is given from there.
    pub home_at_usual_path: bool,
    pub in_place: Option<InPlace>,
    pub network: NetworkAccess,
    pub variables: Vec<(String, OsString)>,
    /// Whether the sandbox is enforced. If not, a command only gets the folders and the clean environment.
    pub confined: bool,
}

impl Sandbox {
    /// Creates a sandbox with these folders and the owner's toolchains.
    pub fn new(
        home: &HomeFolder,
        toolchains: &Toolchains,
        folders: Folders,
        network: NetworkAccess,
    ) -> Result<Self> {
        let countersign_home = home.root().canonicalize()?;
        Ok(Self {
            folders,
            user_home: toolchains.user_home.clone(),
            readable: toolchains.folders().collect(),
            countersign_home,
            writable: Vec::new(),
            work_is_writable: true,
            home_at_usual_path: false,
            in_place: None,
            network,
            variables: toolchains.environment(network != NetworkAccess::Off),
            confined: true,
        })
    }

    /// Returns the command's own folders, at the paths that it sees.
    pub fn inside(&self) -> Folders {
        if self.confined { platform::inside(self) } else { self.folders.clone() }
    }

    /// Builds a command that runs `sh -c script` in the work folder.
    pub fn command(&self, script: &str) -> Result<Command> {
        let mut command = self.launcher()?;
        command.args(["/bin/sh", "-c", script]).envs([("NO_COLOR", "1"), ("TERM", "dumb")]);
        Ok(command)
    }

    /// Builds a command that runs whichever program and arguments are added to it.
    pub fn launcher(&self) -> Result<Command> {
        let mut command = if self.confined { platform::command(self)? } else { os::program("env") };
        let inside = self.inside();
        command.current_dir(&self.folders.work).env_clear().envs(self.variables.iter().cloned());
        command.envs([("HOME", &inside.home), ("TMPDIR", &inside.temporary), ("PWD", &inside.work)]);
        Ok(command)
    }

    fn mounts(&self) -> &[Mount] {
        self.in_place.as_ref().map_or(&[], |it| &it.mounts)
    }

    /// Returns the readable paths to mount, outer ones first. None holds the owner's home, lies in
    /// Countersign's, or lies in another.
    fn safe_readable(&self) -> Vec<&Path> {
        let is_safe = |path: &&Path| {
            path.is_absolute()
                && path.canonicalize().is_ok_and(|real| {
                    // The sandbox hides Countersign's home by its real name alone.
                    let exposes_countersign_home = real != *path && self.countersign_home.starts_with(&real);
                    !self.user_home.starts_with(&real)
                        && !real.starts_with(&self.countersign_home)
                        && !exposes_countersign_home
                })
        };
        let mut paths: Vec<_> = self.readable.iter().map(PathBuf::as_path).filter(is_safe).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    }
}
