//! Approving and rejecting a card, and what is shown when a push is slow or refused.

use std::fs;

use countersign_tests::{
    World,
    window::{Desktop, Window},
    write_file, write_script,
};
use serde_json::json;

use crate::{PUSH, THREE_RETRIES, propose_task};

#[test]
fn a_refusal_says_what_to_do_and_the_same_card_goes_through_once_that_is_done() {
    let world = World::with_gitea().linked();
    let card = world.propose("Retry three times\n\nOne timeout should not lose an order.", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Ready to push");
    let before = world.remote_refs();
    world.forge().set_write_access(false);

    window.click(PUSH);

    window.shows_in("[role=alert]", "Nothing was pushed.");
    assert_eq!(world.show(&card)["last_refusal"]["code"], "permission_denied");
    window.shows_in("[role=alert]", world.show(&card)["last_refusal"]["hint"].as_str().unwrap());
    window.screenshot("refusal");
    assert_eq!(world.remote_refs(), before);

    world.forge().set_write_access(true);
    window.click(PUSH);
    window.shows("Draft pull request #1");
    window.lacks("[role=alert]");
}

/// Returns a world whose remote holds each push until the file `go-on` exists.
fn with_slow_remote() -> World {
    let world = World::with_bare_remote().linked();
    let hold =
        format!("until [ -e '{}' ] || [ ! -e \"$0\" ]; do sleep 0.05; done", world.path("go-on").display());
    write_script(&world.path("payments.git/hooks/pre-receive"), &hold);
    world
}

#[test]
fn the_next_card_can_be_read_and_pushed_while_the_last_push_is_under_way() {
    let world = with_slow_remote();
    let cards = ["Take notes", "Retry"].map(|title| propose_task(&world, title));
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Retry");
    window.click(PUSH);
    window.shows_in(".progress [aria-current=step]", "Pushing the branch");

    window.click("Take notes");
    window.shows_in("h1", "Take notes");
    window.click(PUSH);
    window.shows_in(".progress [aria-current=step]", "Rechecking");
    write_file(&world.path("go-on"), "");

    window.shows("Published to");
    assert_eq!(cards.map(|card| world.show(&card).state().to_owned()), ["published"; 2]);
}

#[test]
fn a_push_that_is_refused_after_the_owner_has_gone_on_is_pointed_out() {
    let world = with_slow_remote();
    let hook = world.path("payments.git/hooks/pre-receive");
    write_script(&hook, &format!("{}\necho Frozen until Monday; exit 1", fs::read_to_string(&hook).unwrap()));
    for title in ["Take notes", "Retry"] {
        propose_task(&world, title);
    }
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click(PUSH);
    window.shows_in(".progress [aria-current=step]", "Pushing the branch");
    window.click("Take notes");
    window.shows_in("h1", "Take notes");

    write_file(&world.path("go-on"), "");

    window.shows_in(".missed-refusals", "“Retry” was not published.");
    window.screenshot("missed-refusal");
    window.click("Show why");
    window.shows("Frozen until Monday");
    window.lacks(".missed-refusals .notice");
}

#[test]
fn a_slow_push_shows_how_far_it_has_come() {
    let world = with_slow_remote();
    world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click(PUSH);

    window.shows_in(".progress [aria-current=step]", "Pushing the branch");
    window.screenshot("pushing");
    assert!(!window.is_enabled(PUSH) && !window.is_enabled("Reject"));
    write_file(&world.path("go-on"), "");
    window.shows("Published to");
}

#[test]
fn a_pull_request_that_is_owed_stays_on_the_card_until_it_is_opened() {
    let world = World::with_gitea().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    world.forge().allow_pull_requests(false);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click(PUSH);

    window.shows("The pull request is not open yet.");
    window.screenshot("owed");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    world.forge().allow_pull_requests(true);
    window.click("Open the pull request");
    window.shows("Draft pull request #1");
}

#[test]
fn the_agent_reads_the_note_of_a_rejection_which_can_be_undone() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Reject");
    window.fill("Note for the agent", "Make it five");
    window.screenshot("reject");
    window.click("Reject this version");

    window.shows_in("[aria-label='With the agent']", "Retry three times");
    let read =
        world.mcp("Codex").call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap();
    assert_eq!((&read["state"], &read["note"]), (&json!("rejected"), &json!("Make it five")));
    assert_eq!(world.remote_tip(card.branch()), None);
    window.shows("You rejected this version.");
    window.screenshot("rejected");

    window.click("Undo the rejection");
    window.click(PUSH);
    window.shows("Published to");
}

#[test]
fn a_finding_starts_unticked_and_holds_the_push_until_it_is_ticked() {
    let world = World::with_bare_remote().linked();
    world.set_policy("confirm = ['migrations/**']").unwrap();
    let card =
        world.propose("Drop old carts", &[("migrations/002.sql", "DROP TABLE carts;\n"), THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Confirm 1 finding first");
    window.screenshot("finding");
    assert!(!window.is_enabled(PUSH));

    window.click("1 finding to confirm");
    window.tick("migrations/002.sql");
    window.shows("1 finding, confirmed by you");
    window.click(PUSH);

    window.shows("Published to");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}

#[test]
fn a_diff_that_did_not_load_cannot_be_pushed() {
    let world = World::with_bare_remote().linked();
    world.propose("Retry three times", &[THREE_RETRIES]);
    let store = world.store();
    fs::rename(&store, world.path("moved")).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in("[role=alert]", "The diff did not load.");
    assert!(!window.is_enabled(PUSH));

    fs::rename(world.path("moved"), &store).unwrap();
    window.click("Try again");
    window.shows_in(".line.added", "= 3;");
    assert!(window.is_enabled(PUSH));
}
