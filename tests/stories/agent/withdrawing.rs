//! Taking a card back, waiting for one, and how many may wait.

use std::thread;

use countersign_tests::{Card, Code};
use serde_json::json;

use super::steps::{NO_SUCH_ID, import, import_of, linked, refusal};

#[test]
fn a_withdrawn_card_cannot_be_approved_and_can_be_proposed_again() {
    let world = linked();
    let card = world.propose("Retry", &[("a", "a")]);

    let withdrawn =
        world.mcp("codex").call("withdraw_proposal", json!({ "proposal_id": card.id() })).unwrap();

    assert_eq!(withdrawn["state"], "withdrawn");
    assert_eq!(world.cli(&["withdraw", card.id()]).unwrap()["state"], "withdrawn");
    assert_eq!(refusal(world.approve(&card)), Code::NotPending);
    let again = world.propose("Retry", &[]);
    assert_eq!((again.state(), again.oid()), ("pending", card.oid()));
    world.approve(&again).unwrap();
    assert_eq!(refusal(world.cli(&["withdraw", again.id()])), Code::NotPending);
    assert_eq!(refusal(world.cli(&["withdraw", NO_SUCH_ID])), Code::NotFound);
}

#[test]
fn only_its_own_checkout_withdraws_a_card() {
    let world = linked();
    let card = world.propose("Retry", &[("a", "a")]);
    let other = world.path("other");
    world.git(&["worktree", "add", "--detach", other.to_str().unwrap()]);

    for folder in [other, world.user_home()] {
        assert_eq!(refusal(world.cli_in(&folder, &["withdraw", card.id()])), Code::AgentNotAllowed);
    }
    assert_eq!(world.show(&card).state(), "pending");
}

#[test]
fn waiting_ends_with_the_owners_decision_or_at_its_timeout() {
    let world = linked();
    let card = world.propose("Retry", &[("a", "a")]);
    let wait = |more: &[&str]| Card(world.cli(&[&["wait", card.id()], more].concat()).unwrap());

    let decided = thread::scope(|scope| {
        let waiting = scope.spawn(|| wait(&[]));
        assert_eq!(wait(&["--timeout", "1"]).state(), "pending");
        world.reject(&card, "Not now").unwrap();
        waiting.join().unwrap()
    });

    assert_eq!((decided.state(), decided.text("note")), ("rejected", "Not now"));
}

#[test]
fn an_agent_may_have_two_hundred_proposals_pending() {
    let world = linked();
    world.set_policy("imports = 'ask'").unwrap();
    let mut agent = world.mcp("codex");
    let mut next =
        |number: usize| import(&mut agent, import_of(&world, &format!("import-{number}"), &[("a", "a")]));
    let cards: Vec<_> = (0..199).map(|number| next(number).unwrap()).collect();
    let checkout = |agent, content| world.propose_with(&["-m", "Retry", "--agent", agent], &[("b", content)]);

    checkout("Codex", "1").unwrap();
    assert_eq!(refusal(next(200)), Code::LimitExceeded);
    assert_eq!(checkout("codex", "2").unwrap()["version"], 2, "a new version takes its predecessor's place");
    assert_eq!(
        refusal(world.propose_with(&["-m", "More", "--agent", "codex", "--new"], &[("c", "c")])),
        Code::LimitExceeded
    );
    world.cli(&["withdraw", cards[0].id()]).unwrap();
    assert_eq!(next(200).unwrap().state(), "pending");
}
