//! Whether a version's new tests fail without the rest of it.

use super::*;

const FIX: (&str, &str) = ("shop.py", "RETRIES = 3\n");
const RUN_TESTS: &str = "for file in tests/test_*.py; do sh $file || exit; done";

fn world_running(script: &str) -> World {
    let world = world_with(&(check_table("lint", "true") + &check_table("test", script)));
    world.colleague_pushes_to("main", &[("shop.py", "RETRIES = 1\n"), ("tests/test_old.py", "true\n")]);
    world.git(&["pull"]);
    world
}

#[test]
fn tests_that_need_the_change_fail_without_it_and_their_fixtures_go_with_them() {
    let world = world_running(RUN_TESTS);
    let test = ("tests/test_retries.py", "cat tests/expected.txt; cmp -s shop.py tests/expected.txt\n");

    let card = propose_and_check(&world, &[FIX, test, ("tests/expected.txt", FIX.1)]);

    assert_states(&card, &["passed", "passed"]);
    assert_eq!(card["tests_fail_on_base"], true, "{:#}", card["checks"]);
    assert!(card["checks"][1]["evidence"]["output"].as_str().unwrap().ends_with("RETRIES = 3"));
    assert!(world.cli_text(&["show", card.id()]).contains("The new tests fail without this change."));
    assert_eq!(events_of_kind(&world, "checked_on_base").len(), 1);
}

#[test]
fn tests_that_pass_anyway_are_a_note_and_hold_nothing_back() {
    let world = world_running(RUN_TESTS);

    let card = propose_and_check(&world, &[FIX, ("tests/test_retries.py", "grep -q RETRIES shop.py\n")]);

    assert_eq!(card["tests_fail_on_base"], false);
    world.assert_click_publishes(&card);
}

#[test]
fn nothing_is_claimed_without_both_a_test_and_a_change_or_if_the_tests_cannot_start() {
    let test = ("tests/test_retries.py", "true\n");
    for (script, files) in [
        (RUN_TESTS, &[FIX][..]),
        (RUN_TESTS, &[test]),
        (RUN_TESTS, &[FIX, ("src/tests.rs", "#[test]\nfn retries() {}\n")]),
        ("$(cat runner || echo no-such-runner)", &[FIX, test, ("runner", "true")]),
    ] {
        let card = propose_and_check(&world_running(script), files);

        assert_states(&card, &["passed", "passed"]);
        assert_eq!(card["tests_fail_on_base"], Value::Null, "{files:?}");
    }
}

#[test]
fn the_click_does_not_wait_for_the_run_on_the_base() {
    let world = world_running("grep -q 3 shop.py || { echo waiting; sleep 600; }");
    let card = world.propose("Retry more", &[FIX, ("tests/test_retries.py", "true\n")]);
    let mut sync = world.start_sync();
    let log = world.home().join("checks").join(world.repository_id()).join("evidence.log");
    eventually("the run on the base", || {
        std::fs::read_to_string(&log).ok()?.contains("\nwaiting").then_some(())
    });

    world.assert_click_publishes(&world.show(&card));

    assert!(sync.wait().unwrap().success());
    assert_eq!(world.show(&card)["tests_fail_on_base"], Value::Null);
}
