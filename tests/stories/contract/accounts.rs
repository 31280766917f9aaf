//! Which account's token publishes, and what the owner is told when a token is not sufficient.

use countersign_tests::{Code, Outcome, StandIn, World};
use serde_json::json;

use super::*;

on_every_provider!(
    of_several_accounts_the_chosen_one_publishes,
    of_several_accounts_one_that_can_push_is_taken,
    an_expired_token_is_replaced_and_the_same_card_goes_on,
    a_missing_scope_is_named,
);

fn link(world: &World) -> Outcome {
    owner(world, &["link", "."])
}

fn of_several_accounts_the_chosen_one_publishes(world: World) {
    let forge = world.forge();
    let ana = world.forge().add_writer();
    world.link();
    world.add_account(&ana.token).unwrap();
    assert_eq!(owner(&world, &["account", "list"]).unwrap()["accounts"].as_array().unwrap().len(), 2);
    world.publish("Retry three times", &[THREE_RETRIES]);

    owner(&world, &["link", ".", "--login", &ana.login]).unwrap();
    owner(&world, &["account", "remove", "--url", forge.url(), "--login", forge.login()]).unwrap();
    world.assert_click_publishes(&world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap());

    let authors: Vec<_> = forge.pull_requests().into_iter().map(|pull| pull.author).collect();
    assert_eq!(authors, [forge.login(), &ana.login]);
}

fn of_several_accounts_one_that_can_push_is_taken(world: World) {
    let ana = world.forge().add_writer();
    world.forge().set_write_access(false);
    world.add_account(&ana.token).unwrap();
    world.link();

    world.publish("Retry three times", &[THREE_RETRIES]);

    assert_eq!(only_pull_request(&world).author, ana.login);
}

fn an_expired_token_is_replaced_and_the_same_card_goes_on(world: World) {
    world.link();
    let card = propose_retries(&world);
    world.forge().revoke_token();
    assert_click_refused(&world, &card, Code::AuthFailed, "expired");
    assert_offers(&world, &card, "replace_token");

    world.add_account(&world.forge().new_token()).unwrap();

    world.assert_click_publishes(&card);
    assert_eq!(owner(&world, &["account", "list"]).unwrap()["accounts"].as_array().unwrap().len(), 1);
}

fn a_missing_scope_is_named(world: World) {
    let scope = match world.forge().provider() {
        "github" => "repo scope",
        "gitlab" => "api scope",
        _ => ":repository",
    };

    // Gitea does not list a token's scopes, so there it shows at the first use.
    let refusal =
        world.add_account(&world.forge().underscoped_token()).and_then(|_| link(&world)).unwrap_err();

    assert_explains(&refusal, Code::AuthFailed, scope);
}

#[test]
fn on_gitlab_a_token_for_git_alone_is_told_the_scope_that_it_needs() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge);

    let refusal =
        world.add_account(&forge.token_with(json!({ "scopes": ["write_repository"] }))).unwrap_err();

    assert_explains(&refusal, Code::AuthFailed, "api scope");
}

#[test]
fn on_github_a_token_for_public_repositories_is_told_why_it_sees_no_private_one() {
    let forge = StandIn::github();
    let world = world_on(&forge);
    world.add_account(&forge.token_with(json!({ "scopes": ["public_repo"] }))).unwrap();
    assert_explains(&link(&world).unwrap_err(), Code::AuthFailed, "repo scope");

    forge.configure(json!({ "private": false }));
    link(&world).unwrap();

    assert_eq!(world.assert_click_publishes(&propose_retries(&world))["private"], false);
}

#[test]
fn on_github_single_sign_on_is_explained() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let card = propose_retries(&world);
    forge.change_token(forge.token(), json!({ "needsSso": true }));

    assert_explains(&link(&world).unwrap_err(), Code::AuthFailed, "/orgs/acme/sso?");
    assert_click_refused(&world, &card, Code::AuthFailed, "single sign-on");

    forge.change_token(forge.token(), json!({ "needsSso": false }));
    world.assert_click_publishes(&card);
}

#[test]
fn on_github_a_token_that_awaits_approval_is_explained() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let card = propose_retries(&world);
    let token = forge.token_with(json!({ "permissions": ["contents", "pull_requests"], "unapproved": true }));
    forge.revoke_token();
    world.add_account(&token).unwrap();

    assert_explains(&link(&world).unwrap_err(), Code::NotFound, "approve");
    assert_click_refused(&world, &card, Code::PermissionDenied, "approve");
    // The token can read a public repository, so then only the push fails.
    forge.configure(json!({ "private": false }));
    assert_click_refused(&world, &card, Code::PermissionDenied, "approve");

    forge.change_token(&token, json!({ "unapproved": false }));
    world.assert_click_publishes(&card);
}

#[test]
fn on_github_a_token_that_may_only_push_leaves_the_pull_request_to_a_better_one() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    world.add_account(&forge.token_with(json!({ "permissions": ["contents"] }))).unwrap();
    let card = assert_click_only_pushes(&world, &propose_retries(&world), Code::AuthFailed, "Pull requests");
    assert_offers(&world, &card, "replace_token");

    world.add_account(forge.token()).unwrap();

    assert_eq!(after_sync(&world, &card).state(), "published");
    assert!(only_pull_request(&world).draft);
}

#[test]
fn tokens_that_list_no_classic_scope_publish() {
    for forge in [StandIn::github(), StandIn::gitlab()] {
        let world = world_on(&forge);
        let traits = forge.either(json!({ "app": true }), json!({ "scopes": ["granular"] }));
        world.add_account(&forge.token_with(traits)).unwrap();
        link(&world).unwrap();

        world.assert_click_publishes(&propose_retries(&world));
    }
}

#[test]
fn each_repository_gets_the_token_that_covers_it() {
    let forge = StandIn::github();
    let world = world_on(&forge);
    let token_for =
        |only| forge.token_with(json!({ "permissions": ["contents", "pull_requests"], "only": only }));
    world.add_account(&token_for("acme")).unwrap();
    link(&world).unwrap();
    let ledger = world.clone_of_new(&forge.sibling("other/ledger"));

    // The second token cannot push to the first repository, which therefore keeps its own.
    world.add_account(&token_for("other")).unwrap();
    world.cli_in(&ledger, &["owner", "link", "."]).unwrap();

    world.assert_click_publishes(&propose_retries(&world));
    assert_eq!(world.publish_in(&ledger, "notes").state(), "published");
    let tokens = owner(&world, &["account", "list"]).unwrap()["tokens"].clone();
    assert_eq!((&tokens[0]["covers"], &tokens[1]["covers"]), (&json!(null), &json!("acme/payments")));
    owner(&world, &["account", "remove", "--url", forge.url(), "--for", "acme/payments"]).unwrap();
    let card = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    assert_click_refused(&world, &card, Code::PermissionDenied, "");
}
