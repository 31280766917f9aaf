//! From any checkout, what the agent did reaches the card and the remote exactly, and nothing else does.
#![allow(clippy::unwrap_used, reason = "a test's own steps fail by panicking")]

mod access;
mod clones;
mod concurrency;
mod encodings;
mod filters;
mod limits;
mod moves;
mod names;
mod omissions;
mod random;
mod reading;
mod snapshots;
mod steps;
