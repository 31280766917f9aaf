//! Approvals that succeed.

use countersign_tests::{Card, World};
use serde_json::json;

use super::{FIVE_RETRIES, NOTES, THREE_RETRIES, propose_retries};

#[test]
fn on_gitea_one_branch_and_one_draft_pull_request_appear() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    let mut expected = world.remote_refs();
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let message = json!({ "message": "Retry three times\n\nThe bank is often busy at noon." });
    let card = Card(world.mcp("claude").call("publish_changes", message).unwrap());
    assert_eq!(world.remote_refs(), expected);

    let published = world.assert_click_publishes(&card);

    expected.insert(format!("refs/heads/countersign/change-set-{}", card.change_set()), card.oid().into());
    assert_eq!(world.remote_refs(), expected);
    let [opened] = &forge.pull_requests()[..] else { panic!("{:?}", forge.pull_requests()) };
    assert!(opened.draft && opened.open);
    assert_eq!((&*opened.head, &*opened.base, &*opened.author), (card.branch(), "main", forge.login()));
    assert_eq!(opened.title, "WIP: Retry three times");
    assert!(opened.body.starts_with("The bank is often busy at noon."), "{opened:?}");
    assert_eq!(card["pull_request_text"], json!({ "title": opened.title, "body": opened.body }));
    assert_eq!(published["pull_request"], json!({ "number": 1, "url": opened.url, "draft": true }));
    assert_eq!(published.each("receipts", "kind"), ["commit", "branch", "push", "pull_request"]);
    let compare = format!("{}/{}/compare/main...{}", forge.url(), forge.repository(), card.branch());
    assert_eq!(published["compare_url"], compare);
    let credits = "--format=%an, %(trailers:key=Assisted-by,valueonly,separator=), %(trailers:key=Countersign-Change-Set,valueonly)";
    assert_eq!(
        world.colleague_git(&["log", "-1", credits, card.oid()]),
        format!("Owner, claude, {}", card.change_set())
    );
}

#[test]
fn a_revision_fast_forwards_the_branch_and_keeps_the_pull_request() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let opened = world.forge().pull_requests();
    let revision = ["-m", "Make it five", "--change-set", first.change_set()];

    let second = world.assert_click_publishes(&world.propose_with(&revision, &[FIVE_RETRIES]).unwrap());

    assert_eq!(world.colleague_git(&["rev-parse", &format!("{}^", second.oid())]), first.oid());
    assert_eq!(world.forge().pull_requests(), opened);
    assert_eq!(second["pull_request"], first["pull_request"]);
}

#[test]
fn the_task_after_a_squash_merge_does_not_repeat_the_merged_work() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().merge(1);
    world.sync();

    let next = world.publish("Take notes", &[NOTES]);

    assert_eq!(world.show(&first)["change_set_state"], "merged");
    assert_eq!(next.paths(), ["NOTES.md"]);
    assert_eq!(next["pull_request"]["number"], 2);
}

#[test]
fn a_plain_remote_gets_the_branch_and_needs_no_account() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let mut expected = world.remote_refs();

    let published = world.assert_click_publishes(&card);

    expected.insert(card.full_branch(), card.oid().into());
    assert_eq!(world.remote_refs(), expected);
    assert_eq!(published.each("receipts", "kind"), ["commit", "branch", "push"]);
    assert!(published["pull_request"].is_null() && published["compare_url"].is_null());
}

#[test]
fn every_card_of_the_sample_can_be_published() {
    let world = World::empty();
    let sample = world.cli(&["owner", "sample"]).unwrap();
    let remote = sample["remote_url"].as_str().unwrap();
    let cards = world.list();
    let mut expected = world.refs_of(remote);
    assert!(cards.len() > 1);

    for card in &cards {
        let published = world.approve_confirming_all(card).unwrap();
        assert_eq!(published.state(), "published");
        expected.insert(card.full_branch(), card.oid().into());
        assert_eq!(world.refs_of(remote), expected);
    }

    assert_eq!(world.cli(&["owner", "sample"]).unwrap()["repository_id"], sample["repository_id"]);
    assert_eq!(world.list().len(), cards.len());
}

#[test]
fn the_note_of_a_rejection_reaches_the_agent() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let before = world.remote_refs();

    world.reject(&card, "Back off between the tries.").unwrap();

    let read = world.mcp("claude").call("read_change_set", json!({ "change_set_id": card.change_set() }));
    let read = Card(read.unwrap());
    assert_eq!((read.state(), read.text("note")), ("rejected", "Back off between the tries."));
    assert_eq!(world.remote_refs(), before);
}
