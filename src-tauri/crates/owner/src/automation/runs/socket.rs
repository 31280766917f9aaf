//! The Unix socket through which a confined agent reaches its MCP server, with no view of the home.

use std::{
    io,
    io::ErrorKind,
    os::{
        fd::OwnedFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use countersign_journal::Home;
use countersign_model::{Result, RunId};
use countersign_system::{os, program};
use tempfile::TempDir;

/// Connections beyond this are closed at once. A client needs only one.
const MAX_CONNECTIONS: usize = 8;

/// A socket bound to one run, and so to its agent, repositories and role. No request through it can act as
/// another run. It accepts connections until it is dropped.
pub struct Socket {
    path: PathBuf,
    closed: Arc<AtomicBool>,
    folder: TempDir,
}

impl Socket {
    pub fn listen(home: &Home, run: RunId) -> Result<Self> {
        // A socket's path is limited to about 100 bytes, which a path under the home or TMPDIR may exceed.
        let folder = TempDir::with_prefix_in("countersign-", Path::new("/tmp").canonicalize()?)?;
        os::create_private_folder(folder.path())?;
        let path = folder.path().join("socket");
        let listener = UnixListener::bind(&path)?;

        let closed = Arc::new(AtomicBool::new(false));
        let server = Server { program: program::path()?, home: home.root().to_owned(), run };
        thread::spawn({
            let closed = closed.clone();
            move || server.accept(&listener, &closed)
        });
        Ok(Self { path, closed, folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the private folder that holds the socket and is removed with it.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::Relaxed);
        // This wakes the thread that waits for a connection.
        if let Err(why) = UnixStream::connect(&self.path) {
            tracing::debug!(%why, "a socket had closed already");
        }
    }
}

/// Starts the MCP servers of one run. Each connection gets its own process, so a client can crash only that.
struct Server {
    program: PathBuf,
    home: PathBuf,
    run: RunId,
}

impl Server {
    fn accept(&self, listener: &UnixListener, closed: &AtomicBool) {
        let mut serving: Vec<Child> = Vec::new();
        for connection in listener.incoming().take_while(|_| !closed.load(Ordering::Relaxed)) {
            serving.retain_mut(|server| matches!(server.try_wait(), Ok(None)));
            match connection {
                Ok(_) if serving.len() == MAX_CONNECTIONS => {}
                Ok(connection) => match self.start(connection) {
                    Ok(server) => serving.push(server),
                    Err(why) => tracing::warn!(%why, "a run's MCP server did not start"),
                },
                Err(why) if why.kind() == ErrorKind::ConnectionAborted => {}
                Err(why) => {
                    tracing::warn!(%why, "a run's socket takes no more connections");
                    break;
                }
            }
        }
        // Reap the servers. Each exits with its client, and its status is of no interest.
        serving.iter_mut().for_each(|server| drop(server.wait()));
    }

    fn start(&self, connection: UnixStream) -> io::Result<Child> {
        let connection = OwnedFd::from(connection);
        let mut command = Command::new(&self.program);
        command.arg("--home").arg(&self.home).args(["mcp", "--run", &self.run.to_string()]);
        command.env_remove("COUNTERSIGN_SOCKET").current_dir("/");
        command.stdin(connection.try_clone()?).stdout(connection).stderr(Stdio::null()).spawn()
    }
}
