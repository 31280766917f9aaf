//! Confining an agent's client: what runs and `countersign sandbox` share, and the latter itself.

mod client;
mod client_home;
mod confinement;
mod escapes;
pub(crate) mod folders;
mod habits;
pub(crate) mod login;
mod session;
mod work_tree;

pub(crate) use self::escapes::try_to_escape;
pub use self::{client::AgentClient, habits::git_settings, session::SandboxSession};
