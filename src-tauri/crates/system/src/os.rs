//! Files and processes, and all else that is particular to Unix.

use std::{
    env,
    ffi::OsStr,
    fs,
    fs::Permissions,
    io,
    os::{
        fd::RawFd,
        unix::{ffi::OsStrExt, fs::PermissionsExt, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use rustix::{
    fs::{Mode, OFlags},
    process::{Pid, Signal, kill_process_group, setsid},
};

pub const NULL_DEVICE: &str = "/dev/null";

/// Creates a folder if it is missing, and restricts access to the current user.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    if fs::metadata(path)?.permissions().mode() & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Builds a command for an installed program. It has no input, and is never looked up in the current folder.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    command.env("PATH", env::join_paths(program_folders()).unwrap_or_default()).stdin(Stdio::null());
    command
}

/// Returns the folders to search for programs. A relative entry of PATH would find programs in the checkout,
/// where an agent writes. And an app that the Finder starts lacks Homebrew's folders, with git-lfs, gpg and
/// gh in them.
pub fn program_folders() -> Vec<PathBuf> {
    let homebrew: &[&str] =
        if cfg!(target_os = "macos") { &["/opt/homebrew/bin", "/usr/local/bin"] } else { &[] };
    folders_of(&env::var_os("PATH").unwrap_or_default(), homebrew)
}

/// Returns the absolute folders of a PATH. Those of `wanted` that it lacks go before `/usr/bin`, whose git is older.
fn folders_of(path: &OsStr, wanted: &[&str]) -> Vec<PathBuf> {
    let mut folders: Vec<_> = env::split_paths(path).filter(|entry| entry.is_absolute()).collect();
    let missing: Vec<_> =
        wanted.iter().map(PathBuf::from).filter(|folder| !folders.contains(folder)).collect();
    let at = folders.iter().position(|folder| folder == "/usr/bin").unwrap_or(folders.len());
    folders.splice(at..at, missing);
    folders
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    program_folders().into_iter().map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Opens a file that something untrusted may have replaced by a link or a pipe.
pub fn open_regular_file(path: &Path) -> io::Result<fs::File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = fs::File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Gives the child a process group of its own, so that [`kill_group`] reaches its children too.
pub fn in_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Like [`in_own_group`], and detaches the terminal: an interactive shell would stop itself waiting for ours.
#[expect(unsafe_code, reason = "the standard library has no stable setsid")]
pub fn in_own_session(command: &mut Command) {
    // SAFETY: setsid is a bare system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// The descriptor on which a child finds what [`pass_on_descriptor`] gave it. A shell can name none above 9.
const HANDOVER_FD: RawFd = 9;

/// Lets the child and its own children read a few kilobytes from descriptor 9.
/// It is a socket, because any process of the user's can open a pipe again through `/proc`.
#[expect(unsafe_code, reason = "the standard library passes on only the three standard descriptors")]
pub fn pass_on_descriptor(command: &mut Command, bytes: &[u8]) -> io::Result<()> {
    use std::{
        io::Write,
        mem::ManuallyDrop,
        os::{
            fd::{FromRawFd, OwnedFd},
            unix::net::UnixStream,
        },
    };

    use rustix::io::{FdFlags, dup2, fcntl_dupfd_cloexec, fcntl_setfd};

    let (mut ours, theirs) = UnixStream::pair()?;
    ours.write_all(bytes)?;
    // This takes the number if it is free, so that spawning does not use it for a descriptor of its own.
    let theirs = fcntl_dupfd_cloexec(theirs, HANDOVER_FD)?;
    // SAFETY: dup2 and fcntl are bare system calls, which are safe between fork and exec. The child's
    // descriptor is only written over, and never closed here.
    unsafe {
        command.pre_exec(move || {
            let mut target_fd = ManuallyDrop::new(OwnedFd::from_raw_fd(HANDOVER_FD));
            dup2(&theirs, &mut target_fd)?;
            Ok(fcntl_setfd(&*target_fd, FdFlags::empty())?)
        })
    };
    Ok(())
}

/// Removes a file or a folder if it exists, even if parts of it are read-only. No link is followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            program("chmod").args(["-R", "u+rwx"]).arg(path).output()?;
            fs::remove_dir_all(path)
        }
        removed => removed,
    }
}

/// Kills the process group of `leader`.
pub fn kill_group(leader: u32) {
    if let Some(leader) = i32::try_from(leader).ok().and_then(Pid::from_raw) {
        // An error means that the group has already ended.
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Removes a file or a folder that has not been modified for `age`.
pub fn remove_if_older(path: &Path, age: Duration) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.modified()?.elapsed().unwrap_or_default() < age {
        return Ok(());
    }
    if metadata.is_dir() { remove_tree(path) } else { fs::remove_file(path) }
}

/// Returns when a file's content or metadata last changed. Unlike the modification time, no copy or move keeps it.
pub fn changed_at(file: &fs::Metadata) -> std::time::SystemTime {
    use std::os::unix::fs::MetadataExt;
    std::time::UNIX_EPOCH + std::time::Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// Blocks until nobody is left to read standard output. Returns false if that cannot be told.
pub fn wait_until_output_closes() -> bool {
    use rustix::event::{PollFd, PollFlags, poll};

    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
    let polled = rustix::io::retry_on_intr(|| poll(&mut watched, None));
    polled.is_ok() && watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
}

/// Makes this process the parent of its descendants' orphans, so that [`wait_for_own_group`] waits for them too.
pub fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(())
}

/// Waits until no child is left in this process's group.
pub fn wait_for_own_group() {
    use rustix::process::{WaitOptions, waitpid};
    while rustix::io::retry_on_intr(|| waitpid(None, WaitOptions::empty())).is_ok() {}
}

/// Removes each link and file that lies on the way to `relative` below `base`, and a link at its end. What is then
/// written there stays below `base`, as long as no other process writes there.
pub fn clear_way(base: &Path, relative: &Path) -> io::Result<()> {
    let mut path = base.to_owned();
    for part in relative {
        path.push(part);
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() || (found.is_file() && path == base.join(relative)) => {}
            Ok(_) => return fs::remove_file(path),
            Err(_) => break,
        }
    }
    Ok(())
}

/// Blocks until one of the two can be read. Returns whether that is `first` alone.
pub fn wait_for_first(first: &impl std::os::fd::AsFd, second: &impl std::os::fd::AsFd) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};

    let mut watched = [PollFd::new(first, PollFlags::IN), PollFd::new(second, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut watched, None)).is_ok() && watched[1].revents().is_empty()
}

/// Whether the other end has closed a socket.
pub fn is_closed(socket: &impl std::os::fd::AsFd) -> bool {
    use rustix::net::{RecvFlags, recv};

    let peeked = recv(socket, &mut [0], RecvFlags::PEEK | RecvFlags::DONTWAIT);
    matches!(peeked, Ok((0, _)) | Err(rustix::io::Errno::CONNRESET))
}

/// Whether a child has been stopped by a signal since this was last asked.
pub fn has_stopped(child: &std::process::Child) -> bool {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    waitid(WaitId::Pid(Pid::from_child(child)), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG)
        .is_ok_and(|it| it.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn homebrew_comes_before_the_systems_programs_and_after_the_owners() {
        let folders =
            folders_of("/own/bin:bin:/usr/bin:/usr/local/bin".as_ref(), &["/brew", "/usr/local/bin"]);
        assert_eq!(folders, ["/own/bin", "/brew", "/usr/bin", "/usr/local/bin"].map(PathBuf::from));
    }
}
