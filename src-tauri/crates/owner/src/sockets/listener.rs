//! Listens on a Unix socket. Each connection gets a process of its own, so a caller can crash only that.

use std::{
    fmt, fs, io,
    io::ErrorKind,
    os::{
        fd::OwnedFd,
        unix::{
            fs::{FileTypeExt, PermissionsExt},
            net::{UnixListener, UnixStream},
        },
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    str::FromStr,
    thread,
    thread::JoinHandle,
};

use countersign_model::{Code, Error, Result, RunId, SocketId, io_error_without_path};
use countersign_system::{home_folder::HomeFolder, os, program};
use tempfile::TempDir;

/// Connections beyond this are closed at once.
const MAX_CONNECTIONS: usize = 32;

/// Who a socket's callers are. Nothing that they send can change it.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    Run(RunId),
    Socket(SocketId),
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(id) => write!(f, "run:{id}"),
            Self::Socket(id) => write!(f, "{id}"),
        }
    }
}

impl FromStr for Binding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.strip_prefix("run:")
            .map_or_else(|| text.parse().map(Self::Socket), |id| id.parse().map(Self::Run))
    }
}

/// A private folder for a socket. A socket's path is limited to about 100 bytes, which one in the home may exceed.
pub struct SocketFolder(TempDir);

impl SocketFolder {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix_in("countersign-", Path::new("/tmp").canonicalize()?)?;
        os::create_private_folder(folder.path())?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn socket(&self) -> PathBuf {
        self.path().join("socket")
    }
}

/// Accepts connections until it is dropped, which also ends those that are open.
pub struct Listener {
    path: PathBuf,
    /// Closing it stops the thread.
    stop: Option<UnixStream>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn start(home: &HomeFolder, path: &Path, binding: Binding) -> Result<Self> {
        let listener = bind(path).map_err(|error| {
            Code::InvalidArgument
                .because(format!(
                    "No socket can be made at {}: {}.",
                    path.display(),
                    io_error_without_path(&error)
                ))
                .hint(
                    "Give a path of under 100 bytes, in a folder that you can write, that nothing else has.",
                )
        })?;
        let (stop, stopped) = UnixStream::pair()?;
        let server = Server { program: program::path()?, home: home.root().to_owned(), binding };
        let thread = thread::spawn(move || server.accept(&listener, &stopped));
        Ok(Self { path: path.to_owned(), stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // Each fails only if there is nothing left to end.
        let _ = fs::remove_file(&self.path);
        let _ = self.stop.take().map(|stop| stop.shutdown(std::net::Shutdown::Both));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Binds a socket for the owner alone, in place of one that a killed process has left.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let is_socket = path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket());
    if is_socket && UnixStream::connect(path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
    {
        fs::remove_file(path)?;
    }
    let listener = UnixListener::bind(path)?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

struct Server {
    program: PathBuf,
    home: PathBuf,
    binding: Binding,
}

impl Server {
    fn accept(&self, listener: &UnixListener, stopped: &UnixStream) {
        let mut serving: Vec<Child> = Vec::new();
        while os::wait_for_first(listener, stopped) {
            let connection = listener.accept();
            serving.retain_mut(|server| matches!(server.try_wait(), Ok(None)));
            match connection {
                Ok(_) if serving.len() == MAX_CONNECTIONS => {}
                Ok((connection, _)) => match self.start(connection) {
                    Ok(server) => serving.push(server),
                    Err(why) => tracing::warn!(%why, "a socket's call was not answered"),
                },
                Err(why) if why.kind() == ErrorKind::ConnectionAborted => {}
                Err(why) => {
                    tracing::warn!(%why, "a socket takes no more connections");
                    break;
                }
            }
        }
        // An error means that it has ended already.
        serving.iter_mut().for_each(|server| drop(server.kill().and_then(|()| server.wait())));
    }

    fn start(&self, connection: UnixStream) -> io::Result<Child> {
        let mut command = Command::new(&self.program);
        command.arg("--home").arg(&self.home).args(["serve", &self.binding.to_string()]);
        command.env_remove("COUNTERSIGN_SOCKET").current_dir("/");
        os::in_own_group(&mut command);
        command.stdin(OwnedFd::from(connection)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    }
}
