//! How the owner's feedback reaches an agent, whether or not it is waiting.

use std::process::Stdio;

use countersign_tests::{Card, Code, Mcp, World, eventually};
use serde_json::{Value, json};

use super::steps::{
    NO_SUCH_ID, import, import_of, linked, propose_publication, publication_of, publish_changes, refusal,
};

const COUNT: (&str, &str) = ("a.txt", "one\ntwo\nthree\n");

fn start_waiting(agent: &mut Mcp) {
    let wait = json!({ "name": "read_change_set", "arguments": { "wait_seconds": 45 } });
    agent.send(json!({ "jsonrpc": "2.0", "id": "wait", "method": "tools/call", "params": wait }).to_string());
}

#[track_caller]
fn wait_until_listening(world: &World, card: &Card, listening: bool) {
    eventually(&format!("listening to be {listening}"), || {
        (world.show(card)["listening"] == listening).then_some(())
    });
}

fn unread(agent: &mut Mcp) -> Value {
    agent.call("list_repositories", json!({})).unwrap()["unread_feedback"].clone()
}

#[test]
fn a_waiting_agent_gets_the_path_the_lines_and_their_text() {
    let world = linked();
    let card = world.propose("Count", &[COUNT]);
    let mut agent = world.mcp("codex");
    assert_eq!(card["listening"], false);
    start_waiting(&mut agent);
    wait_until_listening(&world, &card, true);

    let id = world.comment(&card, "a.txt", "2-3", "Use digits.").unwrap()["comments"][0]["id"].clone();
    world.request_changes(&card, "Nearly.").unwrap();

    let result = Card(agent.receive()["result"]["structuredContent"].clone());
    assert_eq!([result.state(), result.text("note")], ["changes_requested", "Nearly."]);
    let comment = json!({ "id": id, "kind": "comment", "author": "owner", "version": 1, "path": "a.txt", "side": "new",
                          "line": 2, "end_line": 3, "quote": "two\nthree", "text": "Use digits.", "unread": true });
    assert_eq!(result["feedback"][1], comment);
    assert_eq!((unread(&mut agent), &world.show(&card)["listening"]), (Value::Null, &json!(false)));
    assert_eq!(world.revise(&card, &[("a.txt", "one\n2\n3\n")])["feedback"], json!([]));
    assert_eq!(world.show(&card).each("feedback", "text"), ["Nearly.", "Use digits."]);
}

#[test]
fn the_wait_command_returns_the_feedback_and_that_counts_as_read() {
    let world = linked();
    let card = world.propose("Count", &[COUNT]);
    let waiting = world.countersign().args(["wait", card.id()]).stdout(Stdio::piped()).spawn().unwrap();
    wait_until_listening(&world, &card, true);

    world.comment(&card, "a.txt", "2", "Use a digit.").unwrap();
    world.request_changes(&card, "Nearly.").unwrap();

    let printed = String::from_utf8(waiting.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        printed.contains("│ Nearly.\n\na.txt:2 in version 1, from owner\n> two\n│ Use a digit."),
        "{printed}"
    );
    assert_eq!(unread(&mut world.mcp("codex")), Value::Null);
}

#[test]
fn an_agent_that_was_killed_or_has_cancelled_is_not_listening() {
    let world = linked();
    let card = world.propose("Count", &[COUNT]);
    let mut command = world.countersign().args(["wait", card.id()]).spawn().unwrap();
    wait_until_listening(&world, &card, true);
    command.kill().unwrap();
    command.wait().unwrap();
    assert_eq!(world.show(&card)["listening"], false);

    let mut killed = world.mcp("codex");
    start_waiting(&mut killed);
    wait_until_listening(&world, &card, true);
    drop(killed);
    assert_eq!(world.show(&card)["listening"], false);

    let mut agent = world.mcp("codex");
    start_waiting(&mut agent);
    wait_until_listening(&world, &card, true);
    let cancel =
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": "wait" } });
    agent.send(cancel.to_string());
    wait_until_listening(&world, &card, false);
    world.request_changes(&card, "Nearly.").unwrap();
    assert_eq!(unread(&mut agent)[0]["text"], "Nearly.");
}

#[test]
fn unread_feedback_comes_once_with_the_next_result_of_its_own_checkout() {
    let world = linked();
    let card = world.propose("Count", &[COUNT]);
    world.request_changes(&card, "Nearly.").unwrap();
    let other = world.path("other");
    world.git(&["worktree", "add", "--detach", other.to_str().unwrap()]);
    let mut agent = world.mcp("codex");
    let mut onlooker = world.mcp_in(&other, "claude");
    assert_eq!(unread(&mut onlooker), Value::Null);
    onlooker.call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap();
    world.cli(&["owner", "access", world.repository_id(), "gemini", "none"]).unwrap();
    assert_eq!(unread(&mut world.mcp("gemini")), Value::Null);
    world.show(&card);

    let failing = json!({ "name": "withdraw_proposal", "arguments": { "proposal_id": NO_SUCH_ID } });
    let failure = agent.result("tools/call", failing)["structuredContent"].clone();

    assert_eq!(failure["error"]["code"], "not_found");
    let feedback = &failure["unread_feedback"][0];
    assert_eq!([&feedback["text"], &feedback["change_set_id"]], ["Nearly.", card.change_set()]);
    assert_eq!(unread(&mut agent), Value::Null);
}

#[test]
fn an_agent_that_revises_or_waits_unawares_is_told_at_once() {
    let world = linked();
    let first = world.propose_with(&["-m", "Count", "--agent", "codex"], &[COUNT]).unwrap();
    let mut agent = world.mcp("codex");
    world.request_changes(&first, "Nearly.").unwrap();
    world.write("b.txt", "more\n");

    let second = publish_changes(&mut agent, json!({ "message": "Count" })).unwrap();
    assert_eq!((second.state(), second.each("feedback", "text")), ("pending", vec!["Nearly."]));

    world.request_changes(&second, "Still.").unwrap();
    start_waiting(&mut agent);
    let result = Card(agent.receive()["result"]["structuredContent"].clone());
    assert_eq!(result.each("feedback", "text"), ["Nearly.", "Still."]);
}

#[test]
fn an_agent_with_no_checkout_is_told_by_name_and_cannot_import_what_was_left_out() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let version = import(&mut agent, import_of(&world, "import-1", &[COUNT, ("b.txt", "b\n")])).unwrap();
    let card = propose_publication(&mut agent, publication_of(&version, "publish-1")).unwrap();

    world.cli(&["owner", "leave-out", card.id(), "b.txt"]).unwrap();

    assert_eq!(unread(&mut world.mcp("claude")), Value::Null);
    let feedback = &unread(&mut agent)[0];
    assert_eq!([&feedback["kind"], &feedback["path"]], ["left_out", "b.txt"]);
    let mut add = |key, file| {
        let mut arguments = import_of(&world, key, &[file]);
        arguments["change_set_id"] = card.change_set().into();
        import(&mut agent, arguments)
    };
    assert_eq!(refusal(add("import-2", ("b.txt", "again\n"))), Code::InvalidPath);
    assert_eq!(add("import-3", ("c.txt", "c\n")).unwrap().paths(), ["a.txt", "c.txt"]);
}
