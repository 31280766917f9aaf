//! Both ends of an agent's socket. Each call is one connection, in which the owner's end asks for what it needs.
//!
//! The agent's end has no home, and the owner's end trusts nothing that it is sent.

mod client;
pub mod protocol;
mod server;
mod wire;

pub use self::{
    client::{Attachments, Gate},
    server::{Served, serve},
};
