//! The same request from several processes at once.

use std::thread;

use countersign_tests::{Card, World};

use super::{
    OPEN, PUSH, THREE_RETRIES, assert_published_once, behind_relay,
    crash::{self, Moment},
    propose_retries,
};

fn eight_at_once(act: impl Fn(usize) -> Card + Sync) -> Vec<Card> {
    thread::scope(|scope| {
        let act = &act;
        let rivals: Vec<_> = (0..8).map(|rival| scope.spawn(move || act(rival))).collect();
        rivals.into_iter().map(|rival| rival.join().unwrap()).collect()
    })
}

#[test]
fn each_effect_happens_once() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);

    let mut answers = eight_at_once(|_| world.approve(&card).unwrap());
    world.sync();
    answers.push(world.approve(&card).unwrap());

    assert_published_once(&world, &card);
    assert_eq!((relay.count(PUSH), relay.count(OPEN)), (1, 1));
    for answer in &answers {
        assert_eq!((answer.state(), &answer["receipts"]), ("published", &answers[0]["receipts"]));
    }
}

#[test]
fn clicks_and_syncs_that_recover_together_push_once() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    crash::at_git(&world, &card, Moment::Before, ("push", 1));
    world.colleague_pushes_to("main", &[super::NOTES]);

    eight_at_once(|rival| {
        if rival % 2 == 0 {
            world.sync();
        }
        world.approve(&card).unwrap()
    });

    assert_published_once(&world, &card);
    assert_eq!((relay.count(PUSH), relay.count(OPEN)), (1, 1));
}

#[test]
fn a_duplicate_request_returns_the_first_result() {
    let world = World::with_bare_remote().linked();
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);

    let cards = eight_at_once(|_| world.propose("Retry three times", &[]));
    world.approve(&cards[0]).unwrap();
    let again = world.propose("Retry three times", &[]);

    assert!(cards.iter().all(|card| card.id() == again.id()));
    assert_eq!((again.state(), world.list().len()), ("published", 1));
}
