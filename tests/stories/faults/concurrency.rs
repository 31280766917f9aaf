//! The same request from several processes at once.

use std::thread;

use countersign_tests::{Card, World};

use super::{
    OPEN, PUSH, THREE_RETRIES, assert_published_once, behind_relay,
    crash::{self, Moment},
    propose_retries,
};

fn eight_in_parallel(action: impl Fn(usize) -> Card + Sync) -> Vec<Card> {
    thread::scope(|scope| {
        let action = &action;
        let threads: Vec<_> = (0..8).map(|index| scope.spawn(move || action(index))).collect();
        threads.into_iter().map(|handle| handle.join().unwrap()).collect()
    })
}

#[test]
fn each_effect_happens_once() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);

    let mut answers = eight_in_parallel(|_| world.approve(&card).unwrap());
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

    eight_in_parallel(|index| {
        if index % 2 == 0 {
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

    let cards = eight_in_parallel(|_| world.propose("Retry three times", &[]));
    world.approve(&cards[0]).unwrap();
    let again = world.propose("Retry three times", &[]);

    assert!(cards.iter().all(|card| card.id() == again.id()));
    assert_eq!((again.state(), world.list().len()), ("published", 1));
}
