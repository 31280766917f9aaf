//! The agent's side, through the real binary: the MCP server, the commands, and composing.
#![allow(clippy::unwrap_used, reason = "a test's own steps fail by panicking")]

mod access;
mod commands;
mod comments;
mod edits;
mod feedback;
mod import_approval;
mod imports;
mod owner_commands;
mod owner_proposals;
mod patches;
mod promises;
mod protocol;
mod publishing;
mod reading;
mod steps;
mod undoing;
mod withdrawing;
