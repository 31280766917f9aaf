//! A change set's life, from the first click to its end.

use countersign_tests::{Card, Code, StandIn, World, eventually};
use serde_json::json;

use super::*;

on_every_provider!(
    the_click_opens_the_draft_that_the_card_showed,
    a_later_version_goes_to_the_same_pull_request,
    a_colleagues_commit_is_taken_in_on_the_same_pull_request,
    a_squash_merge_ends_the_change_set,
    a_merged_branch_that_was_deleted_is_not_brought_back,
    closing_ends_the_change_set,
    deleting_the_branch_ends_the_change_set,
    abandoning_leaves_the_pull_request_alone,
    lost_write_access_is_refused,
    an_archived_repository_is_refused,
    a_protected_branch_is_refused_in_the_providers_words,
);

fn the_click_opens_the_draft_that_the_card_showed(world: World) {
    world.link();
    let forge = world.forge();
    let mut expected = world.remote_refs();
    let card = world.propose("Retry three times\n\nThe bank is often busy at noon.", &[THREE_RETRIES]);

    let published = world.assert_click_publishes(&card);

    expected.insert(card.full_branch(), card.oid().into());
    assert_eq!(world.remote_refs(), expected);
    let opened = only_pull_request(&world);
    assert!(opened.draft && opened.open && opened.title.ends_with("Retry three times"), "{opened:?}");
    assert_eq!((&*opened.head, &*opened.base, &*opened.author), (card.branch(), "main", forge.login()));
    assert_eq!(card["pull_request_text"], json!({ "title": opened.title, "body": opened.body }));
    assert_eq!(published["pull_request"], json!({ "number": 1, "url": opened.url, "draft": true }));
    assert_eq!((&published["private"], &published["last_refusal"]), (&json!(true), &json!(null)));
    assert_eq!(world.approve(&card).unwrap()["receipts"], published["receipts"]);
    assert_eq!(after_sync(&world, &card)["change_set_state"], "open");
    assert_eq!(only_pull_request(&world), opened);
}

fn a_later_version_goes_to_the_same_pull_request(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let opened = only_pull_request(&world);

    let second = world.assert_click_publishes(&world.revise(&first, &[FIVE_RETRIES]));

    assert_eq!(world.colleague_git(&["rev-parse", &format!("{}^", second.oid())]), first.oid());
    assert_eq!(second["pull_request"], first["pull_request"]);
    assert_eq!(only_pull_request(&world), opened);
}

fn a_colleagues_commit_is_taken_in_on_the_same_pull_request(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    let theirs = world.colleague_pushes_to(first.branch(), &[NOTES]);
    assert_click_refused(&world, &second, Code::BranchMoved, "branch");

    let third = world.assert_click_publishes(&Card(owner(&world, &["take-in", second.id()]).unwrap()));

    assert_eq!(world.colleague_git(&["rev-parse", &format!("{}^", third.oid())]), theirs);
    assert!(only_pull_request(&world).open);
}

fn a_squash_merge_ends_the_change_set(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().merge(1);

    assert_eq!(after_sync(&world, &first)["change_set_state"], "merged");

    let next = world.publish("Take notes", &[NOTES]);
    assert_ne!(next.change_set(), first.change_set());
    assert_eq!(next.paths(), ["NOTES.md"]);
    assert_eq!(next["pull_request"]["number"], 2);
}

fn a_merged_branch_that_was_deleted_is_not_brought_back(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    world.forge().merge_and_delete_branch(1);

    assert_eq!(world.approve(&second).unwrap_err().code, Code::PullRequestClosed);

    assert_eq!(after_sync(&world, &first)["change_set_state"], "merged");
    assert_eq!(world.remote_tip(first.branch()), None);
    assert!(!only_pull_request(&world).open);
}

fn closing_ends_the_change_set(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().close(1);

    assert_eq!(after_sync(&world, &first)["change_set_state"], "closed");

    assert_ne!(world.publish("Retry five times", &[FIVE_RETRIES]).branch(), first.branch());
    assert_eq!(world.remote_tip(first.branch()).as_deref(), Some(first.oid()));
}

fn deleting_the_branch_ends_the_change_set(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.colleague_git(&["push", "origin", "--delete", first.branch()]);
    eventually("the provider to close it", || (!only_pull_request(&world).open).then_some(()));

    assert_eq!(after_sync(&world, &first)["change_set_state"], "closed");
    assert_eq!(world.remote_tip(first.branch()), None);
}

fn abandoning_leaves_the_pull_request_alone(world: World) {
    world.link();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    let before = (world.remote_refs(), only_pull_request(&world));

    owner(&world, &["abandon", card.id()]).unwrap();

    assert_eq!(after_sync(&world, &card)["change_set_state"], "abandoned");
    assert_eq!((world.remote_refs(), only_pull_request(&world)), before);
}

fn lost_write_access_is_refused(world: World) {
    world.link();
    let card = propose_retries(&world);
    world.forge().set_write_access(false);

    assert_click_refused(&world, &card, Code::PermissionDenied, "no write access");

    world.forge().set_write_access(true);
    world.assert_click_publishes(&card);
}

fn an_archived_repository_is_refused(world: World) {
    world.link();
    let card = propose_retries(&world);
    world.forge().archive();

    assert_click_refused(&world, &card, Code::PermissionDenied, "archived");
}

fn a_protected_branch_is_refused_in_the_providers_words(world: World) {
    world.link();
    world.forge().protect("countersign/*");

    assert_click_refused(&world, &propose_retries(&world), Code::PushRejected, "rotected");
}

#[test]
fn on_gitlab_write_access_counts_however_it_was_granted() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge).linked();

    for membership in ["project", "group", "invited"] {
        forge.configure(json!({ "membership": membership }));
        let card = world.propose_with(&["-m", membership, "--new"], &[(membership, NOTES.1)]).unwrap();

        forge.set_role("read");
        assert_click_refused(&world, &card, Code::PermissionDenied, "no write access");
        forge.set_role("write");
        world.assert_click_publishes(&card);
    }
}
