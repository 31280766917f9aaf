//! Which work is on a card, and where it goes: targets, stacks, earlier edits and catching up.

use std::{fs, thread::sleep, time::Duration};

use countersign_tests::{
    Card, World, eventually,
    window::{Desktop, Window},
    write_script,
};
use serde_json::json;

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES};

const NOTES: (&str, &str) = ("NOTES.md", "Prices are in cents.\n");

#[test]
fn a_backport_goes_into_its_release_branch_and_the_owner_can_choose_another() {
    let world = World::with_gitea().linked();
    for release in ["release-1", "release-2"] {
        world.colleague_git(&["push", "origin", &format!("origin/main:refs/heads/{release}")]);
        world.colleague_pushes_to(release, &[("VERSION", release)]);
    }
    // The clone has no token, so it fetches what the colleague has.
    let colleague = world.colleague_git(&["rev-parse", "--absolute-git-dir"]);
    world.git(&["fetch", &colleague, "refs/remotes/origin/release-*:refs/remotes/origin/release-*"]);
    world.git(&["switch", "--create", "backport", "--track", "origin/release-1"]);
    world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(".branch-line.warn", "backport");
    window.shows_in(".branch-line.warn", "into release-1, not the default main");
    window.screenshot("backport");
    window.click("Change the target");
    window.fill("Target branch", "release-9");
    window.click("Change target");
    window.shows_in("dialog [role=alert]", "has no branch release-9");
    window.screenshot("retarget");
    window.fill("Target branch", "release-2");
    window.click("Change target");
    window.shows_in(".branch-line", "into release-2");
    window.click(PUSH);

    window.shows("Draft pull request #1");
    let opened = world.forge().pull_requests().remove(0);
    assert_eq!(opened.base, "release-2");
    let range = format!("origin/release-2..origin/{}", opened.head);
    assert_eq!(world.colleague_git(&["diff", "--name-only", &range]), THREE_RETRIES.0);
}

#[test]
fn one_click_pushes_a_stack_of_two_once_both_are_read() {
    let world = World::with_gitea().linked();
    let first = world.propose("Retry three times", &[THREE_RETRIES, ("CODEOWNERS", "* @ana\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Retry three times");
    let second = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();

    window.shows_in(".stack", "Stack of 2");
    assert_eq!(window.texts(".stack .entry-title"), ["Retry three times", "Take notes"]);
    window.shows("Confirm 1 finding first");
    window.click("Take notes");
    window.shows_in(".branch-line", "builds on");
    window.shows_in(".action-bar", "Card below: Confirm 1 finding first");
    window.screenshot("stack-held");
    window.click("Open “Retry three times” first");
    window.click("1 finding to confirm");
    window.tick("CODEOWNERS");
    window.click("Take notes");
    window.shows("Push 2 cards");
    window.screenshot("stack-ready");
    window.click("Push 2 cards");

    window.shows("Draft pull request #2");
    window.screenshot("stack-pushed");
    let opened = world.forge().pull_requests();
    let routes: Vec<_> = opened.iter().map(|pull| (&*pull.head, &*pull.base)).collect();
    assert_eq!(routes, [(first.branch(), "main"), (second.branch(), first.branch())]);

    world.forge().merge(1);
    window.click("Refresh");
    window.click("Show the new version");
    window.shows("to follow the change that it was built on");
    window.screenshot("stack-followed");
}

#[test]
fn a_stack_is_read_from_the_bottom_and_its_push_stops_at_the_first_refusal() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry three times", &[THREE_RETRIES]);
    let second = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    let third = world.propose_with(&["-m", "Add a licence", "--new"], &[("LICENSE", "MIT\n")]).unwrap();
    let refuse_second = format!("! grep -q {}", second.branch());
    write_script(&world.path("payments.git/hooks/pre-receive"), &refuse_second);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    eventually("the diff", || window.is_enabled(PUSH).then_some(()));
    window.click("Add a licence");
    window.click("Read “Take notes” first");
    window.shows_in("h1", "Take notes");
    eventually("the diff", || window.is_enabled("Push 2 cards").then_some(()));
    window.click("Add a licence");
    window.click("Push 3 cards");

    window.shows_in("[role=alert]", "The push stopped at “Take notes”, after 1 card went out.");
    window.screenshot("stack-stopped");
    let pushed = [&first, &second, &third].map(|card| world.remote_tip(card.branch()).is_some());
    assert_eq!(pushed, [true, false, false]);

    window.click("Unstack");
    window.shows_in(".facts", "Version 2");
    window.lacks(".builds-on");
}

#[test]
fn catching_up_moves_the_checkout_to_the_merge_and_keeps_later_edits() {
    let world = World::with_gitea().linked();
    world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().merge(1);
    world.write(NOTES.0, NOTES.1);
    world.sync();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows("differs from what was merged, in 1 file");
    window.screenshot("catch-up");
    window.click("Catch up");

    window.shows("has caught up with main");
    window.shows("keeps the edits in 1 file");
    window.shows_in(".command", "git reset");
    window.screenshot("caught-up");
    assert_eq!(Some(world.git(&["rev-parse", "HEAD"])), world.remote_tip("main"));
    assert_eq!(world.git(&["status", "--porcelain"]), "?? NOTES.md");
}

#[test]
fn edits_from_before_the_agent_began_are_left_out_in_one_click() {
    let world = World::with_bare_remote().linked();
    world.write(NOTES.0, NOTES.1);
    sleep(Duration::from_millis(50));
    let mut agent = world.mcp("Codex");
    sleep(Duration::from_millis(50));
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let card = Card(agent.call("publish_changes", json!({ "message": "Retry three times" })).unwrap());
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Overview");
    window.shows_in("[aria-label=Findings]", "edited before the agent began");
    window.screenshot("earlier-edits");
    window.click("Leave out earlier edits");
    window.click("1 file left out");
    window.shows_in("[aria-label='Left out']", NOTES.0);
    window.click(PUSH);

    window.shows("Published to");
    let range = format!("origin/main..origin/{}", card.branch());
    assert_eq!(world.colleague_git(&["diff", "--name-only", &range]), THREE_RETRIES.0);
    assert_eq!(fs::read_to_string(world.clone_path().join(NOTES.0)).unwrap(), NOTES.1);
}

#[test]
fn a_versions_note_can_become_the_message_and_dropped_lines_are_shown() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry three times", &[THREE_RETRIES]);
    world.request_changes(&first, "Make it five, and say why").unwrap();
    world.propose("Retry five times", &[FIVE_RETRIES, NOTES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in("h1", "Retry three times");
    window.click("Note: Retry five times");
    window.shows_in(".version-note", "Retry five times");
    window.screenshot("version-note");
    window.click("Use as the message");
    window.shows_in("h1", "Retry five times");
    window.click(PUSH);
    window.shows("Published to");

    fs::remove_file(world.clone_path().join(NOTES.0)).unwrap();
    world.propose_with(&["-m", "Drop the notes", "--change-set", first.change_set()], &[]).unwrap();
    window.click("Show the new version");
    window.click("1 finding to confirm");
    window.shows_in("[aria-label=Findings] .excerpt", "-Prices are in cents.");
    window.screenshot("dropped-lines");
    window.click("Reword");
    assert_eq!(window.value("Commit message"), "Drop the notes");
}
