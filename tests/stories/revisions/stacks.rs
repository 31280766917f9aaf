//! Work that builds on an open change set.

use countersign_tests::{Card, Code, World};
use serde_json::json;

use super::steps::*;

/// Two waiting cards, of which the higher edits a line of the lower and one beside it.
fn stack(world: &World) -> [Card; 2] {
    let lower = world.propose("Lower", &[(CLI, &numbered(&[(2, "lower"), (10, "lower too")]))]);
    let higher =
        propose_new(world, "Higher", &[(CLI, &numbered(&[(2, "lower"), (3, "higher"), (10, "higher too")]))]);
    [lower, higher]
}

const OWN_LINES: [&str; 4] = ["-line 3", "+higher", "-lower too", "+higher too"];

#[test]
fn the_card_is_the_checkout() {
    let world = with_numbered_file();
    let [lower, higher] = stack(&world);

    assert_eq!(
        (higher.text("stacked_on"), parents(&world, &higher)),
        (lower.change_set(), lower.oid().to_owned())
    );
    assert_eq!(changed_lines(&world, &higher), OWN_LINES);
    assert_is_the_checkout(&world, &higher);
    assert_eq!(higher["findings"], json!([]));

    assert_eq!(refusal(world.approve(&higher)), Code::ParentNotPushed);
    assert_eq!(world.remote_refs().len(), 1);
    world.assert_click_publishes(&lower);
    world.assert_click_publishes(&higher);
}

#[test]
fn an_update_of_the_lower_change_set_has_only_the_new_edits_and_the_higher_follows() {
    for published in [false, true] {
        let world = with_numbered_file();
        let [lower, higher] = stack(&world);
        if published {
            world.approve(&lower).unwrap();
            world.approve(&higher).unwrap();
        }

        let lower =
            world.revise(&lower, &[(CLI, &numbered(&[(2, "better"), (3, "higher"), (10, "higher too")]))]);
        assert_eq!(changed_lines(&world, &lower), ["-line 2", "+better", "-line 10", "+lower too"]);
        assert!(finding(&lower, "shared_work").contains("\"Higher\""));

        let followed = world.newest_after_sync(&higher);
        assert_eq!(
            (followed.state(), changed_lines(&world, &followed)),
            ("pending", OWN_LINES.map(String::from).to_vec())
        );
        assert_is_the_checkout(&world, &followed);
        assert!(to_confirm(&followed).is_empty());
        pushed_diff(&world, &lower);
        pushed_diff(&world, &followed);

        let again =
            world.revise(&higher, &[(CLI, &numbered(&[(2, "best"), (3, "higher"), (10, "higher too")]))]);
        assert_is_the_checkout(&world, &again);
    }
}

#[test]
fn an_edit_of_the_higher_ones_lines_is_named_on_the_lower_card_and_waits_for_the_higher() {
    let world = with_numbered_file();
    let [lower, higher] = stack(&world);

    let lower = world.revise(
        &lower,
        &[(CLI, &numbered(&[(2, "lower"), (3, "reworked"), (10, "higher too"), (20, "new")]))],
    );

    assert_eq!(
        changed_lines(&world, &lower),
        ["-line 2", "+lower", "-line 10", "+lower too", "-line 20", "+new"]
    );
    assert_eq!(to_confirm(&lower), ["incomplete"]);
    assert_is_the_checkout(&world, &world.revise(&higher, &[]));
}

#[test]
fn a_child_follows_each_kind_of_merge_by_fast_forward() {
    for (how, published) in
        [Merge::Commit, Merge::Squash, Merge::Rebase].into_iter().flat_map(|how| [(how, false), (how, true)])
    {
        let world = with_numbered_file();
        let [lower, higher] = stack(&world);
        world.approve(&lower).unwrap();
        if published {
            world.approve(&higher).unwrap();
        }
        world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
        merge(&world, &lower, how);

        let followed = world.newest_after_sync(&higher);

        assert_eq!(
            (&followed["stacked_on"], &followed["version"], &followed["findings"]),
            (&json!(null), &json!(2), &json!([])),
            "{how:?}"
        );
        assert_eq!(changed_lines(&world, &followed), OWN_LINES);
        assert_eq!(pushed_diff(&world, &followed).len(), 1);
        let next =
            world.revise(&higher, &[(CLI, &numbered(&[(2, "lower"), (3, "higher"), (10, "highest")]))]);
        assert_eq!(changed_lines(&world, &next), ["-line 3", "+higher", "-lower too", "+highest"]);
    }
}

#[test]
fn the_work_of_a_closed_parent_is_confirmed_on_the_childs_card_or_taken_out() {
    let world = linked();
    let lower = world.publish("Lower", &[(LIMITS, "3\n")]);
    let higher = world.assert_click_publishes(&propose_new(&world, "Higher", &[("b.txt", "b\n")]));
    delete_branch(&world, &lower);

    let followed = world.newest_after_sync(&higher);

    assert_eq!((followed.paths(), to_confirm(&followed)), (vec!["b.txt", LIMITS], vec!["overlap"]));
    let alone = owner(&world, "unstack", &followed).unwrap();
    assert_eq!((alone.branch(), pushed_diff(&world, &alone)), (higher.branch(), vec!["b.txt: b".to_owned()]));
}

#[test]
fn a_closed_change_sets_file_can_be_proposed_again_beside_a_later_one() {
    let world = linked();
    let first = world.publish("First", &[("a.txt", "a\n")]);
    world.approve(&propose_new(&world, "Second", &[("b.txt", "b\n")])).unwrap();
    delete_branch(&world, &first);

    let again = world.propose_with(&["-m", "First again", "--new", "a.txt"], &[]).unwrap();

    assert_eq!((again.paths(), to_confirm(&again)), (vec!["a.txt"], vec!["overlap"]));
}

#[test]
fn a_child_of_a_rejected_card_waits_and_carries_its_work_only_once_confirmed() {
    let world = linked();
    let lower = world.propose("Lower", &[(LIMITS, "3\n")]);
    let higher = propose_new(&world, "Higher", &[("b.txt", "b\n")]);
    world.reject(&lower, "No.").unwrap();

    assert_eq!(world.newest_after_sync(&higher).id(), higher.id());
    assert!(world.approve(&higher).unwrap_err().message.contains("rejected"));

    let again = world.revise(&higher, &[]);
    assert_eq!(finding(&again, "overlap"), "This holds lines of \"Lower\", which was rejected.");
    assert_eq!(refusal(world.approve(&again)), Code::ConfirmationRequired);
}

#[test]
fn unstacking_takes_the_parents_work_out_and_lasts_through_later_versions() {
    for published in [false, true] {
        let world = linked();
        let lower = world.publish("Lower", &[(LIMITS, "3\n")]);
        let higher = propose_new(&world, "Higher", &[("b.txt", "b\n")]);
        if published {
            world.approve(&higher).unwrap();
        }

        let alone = owner(&world, "unstack", &higher).unwrap();

        assert!(finding(&alone, "moved").contains("not what the agent ran"));
        // A branch that has the parent's commit could only revert it.
        assert_eq!(
            (alone.change_set() != higher.change_set(), parents(&world, &alone)),
            (published, world.remote_tip("main").unwrap())
        );
        assert_eq!(pushed_diff(&world, &alone), ["b.txt: b"]);
        assert_eq!(pushed_diff(&world, &world.revise(&alone, &[("b.txt", "bb\n")])), ["b.txt: bb"]);
        assert_eq!(pushed_diff(&world, &world.revise(&lower, &[(LIMITS, "5\n")])), ["src/limits.rs: 5"]);
        assert_is_the_checkout(&world, &propose_new(&world, "Third", &[("c.txt", "c\n")]));
        assert_eq!(
            refusal(owner(&world, "unstack", &world.newest_after_sync(&lower))),
            Code::InvalidArgument
        );
    }
}

#[test]
fn a_change_that_edits_its_parents_lines_cannot_be_unstacked() {
    let world = with_numbered_file();
    let [_, higher] = stack(&world);

    assert_eq!(refusal(owner(&world, "unstack", &higher)), Code::Conflict);
    assert_eq!(world.show(&higher)["last_refusal"], json!(null));
}

#[test]
fn a_checkout_that_holds_part_of_a_change_set_names_it_and_has_the_shared_lines() {
    let world = linked();
    world.publish("First", &[(LIMITS, "3\n"), ("new.txt", "new\n")]);
    world.git(&["stash"]);

    let second = propose_new(&world, "Second", &[("b.txt", "b\n")]);

    assert_is_the_checkout(&world, &second);
    assert_eq!(finding(&second, "shared_work"), "This has lines of \"First\" too, in new.txt.");
}

#[test]
fn two_branches_that_add_the_same_line_both_have_it() {
    let world = linked();
    let mut cards = Vec::new();
    for (branch, more) in [("one", &[][..]), ("two", &[("b.txt", "b\n")])] {
        world.git(&["switch", "--create", branch, "main"]);
        world.commit(branch, &[&[("requirements.txt", "requests\n")], more].concat());
        cards.push(world.propose(branch, &[]));
    }

    assert_eq!(
        [cards[0].paths(), cards[1].paths()],
        [vec!["requirements.txt"], vec!["b.txt", "requirements.txt"]]
    );
}

#[test]
fn a_child_that_has_pulled_the_target_keeps_its_own_diff_and_the_checkouts_files() {
    let world = linked();
    world.publish("Lower", &[(LIMITS, "3\n")]);
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.git(&["pull", "--ff-only"]);

    let higher = propose_new(&world, "Higher", &[("b.txt", "b\n")]);

    assert_eq!(higher.paths(), ["b.txt"]);
    assert_is_the_checkout(&world, &higher);
    assert!(finding(&higher, "not_pulled").contains("The pull request shows them"));
    assert_eq!(world.propose("Higher", &[]).id(), higher.id());
    world.assert_click_publishes(&higher);
}

#[test]
fn a_worktree_that_was_cut_from_a_published_branch_is_stacked_on_it() {
    let world = linked();
    let lower = world.publish("Lower", &[(LIMITS, "3\n")]);
    let worktree = world.path("next");
    world.git(&["fetch"]);
    world.git(&[
        "worktree",
        "add",
        "-b",
        "next",
        worktree.to_str().unwrap(),
        &format!("origin/{}", lower.branch()),
    ]);
    countersign_tests::write_file(&worktree.join("b.txt"), "b\n");

    let higher = Card(world.cli_in(&worktree, &["propose", "-m", "Higher"]).unwrap());

    assert_eq!([higher.text("stacked_on"), higher.text("target")], [lower.change_set(), "main"]);
    assert_eq!(pushed_diff(&world, &higher), ["b.txt: b"]);
}

#[test]
fn a_child_whose_work_moves_into_its_parent_is_withdrawn_and_blocks_nothing() {
    let world = with_numbered_file();
    let lower = world.propose("Lower", &[("lower.txt", "lower\n")]);
    let middle = propose_new(&world, "Middle", &[("middle.txt", "middle\n")]);
    let top = propose_new(&world, "Top", &[("top.txt", "top\n")]);
    world.approve(&lower).unwrap();
    world.colleague_pushes_to(lower.branch(), &[("middle.txt", "middle\n")]);
    world.sync();
    let lower = world.revise(&lower, &[("lower.txt", "lower\nand more\n")]);

    let top = world.newest_after_sync(&top);

    assert_eq!(world.show(&middle).state(), "withdrawn");
    assert_eq!(top.text("stacked_on"), lower.change_set());
    world.assert_click_publishes(&lower);
    world.assert_click_publishes(&top);
}

#[test]
fn a_native_child_of_a_pushed_parent_is_refused_and_leaves_the_parent_open() {
    let world = with_numbered_file();
    let [lower, higher] = stack(&world);
    world.approve(&lower).unwrap();
    let pinned = json!({
        "repository_id": world.repository_id(), "change_set_id": higher.change_set(), "idempotency_key": "native-1",
        "expected_change_set_version": 1, "expected_composition_oid": higher.oid(),
    });
    let native = Card(world.mcp("codex").call("propose_native_publication", pinned).unwrap());

    assert_eq!(refusal(world.approve(&native)), Code::ParentNotPushed);
    assert_eq!(world.show(&lower).text("change_set_state"), "open");
}

#[test]
fn a_follow_up_that_deletes_a_file_of_its_parent_is_stacked_and_shows_the_deletion() {
    let world = linked();
    let lower = world.publish("Lower", &[(LIMITS, "3\n"), ("shim.txt", "for now\n")]);
    std::fs::remove_file(world.clone_path().join("shim.txt")).unwrap();

    let higher = propose_new(&world, "Higher", &[("b.txt", "b\n")]);

    assert_eq!(higher.text("stacked_on"), lower.change_set());
    assert_eq!(higher.each("files", "path"), ["b.txt", "shim.txt"]);
    assert_eq!(to_confirm(&higher), ["dropped"]);
    assert_is_the_checkout(&world, &higher);
}

#[test]
fn an_answer_to_a_lower_cards_review_does_not_replace_the_higher_card() {
    let world = with_numbered_file();
    let [lower, higher] = stack(&world);
    world.cli(&["owner", "request-changes", lower.id(), "-m", "Add a note"]).unwrap();

    let refused = world.propose_with(&["-m", "Address review"], &[("note.txt", "note\n")]).unwrap_err();

    assert_eq!(refused.code, Code::ChangeSetAmbiguous);
    assert!(refused.message.contains(lower.change_set()) && refused.message.contains(higher.change_set()));
    assert_eq!(world.show(&higher).state(), "pending");
}

#[test]
fn a_child_that_is_merged_into_its_parents_branch_is_merged() {
    let world = with_numbered_file();
    let [lower, higher] = stack(&world);
    world.approve(&lower).unwrap();
    world.approve(&higher).unwrap();
    let child = format!("origin/{}", higher.branch());
    colleague_rewrites(&world, &lower, &[&["merge", "--squash", &child], &["commit", "--message", "Higher"]]);
    world.git(&["push", "origin", "--delete", higher.branch()]);

    world.sync();

    assert_eq!(world.show(&higher).text("change_set_state"), "merged");
}

#[test]
fn unstacking_keeps_the_note_on_another_change_sets_lines() {
    let world = linked();
    world.propose_with(&["-m", "First", "a.txt"], &[("a.txt", "a\n")]).unwrap();
    world.propose_with(&["-m", "Second", "--new", "b.txt"], &[("b.txt", "b\n")]).unwrap();
    let third = propose_new(&world, "Third", &[("c.txt", "c\n")]);

    let unstacked = Card(world.cli(&["owner", "unstack", third.id()]).unwrap());

    assert_eq!(finding(&unstacked, "shared_work"), "This has lines of \"First\" too, in a.txt.");
}

#[test]
fn a_merged_rename_of_a_file_that_the_target_had_edited_is_merged() {
    for how in [Merge::Squash, Merge::Rebase] {
        let world = with_numbered_file();
        world.git(&["mv", CLI, "main.py"]);
        let card = world.publish("Rename", &[("main.py", &numbered(&[(2, "ours")]))]);
        let card = world.approve(&world.revise(&card, &[("b.txt", "b\n")])).unwrap();
        world.colleague_pushes_to("main", &[(CLI, &numbered(&[(20, "theirs")]))]);

        merge(&world, &card, how);

        assert_eq!(world.show(&card).text("change_set_state"), "merged");
    }
}
