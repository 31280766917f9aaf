//! `countersign sandbox`: a client in the owner's terminal and checkout, whose only way out is its socket.

use std::{
    env,
    ffi::OsString,
    fs::File,
    path::{Path, PathBuf},
    process::ExitStatus,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use countersign_git::checkout::Checkout;
use countersign_journal::{Home, Lock};
use countersign_model::{Code, Result, policy::Policy, repository::Repository, socket::SocketHost, text};
use countersign_sandbox::{NetworkAccess, Toolchains};
use countersign_system::{os, program};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use super::{AgentClient, client_home::ClientHome, confinement::Confinement, folders, login::ClientLogin};
use crate::sockets::{OpenSocket, SocketFolder};

/// How many sandboxes can run in one checkout at once.
const MAX_SANDBOXES: usize = 16;
const EXIT_POLL: Duration = Duration::from_millis(10);
/// How soon a commit shows on the other side, and a revoked socket closes.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

pub struct SandboxSession<'a> {
    home: &'a Home,
    toolchains: Toolchains,
    checkout: Checkout,
    confinement: Confinement,
    client: Option<AgentClient>,
    login: ClientLogin,
    socket: Option<OpenSocket<'a>>,
    socket_folder: SocketFolder,
    _slot: File,
}

impl<'a> SandboxSession<'a> {
    pub fn prepare(
        home: &'a Home,
        (repository, checkout): (&Repository, &Checkout),
        agent: &str,
        client: Option<AgentClient>,
    ) -> Result<Self> {
        let toolchains = Toolchains::inherited()?;
        let rule = Policy::parse(&repository.policy)?.sandbox();
        let extra = folders::resolve(home, &toolchains, (&rule.read, &rule.write), &repository.name)?;
        let (folder, slot) = free_folder(home, checkout)?;
        let socket_folder = SocketFolder::new()?;
        let is_gated = |name: &str| {
            repository.remote.as_ref().is_some_and(|it| it.name == name)
                || repository.target_remote.as_deref() == Some(name)
        };
        let mut confinement =
            Confinement::new((home, &toolchains), checkout, (&folder, &socket_folder), is_gated)?;
        confinement.sandbox.readable.extend(extra.read);
        confinement.sandbox.writable = extra.write;
        let is_wanted = |name: &str| {
            rule.variables.iter().any(|wanted| wanted == name)
                || client.is_some_and(|client| client.owns_variable(name) && name != client.home_variable())
        };
        confinement.sandbox.variables.extend(toolchains.variables(is_wanted));

        let mut login = ClientLogin::default();
        if let Some(client) = client {
            let files = ClientHome {
                client,
                toolchains: &toolchains,
                home: &confinement.user_home,
                checkout: &checkout.root,
            };
            let mounts = files.set_up(&mut login)?;
            confinement.mount(mounts);
        }
        let host = SocketHost::Sandbox { checkout: checkout.root.clone() };
        let socket = Some(OpenSocket::open(home, &socket_folder.socket(), agent, &[repository.id], host)?);
        Ok(Self {
            home,
            toolchains,
            checkout: checkout.clone(),
            confinement,
            client,
            login,
            socket,
            socket_folder,
            _slot: slot,
        })
    }

    /// Returns the folder that the sandbox has as its home.
    pub fn user_home(&self) -> &Path {
        &self.confinement.user_home
    }

    /// Returns what the owner should be told of an earlier sandbox.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.confinement.git.notices)
    }

    pub fn socket(&self) -> PathBuf {
        self.socket_folder.socket()
    }

    /// Runs the command until it ends, and returns its status with what the owner should be told.
    pub fn run(mut self, command: &[OsString]) -> Result<(ExitStatus, Vec<String>)> {
        let status = self.supervise(command);
        self.socket = None;
        if let Some(client) = self.client {
            self.login.save_renewed_tokens();
            let home = &self.confinement.user_home;
            let files =
                ClientHome { client, toolchains: &self.toolchains, home, checkout: &self.checkout.root };
            files.clean_up(&self.login).unwrap_or_else(|error| error.log());
        }
        let notices = self.confinement.finish()?;
        Ok((status?, notices))
    }

    fn supervise(&mut self, command: &[OsString]) -> Result<ExitStatus> {
        let here = env::current_dir()?;
        let program = command.first().map(PathBuf::from).unwrap_or_default();
        let found = if program.components().count() > 1 {
            Some(here.join(&program))
        } else {
            os::find_program(&program.to_string_lossy())
        };
        let found = found.filter(|found| os::is_executable(found)).ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no program {}.", text::quoted(&program.to_string_lossy())))
                .hint("Install it, or give its path after --.")
        })?;
        self.confinement
            .sandbox
            .readable
            .extend(Toolchains::installation_of(&found).into_iter().chain([found]));

        // The terminal's keys are for the command. Without a terminal, the sandbox ends in good order.
        let must_end = Arc::new(AtomicBool::new(false));
        for (signal, flag) in [
            (SIGINT, Arc::default()),
            (SIGQUIT, Arc::default()),
            (SIGTERM, must_end.clone()),
            (SIGHUP, must_end.clone()),
        ] {
            signal_hook::flag::register(signal, flag)?;
        }
        os::adopt_orphans()?;
        let started = self.confinement.user_home.join(".started");
        os::remove_tree(&started)?;
        let mut launcher = self.confinement.sandbox.launcher()?;
        let mut child = launcher
            .arg(program::path()?)
            .args(["inside", "start"])
            .arg(here)
            .arg("--")
            .args(command)
            .spawn()?;

        let mut followed = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            } else if must_end.load(Ordering::Relaxed) {
                child.kill()?;
            } else if os::has_stopped(&child) {
                // A client that suspends itself cannot signal this process, for which the owner's shell waits.
                signal_hook::low_level::raise(SIGTSTP)?;
            } else if followed.elapsed() >= FOLLOW_INTERVAL {
                self.confinement.git.follow();
                self.login.save_renewed_tokens();
                self.socket.take_if(|socket| socket.is_revoked());
                followed = Instant::now();
            }
            thread::sleep(EXIT_POLL);
        };
        os::wait_for_own_group();
        if !status.success() && started.symlink_metadata().is_err() && !must_end.load(Ordering::Relaxed) {
            countersign_sandbox::probe(self.home, &self.toolchains, NetworkAccess::InternetAndSockets)?;
        }
        Ok(status)
    }
}

/// Locks the first of the checkout's folders that no sandbox is using.
fn free_folder(home: &Home, checkout: &Checkout) -> Result<(PathBuf, File)> {
    let id = checkout.id();
    for number in 0..MAX_SANDBOXES {
        if let Some(lock) = Lock::Sandbox(id, number).try_acquire(home)? {
            return Ok((home.sandboxes().join(format!("{id}-{number}")), lock));
        }
    }
    Err(Code::Busy
        .because(format!("{MAX_SANDBOXES} sandboxes are running in this checkout."))
        .hint("End one of them."))
}
