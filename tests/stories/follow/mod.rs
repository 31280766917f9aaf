//! After the push: comments that start runs, the runs themselves, and replies.

mod grants;
mod isolation;
mod restarts;
mod routing;
mod runs;
#[cfg(target_os = "linux")]
mod sandbox;

use countersign_tests::{Card, Code, World};
use serde_json::{Value, json};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const RENAME: &str = "@codex please rename RETRIES to ATTEMPTS";

/// Publishes #1, turns routing on, and returns the card and a writer's login.
fn publish_with_routing(world: &World, keys: &str) -> (Card, String) {
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer(keys);
    (card, world.forge().add_writer().login)
}

/// Proposes, requests changes with a note, and queues a run of `codex`. Returns the card.
fn send_back_with_run(world: &World, files: &[(&str, &str)]) -> Card {
    let card = world.propose("Retry three times", files);
    let request = ["owner", "request-changes", card.id(), "-m", "Make it five", "--run", "Codex"];
    Card(world.cli(&request).unwrap())
}

fn run_states(world: &World) -> Vec<String> {
    world.runs().iter().map(|run| run["state"].as_str().unwrap().to_owned()).collect()
}

fn latest_run_command(world: &World, verb: &str) -> Value {
    world.cli(&["owner", "run", verb, world.runs()[0]["id"].as_str().unwrap()]).unwrap()
}

/// Returns the text of the comments that the owner's account has posted.
fn replies(world: &World, number: u64) -> Vec<String> {
    let comments = world.forge().comments(number).into_iter();
    comments.filter(|(author, _)| author == world.forge().login()).map(|(_, words)| words).collect()
}

fn posts(world: &World, card: &Card) -> Vec<Value> {
    world.show(card)["discussion"]["posts"].as_array().unwrap().clone()
}

fn patch(world: &World, card: &Card) -> String {
    world.cli(&["show", card.id(), "--patch"]).unwrap()["patch"].as_str().unwrap().to_owned()
}
