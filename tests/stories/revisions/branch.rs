//! The pull request's diff, after a colleague or the agent has changed the branch or the checkout.

use std::fs;

use countersign_tests::{Card, Code, World};

use super::steps::{LIMITS, Merge, colleague_rewrites, linked, merge, pushed_diff, refusal, to_confirm};

fn published() -> (World, Card) {
    let world = linked();
    let first = world.publish("Retry", &[(LIMITS, "3\n"), ("notes.txt", "draft\n")]);
    (world, first)
}

fn revised_diff(world: &World, card: &Card, limit: &str) -> Vec<String> {
    let next = world.revise(card, &[(LIMITS, &format!("{limit}\n"))]);
    assert!(to_confirm(&next).iter().all(|rule| rule.starts_with("local_commits")), "{:#}", next.0);
    pushed_diff(world, &next)
}

#[test]
fn a_file_that_a_colleague_deleted_stays_deleted() {
    let (world, first) = published();
    colleague_rewrites(&world, &first, &[&["rm", "notes.txt"], &["commit", "--message", "Tidy"]]);

    assert_eq!(revised_diff(&world, &first, "5"), ["src/limits.rs: 5"]);
    assert_eq!(revised_diff(&world, &first, "7"), ["src/limits.rs: 7"]);
}

#[test]
fn a_branch_that_a_colleague_updated_or_rebased_does_not_revert_the_target() {
    for update in [&["merge", "--no-edit", "origin/main"][..], &["rebase", "origin/main"]] {
        let (world, first) = published();
        world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
        colleague_rewrites(&world, &first, &[update]);

        assert_eq!(revised_diff(&world, &first, "5"), ["notes.txt: draft", "src/limits.rs: 5"]);
        world.git(&["pull", "--ff-only"]);
        assert_eq!(revised_diff(&world, &first, "7"), ["notes.txt: draft", "src/limits.rs: 7"]);
    }
}

#[test]
fn an_agent_that_pulls_the_branch_can_edit_a_colleagues_line_and_then_reset_to_the_target() {
    let (world, first) = published();
    world.colleague_pushes_to(first.branch(), &[(LIMITS, "4\n")]);
    world.sync();
    world.git(&["stash", "--include-untracked"]);
    world.git(&["pull", "origin", first.branch()]);
    assert_eq!(revised_diff(&world, &first, "5"), ["notes.txt: draft", "src/limits.rs: 5"]);

    world.git(&["reset", "origin/main"]);

    assert_eq!(revised_diff(&world, &first, "7"), ["notes.txt: draft", "src/limits.rs: 7"]);
}

#[test]
fn an_agent_that_rebases_keeps_its_resolution_of_a_conflict() {
    for theirs in ["README.md", LIMITS] {
        let world = linked();
        world.commit("Retry", &[(LIMITS, "3\n")]);
        let first = world.publish("Retry", &[]);
        world.colleague_pushes_to(first.branch(), &[("notes.txt", "theirs\n")]);
        world.colleague_pushes_to("main", &[(theirs, "2\n")]);
        world.sync();

        world.git(&["pull", "--rebase", "--strategy-option=theirs"]);

        assert_eq!(revised_diff(&world, &first, "5"), ["notes.txt: theirs", "src/limits.rs: 5"]);
    }
}

#[test]
fn a_checkout_that_goes_back_in_the_targets_history_does_not_revert_it() {
    let (world, first) = published();
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.git(&["pull", "--ff-only"]);
    revised_diff(&world, &first, "5");

    world.git(&["reset", "--keep", "HEAD~"]);

    assert_eq!(revised_diff(&world, &first, "7"), ["notes.txt: draft", "src/limits.rs: 7"]);
}

#[test]
fn reverting_everything_leaves_the_colleagues_work_once_the_owner_confirms() {
    let (world, first) = published();
    world.colleague_pushes_to(first.branch(), &[("theirs.txt", "theirs\n")]);
    world.sync();
    world.git(&["stash", "--include-untracked"]);

    let second = world.revise(&first, &[]);

    assert_eq!(second.each("findings", "path"), ["notes.txt", LIMITS]);
    assert_eq!(second.each("findings", "rule"), ["dropped", "dropped"]);
    assert_eq!(refusal(world.approve(&second)), Code::ConfirmationRequired);
    assert_eq!(pushed_diff(&world, &second), ["theirs.txt: theirs"]);
}

#[test]
fn a_file_that_the_target_took_in_does_not_count_as_dropped() {
    let (world, first) = published();
    world.colleague_pushes_to("main", &[("notes.txt", "draft\n")]);
    fs::remove_file(world.clone_path().join("notes.txt")).unwrap();
    world.git(&["pull", "--ff-only"]);

    assert_eq!(revised_diff(&world, &first, "5"), ["src/limits.rs: 5"]);
}

#[test]
fn editing_a_file_that_a_colleague_deleted_is_a_conflict() {
    let (world, first) = published();
    colleague_rewrites(&world, &first, &[&["rm", "notes.txt"], &["commit", "--message", "Tidy"]]);

    let again = ["-m", "Retry", "--change-set", first.change_set()];
    let conflict = world.propose_with(&again, &[("notes.txt", "final\n")]).unwrap_err();

    assert_eq!((conflict.code, conflict.message.contains("notes.txt")), (Code::Conflict, true));
}

#[test]
fn a_file_outside_the_paths_stays_out_until_it_is_named() {
    let world = linked();
    world.commit("Notes", &[("notes.txt", "draft\n")]);
    let first = world.propose_with(&["-m", "Retry", "src"], &[(LIMITS, "3\n")]).unwrap();
    assert_eq!(pushed_diff(&world, &first), ["src/limits.rs: 3"]);
    let revise = |path, files: &[_]| {
        world.propose_with(&["-m", "Retry", "--change-set", first.change_set(), path], files).unwrap()
    };

    let second = revise("src", &[(LIMITS, "5\n"), ("notes.txt", "final\n")]);
    assert_eq!(pushed_diff(&world, &second), ["src/limits.rs: 5"]);

    assert_eq!(pushed_diff(&world, &revise("notes.txt", &[])), ["notes.txt: final", "src/limits.rs: 5"]);
}

#[test]
fn a_second_task_outlives_the_squash_of_the_first() {
    let (world, first) = published();
    let docs = world.propose_with(&["-m", "Document", "--new"], &[("README.md", "Docs\n")]).unwrap();
    assert_eq!(pushed_diff(&world, &docs), ["README.md: Docs"]);
    merge(&world, &first, Merge::Squash);

    assert_eq!(pushed_diff(&world, &world.revise(&docs, &[("README.md", "More\n")])), ["README.md: More"]);

    world.git(&["add", "--all"]);
    world.git(&["pull", "--rebase", "--autostash"]);
    assert_eq!(pushed_diff(&world, &world.revise(&docs, &[("README.md", "Most\n")])), ["README.md: Most"]);
}
