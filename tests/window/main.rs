//! The real Tauri window, driven through WebDriver. macOS has no driver for its web view.
#![cfg(target_os = "linux")]

mod accessibility;
mod agents;
mod checking;
mod commenting;
mod deciding;
mod desktop;
mod diff;
mod following;
mod history;
mod inbox;
mod keyboard;
mod large;
mod linking;
mod main_job;
mod mending;
mod notifications;
mod pages;
mod policy;
mod reading;
mod repositories;
mod second_look;
mod setting_up;
mod talking;
mod tasks;
mod tray;
mod unsaved;

use countersign_tests::{Card, World};

const TITLE: &str = "Countersign";
const PUSH: &str = "Push change-set branch";
const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const FIVE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 5;\n");

/// A change set of its own, with one new file.
fn propose_task(world: &World, title: &str) -> Card {
    let path = format!("tasks/{}", fastrand::u64(..));
    world.propose_with(&["-m", title, "--new", &path], &[(&path, "to do\n")]).unwrap()
}

fn grant(world: &World, limits: &[&str]) {
    world
        .cli(&[&["owner", "grant", "add", "payments", "cli", "--name", "Small fixes"], limits].concat())
        .unwrap();
}
