use std::fs;

use countersign_tests::{
    World,
    window::{Desktop, Window},
    write_script,
};
use serde_json::{Value, json};

use crate::{PUSH, THREE_RETRIES};

#[test]
fn the_window_the_terminal_the_agent_and_the_export_tell_one_story() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    world.colleague_pushes_to("main", &[("LICENSE", "MIT\n")]);
    let hook = world.path("payments.git/hooks/pre-receive");
    write_script(&hook, "exit 1");
    window.click(PUSH);
    window.shows_in("[role=alert]", "rejected the push");
    fs::remove_file(hook).unwrap();
    window.click(PUSH);
    window.shows_in(".receipts", "Took");

    window.click("History");

    let mut events = world.events();
    events.retain(|event| event["change_set_id"] == card.change_set());
    let summaries = |events: &[Value]| -> Vec<String> {
        events.iter().map(|event| event["summary"].as_str().unwrap().to_owned()).collect()
    };
    let expected = summaries(&events);
    window.shows_in(".lifecycle .summary", expected.last().unwrap());
    window.screenshot("history");
    let shown = window.texts(".lifecycle .summary");
    let read =
        world.mcp("Codex").call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap();
    assert_eq!(shown, expected);
    assert_eq!(summaries(read["events"].as_array().unwrap()), expected);
    window.shows_in(".lifecycle .bad", "rejected the push");

    let file = world.user_home().join("mine.jsonl");
    window.click("Activity");
    window.choose("Who", "You");
    window.click("Export");
    desktop.pick("Export activity", &file);
    window.shows("Exported as JSON Lines");
    window.screenshot("exported");
    let exported: Vec<Value> =
        fs::read_to_string(file).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let mut owner_events = world.events();
    owner_events.retain(|event| event["actor"] == "owner");
    assert_eq!(exported, owner_events);
}
