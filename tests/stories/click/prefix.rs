//! A branch that is in the way of the prefix.

use countersign_tests::{Code, World};

use super::{FIVE_RETRIES, NOTES, assert_click_refused, assert_refused, propose_retries};

fn set_prefix(world: &World, prefix: &str) {
    world.cli(&["owner", "commits", world.repository_id(), "--branch-prefix", prefix]).unwrap();
}

#[test]
fn a_branch_named_like_the_prefix_says_to_change_the_prefix_and_the_card_then_goes_out() {
    for world in [World::with_bare_remote().linked(), World::with_gitea().linked()] {
        world.git(&["push", "origin", "main:countersign"]);
        let card = propose_retries(&world);
        let unclicked = world.propose_with(&["--new", "-m", "Take notes"], &[NOTES]).unwrap();

        let refusal = assert_click_refused(&world, &card, Code::PushRejected);

        assert!(refusal.message.contains("has a branch named countersign,"), "{refusal:?}");
        assert!(refusal.hint.contains("--branch-prefix"), "{refusal:?}");
        assert_eq!(world.cli(&["doctor"]).unwrap_err().hint, refusal.hint);

        set_prefix(&world, "countersign-");
        assert_refused(&world, Code::StaleCard, || world.approve(&card));
        let published = world.assert_click_publishes(&world.show(&card));
        assert!(published.branch().starts_with("countersign-change-set-"));
        world.assert_click_publishes(&world.show(&unclicked));

        set_prefix(&world, "agents/");
        assert_eq!(world.revise(&published, &[FIVE_RETRIES]).branch(), published.branch());
    }
}

#[test]
fn a_branch_of_the_clone_is_in_the_way_of_a_native_publication() {
    let world = World::with_bare_remote();
    world.git(&["remote", "remove", "origin"]);
    world.git(&["branch", "bots"]);
    world.link();
    set_prefix(&world, "bots/review/");

    let refusal = world.approve(&propose_retries(&world)).unwrap_err();

    assert!(refusal.message.contains("has a branch named bots,"), "{refusal:?}");
}
