use std::path::Path;

use countersign_tests::{
    World, files_containing,
    window::{Desktop, Window},
    write_script,
};

use crate::{PUSH, THREE_RETRIES};

fn start_linking(window: &Window) {
    window.click("Link a repository");
    window.fill("Folder of the clone", "~/payments");
    window.click("Continue");
}

#[test]
fn with_no_keychain_the_token_is_held_until_the_app_quits_and_is_in_no_file() {
    let world = World::with_gitea();
    let token = world.forge().token();
    let desktop = Desktop::start(&world);
    world.stop_keyring();
    let window = Window::open(&desktop);
    start_linking(&window);
    window.fill("Access token", token);
    window.click("Link repository");
    window.shows("The system keychain is locked, or is not running.");
    window.screenshot("no-keychain");
    window.click("Hold it until I quit");
    window.shows("Ready for the first proposal");
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    window.shows("Ready to push");

    drop(window);
    let window = Window::open(&desktop);
    window.click(PUSH);
    window.shows_in("[role=alert]", "keychain_unavailable");
    window.screenshot("token-gone");
    window.click("Replace token");
    window.fill("Access token", token);
    window.click("Replace token");
    window.click("Hold it until I quit");
    window.lacks("[role=alert]");
    window.click(PUSH);

    window.shows("Draft pull request #1");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    assert!(!window.received().contains(token));
    assert_eq!(files_containing(world.root(), token), [] as [&Path; 0]);
}

#[test]
fn the_dialog_offers_gh_an_upstream_and_the_hosts_connection() {
    let world = World::with_gitea();
    let forge = world.forge();
    world.git(&["remote", "add", "upstream", &format!("{}/bank/payments.git", forge.url())]);
    write_script(&world.path("bin/gh"), "exit 1");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    start_linking(&window);
    assert_eq!(window.value("Upstream repository"), "bank/payments");

    window.choose("Provider", "GitHub");
    window.click("Sign in with gh");
    window.shows_in("[role=alert]", "gh is not logged in");
    window.screenshot("link-github");

    window.choose("Provider", "Gitea");
    window.fill("Web address", &forge.url().replace("http:", "https:"));
    window.fill("Access token", forge.token());
    window.click("Link repository");
    window.click("Connection");
    window.fill("Extra certificate authority", "not a certificate");
    window.click("Save connection");
    window.shows("This holds no usable certificate.");
    window.screenshot("connection");
    window.fill("Extra certificate authority", " ");
    window.tick("Allow plain http");
    window.click("Save connection");
    window.lacks("dialog dialog");

    window.fill("Web address", forge.url());
    window.click("Link repository");
    window.shows_in("[role=alert]", "sees no repository");
    window.tick("This is a fork");
    window.click("Link repository");
    window.open_repository("payments", "General");
    window.shows("Plain http, allowed by you");
    window.open_section("Commits");
    window.click("Use my private address");
    assert!(window.value("Committer address").contains("@noreply."));
    window.screenshot("commit-settings");
}

#[test]
fn a_clone_with_no_remote_gets_its_branch_with_no_word_of_a_push() {
    let world = World::with_bare_remote();
    world.git(&["remote", "remove", "origin"]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    start_linking(&window);
    assert_eq!(window.value("Target branch"), "main");
    window.screenshot("link-no-remote");
    window.click("Link repository");
    window.shows("Ready for the first proposal");
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let mentions_push = || window.texts(".app").concat().to_lowercase().contains("push");
    window.click("Overview");
    window.shows("Nothing leaves this machine");
    window.screenshot("native");
    assert!(!mentions_push());

    window.click("Write change-set branch");

    window.shows("Published to your clone");
    window.click("History");
    window.shows_in(".lifecycle", "Proposed");
    window.screenshot("native-published");
    assert_eq!(world.git(&["rev-parse", card.branch()]), card.oid());
    assert!(!mentions_push(), "{:?}", window.texts(".app"));
}

#[test]
fn the_choice_of_checks_stays_open_when_the_first_card_arrives() {
    let world = World::with_bare_remote();
    world.commit("Add tests", &[("package.json", r#"{ "scripts": { "test": "true" } }"#)]);
    world.git(&["push", "origin", "main"]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    start_linking(&window);
    window.click("Link repository");
    window.shows_in("dialog", "Which checks must a change pass?");

    world.propose("Retry three times", &[THREE_RETRIES]);

    window.shows_in(".line.added", "= 3;");
    window.shows_in("dialog", "Which checks must a change pass?");
}
