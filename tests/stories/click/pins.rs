//! A click counts only for the version, the commit and the branch that its card names.

use countersign_tests::{Card, Code, Outcome, World};
use serde_json::json;

use super::{
    FIVE_RETRIES, NOTES, THREE_RETRIES, assert_click_refused, assert_refused, before_next_git,
    countersign_call, propose_retries,
};

fn propose_pinned(world: &World, card: &Card, oid: &str) -> Outcome {
    let pin = json!({
        "repository_id": world.repository_id(),
        "change_set_id": card.change_set(),
        "expected_change_set_version": card["version"],
        "expected_composition_oid": oid,
        "idempotency_key": "pin-the-card",
    });
    world.mcp("claude").call("propose_provider_publication", pin)
}

/// Proposes two change sets in one repository.
fn propose_two(world: &World) -> (Card, Card) {
    (propose_retries(world), world.propose_with(&["--new", "-m", "Take notes"], &[NOTES]).unwrap())
}

/// Sets one field in the journal's row for this key, as a bug or a stray program might.
fn overwrite(world: &World, (table, key): (&str, &str), field: &str, value: &str) {
    let journal = rusqlite::Connection::open(world.home().join("journal.db")).unwrap();
    let update = format!("UPDATE {table} SET body = json_replace(body, '$.{field}', ?1) WHERE key = ?2");
    assert_eq!(journal.execute(&update, [value, key]).unwrap(), 1);
}

#[test]
fn a_card_that_was_recomposed_before_the_click_is_refused() {
    let world = World::with_bare_remote().linked();
    let first = propose_retries(&world);
    let second = world.revise(&first, &[FIVE_RETRIES]);

    assert_refused(&world, Code::StaleVersion, || world.approve(&first));
    assert_refused(&world, Code::StaleVersion, || propose_pinned(&world, &first, first.oid()));

    assert_eq!(world.show(&first).state(), "superseded");
    world.assert_click_publishes(&second);
}

#[test]
fn a_card_that_is_recomposed_during_the_recheck_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let before = world.remote_refs();
    world.write(FIVE_RETRIES.0, FIVE_RETRIES.1);
    before_next_git(&world, "ls-remote", &countersign_call(&world, "propose -m Later"));

    assert_eq!(world.approve(&card).unwrap_err().code, Code::StaleVersion);

    assert_eq!(world.remote_refs(), before);
}

#[test]
fn the_right_version_with_another_oid_is_refused() {
    let world = World::with_bare_remote().linked();
    let (ours, another) = propose_two(&world);

    assert_refused(&world, Code::StaleComposition, || propose_pinned(&world, &ours, another.oid()));

    overwrite(&world, ("proposals", ours.id()), "composition", another.oid());
    assert_refused(&world, Code::StaleComposition, || world.approve(&world.show(&ours)));
}

#[test]
fn only_a_whole_oid_is_a_pin() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);

    for pin in ["HEAD", "main", card.branch(), &card.oid()[..7], &card.oid()[..39], ""] {
        assert_refused(&world, Code::InvalidArgument, || propose_pinned(&world, &card, pin));
    }
    assert_eq!(propose_pinned(&world, &card, card.oid()).unwrap()["proposal_id"], card.id());
}

#[test]
fn the_digest_of_another_card_approves_nothing() {
    let world = World::with_bare_remote().linked();
    let (ours, another) = propose_two(&world);

    for digest in [another.digest(), &ours.digest()[..8], ours.oid()] {
        assert_refused(&world, Code::StaleCard, || {
            world.cli(&["owner", "approve", ours.id(), "--digest", digest])
        });
    }
}

#[test]
fn a_rejected_or_withdrawn_card_cannot_be_approved() {
    let world = World::with_bare_remote().linked();
    let withdrawn = propose_retries(&world);
    world.git(&["restore", "."]);
    assert_refused(&world, Code::NothingToPublish, || world.propose_with(&["-m", "Never mind"], &[]));
    assert_refused(&world, Code::NotPending, || world.approve(&withdrawn));

    let rejected = world.propose("Take notes", &[NOTES]);
    world.reject(&rejected, "Not now").unwrap();
    assert_refused(&world, Code::NotPending, || world.approve(&rejected));
}

#[test]
fn a_message_with_another_change_sets_trailer_is_refused() {
    let world = World::with_bare_remote().linked();
    let another = world.publish("Take notes", &[NOTES]);
    let message = format!("Retry three times\n\nCountersign-Change-Set: {}", another.change_set());

    assert_refused(&world, Code::ContractViolation, || {
        world.propose_with(&["--new", "-m", &message], &[THREE_RETRIES])
    });
    assert_eq!(world.list().len(), 1);
}

#[test]
fn a_branch_name_that_is_not_the_change_sets_own_is_refused() {
    let world = World::with_bare_remote().linked();
    let (ours, another) = propose_two(&world);

    for branch in [another.branch(), "main", &format!("main:{}", ours.branch())] {
        overwrite(&world, ("change_sets", ours.change_set()), "branch", branch);

        assert_refused(&world, Code::StaleCard, || world.approve(&ours));
        assert_click_refused(&world, &world.show(&ours), Code::ContractViolation);
    }
}

#[test]
fn the_commit_of_another_change_set_is_refused() {
    let world = World::with_bare_remote().linked();
    let (ours, another) = propose_two(&world);
    overwrite(&world, ("proposals", ours.id()), "composition", another.oid());
    overwrite(&world, ("versions", &format!("{}/1", ours.change_set())), "composition", another.oid());

    assert_click_refused(&world, &world.show(&ours), Code::ContractViolation);
}

#[test]
fn a_commit_that_the_store_does_not_hold_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let missing = "1".repeat(40);
    overwrite(&world, ("proposals", card.id()), "composition", &missing);
    overwrite(&world, ("versions", &format!("{}/1", card.change_set())), "composition", &missing);

    assert_click_refused(&world, &world.show(&card), Code::ContractViolation);
}
