//! Promise 5, each effect happens once: whatever dies, fails or fills up on the way.

mod concurrency;
mod crash;
mod disk;
mod isolation;
mod journal;
mod log;
mod matrix;
mod model;
mod network;
mod recovery;
mod sequences;

use std::{fs::File, path::PathBuf};

use countersign_tests::{
    Card, World, files_under,
    forge::{Gitea, Relay},
};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const NOTES: (&str, &str) = ("NOTES.md", "The bank is busiest at noon.\n");

/// Request names, as the relay names them.
const PUSH: &str = "POST git-receive-pack";
const OPEN: &str = "POST pulls";
const LOOK_UP: &str = "GET pulls";

fn behind_relay() -> (World, Relay) {
    let (gitea, relay) = Gitea::behind_relay();
    (World::with_forge(gitea).linked(), relay)
}

fn propose_retries(world: &World) -> Card {
    world.propose("Retry three times", &[THREE_RETRIES])
}

/// Proposes a file that no other task has touched, as a new change set.
fn propose_task(world: &World) -> Card {
    let path = format!("tasks/{}", fastrand::u64(..));
    world.propose_with(&["-m", "Add a task", "--new"], &[(&path, "to do\n")]).unwrap()
}

fn click(card: &Card) -> [&str; 5] {
    ["owner", "approve", card.id(), "--digest", card.digest()]
}

fn journal_path(world: &World) -> PathBuf {
    world.home().join("journal.db")
}

/// Waits for any `git push` that has outlived its publisher. It holds the destination's lock until it ends.
fn wait_for_orphans(world: &World) {
    for lock in files_under(&world.home().join("locks")) {
        File::open(lock).unwrap().lock().unwrap();
    }
}

fn pull_requests_of(world: &World, card: &Card) -> usize {
    world.forge().pull_requests().iter().filter(|pull| pull.head == card.branch()).count()
}

/// Returns the current card, after asserting that its state matches the forge's.
#[track_caller]
fn verified_card(world: &World, card: &Card) -> Card {
    let now = world.show(card);
    if !matches!(now.state(), "publishing" | "uncertain") {
        let pushed = world.remote_tip(card.branch()).as_deref() == Some(card.oid());
        assert_eq!(pushed, now.state() != "pending", "{:#}", now.0);
    }
    if now.state() == "published" {
        assert_eq!(pull_requests_of(world, card), 1);
    }
    now
}

/// Asserts that there is one branch at the pinned commit, one pull request, and one record of each.
#[track_caller]
fn assert_published_once(world: &World, card: &Card) {
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    assert_recorded_once(world, card);
}

#[track_caller]
fn assert_recorded_once(world: &World, card: &Card) {
    let now = world.show(card);
    assert_eq!(now.state(), "published", "{:#}", now.0);
    assert!(now["last_refusal"].is_null(), "{:#}", now.0);
    assert_eq!(now.each("receipts", "kind"), ["commit", "branch", "push", "pull_request"]);
    assert_eq!(pull_requests_of(world, card), 1);
    let events = world.events();
    for (kind, of) in
        [("pushed", "proposal_id"), ("published", "proposal_id"), ("pull_request_opened", "change_set_id")]
    {
        let count = events.iter().filter(|event| event["kind"] == kind && event[of] == card[of]).count();
        assert_eq!(count, 1, "{kind}");
    }
}

/// Finishes with `owner sync` alone, unless the card says that nothing was begun.
#[track_caller]
fn recover(world: &World, card: &Card) {
    if verified_card(world, card).state() == "pending" {
        world.approve(card).unwrap();
    } else {
        world.sync();
    }
    assert_published_once(world, card);
}

/// Abandons the change set, so that later syncs in the same world skip it.
fn abandon(world: &World, card: &Card) {
    world.cli(&["owner", "abandon", card.id()]).unwrap();
}
