//! The sockets through which confined and remote agents reach Countersign.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{CheckoutId, RepositoryId, SocketId, Time, record::record};

/// A socket, bound to one agent and its repositories. It answers for as long as this record exists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AgentSocket {
    pub id: SocketId,
    pub path: PathBuf,
    pub agent: String,
    pub repositories: Vec<RepositoryId>,
    pub host: SocketHost,
    pub opened_at: Time,
}

record!(AgentSocket, "sockets", "socket", |socket| -> SocketId { socket.id });

/// The process that listens on a socket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SocketHost {
    /// `countersign sandbox`, in this checkout.
    Sandbox { checkout: PathBuf },
    /// `countersign owner listen`.
    Terminal,
    /// The app, each time that it runs.
    App,
}

impl AgentSocket {
    pub fn sandbox_checkout(&self) -> Option<CheckoutId> {
        match &self.host {
            SocketHost::Sandbox { checkout } => Some(CheckoutId::of(checkout)),
            SocketHost::Terminal | SocketHost::App => None,
        }
    }

    /// Returns the id of the checkout that the agent has at `root`. Only the sandbox's own checkout is one of the
    /// owner's: any other path is the agent's claim, and gets an id that no checkout of this machine has.
    pub fn checkout_id(&self, root: &Path) -> CheckoutId {
        match &self.host {
            SocketHost::Sandbox { checkout } if checkout == root => CheckoutId::of(root),
            _ => CheckoutId::of(Path::new(&format!("{}:{}", self.agent.to_lowercase(), root.display()))),
        }
    }
}
