//! A broken provider rule is on the card before the click, and the provider then rejects the push as
//! predicted.

use countersign_tests::{Card, Code, StandIn, World};
use serde_json::{Value, json};

use super::*;

on_every_provider!(a_missing_signature_is_foreseen, a_signature_that_only_the_merge_needs_is_foreseen);
on_both_stand_ins!(a_change_that_is_made_to_fit_the_rules_is_published);

#[track_caller]
fn assert_rejection_predicted(world: &World, card: &Card, words: &str) {
    let warned = after_sync(world, card);
    let broken = warned["broken_rules"].as_array().unwrap();
    assert!(broken.len() == 1 && broken[0].as_str().unwrap().contains(words), "{words}: {broken:?}");
    assert_explains(&world.approve_confirming_all(card).unwrap_err(), Code::PushRejected, "");
}

fn pattern(kind: &str, operator: &str, pattern: &str, negate: bool) -> Value {
    json!({ "type": kind, "parameters": { "operator": operator, "pattern": pattern, "negate": negate } })
}

fn a_missing_signature_is_foreseen(world: World) {
    world.link();
    world.forge().require_signatures();

    assert_rejection_predicted(&world, &propose_retries(&world), "signed");
}

fn a_signature_that_only_the_merge_needs_is_foreseen(world: World) {
    world.link();
    let has_such_a_rule = world.forge().require_signatures_on_main();

    let warned = after_sync(&world, &propose_retries(&world));

    assert_eq!(
        warned["broken_rules"].to_string().contains("merge"),
        has_such_a_rule,
        "{}",
        warned["broken_rules"]
    );
    world.assert_click_publishes(&warned);
}

fn a_change_that_is_made_to_fit_the_rules_is_published(forge: StandIn) {
    let world = world_on(&forge).linked();
    forge.set_role("admin");
    let rules = forge.either(
        json!([
            pattern("branch_name_pattern", "starts_with", "agents/", false),
            pattern("commit_message_pattern", "contains", "Signed-off-by: ", false),
            pattern("commit_message_pattern", "regex", "^(wip|fixup)", true),
            { "type": "non_fast_forward" },
        ]),
        json!({ "branch_name_regex": "^agents/", "reject_non_dco_commits": true, "commit_message_negative_regex": "^wip" }),
    );
    forge.configure(json!({ "rules": rules }));
    let violating = after_sync(&world, &propose_retries(&world));
    assert_eq!(violating["broken_rules"].as_array().unwrap().len(), 2, "{}", violating["broken_rules"]);

    owner(&world, &["commits", world.repository_id(), "--branch-prefix", "agents/", "--sign-off"]).unwrap();
    world.sync();

    let compliant = after_sync(&world, &propose_retries(&world));
    assert_eq!(compliant["broken_rules"], json!([]));
    world.assert_click_publishes(&compliant);
}

#[test]
fn on_github_each_rule_is_foreseen() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let card = propose_retries(&world);

    for (rule, words) in [
        (json!({ "type": "creation" }), "may not be created"),
        (pattern("commit_message_pattern", "regex", r"^[A-Z]+-\d+", false), "commit message"),
        (pattern("commit_message_pattern", "contains", "three", true), "must not match"),
        (pattern("commit_author_email_pattern", "ends_with", "@acme.example", false), "author"),
        (pattern("committer_email_pattern", "ends_with", "@acme.example", false), "committer"),
        (pattern("branch_name_pattern", "starts_with", "feature/", false), "branch"),
    ] {
        // The broken rule comes after a full page of rules that the change satisfies.
        let mut rules = vec![json!({ "type": "deletion" }); 100];
        rules.push(rule);
        forge.configure(json!({ "rules": rules }));
        assert_rejection_predicted(&world, &card, words);
    }
}

#[test]
fn on_gitlab_each_push_rule_is_foreseen() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge).linked();
    forge.set_role("admin");
    owner(&world, &["commits", world.repository_id(), "--email", "me@home.example", "--author", "agent"])
        .unwrap();
    let card = propose_retries(&world);
    assert_eq!(after_sync(&world, &card)["broken_rules"], json!([]));

    for (rule, words) in [
        (json!({ "commit_message_regex": r"^[A-Z]+-\d+" }), "commit message"),
        (json!({ "commit_message_negative_regex": "three" }), "must not match"),
        (json!({ "author_email_regex": r"@home\.example$" }), "author"),
        (json!({ "file_name_regex": r"\.rs$" }), THREE_RETRIES.0),
        (json!({ "reject_non_dco_commits": true }), "signed off"),
        (json!({ "commit_committer_check": true }), "committer address"),
    ] {
        forge.configure(json!({ "rules": rule }));
        assert_rejection_predicted(&world, &card, words);
    }

    owner(&world, &["commits", world.repository_id(), "--private-email"]).unwrap();
    let compliant = after_sync(&world, &card);
    assert_eq!(compliant["broken_rules"], json!([]));
    world.assert_click_publishes(&compliant);
}

#[test]
fn on_gitlab_a_rule_that_a_developer_may_not_read_shows_at_the_push() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge).linked();
    forge.configure(json!({ "rules": { "reject_unsigned_commits": true } }));

    let card = after_sync(&world, &propose_retries(&world));

    assert_eq!(card["broken_rules"], json!([]));
    assert_click_refused(&world, &card, Code::PushRejected, "must be signed");
}
