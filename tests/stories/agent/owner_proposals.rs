//! The owner proposes a checkout's changes.

use countersign_tests::{Card, Code, Outcome, World};

use super::steps::{linked, refusal};

fn propose(world: &World, more: &[&str]) -> Outcome<Card> {
    world.cli(&[&["owner", "propose", "payments", "-m", "Fix a typo"], more].concat()).map(Card)
}

#[test]
fn the_owners_proposal_is_their_own_commit_and_waits_for_the_click() {
    let world = linked();
    world.cli(&["owner", "commits", "payments", "--author", "agent"]).unwrap();
    world.cli(&["owner", "grant", "add", "payments", "(owner)"]).unwrap();
    assert_eq!(refusal(propose(&world, &[])), Code::NothingToPublish);
    world.write("a", "a");

    let card = propose(&world, &[]).unwrap();

    assert_eq!((card.text("agent"), card.paths()), ("(owner)", vec!["a"]));
    assert_eq!(world.events().last().unwrap()["actor"], "owner");
    assert_eq!(world.newest_after_sync(&card).state(), "pending");
    let commit = |format: &str| world.store_git(&["log", "-1", &format!("--format={format}"), card.oid()]);
    assert_eq!(commit("%an %ae"), commit("%cn %ce"));
    world.assert_click_publishes(&card);

    world.cli(&["owner", "commits", "payments", "--author", "owner"]).unwrap();
    world.write("a", "b");
    let second = propose(&world, &[]).unwrap();
    assert_eq!((second.change_set(), &second["version"]), (card.change_set(), &2.into()));
    assert!(!world.store_git(&["log", "-1", second.oid()]).contains("Assisted"));
}

#[test]
fn the_owner_proposes_from_a_worktree_and_no_agent_can_take_their_name() {
    let world = linked();
    let other = world.path("other");
    world.git(&["worktree", "add", "--detach", other.to_str().unwrap()]);
    std::fs::write(other.join("b"), "b").unwrap();
    let agents = world.propose_with(&["-m", "Retry", "--agent", "(owner)"], &[("a", "a")]).unwrap();

    let card = propose(&world, &["--checkout", "other"]).unwrap();

    assert_eq!((agents.text("agent"), world.show(&agents).state()), ("owner", "pending"));
    assert_eq!(card.paths(), ["b"]);
    assert_eq!(refusal(propose(&world, &["--checkout", "none"])), Code::NotFound);
}
