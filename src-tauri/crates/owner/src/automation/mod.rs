//! Unattended work: polling pull requests, agent runs, and tasks.

mod attempt;
pub mod follow;
pub mod run_queue;
pub mod runs;
pub mod tasks;
