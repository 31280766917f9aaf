//! The test kit. Tests drive the real `countersign` binary, against real git, in a sealed [`World`].
//!
//! A setup step panics when it fails. A step that Countersign may refuse returns an
//! [`Outcome`].

mod card;
mod files;
pub mod forge;
mod keychain;
mod mcp;
pub mod process;
mod secret;
mod stand_in;
#[cfg(target_os = "linux")]
pub mod window;
mod world;

pub use card::Card;
pub use countersign_model::{Code, Error as Failure};
pub use files::{files_containing, files_under, write_file, write_script};
pub use mcp::Mcp;
pub use process::{Service, eventually};
pub use secret::fake_token;
pub use stand_in::{Gateway, StandIn};
pub use world::{Refs, World};

/// The result of a CLI command or an MCP tool call.
pub type Outcome<T = serde_json::Value> = Result<T, Failure>;

fn failure(answer: &serde_json::Value) -> Failure {
    serde_json::from_value(answer["error"].clone())
        .unwrap_or_else(|error| panic!("not a failure in the contract's form ({error}): {answer}"))
}
