//! Checks and grants, on the card and in their forms.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

use crate::{PUSH, THREE_RETRIES};

#[test]
fn a_running_check_shows_its_output_and_the_click_waits_for_it() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("lint");
    window.shows_in("[role=log]", "\nwaiting");
    window.click("Cancel the run");
    window.shows("lint has not passed");
    window.click("Run again");
    window.click("Push when the checks pass");
    window.shows("Your approval publishes this once");
    window.shows_in(".status-line", "Will be pushed once its checks pass");
    window.screenshot("check-running");
    assert_eq!(world.remote_tip(card.branch()), None);

    world.release();

    window.shows_in("[aria-label=Receipts]", "Push when the checks pass");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}

#[test]
fn a_failed_checks_log_is_text_and_the_push_is_not_on_offer() {
    let world = World::with_bare_remote().linked();
    world.set_policy("[[checks]]\nname = 'lint'\nrun = 'cat complaint; false'").unwrap();
    world.propose("Retry", &[("complaint", "<img src=x onerror=alert(1)>\x1b]0;owned\x07\n")]);
    world.sync();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(".status-line", "lint failed");
    window.click("lint failed");
    window.shows_in("[role=log]", "<img src=x onerror=alert(1)>U+001B]0;ownedU+0007");
    window.screenshot("check-failed");
    assert!(window.texts("[role=log] img").is_empty() && !window.is_enabled(PUSH));
}

#[test]
fn a_failed_check_is_waived_with_a_reason_that_the_receipt_shows() {
    let world = World::with_bare_remote().linked();
    world.set_policy("[[checks]]\nname = 'lint'\nrun = 'false'").unwrap();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    world.sync();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Overview");
    window.click("Waive…");
    window.fill("Reason", "It fails on main too");
    window.screenshot("check-waiver");
    window.click("Waive the check");
    window.shows_in("[aria-label=Checks]", "lint failed, waived");
    window.click(PUSH);

    window.shows_in("[aria-label=Receipts]", "lint failed: It fails on main too");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}

#[test]
fn the_card_says_whether_the_new_tests_fail_without_the_change() {
    for (test, note) in [
        ("grep '= 3;' src/limits.rs", "The new tests fail without this change"),
        ("true", "The new tests pass without this change too"),
    ] {
        let world = World::with_bare_remote().linked();
        let run = "for file in tests/test_*.py; do sh $file || exit; done";
        world.set_policy(&format!("[[checks]]\nname = 'unit tests'\nrun = '{run}'")).unwrap();
        world.propose("Retry three times", &[THREE_RETRIES, ("tests/test_limits.py", test)]);
        let desktop = Desktop::start(&world);
        let window = Window::open(&desktop);

        window.shows_in("[aria-label=Checks]", note);
        window.click("unit tests");
        window.screenshot(if test == "true" { "evidence-pass" } else { "evidence-fail" });
        assert!(window.is_enabled(PUSH));
    }
}

#[test]
fn linking_suggests_checks_and_requires_one_only_after_it_passed_on_the_target() {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", &[("Makefile", "test:\n\t@echo all well\nlint:\n\t@false\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Link a repository");
    window.fill("Folder of the clone", world.clone_path().to_str().unwrap());
    window.click("Continue");
    window.click("Link repository");

    window.click("Try make lint");
    window.shows("It ended with status 2.");
    window.click("Try make test");
    window.shows_in("[role=log]", "all well");
    window.click("Require make test");

    window.shows_in("dialog li", "Required");
    window.screenshot("check-suggestions");
    window.lacks("[aria-label='Require make lint']");
    window.click("Done");
    assert_eq!(world.propose("Retry", &[THREE_RETRIES]).each("checks", "name"), ["make test"]);
}

#[test]
fn the_forms_add_a_check_and_make_and_revoke_a_grant() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.open_repository("payments", "Checks");
    window.click("Add a check");
    window.fill("Name", "lint");
    window.fill("Command", "test -s \"$FILE\"");
    window.fill("Environment variables", "FILE=README.md");
    window.tick("Required");
    window.screenshot("check-form");
    window.click("Add the check");
    window.save_changes();
    window.open_section("Grants");
    window.click("Make a grant");
    window.fill("Agent", "cli");
    window.fill("Name on receipts", "Small fixes");
    window.fill("Paths", "src/**");
    window.fill("Target branches", "main release-1");
    assert!(!window.is_ticked("Post its replies too"));
    window.tick("Post its replies too");
    window.screenshot("grant-form");
    window.click("Make the grant");
    window.shows(
        "cli, in src/**, up to 20 files and 500 lines, 10 a day, with replies, into main or release-1",
    );

    let card = world.propose("Retry three times", &[THREE_RETRIES]);

    window.shows("1 publication");
    window.screenshot("checks-and-grants");
    assert_eq!(world.show(&card).each("checks", "state"), ["passed"]);
    window.click("Revoke Small fixes");
    window.shows("Revoked");
}
