//! `list_repositories`, `read_repository` and `read_change_set`: what they say, paging and waiting.

use countersign_tests::{Card, Code, Mcp};
use serde_json::{Value, json};

use super::steps::{NO_SUCH_ID, linked, publish_changes, refusal, repositories, with};

/// The limit on a result's size. Some clients move a longer result into a file.
const MAX_RESULT_BYTES: usize = 8192;

fn pages(agent: &mut Mcp, tool: &str, arguments: Value) -> Vec<Card> {
    let mut pages = vec![Card(agent.call(tool, arguments.clone()).unwrap())];
    while let Some(cursor) = pages.last().unwrap().get("next_cursor") {
        pages.push(Card(agent.call(tool, with(arguments.clone(), json!({ "cursor": cursor }))).unwrap()));
    }
    assert!(pages.len() > 1);
    pages.iter().for_each(|page| assert!(page.to_string().len() <= MAX_RESULT_BYTES, "{}", page.0));
    pages
}

#[test]
fn the_list_names_the_checkouts_and_the_policy_and_writes_nothing() {
    let world = linked();
    world.set_policy("block = ['deploy/**']").unwrap();
    world.git(&["worktree", "add", "../task"]);
    let events = world.events();

    let listed = Card(repositories(&mut world.mcp_in(&world.path("home/task/src"), "codex")).remove(0));

    assert_eq!([listed.text("repository_id"), listed.text("target")], [world.repository_id(), "main"]);
    assert_eq!(listed.each("checkouts", "name"), ["task", "payments"]);
    assert_eq!([&listed["checkouts"][0]["current"], &listed["checkouts"][1]["current"]], [true, false]);
    assert_eq!(listed["policy"]["block"], json!(["deploy/**"]));
    assert!(!listed.to_string().contains(world.root().to_str().unwrap()), "{}", listed.0);
    assert_eq!(world.events(), events);
}

#[test]
fn a_file_is_read_from_the_target_or_a_change_set_and_never_from_the_checkout() {
    let world = linked();
    let card =
        world.propose("Retry", &[("src/limits.rs", "3\n"), ("logo.png", "\0png"), (".env", "SECRET=1")]);
    world.write("src/limits.rs", "not proposed\n");
    let mut agent = world.mcp("codex");
    let mut read =
        |more| agent.call("read_repository", with(json!({ "repository_id": world.repository_id() }), more));
    let proposed = |path| json!({ "path": path, "change_set_id": card.change_set() });

    let on_target = read(json!({ "path": "src/limits.rs" })).unwrap();
    assert_eq!(on_target["content"], "pub const RETRIES: u32 = 1;\n");
    assert_eq!(on_target["digest"], world.git(&["rev-parse", "HEAD:src/limits.rs"]));
    assert_eq!(read(proposed("src/limits.rs")).unwrap()["content"], "3\n");
    assert_eq!(Card(read(json!({})).unwrap()).each("entries", "name"), [".gitignore", "README.md", "src"]);
    let binary = read(proposed("logo.png")).unwrap();
    assert_eq!((binary.get("content"), &binary["bytes"]), (None, &json!(4)));

    assert_eq!(refusal(read(proposed(".env"))), Code::NotFound);
    assert_eq!(refusal(read(proposed("README.md/a"))), Code::NotFound);
    assert_eq!(refusal(read(proposed("../payments.git/HEAD"))), Code::InvalidPath);
    assert_eq!(refusal(read(proposed(".git/config"))), Code::InvalidPath);
    assert_eq!(refusal(read(json!({ "change_set_id": NO_SUCH_ID }))), Code::NotFound);
    assert_eq!(refusal(read(json!({ "cursor": "next" }))), Code::InvalidArgument);
    assert_eq!(refusal(read(json!({ "path": "README.md", "cursor": "9999" }))), Code::InvalidArgument);
}

#[test]
fn a_long_file_comes_in_pages_that_join_up() {
    let world = linked();
    let content = "日本語 \"quoted\"\t\x01\r\n".repeat(2000);
    let card = world.propose("Add a long file", &[("long.txt", &content)]);
    let file = json!({ "repository_id": world.repository_id(), "change_set_id": card.change_set(), "path": "long.txt" });

    let pages = pages(&mut world.mcp("codex"), "read_repository", file);

    assert_eq!(pages.iter().map(|page| page.text("content")).collect::<String>(), content);
}

#[test]
fn a_large_card_and_a_large_folder_come_in_pages_that_miss_nothing() {
    let world = linked();
    world.set_policy("confirm = ['many/*0.txt']").unwrap();
    let names: Vec<_> = (0..300).map(|number| format!("many/file-{number:03}.txt")).collect();
    let mut agent = world.mcp("codex");
    names.iter().for_each(|name| world.write(name, name));

    let card = publish_changes(&mut agent, json!({ "message": "word ".repeat(3000) })).unwrap();
    assert!(card.to_string().len() <= MAX_RESULT_BYTES);
    assert_eq!(card["summary"]["files"], 300);

    let cards = pages(&mut agent, "read_change_set", json!({}));
    assert_eq!(cards.iter().flat_map(|page| page.paths()).collect::<Vec<_>>(), names);
    assert_eq!(cards.iter().flat_map(|page| page.each("findings", "id")).count(), 30);

    let folder = json!({ "repository_id": world.repository_id(), "change_set_id": card.change_set(), "path": "many/" });
    let folders = pages(&mut agent, "read_repository", folder);
    let listed =
        folders.iter().flat_map(|page| page.each("entries", "name")).map(|name| format!("many/{name}"));
    assert_eq!(listed.collect::<Vec<_>>(), names);
}

#[test]
fn a_long_history_is_read_on_from_last_seq() {
    let world = linked();
    for number in 0..10 {
        world.propose(&format!("Attempt {number}"), &[("a.txt", "a\n")]);
    }
    let mut agent = world.mcp("codex");

    let mut pages = vec![agent.call("read_change_set", json!({})).unwrap()];
    while let Some(last) = pages.last().filter(|last| last["more_events"] == true) {
        pages.push(agent.call("read_change_set", json!({ "after_seq": last["last_seq"] })).unwrap());
    }

    let read: Vec<_> =
        pages.iter().flat_map(|page| page["events"].as_array().unwrap()).map(|event| &event["seq"]).collect();
    let events = world.events();
    let journaled =
        events.iter().filter(|event| event["change_set_id"].is_string()).map(|event| &event["seq"]);
    assert!(pages.len() > 1);
    assert_eq!(read, journaled.collect::<Vec<_>>());
}

#[test]
fn a_waiting_agent_can_still_call_and_hears_of_the_rejection() {
    let world = linked();
    let card = world.propose("Retry", &[("src/limits.rs", "300\n")]);
    let mut agent = world.mcp("codex");
    let seen = agent.call("read_change_set", json!({})).unwrap()["last_seq"].clone();
    let wait = json!({ "name": "read_change_set", "arguments": { "after_seq": seen, "wait_seconds": 45 } });

    agent.send(json!({ "jsonrpc": "2.0", "id": "wait", "method": "tools/call", "params": wait }).to_string());
    assert_eq!(repositories(&mut agent).len(), 1);
    world.reject(&card, "Three is enough.").unwrap();

    let result = Card(agent.receive()["result"]["structuredContent"].clone());
    assert_eq!([result.state(), result.text("note")], ["rejected", "Three is enough."]);
    assert_eq!(result.each("events", "kind"), ["rejected"]);
}

#[test]
fn a_wait_that_runs_out_returns_the_card_and_no_events() {
    let world = linked();
    let mut agent = world.mcp("codex");
    assert_eq!(refusal(agent.call("read_change_set", json!({}))), Code::NotFound);
    world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let seen = agent.call("read_change_set", json!({})).unwrap()["last_seq"].clone();

    let card = agent.call("read_change_set", json!({ "after_seq": seen, "wait_seconds": 1 })).unwrap();

    assert_eq!([&card["state"], &card["events"], &card["last_seq"]], [&json!("pending"), &json!([]), &seen]);
}
