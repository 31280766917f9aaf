//! `countersign hook`, given what the clients send it.

use std::{
    io::Write,
    process::{Child, Output, Stdio},
};

use countersign_engine::session::SessionView;
use countersign_journal::Home;
use countersign_tests::{Card, Code, World, process::eventually, write_file, write_script};
use serde_json::{Value, json};

use super::THREE_RETRIES;

pub const SESSION: &str = "0b9d7c1e-5a53-4c0e-9f0e-2f6f6f1d7a11";
const PROMPT: &str = "Make payments retry more often";

/// Returns what the window is told of a card's session.
pub fn session_of(world: &World, card: &Card) -> Value {
    json!(SessionView::read(&Home::open(&world.home()).unwrap(), card.id().parse().unwrap()).unwrap())
}

fn input(world: &World, event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = event.into();
    fields["cwd"] = json!(world.clone_path());
    if fields["session_id"].is_null() {
        fields["session_id"] = SESSION.into();
    }
    fields.to_string()
}

fn hook(world: &World, client: &str, event: &str, fields: Value) -> Output {
    world.output(world.countersign().args(["hook", client]), &input(world, event, fields))
}

/// Plays a Gemini turn that proposes from the shell.
fn propose_as_gemini(world: &World, session_id: &str) -> Card {
    hook(world, "gemini", "BeforeAgent", json!({ "session_id": session_id, "prompt": PROMPT }));
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let printed = world.cli_text(&["propose", "-m", "Retry"]);
    let call = json!({ "session_id": session_id, "tool_name": "run_shell_command",
        "tool_input": { "command": "countersign propose -m Retry" }, "tool_response": { "llmContent": printed } });
    assert!(hook(world, "gemini", "AfterTool", call).status.success());
    world.only_waiting_card()
}

/// Installs a `gemini` that prints its arguments and fails.
fn install_gemini(world: &World) {
    write_script(&world.path("bin/gemini"), r#"echo "in $PWD: $*"; exit 1"#);
    write_file(&world.user_home().join(".profile"), format!("PATH={}:$PATH", world.path("bin").display()));
}

fn start_waiter(world: &World) -> Child {
    let mut command = world.countersign();
    command.args(["hook", "claude"]).env("CLAUDE_CODE_ENTRYPOINT", "cli");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input(world, "Stop", json!({})).as_bytes()).unwrap();
    child
}

#[track_caller]
fn wait_for_reach(world: &World, card: &Card, reach: &str) {
    eventually(reach, || (session_of(world, card)["reach"] == reach).then_some(()));
}

#[test]
fn the_usual_spellings_of_a_push_are_denied_and_talk_of_one_is_not() {
    let world = World::empty();
    let is_denied = |command: &str| {
        let call = json!({ "tool_input": { "command": command } }).to_string();
        let output = world.output(world.countersign().args(["hook", "gemini", "--deny-push"]), &call);
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("publish_changes")
    };
    for command in [
        "git push",
        "git -C 'my repo' -c a=b --no-pager push -u origin HEAD 2>&1 | tail",
        "GIT_TRACE=1 timeout -k 5 60 /usr/bin/git push",
        "cd x && (git commit -m \"it's done\"; env -u X git \\\n push)",
        "bash -lc 'git add . && git push'",
        "if ! out=\"$(git push)\"; then echo failed; fi",
        "git commit -F - <<'EOF'\nIt's done\nEOF\ngit push",
        "eval git subtree --prefix docs push origin pages",
        "gh -R shop/payments pr create --body \"$(cat <<'EOF'\n1) It's done\nEOF\n)\"",
        "glab mr new",
    ] {
        assert!(is_denied(command), "{command}");
    }
    for command in [
        "git stash push -m push",
        "git commit -m 'Do not git push; git push' # git push",
        "git commit -m \"$(cat <<'EOF'\nExplain why\ngit push fails\nEOF\n)\"",
        "echo git push && time grep -r git push",
        "git push --help; gh pr view",
        &"$(".repeat(100_000),
    ] {
        assert!(!is_denied(command), "{command:.80}");
    }
    assert!(!world.home().join("journal.db").exists());
}

#[test]
fn the_prompt_is_for_the_window_alone_and_goes_with_the_repository() {
    let world = World::with_bare_remote().linked();
    let card = propose_as_gemini(&world, SESSION);
    let published = world.approve(&card).unwrap();

    assert_eq!(session_of(&world, &card)["prompts"], json!([{ "version": 1, "text": PROMPT }]));
    let read = world.mcp("Codex").call("read_change_set", json!({})).unwrap();
    let commit = world.git_in(&world.path("payments.git"), &["show", published.branch()]);
    world.show(&card);
    world.events();
    for shown in [read.to_string(), commit, world.transcript(), world.log()] {
        assert!(!shown.contains(PROMPT), "{shown}");
    }

    world.cli(&["owner", "unlink", world.repository_id()]).unwrap();
    let links = Home::open(&world.home()).unwrap().journal.all::<countersign_model::session::SessionLink>();
    assert_eq!(links.unwrap(), []);
}

#[test]
fn an_open_session_is_told_once_that_there_is_feedback_and_never_what_it_says() {
    let world = World::with_bare_remote().linked();
    let card = propose_as_gemini(&world, SESSION);
    assert!(hook(&world, "gemini", "AfterAgent", json!({})).status.success());
    assert_eq!(session_of(&world, &card)["reach"], "open");
    world.request_changes(&card, "Three is too few").unwrap();

    let stranger = json!({ "session_id": SESSION.replace('0', "1"), "prompt": "Go on" });
    assert!(hook(&world, "gemini", "BeforeAgent", stranger).stdout.is_empty());
    let told = String::from_utf8(hook(&world, "gemini", "BeforeAgent", json!({ "prompt": "Go on" })).stdout)
        .unwrap();

    assert!(told.contains(card.change_set()) && !told.contains("too few"), "{told}");
    assert!(hook(&world, "gemini", "AfterAgent", json!({})).status.success());
}

#[test]
fn one_hook_waits_for_a_session_sleeps_through_a_rejection_and_ends_with_its_client() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry", &[THREE_RETRIES]);
    let call =
        json!({ "tool_name": "mcp__countersign__publish_changes", "tool_response": card.0.to_string() });
    hook(&world, "claude", "PostToolUse", call);
    let mut first = start_waiter(&world);
    wait_for_reach(&world, &card, "wakes");

    assert!(start_waiter(&world).wait_with_output().unwrap().status.success());
    world.reject(&card, "No").unwrap();
    assert!(start_waiter(&world).wait_with_output().unwrap().status.success());
    drop(first.stdout.take());

    assert!(first.wait().unwrap().success());
    assert_eq!(session_of(&world, &card)["reach"], "ended");
}

#[test]
fn a_resumed_client_that_fails_says_why_and_the_feedback_stays() {
    let world = World::with_bare_remote().linked();
    let card = propose_as_gemini(&world, SESSION);
    hook(&world, "gemini", "SessionEnd", json!({}));
    install_gemini(&world);

    world.request_changes(&card, "Three is too few").unwrap();

    let output = eventually("its output", || session_of(&world, &card)["output"].as_str().map(str::to_owned));
    let started = format!("in {}: --resume {SESSION} ", world.clone_path().display());
    assert!(output.starts_with(&started) && !output.contains("too few"), "{output}");
    assert_eq!(world.show(&card)["feedback"][0]["unread"], true);
}

#[test]
fn a_session_is_not_resumed_against_the_owners_word_nor_for_another_agents_version() {
    let world = World::with_bare_remote().linked();
    let first = propose_as_gemini(&world, SESSION);
    hook(&world, "gemini", "SessionEnd", json!({}));
    install_gemini(&world);

    world.cli(&["owner", "request-changes", first.id(), "-m", "More", "--no-resume"]).unwrap();
    let second = world.revise(&first, &[("src/limits.rs", "4\n")]);
    world.request_changes(&second, "More").unwrap();

    assert_eq!(session_of(&world, &second)["reach"], "nobody");
    assert!(world.events().iter().all(|event| event["kind"] != "agent_woken"));
}

#[test]
fn bad_input_blocks_no_client_and_records_no_session() {
    let world = World::with_bare_remote().linked();

    let garbled = world.output(world.countersign().args(["hook", "claude"]), "{");
    let card = propose_as_gemini(&world, "--yolo");

    assert_eq!(garbled.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&garbled.stderr).contains(&Code::InvalidArgument.to_string()));
    assert_eq!(session_of(&world, &card)["agent"], Value::Null);
}
