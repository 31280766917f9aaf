//! Linking a repository, and changing accounts, policy and settings.

use countersign_tests::{
    Code, World, eventually,
    window::{Desktop, Window},
    write_file,
};
use serde_json::json;

use crate::{PUSH, THREE_RETRIES};

#[test]
fn a_proposal_from_an_unlinked_clone_becomes_an_offer_to_link_it() {
    let world = World::with_bare_remote();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let mut agent = world.mcp("Codex");
    let mut propose = || agent.call("publish_changes", json!({ "message": "Retry three times" }));

    assert_eq!(propose().unwrap_err().code, Code::NotLinked);

    assert_eq!(desktop.click_notification().0, "Link this repository?");
    window.shows_in(".offer", "Codex wants to propose");
    window.screenshot("offer");
    window.click("Link it");
    window.click("Link repository");
    window.lacks(".offer");
    propose().unwrap();
    window.shows_in("h1", "Retry three times");
}

#[test]
fn the_owner_picks_a_clone_links_it_and_proposes_their_own_changes() {
    let world = World::with_bare_remote();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Link a repository");

    window.click("Browse");
    desktop.pick("Choose a clone", &world.clone_path());

    window.click("Link repository");
    window.shows("Start your agent in payments with this command");
    window.shows_in(".command", "countersign sandbox claude");

    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    window.open_repository("payments", "General");
    window.click("Propose my changes");
    window.shows_in("dialog hgroup", "payments");
    window.fill("Commit message", "Retry three times");
    window.click("Make the card");
    window.shows_in("h1", "Retry three times");
    window.shows_in(".line.added", "= 3;");
}

#[test]
fn a_wrong_folder_or_token_is_explained_and_the_dialog_keeps_the_rest() {
    let world = World::with_gitea();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    desktop.resize(crate::TITLE, 900, 600);
    eventually("the size", || (window.run("return innerHeight") == 600).then_some(()));
    window.click("Link a repository");

    window.fill("Folder of the clone", world.user_home().to_str().unwrap());
    window.click("Continue");
    window.shows_in("[role=alert]", "is not a folder in a git clone");

    window.fill("Folder of the clone", "~/payments");
    window.click("Continue");
    window.fill("Access token", "0123456789abcdef");
    window.click("Link repository");
    window.shows_in("[role=alert]", "auth_failed");
    window.screenshot("link-refused");
    let gap = "const box = (it) => document.querySelector(it).getBoundingClientRect();
        return box('dialog form > .buttons').top - box('dialog [role=alert]').bottom";
    assert!(window.run(gap).as_f64().unwrap() >= 0.0, "the refusal is out of sight");

    window.fill("Access token", world.forge().token());
    window.click("Link repository");
    window.shows("Ready for the first proposal");
}

#[test]
fn a_removed_account_refuses_the_push_until_linking_again_gives_it_a_token() {
    let world = World::with_gitea().linked();
    world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Accounts");
    window.click("Replace token");
    window.fill("Access token", world.forge().token());
    window.screenshot("replace-token");
    window.click("Replace token");

    window.click("Remove");
    window.shows("Remove token");
    window.screenshot("remove-account");
    window.click("Remove token");
    window.open_from_inbox("Retry three times");
    window.click(PUSH);
    window.shows_in("[role=alert]", "auth_failed");

    window.click("Open repository settings");
    window.click("Change link");
    window.fill("Access token", world.forge().token());
    window.click("Link repository");
    window.open_from_inbox("Retry three times");
    window.click(PUSH);
    window.shows("Draft pull request #1");
}

#[test]
fn policy_and_access_apply_to_a_card_that_is_waiting() {
    let world = World::with_bare_remote().linked();
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    world.mcp("Codex").call("publish_changes", json!({ "message": "Retry three times" })).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.open_repository("payments", "Policy");

    window.fill("Policy", "blok = ['src/']");
    window.click("Save changes");
    window.shows_in("[role=alert]", "Line 1 of the policy");
    window.run("document.querySelector('main').scrollTop = 1e6");
    window.fill("Policy", "block = ['src/']");
    window.open_section("Access");
    window.choose("Access of Codex", "May only read");
    window.save_changes();

    window.open_from_inbox("Retry three times");
    window.click("Blocked by 1 finding");
    window.shows_in(".gates", "Codex is not allowed to propose");
    window.screenshot("blocked");
    assert!(!window.is_enabled(PUSH));
}

#[test]
fn settings_reach_the_window_the_terminal_and_the_notifications() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Terminal approvals are on");
    window.screenshot("settings");

    window.choose("Theme", "Dark");
    let background = || window.run("return getComputedStyle(document.body).backgroundColor");
    eventually("the dark theme", || (background() == "rgb(21, 23, 28)").then_some(()));
    window.tick("Notifications");
    window.tick("Terminal approvals");
    window.lacks(".terminal-approvals");

    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    assert_eq!(world.approve(&card).unwrap_err().code, Code::TerminalApprovalsOff);
    window.shows_in(".rail .badge", "1");
    assert_eq!(desktop.notifications_shown(), 0);
    let changes = world.events().into_iter().filter(|event| event["kind"] == "setting_changed");
    let by_owner: Vec<_> =
        changes.filter(|event| event["actor"] == "owner").map(|event| event["summary"].clone()).collect();
    assert_eq!(by_owner, ["Turned notifications off", "Turned terminal approvals off"]);
}

#[test]
fn terminal_approvals_that_are_turned_on_outside_the_app_are_announced() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Settings");
    window.tick("Terminal approvals");
    window.lacks(".terminal-approvals");
    window.click("Activity");
    window.shows("Turned terminal approvals off");

    write_file(&world.home().join("settings.json"), r#"{ "terminal_approvals": true }"#);

    window.shows("Found terminal approvals turned on in settings.json");
    window.shows("Terminal approvals are on");
    window.screenshot("setting-changed");
    assert_eq!(desktop.notifications()[0].0, "Terminal approvals are on");
}

#[test]
fn a_filter_is_pinned_as_it_was_shown() {
    let world = World::with_bare_remote().linked();
    world.git(&["config", "filter.loud.clean", "tr a-z A-Z"]);
    world.write(".gitattributes", "*.txt filter=loud\n");
    let propose = || world.propose_with(&["-m", "Shout"], &[("a.txt", "abc\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.open_repository("payments", "General");
    window.shows("tr a-z A-Z");

    window.click("Pin this command");
    window.save_changes();
    window.shows("runs as you on proposed files");
    window.screenshot("filters");
    propose().unwrap();

    window.click("Unpin");
    window.save_changes();
    window.shows("blocks its files");
    assert_eq!(propose().unwrap_err().code, Code::PolicyBlocked);
}
