//! Nothing that is published or merged is undone in silence.

use super::steps::*;

#[test]
fn a_reset_after_a_squash_does_not_revert_it() {
    for edited in [3, 20] {
        let world = with_numbered_file();
        merge(&world, &world.publish("First", &[(CLI, &numbered(&[(2, "merged")]))]), Merge::Squash);
        world.git(&["reset", "--hard"]);

        let next = world.propose("Second", &[(CLI, &numbered(&[(edited, "new")]))]);

        assert_eq!(changed_lines(&world, &next), [format!("-line {edited}"), "+new".to_owned()]);
        assert_eq!(world.composed(&next, CLI), numbered(&[(2, "merged"), (edited, "new")]).trim_end());
        assert!(finding(&next, "not_pulled").contains("lacks merged lines of \"First\" in cli.py"));
        assert!(to_confirm(&next).is_empty());
    }
}

#[test]
fn a_stash_that_leaves_a_merged_file_behind_does_not_revert_the_rest() {
    let world = with_numbered_file();
    merge(
        &world,
        &world.publish("First", &[(CLI, &numbered(&[(2, "merged")])), ("new.txt", "new\n")]),
        Merge::Squash,
    );
    world.git(&["stash"]);

    assert_eq!(pushed_diff(&world, &world.propose("Docs", &[("README.md", "Docs\n")])), ["README.md: Docs"]);
}

#[test]
fn published_lines_that_a_stash_takes_back_are_shown_and_confirmed() {
    for edited in [3, 20] {
        let world = with_numbered_file();
        let first = world.publish("First", &[(CLI, &numbered(&[(2, "published")]))]);
        world.git(&["stash"]);

        let second = world.revise(&first, &[(CLI, &numbered(&[(edited, "new")]))]);

        assert_eq!(to_confirm(&second), ["dropped"]);
        assert_eq!(second["findings"][0]["excerpt"], "-published\n+line 2");
    }
}

#[test]
fn editing_moving_or_renaming_published_lines_asks_nothing() {
    let world = with_numbered_file();
    let first = world.publish("First", &[(CLI, &numbered(&[(2, "line 2\nretries = compute(3)")]))]);

    for next in
        [numbered(&[(2, "line 2\nretries = compute(5)")]), numbered(&[(25, "line 25\nretries = compute(3)")])]
    {
        assert!(to_confirm(&world.revise(&first, &[(CLI, &next)])).is_empty());
    }
    world.git(&["mv", CLI, "main.py"]);
    assert!(to_confirm(&world.revise(&first, &[])).is_empty());
}

#[test]
fn merged_lines_that_a_pulled_checkout_takes_back_are_confirmed() {
    let world = with_numbered_file();
    merge(&world, &world.publish("First", &[(CLI, &numbered(&[(2, "merged")]))]), Merge::Squash);
    world.git(&["fetch"]);
    world.git(&["reset", "--hard", "origin/main"]);

    let next = world.propose("Second", &[(CLI, &numbered(&[(20, "new")]))]);

    assert_eq!(finding(&next, "dropped"), "This takes back a change that was merged with \"First\".");
}

#[test]
fn a_merged_file_that_the_next_task_renames_does_not_come_back() {
    let world = linked();
    merge(&world, &world.publish("First", &[("old.txt", &numbered(&[]))]), Merge::Squash);
    std::fs::rename(world.clone_path().join("old.txt"), world.clone_path().join("new.txt")).unwrap();

    let next = world.propose("Rename", &[]);

    assert_eq!((next.each("files", "status"), next.each("findings", "rule")), (vec!["renamed"], vec![]));
}

#[test]
fn a_finding_stays_confirmed_until_its_content_changes() {
    let world = linked();
    let first = world.publish("Owners", &[("CODEOWNERS", "* @ana\n")]);

    let second = world.revise(&first, &[(LIMITS, "3\n")]);
    assert!(finding(&second, "codeowners").ends_with("You confirmed this in version 1."));
    assert_eq!(world.approve(&second).unwrap().state(), "published");

    assert_eq!(to_confirm(&world.revise(&first, &[("CODEOWNERS", "* @ana @bo\n")])), ["codeowners"]);
}

#[test]
fn a_merged_line_that_is_taken_back_beside_others_is_on_the_card_and_confirmed() {
    let world = with_numbered_file();
    merge(
        &world,
        &world.publish("First", &[(CLI, &numbered(&[(2, "merged"), (20, "merged too")]))]),
        Merge::Squash,
    );

    let next = world.propose("Second", &[(CLI, &numbered(&[(20, "merged too")]))]);

    assert_is_the_checkout(&world, &next);
    assert_eq!(next.each("findings", "rule"), ["dropped"]);
}

#[test]
fn a_rewritten_line_is_confirmed_only_where_a_stash_took_it_away_first() {
    for (is_stashed, expected) in [(false, &[][..]), (true, &["dropped"])] {
        let world = with_numbered_file();
        let card = world.publish("First", &[(CLI, &numbered(&[(2, "published")]))]);
        if is_stashed {
            world.git(&["stash"]);
        }

        assert_eq!(to_confirm(&world.revise(&card, &[(CLI, &numbered(&[(2, "unrelated")]))])), expected);
    }
}

#[test]
fn a_merged_line_that_the_next_task_moves_is_there_once() {
    let world = with_numbered_file();
    let first = world.publish("First", &[(CLI, &numbered(&[(2, "line 2\nimport os")]))]);
    merge(&world, &first, Merge::Squash);

    let next = world.propose("Move it", &[(CLI, &numbered(&[(20, "line 20\nimport os")]))]);

    assert_eq!(changed_lines(&world, &next), ["-import os", "+import os"]);
}

#[test]
fn a_child_is_asked_about_its_parents_lines_only_if_the_file_has_none_left() {
    for (kept, expected) in [(&[(20, "lower too")][..], &[][..]), (&[], &["dropped"])] {
        let world = with_numbered_file();
        world.publish("Lower", &[(CLI, &numbered(&[(2, "lower"), (20, "lower too")])), (LIMITS, "3\n")]);

        let higher = propose_new(&world, "Higher", &[(CLI, &numbered(kept))]);

        assert_eq!((higher["stacked_on"].is_string(), to_confirm(&higher)), (true, expected.to_vec()));
    }
}
