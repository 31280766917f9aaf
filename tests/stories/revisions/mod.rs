//! A change set after its first version: revisions, endings, the clone as destination, signing and LFS.
#![allow(clippy::unwrap_used, reason = "a test's own steps fail by panicking")]

mod amendments;
mod branch;
mod commits;
mod descriptions;
mod dropped;
mod endings;
mod lfs;
mod line_notes;
mod native;
mod owners_edits;
mod owners_versions;
mod stacks;
mod steps;
mod targets;
mod tasks;
mod version_diffs;
mod whose_edits;
