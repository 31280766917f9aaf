//! Answers that are lost or wrong, and a network that goes away.

use std::sync::atomic::{AtomicBool, Ordering};

use countersign_tests::{
    Code,
    forge::{Exchange, Relay},
};

use super::{
    LOOK_UP, NOTES, OPEN, PUSH, abandon, assert_published_once, behind_relay, propose_retries, propose_task,
    pull_requests_of, recover, verified_card,
};

/// The HTTP statuses to inject. `None` closes the connection with no response.
const ANSWERS: [Option<u16>; 5] = [None, Some(401), Some(403), Some(429), Some(500)];

fn reply(answer: Option<u16>) -> Vec<u8> {
    answer.map(Exchange::status).unwrap_or_default()
}

/// Replies to the named request with `answer`. If `forwarded`, the forge still acts on it.
fn fail_request(relay: &Relay, name: &'static str, answer: Option<u16>, forwarded: bool) {
    relay.intercept(move |exchange| {
        let real = (forwarded || exchange.name != name).then(|| exchange.forward());
        real.filter(|_| exchange.name != name).unwrap_or_else(|| reply(answer))
    });
}

/// Forwards requests up to and including the named one, and replies with `answer` from that one on.
fn fail_from(relay: &Relay, name: &'static str, answer: Option<u16>) {
    let failing = AtomicBool::new(false);
    relay.intercept(move |exchange| {
        if failing.load(Ordering::SeqCst) {
            return reply(answer);
        }
        let real = exchange.forward();
        if exchange.name != name {
            return real;
        }
        failing.store(true, Ordering::SeqCst);
        reply(answer)
    });
}

#[test]
fn a_push_that_arrived_is_found_whatever_its_answer() {
    let (world, relay) = behind_relay();
    for answer in ANSWERS {
        let card = propose_task(&world);
        fail_request(&relay, PUSH, answer, true);

        world.approve(&card).unwrap();

        assert_published_once(&world, &card);
        assert_eq!((relay.count(PUSH), relay.count(OPEN)), (1, 1), "{answer:?}");
    }
}

#[test]
fn a_push_that_never_arrived_is_refused_or_uncertain_and_then_made_once() {
    let (world, relay) = behind_relay();
    let refusals =
        [None, Some(Code::AuthFailed), Some(Code::PermissionDenied), Some(Code::Unreachable), None];
    for (answer, refusal) in ANSWERS.into_iter().zip(refusals) {
        let card = propose_task(&world);
        fail_request(&relay, PUSH, answer, false);

        assert_eq!(world.approve(&card).err().map(|failure| failure.code), refusal, "{answer:?}");

        assert_eq!(world.show(&card).state(), if refusal.is_some() { "pending" } else { "uncertain" });
        relay.pass_everything();
        recover(&world, &card);
        assert_eq!((relay.count(PUSH), relay.count(OPEN)), (1, 1), "{answer:?}");
        abandon(&world, &card);
    }
}

#[test]
fn a_push_is_uncertain_for_as_long_as_the_branch_cannot_be_read() {
    let (world, relay) = behind_relay();
    for answer in ANSWERS {
        let card = propose_task(&world);
        fail_from(&relay, PUSH, answer);

        assert_eq!(world.approve(&card).unwrap().state(), "uncertain", "{answer:?}");
        world.sync();
        assert_eq!(world.show(&card).state(), "uncertain", "{answer:?}");

        relay.pass_everything();
        recover(&world, &card);
        assert_eq!((relay.count(PUSH), relay.count(OPEN)), (0, 1), "{answer:?}");
        abandon(&world, &card);
    }
}

fn fail_each_pull_request_creation(forwarded: bool) {
    let (world, relay) = behind_relay();
    for answer in ANSWERS {
        let card = propose_task(&world);
        fail_request(&relay, OPEN, answer, forwarded);

        world.approve(&card).unwrap();

        assert_eq!(relay.count(OPEN), 1, "{answer:?}");
        relay.pass_everything();
        recover(&world, &card);
        assert_eq!((relay.count(PUSH), relay.count(OPEN)), (0, usize::from(!forwarded)), "{answer:?}");
        abandon(&world, &card);
    }
}

#[test]
fn a_pull_request_that_was_opened_is_found_whatever_its_answer() {
    fail_each_pull_request_creation(true);
}

#[test]
fn a_pull_request_that_was_not_opened_is_owed_whatever_the_answer() {
    fail_each_pull_request_creation(false);
}

#[test]
fn a_look_up_that_fails_opens_no_second_pull_request() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    fail_from(&relay, OPEN, None);
    assert_eq!(world.approve(&card).unwrap().state(), "pushed");

    for answer in ANSWERS.into_iter().chain([Some(404), Some(200)]) {
        fail_request(&relay, LOOK_UP, answer, false);
        world.sync();
        assert_eq!(world.approve(&card).unwrap().state(), "pushed", "{answer:?}");
        assert_eq!(relay.count(OPEN), 0, "{answer:?}");
    }

    assert_eq!(pull_requests_of(&world, &card), 1);
    relay.pass_everything();
    recover(&world, &card);
}

#[test]
fn a_click_without_a_network_is_refused_and_is_not_acted_on_later() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    relay.intercept(|_| Vec::new());
    assert_eq!(world.approve(&card).unwrap_err().code, Code::Unreachable);

    relay.pass_everything();
    world.sync();

    assert_eq!(verified_card(&world, &card).state(), "pending");
    recover(&world, &card);
}

#[test]
fn an_uncertain_change_set_takes_no_version_and_no_rejection_until_it_is_settled() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    fail_from(&relay, PUSH, None);
    assert_eq!(world.approve(&card).unwrap().state(), "uncertain");

    let revision = ["-m", "Add notes", "--change-set", card.change_set()];
    assert_eq!(world.propose_with(&revision, &[NOTES]).unwrap_err().code, Code::Busy);
    assert_eq!(world.reject(&card, "No").unwrap_err().code, Code::NotPending);

    relay.pass_everything();
    recover(&world, &card);
    let second = world.propose_with(&revision, &[]).unwrap();
    assert_published_once(&world, &world.approve(&second).unwrap());
}
