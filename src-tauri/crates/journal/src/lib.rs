//! The SQLite journal that every process shares, and the locks between those processes.
//!
//! The agent's side writes through the named operations of an [`AgentTx`]. Anything else takes an [`OwnerTx`],
//! which needs a key that only the owner's side can make.

mod agent_tx;
mod database;
mod failure;
mod home;
mod lock;
mod migrations;
mod owner_tx;
mod queries;

pub use agent_tx::AgentTx;
pub use database::{Journal, Revision};
pub use home::Home;
pub use lock::Lock;
pub use owner_tx::{Appended, OwnerTx};
pub use queries::EventFilter;
