//! Each kind of rate limit on GitHub and GitLab. Gitea has none.

use countersign_tests::{Code, StandIn};
use serde_json::{Value, json};

use super::*;

on_both_stand_ins!(
    a_long_limit_refuses_the_click_and_says_for_how_long,
    a_short_limit_is_waited_out,
    a_limit_on_opening_leaves_the_pull_request_owed,
    a_limit_is_not_taken_for_the_end_of_a_pull_request,
);

fn a_long_limit_refuses_the_click_and_says_for_how_long(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = propose_retries(&world);

    // One second less than 20 minutes, because a reset time is rounded up.
    let stated = forge.either(&["quota", "burst", "burst_429"][..], &["burst"]);
    for (kind, wait) in stated.iter().map(|&kind| (kind, "20 minutes")).chain([("bare", "1 minute")]) {
        forge.set_limit(&json!({ "kind": kind, "seconds": 20 * 60 - 1 }));
        assert_click_refused(&world, &card, Code::Unreachable, wait);
        assert_eq!(forge.refused_requests(), 1, "{kind}");
    }

    forge.set_limit(&Value::Null);
    world.assert_click_publishes(&card);
}

fn a_short_limit_is_waited_out(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = propose_retries(&world);
    forge.set_limit(&json!({ "kind": "burst", "seconds": 1 }));

    world.assert_click_publishes(&card);

    assert_eq!(forge.refused_requests(), 1);
}

fn a_limit_on_opening_leaves_the_pull_request_owed(forge: StandIn) {
    let world = world_on(&forge).linked();
    forge.set_limit(&json!({ "kind": "burst", "seconds": 600, "method": "POST" }));
    let card = assert_click_only_pushes(&world, &propose_retries(&world), Code::Unreachable, "10 minutes");
    assert_eq!(forge.refused_requests(), 1);

    forge.set_limit(&Value::Null);

    assert_eq!(after_sync(&world, &card).state(), "published");
    assert!(only_pull_request(&world).draft);
}

fn a_limit_is_not_taken_for_the_end_of_a_pull_request(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    forge.set_limit(&json!({ "kind": "quota", "seconds": 600 }));

    assert_eq!(after_sync(&world, &card)["change_set_state"], "open");
    assert_ne!(forge.refused_requests(), 0);
}
