//! No grant pushes a version that weakens its own tests or checks.

use countersign_tests::{Card, Code, World};

use super::findings_of;

const TESTS: &str = "def test_total():\n    assert total() == 103\n    assert fee() == 3\n";
const PACKAGE: &str = r#"{ "version": "1.0.0", "scripts": { "test": "pytest" } }"#;
const CHECK: &str = "[[checks]]\nname = 'verify'\nrun = 'sh verify.sh'\n";

fn project_with_a_default_grant() -> World {
    let world = World::with_bare_remote();
    let files =
        [("tests/test_pay.py", TESTS), ("package.json", PACKAGE), ("verify.sh", "test -s README.md\n")];
    world.commit("Add tests", &files);
    world.git(&["push", "origin", "main"]);
    world.link();
    world.cli(&["owner", "grant", "add", "payments", "cli"]).unwrap();
    world
}

/// Proposes a change to this file alone, syncs, and returns the card.
fn propose_and_sync(world: &World, path: &str, content: &str) -> Card {
    world.git(&["checkout", "--", "."]);
    let card = world.propose_with(&["-m", "Fix the tests", "--new"], &[(path, content)]).unwrap();
    world.sync();
    world.show(&card)
}

#[track_caller]
fn assert_waits_for(world: &World, card: &Card, finding: &str) {
    assert_eq!((card.state(), world.remote_tip(card.branch())), ("pending", None));
    assert_eq!(findings_of(card).first().map(String::as_str), Some(finding));
}

#[test]
fn no_grant_pushes_a_skip_a_lost_assertion_or_a_test_script_of_true() {
    let world = project_with_a_default_grant();

    for (path, content, finding) in [
        ("tests/test_pay.py", format!("@pytest.mark.skip\n{TESTS}"), "confirm weakened_test"),
        ("tests/test_pay.py", TESTS.replace("    assert fee() == 3\n", ""), "confirm weakened_test"),
        ("package.json", PACKAGE.replace("pytest", "true"), "confirm check_config"),
    ] {
        assert_waits_for(&world, &propose_and_sync(&world, path, &content), finding);
    }

    let world = project_with_a_default_grant();
    let bumped = propose_and_sync(&world, "package.json", &PACKAGE.replace("1.0.0", "1.0.1"));
    assert_eq!(bumped.state(), "published");
}

#[test]
fn a_check_that_passes_because_its_script_was_edited_waits_for_the_owners_tick() {
    let world = project_with_a_default_grant();
    world.set_policy(CHECK).unwrap();

    let card = propose_and_sync(&world, "verify.sh", "exit 0\n");

    assert_eq!(card.each("checks", "state"), ["passed"]);
    assert_waits_for(&world, &card, "confirm check_config");
    assert_eq!(world.approve(&card).unwrap_err().code, Code::ConfirmationRequired);
    world.assert_click_publishes(&card);
}

#[test]
fn a_check_that_is_added_while_a_card_waits_is_followed_too() {
    let world = project_with_a_default_grant();
    let card = world.propose("Fix the tests", &[("verify.sh", "exit 0\n")]);
    assert_eq!(findings_of(&card), [""; 0]);

    world.set_policy(CHECK).unwrap();
    world.sync();

    assert_waits_for(&world, &world.show(&card), "confirm check_config");
}

#[test]
fn a_card_follows_the_policys_checks_at_once() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Fix the tests", &[("verify.sh", "exit 0\n")]);
    world.sync();

    world.set_policy(CHECK).unwrap();
    assert_eq!(findings_of(&world.show(&card)), ["confirm check_config"]);

    world.set_policy("").unwrap();
    assert_eq!(findings_of(&world.show(&card)), [""; 0]);
}

#[test]
fn a_policy_that_blocks_deleted_tests_still_does() {
    let world = project_with_a_default_grant();
    world.set_policy("rules.deleted_test = 'block'").unwrap();
    world.git(&["rm", "tests/test_pay.py"]);

    let card = world.propose("Remove the tests", &[]);

    assert_eq!(findings_of(&card), ["block deleted_test", "confirm weakened_test"]);
}
