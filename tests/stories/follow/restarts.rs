//! A crash or a lost answer, anywhere between a comment and its reply, repeats nothing.

use std::sync::mpsc;

use countersign_tests::forge::{Exchange, Gitea, Relay};

use super::*;

fn asked_to_rename() -> (World, Relay, Card) {
    let (gitea, relay) = Gitea::behind_relay();
    let world = World::with_forge(gitea).linked();
    let (card, ana) = publish_with_routing(&world, "handle = 'codex'");
    world.forge().comment(&ana, 1, "codex, rename RETRIES to ATTEMPTS");
    (world, relay, card)
}

#[test]
fn a_run_that_a_crash_cut_off_is_interrupted_and_only_the_owner_starts_it_again() {
    let (world, _relay, card) = asked_to_rename();
    world.hold_runner("echo 'pub const ATTEMPTS: u32 = 3;' > src/limits.rs");
    let (mut sync, mut server) = world.sync_until_run_waits();

    sync.kill().unwrap();
    sync.wait().unwrap();
    world.sync();
    world.release();
    world.sync();

    assert_eq!(run_states(&world), ["interrupted"]);
    assert_eq!(world.show(&card)["newer_proposal_id"], json!(null));
    assert_eq!(server.call("read_change_set", json!({})).unwrap_err().code, Code::AgentNotAllowed);
    latest_run_command(&world, "retry");
    assert!(patch(&world, &world.only_waiting_card()).contains("+pub const ATTEMPTS"));
}

#[test]
fn a_reply_is_posted_once_whether_the_publisher_dies_before_or_after_it_arrives() {
    for arrives in [false, true] {
        let (world, relay, _) = asked_to_rename();
        let card = world.only_waiting_card();
        let (reached, posting) = mpsc::channel();
        let (unblock, blocked) = mpsc::channel::<()>();
        let blocked = std::sync::Mutex::new(blocked);
        relay.intercept(move |request| {
            if request.name != "POST comments" {
                return request.forward();
            }
            reached.send(arrives.then(|| request.forward())).unwrap();
            let _ = blocked.lock().unwrap().recv();
            Vec::new()
        });
        let mut click = world
            .countersign()
            .args(["owner", "approve", card.id(), "--digest", card.digest(), "--json"])
            .spawn()
            .unwrap();
        posting.recv().unwrap();
        click.kill().unwrap();
        click.wait().unwrap();
        drop(unblock);

        // While the lookup of the earlier attempt fails, nothing is posted and no comment starts a run.
        relay.intercept(|request| {
            if request.name == "GET reviews" && request.nth == 1 {
                Exchange::status(500)
            } else {
                request.forward()
            }
        });
        world.sync();
        assert_eq!(relay.count("POST comments"), 0);
        relay.pass_everything();
        world.sync();

        assert_eq!(
            (replies(&world, 1).len(), run_states(&world)),
            (1, vec!["succeeded".into()]),
            "{arrives}"
        );
        assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
        assert!(world.list().iter().all(|card| card.state() == "published"));
    }
}

#[test]
fn a_reply_that_is_refused_waits_on_a_card_of_its_own() {
    let (world, relay, _) = asked_to_rename();
    let version = world.only_waiting_card();
    relay.intercept(
        |request| if request.name == "POST comments" { Exchange::status(403) } else { request.forward() },
    );
    assert_eq!(world.approve(&version).unwrap().state(), "published");

    relay.pass_everything();
    let reply = world.only_waiting_card();

    assert_eq!(
        (reply.text("effect"), &reply["last_refusal"]["code"]),
        ("reply", &json!("permission_denied"))
    );
    assert_eq!(replies(&world, 1).len(), 0);
    world.approve(&reply).unwrap();
    assert_eq!(replies(&world, 1).len(), 1);
}

#[test]
fn a_pull_request_that_cannot_be_read_starts_no_run_until_the_owner_retries() {
    let (world, relay, _) = asked_to_rename();
    relay
        .intercept(|request| if request.name == "GET N" { Exchange::status(500) } else { request.forward() });

    world.sync();
    relay.pass_everything();
    world.sync();

    assert_eq!(
        (run_states(&world), &world.runs()[0]["failure"]["code"]),
        (vec!["not_started".into()], &json!("unreachable"))
    );
    assert!(replies(&world, 1).concat().starts_with("No run was started (unreachable). Gitea answered 500"));
    latest_run_command(&world, "retry");
    assert_eq!(world.only_waiting_card()["version"], 2);
}

#[test]
fn results_that_cannot_be_read_are_unknown_although_they_had_passed() {
    let (world, relay, card) = asked_to_rename();
    world.set_policy("").unwrap();
    world.forge().report(card.oid(), "test", true);
    world.sync();
    assert_eq!(world.show(&card)["discussion"]["ci"]["state"], "passed");

    relay.intercept(|request| {
        if request.name == "GET status" && request.nth == 2 {
            Exchange::status(500)
        } else {
            request.forward()
        }
    });
    world.sync();

    assert_eq!(world.show(&card)["discussion"]["ci"]["state"], "unknown");
}
