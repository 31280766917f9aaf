//! The branch goes to the owner's fork, and the pull request to the repository that it was forked from.

use countersign_tests::{Card, Code, StandIn, World};
use serde_json::json;

use super::*;

on_every_provider!(
    a_fork_opens_its_pull_request_upstream,
    a_branch_of_the_same_name_upstream_is_not_taken_for_the_forks,
    only_the_forks_parent_can_be_its_upstream,
    an_upstream_writers_review_is_answered,
);

/// Links the clone with a fork as `origin` and read-only access to upstream. Returns the fork's URL.
fn link_fork(world: &World) -> String {
    let forge = world.forge();
    let fork = world.forge().fork();
    forge.set_write_access(false);
    world.git(&["remote", "rename", "origin", "upstream"]);
    world.git(&["remote", "add", "--fetch", "origin", &fork]);
    world.add_account(forge.token()).unwrap();
    world.link_with(&["--upstream", forge.repository()]);
    fork
}

fn a_fork_opens_its_pull_request_upstream(world: World) {
    let fork = link_fork(&world);
    let upstream = world.remote_refs();
    let mut expected = world.refs_of(&fork);

    let first = world.publish("Retry three times", &[THREE_RETRIES]);

    let opened = only_pull_request(&world);
    assert!(opened.draft && opened.head == first.branch(), "{opened:?}");
    assert_eq!(first["pull_request"]["url"], opened.url);
    assert_eq!(world.remote_refs(), upstream);

    // The target is upstream's, which the fork's own main does not follow.
    let moved = world.colleague_pushes_to("main", &[NOTES]);
    world.sync();
    let updated = world.approve(&Card(owner(&world, &["update", first.id()]).unwrap())).unwrap();
    assert_eq!((updated.state(), updated.text("base_oid")), ("published", &*moved));
    expected.insert(first.full_branch(), updated.oid().into());
    assert_eq!(world.refs_of(&fork), expected);

    world.forge().merge(opened.number);
    assert_eq!(after_sync(&world, &first)["change_set_state"], "merged");
}

fn a_branch_of_the_same_name_upstream_is_not_taken_for_the_forks(world: World) {
    link_fork(&world);
    let card = propose_retries(&world);
    world.git(&["push", "upstream", &format!("main:{}", card.full_branch())]);
    world.colleague_pushes_to(card.branch(), &[NOTES]);
    let theirs = world.forge().open_by_hand(card.branch());

    let published = world.approve(&card).unwrap();

    assert_eq!(published["pull_request"]["number"], theirs + 1, "{:#}", published.0);
    assert_eq!(world.forge().pull_requests()[1].author, world.forge().login());
}

fn only_the_forks_parent_can_be_its_upstream(world: World) {
    let fork = world.forge().fork();
    world.add_account(world.forge().token()).unwrap();

    let backwards = owner(&world, &["link", ".", "--upstream", path_of(&world, &fork)]).unwrap_err();

    assert_explains(&backwards, Code::InvalidArgument, "is not a fork of");
}

fn an_upstream_writers_review_is_answered(world: World) {
    link_fork(&world);
    let forge = world.forge();
    world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("");
    world.set_runner("echo Noted", &[]);

    forge.review(&forge.add_member("bo", "read").login, 1, "No", ("src/limits.rs", "No"));
    world.sync();
    assert!(world.runs().is_empty());

    forge.review(&forge.add_writer().login, 1, "One name", ("src/limits.rs", "Why?"));
    assert_eq!(world.only_waiting_card().text("reply"), "Noted");
}

#[test]
fn on_github_a_fine_grained_token_cannot_link_a_fork_of_another_owners_repository() {
    let forge = StandIn::github();
    let world = world_on(&forge);
    link_fork(&world);
    world.add_account(&forge.token_with(json!({ "permissions": ["contents", "pull_requests"] }))).unwrap();

    let refusal = owner(&world, &["link", ".", "--upstream", forge.repository()]).unwrap_err();

    assert_explains(&refusal, Code::AuthFailed, "covers one owner");
}
