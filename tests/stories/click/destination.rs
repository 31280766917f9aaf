//! The destination is still the linked one, and still takes the owner's push.

use std::fs;

use countersign_tests::{Code, World, write_script};

use super::{FIVE_RETRIES, THREE_RETRIES, assert_click_refused, assert_refused, propose_retries};

fn fork(world: &World) -> String {
    let fork = world.path("fork.git").to_str().unwrap().to_owned();
    world.git(&["clone", "--bare", &world.remote_url(), &fork]);
    fork
}

#[test]
fn a_push_url_that_differs_from_the_fetch_url_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let fork = fork(&world);
    let origin = world.remote_url();
    let config = fs::read_to_string(world.clone_path().join(".git/config")).unwrap();

    for redirection in [
        format!("[remote \"origin\"]\npushurl = {fork}"),
        format!("[remote \"origin\"]\npushurl = {origin}\npushurl = {fork}"),
        format!("[remote \"origin\"]\nurl = {fork}"),
        format!("[url \"{fork}\"]\npushInsteadOf = {origin}"),
        format!("[url \"{fork}\"]\ninsteadOf = {origin}"),
    ] {
        world.write(".git/config", format!("{config}{redirection}\n"));
        assert_click_refused(&world, &card, Code::RemoteMismatch);
    }

    assert!(!world.refs_of(&fork).contains_key(&card.full_branch()));
    world.write(".git/config", config);
    world.assert_click_publishes(&card);
}

#[test]
fn a_remote_that_was_pointed_elsewhere_or_removed_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);

    world.git(&["remote", "set-url", "origin", &fork(&world)]);
    assert_click_refused(&world, &card, Code::RemoteMismatch);

    world.git(&["remote", "remove", "origin"]);
    assert_click_refused(&world, &card, Code::RemoteMismatch);
}

#[test]
fn another_spelling_of_the_same_repository_is_no_mismatch() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.git(&["remote", "set-url", "--push", "origin", world.remote_url().trim_end_matches(".git")]);

    world.assert_click_publishes(&card);
}

#[test]
fn write_access_removed_after_the_card_was_drawn_is_refused() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.forge().set_write_access(false);

    assert_click_refused(&world, &card, Code::PermissionDenied);

    assert_eq!(world.show(&card).each("gates", "state")[0], "failed");
    assert_eq!(world.forge().pull_requests(), []);
}

#[test]
fn an_archived_repository_is_refused() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.forge().archive();

    assert_click_refused(&world, &card, Code::PermissionDenied);
}

#[test]
fn another_repository_under_the_same_name_is_refused() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.forge().replace_repository();
    world.git(&["push", "--force", "origin", "main"]);

    assert_click_refused(&world, &card, Code::DestinationChanged);
}

#[test]
fn a_renamed_repository_is_refused_until_the_clone_is_linked_again() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    let renamed = world.forge().rename();

    assert_click_refused(&world, &card, Code::DestinationChanged);

    world.git(&["remote", "set-url", "origin", &renamed]);
    world.link();
    world.assert_click_publishes(&card);
}

#[test]
fn a_revision_never_lands_on_a_closed_pull_request() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    world.forge().close(1);

    assert_refused(&world, Code::PullRequestClosed, || world.approve(&second));
}

#[test]
fn a_pull_request_that_is_gone_is_not_taken_for_a_network_failure() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().allow_pull_requests(false);

    assert_click_refused(&world, &world.revise(&first, &[FIVE_RETRIES]), Code::PullRequestClosed);
}

#[test]
fn a_rule_of_the_remote_is_passed_on_in_its_own_words() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let hook = world.path("payments.git/hooks/pre-receive");
    write_script(&hook, "echo 'No pushes on Fridays'; exit 1");

    let refusal = assert_click_refused(&world, &card, Code::PushRejected);

    assert!(refusal.message.contains("No pushes on Fridays"), "{refusal:?}");
    fs::remove_file(hook).unwrap();
    world.assert_click_publishes(&card);
}

#[test]
fn a_remote_that_cannot_be_reached_is_refused_until_it_is_back() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let before = world.remote_refs();

    fs::rename(world.remote_url(), world.path("unplugged")).unwrap();
    assert_eq!(world.approve(&card).unwrap_err().code, Code::Unreachable);
    fs::rename(world.path("unplugged"), world.remote_url()).unwrap();

    assert_eq!(world.remote_refs(), before);
    world.assert_click_publishes(&card);
}
