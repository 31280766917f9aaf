//! What CI's state is, and what follows when it fails.

use countersign_tests::{Card, StandIn, World, fake_token, forge::Forge};
use serde_json::{Value, json};

use super::*;

on_every_provider!(
    a_failed_job_brings_the_card_back_and_its_log_reaches_the_agent,
    with_routing_failed_ci_starts_one_run_that_has_the_log,
);
on_both_stand_ins!(a_superseded_run_does_not_count, ci_that_has_not_run_on_this_commit_has_not_passed);

fn linked_with_ci(world: World) -> World {
    world.forge().enable_ci();
    world.git(&["pull", "--ff-only"]);
    world.linked()
}

fn ci_state(world: &World, card: &Card) -> Value {
    after_sync(world, card)["discussion"]["ci"]["state"].clone()
}

fn a_failed_job_brings_the_card_back_and_its_log_reaches_the_agent(world: World) {
    let world = linked_with_ci(world);
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    let secret = fake_token(1);
    let log =
        format!("{}token={secret}\n\x1b[31mFAILED\x1b[0m expected 5 retries", "compiling\n".repeat(5000));
    world.forge().finish_job(card.oid(), false, &log);

    let failed = after_sync(&world, &card);

    assert_eq!((failed.state(), failed.each("setbacks", "kind")), ("published", vec!["ci_failed"]));
    let link = failed["discussion"]["ci"]["results"][0]["url"].as_str().unwrap();
    assert!(world.cli_text(&["show", card.id()]).contains(link));
    let read = world.mcp("cli").call("read_change_set", json!({})).unwrap();
    let text = read["ci_logs"][0]["text"].as_str().unwrap_or_else(|| panic!("{read:#}"));
    assert!(text.contains("\nFAILED expected 5 retries") && !text.contains(&secret), "{text}");
    assert!(text.lines().count() <= 60 && read["ci_logs"][0]["from"] == "other_person");

    let sent = Card(owner(&world, &["request-changes", card.id()]).unwrap());
    assert_eq!((&sent["setbacks"], &sent["with_agent"]), (&json!([]), &json!(true)));
    let fix = world.assert_click_publishes(&world.revise(&card, &[FIVE_RETRIES]));
    world.forge().finish_job(fix.oid(), true, "ok");
    let mended = after_sync(&world, &fix);
    assert_eq!(
        (&mended["discussion"]["ci"]["state"], &mended["with_agent"]),
        (&json!("passed"), &json!(false))
    );
    assert_eq!(only_pull_request(&world).number, 1);
}

fn with_routing_failed_ci_starts_one_run_that_has_the_log(world: World) {
    let world = linked_with_ci(world);
    world.route_to_renamer("rounds = 1");
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().finish_job(card.oid(), false, "lint: rename RETRIES to ATTEMPTS");

    let fix = world.only_waiting_card();

    assert_eq!(world.composed(&fix, "src/limits.rs"), "pub const ATTEMPTS: u32 = 3;");
    world.assert_click_publishes(&fix);
    world.forge().finish_job(fix.oid(), false, "lint: rename ATTEMPTS to TRIES");
    assert_eq!(after_sync(&world, &fix).each("setbacks", "kind"), ["ci_failed"]);
    assert_eq!(world.runs().len(), 1);
}

fn a_superseded_run_does_not_count(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);

    for (state, expected) in [("cancelled", "failed"), ("running", "running"), ("passed", "passed")] {
        forge.add_run(card.oid(), state);
        assert_eq!(ci_state(&world, &card), expected);
    }
    assert_eq!(world.show(&card)["setbacks"], json!([]));
}

fn ci_that_has_not_run_on_this_commit_has_not_passed(forge: StandIn) {
    let world = world_on(&forge).linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    forge.add_run(first.oid(), "passed");
    let card = world.assert_click_publishes(&world.revise(&first, &[FIVE_RETRIES]));
    assert_eq!(ci_state(&world, &card), "none");

    forge.report(card.oid(), "licence agreement", true);
    forge.add_run(card.oid(), "unapproved");

    assert_eq!(ci_state(&world, &card), "running");
}

#[test]
fn on_github_ci_has_not_passed_while_a_required_result_is_missing() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    forge.configure(json!({ "requiredContexts": ["test"] }));
    let card = world.publish("Retry three times", &[THREE_RETRIES]);

    forge.report(card.oid(), "licence agreement", true);
    assert_eq!(ci_state(&world, &card), "running");

    forge.add_run(card.oid(), "passed");
    assert_eq!(ci_state(&world, &card), "passed");
}

#[test]
fn on_github_a_fine_grained_token_gets_the_log_through_the_workflows_run() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.add_account(&forge.token_with(json!({ "permissions": ["contents", "pull_requests"] }))).unwrap();
    forge.finish_job(card.oid(), false, "expected 5 retries");

    let ci = after_sync(&world, &card)["discussion"]["ci"].clone();

    assert_eq!(ci["state"], "failed");
    assert!(ci["results"][0]["log"].as_str().unwrap().starts_with("expected 5 retries"), "{ci:#}");
}
