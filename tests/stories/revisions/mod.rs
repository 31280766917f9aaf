//! A change set after its first version: revisions, endings, the clone as destination, signing and LFS.
#![allow(clippy::unwrap_used, reason = "a test's own steps fail by panicking")]

mod amendments;
mod branch;
mod commits;
mod descriptions;
mod endings;
mod lfs;
mod native;
mod owners_versions;
mod steps;
mod tasks;
mod version_diffs;
