//! Every test that drives the `countersign` command and needs no window. They link as one binary.

mod agent;
mod architecture;
mod checkouts;
mod checks;
mod click;
mod clients;
mod compatibility;
mod contract;
mod faults;
mod findings;
mod follow;
#[cfg(target_os = "linux")]
mod gate;
mod manual;
mod revisions;
mod tasks;
