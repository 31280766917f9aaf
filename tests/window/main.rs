//! The real Tauri window, driven through WebDriver. macOS has no driver for its web view.
#![cfg(target_os = "linux")]

mod accessibility;
mod agents;
mod checks;
mod commenting;
mod deciding;
mod descriptions;
mod desktop;
mod diff;
mod editing;
mod end_to_end;
mod feedback;
mod folds;
mod history;
mod inbox;
mod keyboard;
mod large;
mod layout_shift;
mod linking;
mod notifications;
mod policy;
mod pull_requests;
mod remedies;
mod rendering;
mod repositories;
mod setbacks;
mod setup;
mod stacks;
mod stale_approval;
mod tasks;
mod tray;
mod unsaved;

use countersign_tests::{Card, World};

const TITLE: &str = "Countersign";
const PUSH: &str = "Push change-set branch";
const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const FIVE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 5;\n");

/// Proposes a new change set that adds one file.
fn propose_task(world: &World, title: &str) -> Card {
    let path = format!("tasks/{}", fastrand::u64(..));
    world.propose_with(&["-m", title, "--new", &path], &[(&path, "to do\n")]).unwrap()
}

/// Adds a grant called "Small fixes" for the `cli` agent.
fn grant(world: &World, limits: &[&str]) {
    world
        .cli(&[&["owner", "grant", "add", "payments", "cli", "--name", "Small fixes"], limits].concat())
        .unwrap();
}
