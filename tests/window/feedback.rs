//! Comments, requests for changes, and the owner's own changes to a version.

use std::process::Stdio;

use countersign_tests::{
    Card, World, eventually,
    window::{Desktop, Window},
    write_file, write_script,
};

use serde_json::json;

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES};

#[test]
fn the_card_knows_who_listens_and_a_request_reaches_the_agent_at_once() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    for text in ["Delete me", "Make it four"] {
        world.comment(&card, THREE_RETRIES.0, "1", text).unwrap();
    }
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let wait =
        || world.countersign().args(["wait", card.id(), "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    window.shows("2 comments not sent");
    let mut killed = wait();
    window.shows("Agent listening");
    killed.kill().unwrap();
    killed.wait().unwrap();
    window.shows("No agent listening");
    let waiting = wait();
    window.shows("Agent listening");

    window.press("r");
    window.click("Delete comment");
    window.shows("With 1 comment");
    window.click("Edit comment");
    window.fill("Comment", "Make it five");
    window.click("Save comment");
    window.shows_in("dialog .comment-text", "Make it five");
    window.fill("Note for the agent", "The bank is slow");
    window.screenshot("request-changes");
    window.click("Send to the agent");

    let answer = Card(serde_json::from_slice(&waiting.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(answer.each("feedback", "text"), ["The bank is slow", "Make it five"]);
    window.shows("The agent has read this.");
    world.revise(&card, &[FIVE_RETRIES]);
    window.click("Show the new version");
    window.shows_in(".line.added", "= 5;");
    window.click("Overview");

    window.shows_in(".comment", "this line has changed since");
    window.screenshot("outdated-comment");
}

#[test]
fn with_no_agent_listening_the_feedback_is_copied_as_a_prompt_and_all_of_it_stays_text() {
    const MARKUP: &str = "<img src=x onerror=alert(1)><script>alert(1)<script>\x1b[2J";
    let world = World::with_bare_remote().linked();
    let card = world.propose(MARKUP, &[(MARKUP, MARKUP)]);
    world.comment(&card, MARKUP, "1", MARKUP).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Request changes");
    for part in ["h1", "dialog .comment code", "dialog .comment-quote", "dialog .comment-text"] {
        window.shows_in(part, &MARKUP.replace('\x1b', "U+001B"));
    }
    window.click("Send to the agent");
    window.shows("No agent has read this yet.");
    window.screenshot("unread");
    assert_eq!(window.run("return document.querySelectorAll('#root img, #root script').length"), 0);
    window.click("Copy as prompt");
    window.shows("Copied");

    window.run("document.body.appendChild(document.createElement('textarea')).focus()");
    desktop.xdotool("Countersign", &["key", "ctrl+v"]);
    let pasted = eventually("the paste", || {
        window.run("return document.activeElement.value || null").as_str().map(str::to_owned)
    });
    let escaped = MARKUP.replace('\x1b', r"\u{1b}");
    assert!(
        pasted.contains(&format!("{escaped}:1 in version 1, from owner\n> {escaped}\n│ {escaped}")),
        "{pasted}"
    );
    assert!(pasted.contains(card.change_set()));
}

#[test]
fn the_owner_rewords_leaves_a_file_out_and_pushes_the_rest() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("wip", &[THREE_RETRIES, ("debug.log", "noise\n"), ("notes.txt", "Notes\n")]);

    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    for (version, control) in
        [(2, "Leave out debug.log"), (3, "Leave out notes.txt"), (4, "Put back notes.txt")]
    {
        window.click(if control.starts_with("Put back") { "Overview" } else { "Files" });
        window.click(control);
        window.shows(&format!("Version {version}"));
    }
    window.click("Overview");
    window.click("Reword");
    window.fill("Commit message", "Retry three times");
    window.screenshot("reword");
    window.click("Save message");
    window.shows_in("h1", "Retry three times");
    window.click("1 file left out");
    window.shows_in("[aria-label='Left out']", "debug.log");
    window.screenshot("left-out");
    window.click(PUSH);

    window.shows("Published to");
    let branch = format!("origin/{}", first.branch());
    let pushed = world.colleague_git(&["show", "--format=%s", "--name-only", &branch]);
    assert_eq!(pushed, "Retry three times\n\nnotes.txt\nsrc/limits.rs");
}

#[test]
fn the_card_shows_the_owners_prompt_and_its_button_resumes_the_session_that_has_ended() {
    let world = World::with_bare_remote().linked();
    let hook = |event: &str, mut input: serde_json::Value| {
        input["hook_event_name"] = event.into();
        input["session_id"] = "0b9d7c1e-5a53-4c0e-9f0e-2f6f6f1d7a11".into();
        assert!(
            world.output(world.countersign().args(["hook", "gemini"]), &input.to_string()).status.success()
        );
    };
    hook("BeforeAgent", json!({ "prompt": "Make payments retry more often" }));
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    hook("AfterTool", json!({ "tool_name": "mcp_countersign_publish_changes", "tool_response": card.0 }));
    hook("SessionEnd", json!({}));
    write_script(&world.path("bin/gemini"), "echo Please sign in; exit 1");
    write_file(&world.user_home().join(".profile"), format!("PATH={}:$PATH", world.path("bin").display()));
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Overview");

    window.shows("Make payments retry more often");
    window.click("Request changes");
    window.fill("Note for the agent", "Five times");
    window.shows("Gemini is resumed in the background");
    window.screenshot("resume");
    window.click("Send and resume Gemini");

    window.shows("Gemini was resumed, and ended without reading this.");
    window.shows("Please sign in");
    window.screenshot("resumed");
}
