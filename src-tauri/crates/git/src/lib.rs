//! All that reads or writes git: the `git` command, stores, checkouts, diffs, LFS and scanning.
//!
//! Nothing here knows the journal or contacts a remote.

pub mod checkout;
pub mod command;
pub mod config;
pub mod delta;
pub mod diff;
pub mod diff_text;
pub mod export;
pub mod facts;
pub mod failure;
pub mod hook_config;
pub mod hooks;
pub mod lfs;
mod libgit2;
pub mod lines;
pub mod mismatch;
pub mod private_dir;
pub mod scan;
pub mod store;
pub mod undone;
