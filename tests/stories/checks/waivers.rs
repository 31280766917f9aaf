//! The owner lets one version go out although a required check failed.

use countersign_tests::{Code, Outcome};

use super::*;

const REASON: &str = "It fails on main too";

fn waive(world: &World, card: &Card, name: &str, reason: &str) -> Outcome {
    world.cli(&["owner", "check", card.id(), name, "--waive", reason])
}

fn gate(world: &World, card: &Card) -> String {
    world.show(card).each("gates", "text")[2].to_owned()
}

#[test]
fn each_failure_needs_its_own_waiver_and_each_reason_is_on_the_receipt() {
    let world = world_with(&(check_table("lint", "false") + &check_table("test", "exit 2")));
    let card = propose_and_check(&world, &[THREE_RETRIES]);
    assert_eq!(gate(&world, &card), "lint, test failed");

    waive(&world, &card, "lint", REASON).unwrap();
    assert_eq!(world.approve(&card).unwrap_err().code, Code::ChecksNotPassed);
    waive(&world, &card, "TEST", "The runner\r\nis down").unwrap();
    assert_eq!(gate(&world, &card), "lint, test failed, and are waived");

    let published = world.assert_click_publishes(&card);
    assert_eq!(
        published.each("receipts", "detail")[..2],
        ["lint failed: It fails on main too", "test failed: The runner is down"]
    );
}

#[test]
fn a_waiver_ends_with_its_run_and_its_version() {
    let world = world_with(&check_table("lint", "false"));
    let first = propose_and_check(&world, &[THREE_RETRIES]);
    waive(&world, &first, "lint", REASON).unwrap();
    run_again(&world, &first, &[]);
    assert_eq!(world.approve(&first).unwrap_err().code, Code::ChecksNotPassed);

    waive(&world, &first, "lint", REASON).unwrap();
    let second = propose_and_check(&world, &[FIVE_RETRIES]);

    assert_eq!(world.approve(&second).unwrap_err().code, Code::ChecksNotPassed);
}

#[test]
fn neither_a_grant_nor_an_earlier_approval_publishes_a_waived_version() {
    let world = world_with(&check_table("lint", "false"));
    world.cli(&["owner", "grant", "add", "payments", "cli"]).unwrap();
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    world.cli(&["owner", "approve", card.id(), "--digest", card.digest(), "--when-checks-pass"]).unwrap();
    world.sync();

    waive(&world, &card, "lint", REASON).unwrap();
    world.sync();

    let now = world.show(&card);
    assert_eq!((now.state(), world.remote_tip(card.branch())), ("pending", None));
    assert!(now["grant"]["obstacle"].as_str().unwrap().contains("needs your click"), "{:#}", now["grant"]);
}

#[test]
fn only_a_failure_can_be_waived_and_only_with_a_reason() {
    let world = world_with(&check_table("lint", "false"));
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    assert!(waive(&world, &card, "lint", REASON).unwrap_err().message.contains("is queued"));
    world.sync();

    for reason in [" ", &"long ".repeat(50)] {
        assert!(waive(&world, &card, "lint", reason).unwrap_err().message.contains("needs a reason"));
    }
}
