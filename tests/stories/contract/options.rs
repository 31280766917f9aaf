//! Reviewers, labels and the draft state, which only the owner sets.

use countersign_tests::{Card, Code, StandIn, World};
use serde_json::json;

use super::*;

on_every_provider!(
    the_repositorys_defaults_apply_until_the_owner_changes_the_card,
    a_reviewer_who_cannot_be_asked_is_reported_and_the_pull_request_stays,
);

fn the_repositorys_defaults_apply_until_the_owner_changes_the_card(world: World) {
    world.link();
    let ana = world.forge().add_writer().login;
    ["agent", "good first review"].into_iter().for_each(|name| world.forge().add_label(name));
    owner(&world, &["pull-requests", world.repository_id(), "--reviewers", &ana, "--labels", "agent"])
        .unwrap();
    let drawn = propose_retries(&world);
    assert_eq!(
        drawn["pull_request_options"],
        json!({ "reviewers": [ana], "labels": ["agent"], "draft": true })
    );

    let edit = ["describe", drawn.id(), "--labels", "agent, good first review", "--draft", "false"];
    let edited = Card(owner(&world, &edit).unwrap());

    assert_click_refused(&world, &drawn, Code::StaleCard, "");
    assert_eq!(world.assert_click_publishes(&edited)["last_refusal"], json!(null));
    let opened = only_pull_request(&world);
    assert_eq!((opened.draft, &*opened.title), (false, "Retry three times"));
    assert_eq!(
        (opened.reviewers, opened.labels),
        (vec![ana], vec!["agent".into(), "good first review".into()])
    );
}

fn a_reviewer_who_cannot_be_asked_is_reported_and_the_pull_request_stays(world: World) {
    world.link();
    world.forge().add_label("agent");
    let card = propose_retries(&world);
    let edited = owner(&world, &["describe", card.id(), "--reviewers", "nobody-here", "--labels", "agent"]);

    let published = world.assert_click_publishes(&Card(edited.unwrap()));

    assert_eq!(published["last_refusal"]["code"], "pull_request_refused", "{:#}", published.0);
    assert_eq!(only_pull_request(&world).labels, ["agent"]);
}

#[test]
fn on_gitlab_the_delay_after_a_push_is_waited_out_and_the_projects_default_is_kept() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge).linked();
    forge.configure(json!({ "unprocessedAttempts": 2, "removeSourceBranch": true }));

    world.publish("Retry three times", &[THREE_RETRIES]);

    assert_eq!(forge.pulls()[0]["removesBranch"], true);
}
