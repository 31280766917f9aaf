//! Required checks, their sandbox, and grants.

mod caches;
mod copy;
mod evidence;
mod grants;
mod hooks;
mod projects;
mod results;
mod sandbox;
mod waivers;

use std::process::Child;

use countersign_tests::{Card, World, eventually};
use serde_json::{Value, json};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const FIVE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 5;\n");

/// Builds one `[[checks]]` table of a policy. A JSON string is a TOML string too.
fn check_table(name: &str, run: &str) -> String {
    format!("[[checks]]\nname = {}\nrun = {}\n", json!(name), json!(run))
}

fn world_with(policy: &str) -> World {
    let world = World::with_bare_remote().linked();
    world.set_policy(policy).unwrap();
    world
}

/// Proposes, and returns the card once its checks have run.
fn propose_and_check(world: &World, files: &[(&str, &str)]) -> Card {
    let card = world.propose("Retry more", files);
    world.sync();
    world.show(&card)
}

#[track_caller]
fn assert_states(card: &Card, states: &[&str]) {
    assert_eq!(card.each("checks", "state"), states, "{:#}", card["checks"]);
}

fn output(world: &World, card: &Card, name: &str) -> String {
    world.cli(&["output", card.id(), name]).unwrap()["output"].as_str().unwrap().to_owned()
}

fn run_again(world: &World, card: &Card, more: &[&str]) -> Card {
    Card(world.cli(&[&["owner", "check", card.id(), "lint"], more].concat()).unwrap())
}

/// Starts the background work, and returns once the card's `lint` has printed "waiting".
fn sync_until_held(world: &World, card: &Card) -> Child {
    let sync = world.start_sync();
    eventually("the check's first line", || output(world, card, "lint").contains("\nwaiting").then_some(()));
    sync
}

fn events_of_kind(world: &World, kind: &str) -> Vec<Value> {
    world.events().into_iter().filter(|event| event["kind"] == kind).collect()
}
