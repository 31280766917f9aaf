//! The sockets through which confined and remote agents call, and what the owner's token reads on their behalf.

mod listener;
pub mod reading;
mod remotes;

use std::{collections::HashMap, fs::File, path::Path};

use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, RepositoryId, Result, SocketId, Time, agent_name,
    event::{Actor, Event, EventKind},
    repository::Repository,
    socket::{AgentSocket, SocketHost},
    text,
};
use serde::Serialize;
use specta::Type;

pub use self::{
    listener::{Binding, Listener, SocketFolder},
    remotes::{fetch, list_refs, look_for_news, repository_of, target_remote},
};
use crate::journal::OwnerJournal;

#[derive(Clone, Debug, Serialize, Type)]
pub struct SocketStatus {
    #[serde(flatten)]
    pub socket: AgentSocket,
    pub repository_names: Vec<String>,
    /// Whether a process listens on it.
    pub live: bool,
}

/// Lists the sockets that are live, and the app's own.
pub fn list(home: &Home) -> Result<Vec<SocketStatus>> {
    let mut listed = Vec::new();
    for socket in home.journal.all::<AgentSocket>()? {
        let live = Lock::Socket(socket.id).is_held(home);
        if live || socket.host == SocketHost::App {
            listed.push(SocketStatus { repository_names: names(home, &socket)?, socket, live });
        }
    }
    Ok(listed)
}

fn names(home: &Home, socket: &AgentSocket) -> Result<Vec<String>> {
    let found = socket.repositories.iter().map(|id| home.journal.find::<Repository>(id));
    found.filter_map(Result::transpose).map(|repository| Ok(repository?.name)).collect()
}

fn new_socket(
    home: &Home,
    path: &Path,
    agent: &str,
    repositories: &[RepositoryId],
    host: SocketHost,
) -> Result<AgentSocket> {
    if repositories.is_empty() || !agent.chars().any(char::is_alphanumeric) {
        return Err(Code::InvalidArgument
            .because("A socket needs an agent's name and a repository.")
            .hint("Give both."));
    }
    let path = std::path::absolute(path)?;
    if let Some(other) = list(home)?.iter().find(|other| other.socket.path == path) {
        return Err(Code::InvalidArgument
            .because(format!("{} is already the socket of {}.", path.display(), other.socket.agent))
            .hint("Choose another path, or revoke that socket."));
    }
    path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
    let agent = agent_name::normalize(agent);
    Ok(AgentSocket {
        id: SocketId::random(),
        path,
        agent,
        repositories: repositories.to_vec(),
        host,
        opened_at: Time::now(),
    })
}

/// Journals a new socket, and forgets those whose process was killed.
fn record(home: &Home, socket: &AgentSocket) -> Result<()> {
    let summary = format!("Opened a socket for {} in {}", socket.agent, text::listed(&names(home, socket)?));
    home.journal.write(&Actor::Owner, |tx| {
        let event = tx.append(Event::new(EventKind::SocketOpened, summary))?;
        for other in tx.all::<AgentSocket>()? {
            if other.host != SocketHost::App && !Lock::Socket(other.id).is_held(home) {
                event.delete::<AgentSocket>(&other.id)?;
            }
        }
        event.put(socket)
    })
}

/// Makes a socket that the app listens on whenever it runs.
pub fn add(home: &Home, path: &Path, agent: &str, repositories: &[RepositoryId]) -> Result<AgentSocket> {
    let socket = new_socket(home, path, agent, repositories, SocketHost::App)?;
    drop(Listener::start(home, &socket.path, Binding::Socket(socket.id))?);
    record(home, &socket).map(|()| socket)
}

/// Closes a socket. No call through it is answered from now on, and those under way are ended.
pub fn revoke(home: &Home, id: SocketId) -> Result<AgentSocket> {
    home.journal.write(&Actor::Owner, |tx| {
        let socket: AgentSocket = tx.get(&id)?;
        let event = Event::new(EventKind::SocketClosed, format!("Closed the socket of {}", socket.agent));
        tx.append(event)?.delete::<AgentSocket>(&id).map(|()| socket)
    })
}

fn listen(home: &Home, socket: &AgentSocket) -> Result<(Listener, File)> {
    let lock = Lock::Socket(socket.id).acquire(home)?;
    Ok((Listener::start(home, &socket.path, Binding::Socket(socket.id))?, lock))
}

/// A socket that this process listens on, and that closes when this is dropped.
pub struct OpenSocket<'a> {
    home: &'a Home,
    pub socket: AgentSocket,
    _listening: (Listener, File),
}

impl<'a> OpenSocket<'a> {
    pub fn open(
        home: &'a Home,
        path: &Path,
        agent: &str,
        repositories: &[RepositoryId],
        host: SocketHost,
    ) -> Result<Self> {
        let socket = new_socket(home, path, agent, repositories, host)?;
        let listening = listen(home, &socket)?;
        record(home, &socket)?;
        Ok(Self { home, socket, _listening: listening })
    }

    pub fn is_revoked(&self) -> bool {
        self.home.journal.find::<AgentSocket>(&self.socket.id) == Ok(None)
    }
}

impl Drop for OpenSocket<'_> {
    fn drop(&mut self) {
        if !self.is_revoked()
            && let Err(error) = revoke(self.home, self.socket.id)
        {
            error.log();
        }
    }
}

/// The sockets that the app listens on.
#[derive(Default)]
pub struct AppSockets(HashMap<SocketId, (Listener, File)>);

impl AppSockets {
    /// Listens on the sockets that the journal has now, and on no other.
    pub fn follow(&mut self, home: &Home) -> Result<()> {
        let mut wanted: Vec<AgentSocket> = home.journal.all()?;
        wanted.retain(|socket| socket.host == SocketHost::App);
        self.0.retain(|id, _| wanted.iter().any(|socket| socket.id == *id));
        wanted.retain(|socket| !self.0.contains_key(&socket.id));
        for socket in wanted {
            self.0.extend(listen(home, &socket).inspect_err(|error| error.log()).map(|it| (socket.id, it)));
        }
        Ok(())
    }
}
