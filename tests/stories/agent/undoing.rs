//! The owner undoes a rejection.

use countersign_tests::{Card, Code, Outcome, World};

use super::steps::{linked, refusal};

fn undo(world: &World, card: &Card) -> Outcome<Card> {
    world.cli(&["owner", "undo-reject", card.id()]).map(Card)
}

#[test]
fn an_undone_rejection_waits_again_and_the_agent_is_told() {
    let world = linked();
    let card = world.propose("Retry", &[("a", "a")]);
    assert_eq!(refusal(undo(&world, &card)), Code::InvalidArgument);
    assert_eq!(world.reject(&card, "Not now").unwrap()["can_undo_rejection"], true);

    let again = undo(&world, &card).unwrap();

    assert_eq!((again.state(), again.digest()), ("pending", card.digest()));
    assert!(again["note"].is_null());
    assert_eq!(again.each("feedback", "kind"), ["rejection_undone"]);
    assert_eq!(world.reject(&card, "No").unwrap().each("feedback", "kind"), ["rejected"]);
    world.assert_click_publishes(&undo(&world, &card).unwrap());
}

#[test]
fn a_rejection_stands_once_a_newer_version_has_come_or_the_change_set_has_ended() {
    let world = linked();
    let first = world.propose("Retry", &[("a", "a")]);
    world.reject(&first, "Not so").unwrap();
    let second = world.revise(&first, &[("a", "b")]);

    assert_eq!(second["last_reviewed_version"], 1);
    assert_eq!(world.show(&first)["can_undo_rejection"], false);
    assert_eq!(refusal(undo(&world, &first)), Code::StaleVersion);
    world.cli(&["owner", "abandon", second.id()]).unwrap();
    undo(&world, &second).unwrap_err();
    assert_eq!(world.show(&second).state(), "rejected");
}

#[test]
fn undoing_brings_back_no_grant_and_no_longer_holds_back_other_work_on_the_file() {
    let world = linked();
    world.cli(&["owner", "grant", "add", "payments", "cli"]).unwrap();
    let card = world.propose("Retry", &[("a", "a")]);
    world.cli(&["owner", "approve", card.id(), "--digest", card.digest(), "--when-checks-pass"]).unwrap();
    world.reject(&card, "Not now").unwrap();

    undo(&world, &card).unwrap();
    world.sync();

    assert_eq!(world.show(&card).state(), "pending");
    world.cli(&["withdraw", card.id()]).unwrap();
    let other = world.propose_with(&["-m", "Retry more", "--new"], &[("a", "b")]).unwrap();
    assert_eq!(world.newest_after_sync(&other).state(), "published");
}

#[test]
fn a_check_that_the_rejection_stopped_runs_again() {
    let world = linked();
    world.set_policy("[[checks]]\nname = 'lint'\nrun = 'true'").unwrap();
    let card = world.propose("Retry", &[("a", "a")]);
    world.cli(&["owner", "check", card.id(), "lint", "--cancel"]).unwrap();
    world.reject(&card, "Not now").unwrap();

    undo(&world, &card).unwrap();

    assert_eq!(world.newest_after_sync(&card).each("checks", "state"), ["passed"]);
}
