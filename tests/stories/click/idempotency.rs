//! A second click on the same card. The `faults` tests have the rest of promise 5.

use std::fs;

use countersign_tests::{Card, Code, World};

use super::{NOTES, before_next_git, countersign_call, propose_retries};

fn click_and_die(world: &World, card: &Card) {
    let click = ["owner", "approve", card.id(), "--digest", card.digest()];
    assert_eq!(world.output(world.countersign().args(click), "").status.code(), None);
}

#[track_caller]
fn assert_published_once(world: &World, card: &Card) {
    let card = world.show(card);
    assert_eq!(card.state(), "published", "{:#}", card.0);
    assert_eq!(card.each("receipts", "kind"), ["commit", "branch", "push", "pull_request"]);
    assert_eq!(world.forge().pull_requests().len(), 1);
    let events = world.events();
    for kind in ["pushed", "pull_request_opened"] {
        assert_eq!(events.iter().filter(|event| event["kind"] == kind).count(), 1, "{kind}");
    }
}

#[test]
fn a_publisher_that_dies_before_its_push_is_finished_by_the_next_click() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    before_next_git(&world, "push", "kill -9 $PPID; exit");
    click_and_die(&world, &card);
    assert_eq!(world.remote_tip(card.branch()), None);

    world.assert_click_publishes(&card);

    assert_published_once(&world, &card);
}

#[test]
fn clicking_a_published_card_again_does_not_bring_back_its_deleted_branch() {
    let world = World::with_bare_remote().linked();
    let card = world.assert_click_publishes(&propose_retries(&world));
    world.colleague_git(&["push", "origin", "--delete", card.branch()]);

    assert_eq!(world.approve(&card).unwrap().state(), "published");
    world.sync();

    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn a_pull_request_that_is_owed_is_opened_by_the_next_click() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.forge().allow_pull_requests(false);

    let pushed = world.approve(&card).unwrap();

    assert_eq!(pushed.state(), "pushed");
    assert_eq!(pushed["last_refusal"]["code"], Code::PullRequestRefused.to_string());
    assert!(pushed.text("compare_url").ends_with(card.branch()));
    world.forge().allow_pull_requests(true);
    world.assert_click_publishes(&card);
    assert_published_once(&world, &card);
}

#[test]
fn nothing_is_composed_on_a_change_set_while_it_is_being_pushed() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.write(NOTES.0, NOTES.1);
    before_next_git(&world, "push", &countersign_call(&world, "propose -m Later"));

    let published = world.assert_click_publishes(&card);

    let answer: serde_json::Value =
        serde_json::from_slice(&fs::read(world.path("answer.json")).unwrap()).unwrap();
    assert_eq!(answer["error"]["code"], Code::Busy.to_string());
    assert!(published["newer_proposal_id"].is_null());
}
