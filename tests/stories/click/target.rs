//! The target branch moves between the card and the click.

use countersign_tests::{Code, World};

use super::{FIVE_RETRIES, NOTES, assert_click_refused, propose_retries};

#[test]
fn a_target_that_moved_in_other_files_goes_through() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let theirs = world.colleague_pushes_to("main", &[NOTES]);

    world.assert_click_publishes(&card);

    assert_eq!(world.remote_tip("main"), Some(theirs));
}

#[test]
fn a_target_that_moved_in_the_same_file_is_refused_and_the_card_redrawn() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.colleague_pushes_to("main", &[FIVE_RETRIES]);

    let refusal = assert_click_refused(&world, &card, Code::TargetMoved);

    assert!(refusal.message.contains("src/limits.rs"), "{refusal:?}");
    let redrawn = world.show(&card);
    assert_eq!(redrawn.each("gates", "text")[1], "Conflicts with main in src/limits.rs");
    world.assert_click_publishes(&redrawn);
}

#[test]
fn a_background_fetch_does_not_count_as_the_owner_having_seen_the_move() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.colleague_pushes_to("main", &[FIVE_RETRIES]);
    world.sync();

    assert_eq!(world.show(&card).each("gates", "state")[1], "failed");
    assert_click_refused(&world, &card, Code::TargetMoved);
}

#[test]
fn a_conflict_with_no_path_in_common_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Start a guide", &[("guide/index.md", "# Guide\n")]);
    world.colleague_pushes_to("main", &[("guide", "A file, where the change has a folder\n")]);

    assert_click_refused(&world, &card, Code::TargetMoved);
}

#[test]
fn an_exact_target_may_not_move_at_all() {
    let world = World::with_bare_remote().linked();
    world.set_policy(r#"target = "exact""#).unwrap();
    let card = propose_retries(&world);
    world.colleague_pushes_to("main", &[NOTES]);

    assert_click_refused(&world, &card, Code::TargetMoved);
}

#[test]
fn a_commit_that_was_taken_off_the_target_does_not_ride_back_in() {
    let world = World::with_bare_remote().linked();
    world.colleague_pushes_to("main", &[NOTES]);
    world.git(&["pull"]);
    let card = propose_retries(&world);
    world.colleague_git(&["push", "--force", "origin", "origin/main^:refs/heads/main"]);

    assert_click_refused(&world, &card, Code::BaseNotOnTarget);
    assert_click_refused(&world, &world.show(&card), Code::BaseNotOnTarget);
}
