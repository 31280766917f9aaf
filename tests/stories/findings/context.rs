//! Findings about a version's context: local commits, other cards and the destination.

use countersign_tests::{Card, Code, StandIn, World, write_file};
use serde_json::json;

use super::{THREE_RETRIES, WORKFLOW, findings_of};

#[test]
fn local_commits_are_confirmed_once() {
    let world = World::with_bare_remote().linked();
    world.commit("My own experiment", &[("NOTES.md", "Noon is busiest.\n")]);
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    assert_eq!(findings_of(&card), ["confirm local_commits"]);
    world.approve_confirming_all(&card).unwrap();

    assert_eq!(findings_of(&world.revise(&card, &[("README.md", "# Pay\n")])), [""; 0]);
    world.commit("Another", &[("NOTES.md", "So is midnight.\n")]);
    assert_eq!(findings_of(&world.revise(&card, &[])), ["confirm local_commits"]);
}

#[test]
fn cards_that_share_a_file_name_each_other_while_both_wait() {
    let world = World::with_bare_remote().linked();
    let propose = |name: &str, path: &str| {
        let folder = world.path(name);
        world.git(&["worktree", "add", "--detach", folder.to_str().unwrap()]);
        write_file(&folder.join(path), name);
        Card(world.cli_in(&folder, &["propose", "-m", name]).unwrap())
    };
    let first = propose("first", "src/pay.rs");
    let apart = propose("apart", "src/limits.rs");

    let second = propose("second", "src/pay.rs");

    assert_eq!(
        (findings_of(&second), findings_of(&world.show(&apart))),
        (vec!["info pending_overlap".into()], vec![])
    );
    assert_eq!(
        world.show(&first).each("findings", "message"),
        ["The waiting card \"second\" changes this file too."]
    );
    world.reject(&second, "No").unwrap();
    assert_eq!(findings_of(&world.show(&first)), [""; 0]);
}

#[test]
fn a_destination_made_public_since_the_card_was_drawn_is_noticed_at_the_click() {
    let forge = StandIn::github();
    let world = World::with_forge(forge.clone()).linked();
    world.set_policy("rules.public_destination = 'confirm'").unwrap();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    assert_eq!(findings_of(&card), [""; 0]);

    forge.configure(json!({ "private": false }));

    assert_eq!(world.approve(&card).unwrap_err().code, Code::ConfirmationRequired);
    world.set_policy("").unwrap();
    assert_eq!(findings_of(&world.approve(&card).unwrap()), ["info public_destination"]);
}

#[test]
fn on_github_a_workflow_file_takes_the_workflow_scope() {
    let forge = StandIn::github();
    let world = World::with_forge(forge.clone()).linked();
    let full = world.forge().token();
    world.add_account(&forge.token_with(json!({ "scopes": ["repo"] }))).unwrap();
    let synced = |card: &Card| {
        world.sync();
        world.show(card)
    };
    let approve = |card: &Card| world.approve_confirming_all(card);
    let other = world.propose("Run the tests", &[(".github/dependabot.yml", "version: 2\n")]);
    assert_eq!(findings_of(&synced(&other)), [""; 0]);

    let card = synced(&world.revise(&other, &[WORKFLOW]));

    assert_eq!(findings_of(&card), ["confirm workflow_scope", "confirm ci"]);
    assert_eq!(approve(&card).unwrap_err().code, Code::PushRejected);
    world.add_account(full).unwrap();
    assert_eq!(findings_of(&approve(&card).unwrap()), ["confirm ci"]);
}
