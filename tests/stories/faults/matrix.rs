//! Kills the publisher at every git command, request and transaction that a clean run makes.

use countersign_tests::{Card, World, forge::Relay};

use super::{
    OPEN, PUSH, abandon, assert_published_once, behind_relay,
    crash::{self, Moment},
    propose_task, recover,
};

/// The git commands, requests and events of one publication.
struct Boundaries {
    git: Vec<(String, usize)>,
    requests: Vec<(String, usize)>,
    events: Vec<String>,
}

fn clean_run(world: &World, relay: &Relay, card: &Card) -> Boundaries {
    let earlier = world.events().len();
    relay.pass_everything();
    crash::replace_git(world, ("none", 0), ":");
    world.approve(card).unwrap();
    crash::restore_git(world);
    let seen = relay.seen();
    let nth = |index: usize| seen[..=index].iter().filter(|name| **name == seen[index]).count();
    assert_published_once(world, card);
    Boundaries {
        git: crash::git_calls(world),
        requests: (0..seen.len()).map(|index| (seen[index].clone(), nth(index))).collect(),
        events: world.events()[earlier..]
            .iter()
            .map(|event| event["kind"].as_str().unwrap().into())
            .collect(),
    }
}

fn first_version(world: &World) -> Card {
    propose_task(world)
}

/// Proposes and then moves the target, so that the recheck has something to fetch and to journal.
fn first_version_behind_its_target(world: &World) -> Card {
    let card = propose_task(world);
    world.colleague_pushes_to("main", &[("NEWS.md", card.id())]);
    card
}

/// Proposes the next version of the world's one change set.
fn later_version(world: &World) -> Card {
    let last = world.list().pop().unwrap_or_else(|| world.approve(&propose_task(world)).unwrap());
    world.revise(&last, &[("REVISED.md", last.id())])
}

fn finish(world: &World, card: &Card) {
    recover(world, card);
    if card["version"] == 1 {
        abandon(world, card);
    }
}

fn at_each_git_command(next: fn(&World) -> Card) {
    let (world, relay) = behind_relay();
    let calls = clean_run(&world, &relay, &next(&world)).git;
    assert!(calls.contains(&("push".into(), 1)), "{calls:?}");
    for (verb, nth) in &calls {
        for moment in [Moment::Before, Moment::After] {
            println!("killed {moment:?} git {verb} {nth}");
            let card = next(&world);
            crash::at_git(&world, &card, moment, (verb, *nth));
            assert_eq!(world.show(&card).state(), if verb == "push" { "publishing" } else { "pending" });
            finish(&world, &card);
        }
    }
}

fn at_each_request(next: fn(&World) -> Card, moment: Moment) {
    let (world, relay) = behind_relay();
    let requests = clean_run(&world, &relay, &next(&world)).requests;
    let intent = requests.iter().position(|(name, _)| name == "GET git-receive-pack").unwrap();
    assert!(requests[intent..].contains(&(PUSH.into(), 1)), "{requests:?}");
    for (index, (name, nth)) in requests.iter().enumerate() {
        println!("killed {moment:?} {name} {nth}");
        let card = next(&world);
        crash::at_request(&world, &relay, &card, moment, (name, *nth));
        assert_eq!(world.show(&card).state() == "pending", index < intent);
        finish(&world, &card);
        if moment == Moment::After && [PUSH, OPEN].contains(&name.as_str()) {
            assert_eq!(relay.count(name), 0, "it was sent again");
        }
    }
}

/// Kills inside each transaction. Just after a commit, the state is the same as just before the next
/// boundary.
fn in_each_transaction(next: fn(&World) -> Card) {
    let (world, relay) = behind_relay();
    let kinds = clean_run(&world, &relay, &next(&world)).events;
    let intent = kinds.iter().position(|kind| kind == "approved").unwrap();
    for (index, kind) in kinds.iter().enumerate() {
        println!("killed while journaling {kind}");
        let card = next(&world);
        crash::in_transaction(&world, &card, kind);
        assert_eq!(world.show(&card).state() == "pending", index <= intent);
        finish(&world, &card);
    }
}

#[test]
fn killed_before_and_after_each_git_command() {
    at_each_git_command(first_version_behind_its_target);
}

#[test]
fn killed_before_each_request() {
    at_each_request(first_version, Moment::Before);
}

#[test]
fn killed_after_each_request() {
    at_each_request(first_version, Moment::After);
}

#[test]
fn killed_in_each_transaction() {
    in_each_transaction(first_version_behind_its_target);
}

#[test]
fn a_later_version_killed_before_each_request() {
    at_each_request(later_version, Moment::Before);
}

#[test]
fn a_later_version_killed_after_each_request() {
    at_each_request(later_version, Moment::After);
}

#[test]
fn a_later_version_killed_in_each_transaction() {
    in_each_transaction(later_version);
}
