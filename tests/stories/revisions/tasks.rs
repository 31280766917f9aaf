//! What a version holds once the branch, the target or another task has moved.

use std::fs;

use countersign_tests::Code;
use serde_json::json;

use super::steps::*;

#[test]
fn a_revision_stands_on_the_branch_and_keeps_a_colleagues_edits() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n"), ("notes.txt", "draft\n")]);
    let theirs = world.colleague_pushes_to(first.branch(), &[("notes.txt", "polished\n")]);
    world.sync();

    let second = world.revise(&first, &[("src/limits.rs", "5\n")]);

    assert_eq!(parents(&world, &second), theirs);
    assert_eq!(["src/limits.rs", "notes.txt"].map(|path| world.composed(&second, path)), ["5", "polished"]);
}

#[test]
fn a_conflict_names_its_file_and_is_resolved_by_taking_the_branch() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n")]);
    world.colleague_pushes_to(first.branch(), &[("src/limits.rs", "4\n")]);
    world.sync();

    let conflict =
        world.propose_with(&["-m", "Retry", "--change-set", first.change_set()], &[("src/limits.rs", "5\n")]);
    assert!(conflict.as_ref().unwrap_err().message.contains("src/limits.rs"));
    assert_eq!(refusal(conflict), Code::Conflict);

    world.git(&["fetch"]);
    world.git(&["reset", "--hard", &format!("origin/{}", first.branch())]);
    assert_eq!(world.composed(&world.revise(&first, &[("src/limits.rs", "5\n")]), "src/limits.rs"), "5");
}

#[test]
fn a_revision_after_pulling_the_target_is_a_merge_that_shows_only_its_own_files() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n")]);
    let target = world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.git(&["pull", "--ff-only"]);

    let second = world.revise(&first, &[("src/limits.rs", "5\n")]);

    assert_eq!(parents(&world, &second), format!("{} {target}", first.oid()));
    assert_eq!(second.paths(), ["src/limits.rs"]);
    assert_eq!(world.approve(&second).unwrap().state(), "published");
}

#[test]
fn a_checkout_behind_the_target_does_not_revert_it() {
    let world = linked();
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.sync();

    assert_eq!(world.propose("Retry", &[("src/limits.rs", "3\n")]).paths(), ["src/limits.rs"]);
}

#[test]
fn a_revision_can_take_back_a_published_file() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n"), ("notes.txt", "scratch\n")]);
    fs::remove_file(world.clone_path().join("notes.txt")).unwrap();

    assert_eq!(world.revise(&first, &[]).paths(), ["src/limits.rs"]);
}

#[test]
fn a_revision_limited_to_paths_keeps_what_was_published() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n")]);
    let only_readme = ["-m", "Retry", "--change-set", first.change_set(), "README.md"];

    let second =
        world.propose_with(&only_readme, &[("README.md", "Docs\n"), ("src/limits.rs", "5\n")]).unwrap();

    assert_eq!(["README.md", "src/limits.rs"].map(|path| world.composed(&second, path)), ["Docs", "3"]);
}

#[test]
fn the_next_task_does_not_repeat_squash_merged_work() {
    for pulled in [false, true] {
        let world = linked();
        merge(&world, &world.publish("Retry", &[("src/limits.rs", "3\n")]), Merge::Squash);
        if pulled {
            world.git(&["fetch"]);
            world.git(&["reset", "--hard", "origin/main"]);
        }

        let next = world.propose_with(&["-m", "Document", "--new"], &[("README.md", "Docs\n")]).unwrap();

        assert_eq!(next.paths(), ["README.md"], "pulled: {pulled}");
    }
}

#[test]
fn a_merged_change_set_takes_no_more_versions() {
    let world = linked();
    let first = world.publish("Retry", &[("src/limits.rs", "3\n")]);
    world.colleague_git(&["push", "origin", &format!("{}:refs/heads/main", first.oid())]);
    world.sync();

    let late =
        world.propose_with(&["-m", "More", "--change-set", first.change_set()], &[("src/limits.rs", "5\n")]);
    let next = world.propose("More", &[]);

    assert_eq!(refusal(late), Code::ChangeSetEnded);
    assert_eq!((parents(&world, &next), next.paths()), (first.oid().to_owned(), vec!["src/limits.rs"]));
}

#[test]
fn two_tasks_in_one_checkout_stay_apart() {
    let world = linked();
    let retry = world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let docs = world.propose_with(&["-m", "Document", "--new"], &[("README.md", "Docs\n")]).unwrap();

    let retry = world.revise(&retry, &[("src/limits.rs", "5\n")]);
    let docs = world.revise(&docs, &[("README.md", "More docs\n")]);

    assert_eq!([retry.paths(), docs.paths()], [["src/limits.rs"], ["README.md"]]);
    assert_eq!(
        [world.composed(&retry, "src/limits.rs"), world.composed(&docs, "README.md")],
        ["5", "More docs"]
    );
}

#[test]
fn two_tasks_are_split_by_paths() {
    let world = linked();
    let edits = [("src/limits.rs", "3\n"), ("README.md", "Docs\n")];

    let retry = world.propose_with(&["-m", "Retry", "src"], &edits).unwrap();
    let docs = world.propose_with(&["-m", "Document", "--new", "README.md"], &[]).unwrap();

    assert_eq!([retry.paths(), docs.paths()], [["src/limits.rs"], ["README.md"]]);
}

#[test]
fn a_new_task_on_a_fresh_branch_holds_only_its_own_work() {
    let world = linked();
    world.git(&["switch", "--create", "retry"]);
    world.commit("Retry", &[("src/limits.rs", "3\n"), ("a.txt", "a\n")]);
    let retry = world.publish("Retry", &[]);
    world.git(&["switch", "--create", "docs", "main"]);

    let docs = world.propose_with(&["-m", "Document", "--new"], &[("README.md", "Docs\n")]).unwrap();
    assert_eq!(docs.paths(), ["README.md"]);

    world.commit("Document", &[("README.md", "Docs\n")]);
    world.git(&["switch", "retry"]);
    let retry = world.revise(&retry, &[("src/limits.rs", "5\n")]);
    assert_eq!(retry.paths(), ["a.txt", "src/limits.rs"]);
    assert_eq!(world.composed(&retry, "src/limits.rs"), "5");
}

#[test]
fn branches_that_edit_the_same_line_do_not_see_each_other() {
    let world = linked();
    world.git(&["switch", "--create", "three"]);
    world.commit("Three", &[("src/limits.rs", "3\n"), ("a.txt", "a\n")]);
    let three = world.publish("Three", &[]);
    world.git(&["switch", "--create", "seven", "main"]);
    world.commit("Seven", &[("src/limits.rs", "7\n")]);

    let seven = world.propose_with(&["-m", "Seven", "--new"], &[]).unwrap();
    assert_eq!(
        (seven.paths(), seven.each("findings", "rule")),
        (vec!["src/limits.rs"], vec!["local_commits"])
    );

    world.git(&["switch", "three"]);
    world.git(&["rm", "a.txt"]);
    let three = world.revise(&three, &[]);
    assert_eq!((three.paths(), world.composed(&three, "src/limits.rs")), (vec!["src/limits.rs"], "3".into()));
}

#[test]
fn merged_work_that_the_checkout_put_away_is_not_reverted_by_the_next_task() {
    for committed in [false, true] {
        let world = linked();
        world.git(&["switch", "--create", "retry"]);
        if committed {
            world.commit("Retry", &[("src/limits.rs", "3\n")]);
        }
        let merged = world.publish("Retry", &[("src/limits.rs", "3\n")]);
        world.colleague_git(&["push", "origin", &format!("{}:refs/heads/main", merged.oid())]);
        world.sync();
        world.git(&["switch", "--discard-changes", "main"]);

        let next = world.propose("Document", &[("README.md", "Docs\n")]);

        assert_eq!(next.paths(), ["README.md"], "committed: {committed}");
    }
}

#[test]
fn stashing_the_second_task_leaves_the_first_one_out_of_the_third() {
    let world = linked();
    world.propose("First", &[("first.txt", "1\n")]);
    world.propose_with(&["-m", "Second", "--new"], &[("README.md", "2\n")]).unwrap();
    world.git(&["stash"]);

    let third = world.propose_with(&["-m", "Third", "--new"], &[("third.txt", "3\n")]).unwrap();

    assert_eq!(third.paths(), ["third.txt"]);
}

#[test]
fn a_new_task_that_replaces_the_first_ones_lines_is_not_stacked() {
    let world = linked();
    world.propose("Retry", &[("src/limits.rs", "3\n")]);

    let other = propose_new(&world, "Retry more", &[("src/limits.rs", "5\n")]);

    assert_is_the_checkout(&world, &other);
    assert_eq!(
        (other.each("findings", "rule"), &other["stacked_on"]),
        (vec!["pending_overlap"], &json!(null))
    );
}

#[test]
fn retrying_a_new_task_makes_no_second_change_set() {
    let world = linked();
    let propose = || world.propose_with(&["-m", "Retry", "--new"], &[("src/limits.rs", "3\n")]).unwrap();

    assert_eq!(propose().id(), propose().id());
}

#[test]
fn imported_files_stay_when_the_checkout_is_proposed_again() {
    let world = linked();
    let first = world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let import = json!({
        "repository_id": world.repository_id(),
        "change_set_id": first.change_set(),
        "message": "Import",
        "files": [{ "path": "notes.txt", "content": "n\n" }],
        "idempotency_key": "import-1",
    });
    world.mcp("codex").call("propose_file_import", import).unwrap();

    let third = world.propose("Retry", &[("src/limits.rs", "5\n")]);

    assert_eq!((&third["version"], third.paths()), (&json!(3), vec!["notes.txt", "src/limits.rs"]));
}
