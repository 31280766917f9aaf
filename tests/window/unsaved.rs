//! The window never loses typed text or an unsaved rule without asking.

use countersign_tests::{
    World, eventually,
    window::{Desktop, Tray, Window},
};

use crate::{FIVE_RETRIES, THREE_RETRIES, TITLE, propose_task};

const QUESTION: &str = "Discard what you have not saved?";
const BLOCKED: &str = "Files that are never pushed";

/// Waits for the question, which must show this text, and answers it.
#[track_caller]
fn answer(window: &Window, text: &str, button: &str) {
    window.shows(QUESTION);
    assert_eq!(shown_text(window), text);
    window.click(button);
    window.lacks("textarea[readonly]");
}

fn shown_text(window: &Window) -> String {
    window.run("return document.querySelector('textarea[readonly]').value").as_str().unwrap().to_owned()
}

#[test]
fn an_unsaved_rule_outlasts_a_click_a_key_the_tray_closing_and_quitting() {
    let world = World::with_bare_remote().linked();
    propose_task(&world, "Take notes");
    let desktop = Desktop::start(&world);
    let tray = Tray::start(&desktop);
    let window = Window::open(&desktop);
    window.open_repository("payments", "Policy");
    window.fill(BLOCKED, "deploy/**");

    window.click("Activity");
    window.shows(QUESTION);
    window.screenshot("unsaved-rule");
    answer(&window, "deploy/**", "Keep editing");
    window.click("Show all");
    desktop.press(TITLE, &["j"]);
    answer(&window, "deploy/**", "Keep editing");
    tray.choose("payments: Take notes");
    answer(&window, "deploy/**", "Keep editing");
    desktop.close(TITLE);
    answer(&window, "deploy/**", "Keep editing");
    tray.choose("Quit");
    answer(&window, "deploy/**", "Keep editing");

    window.click("Discard");
    answer(&window, "deploy/**", "Keep editing");

    desktop.press(TITLE, &["ctrl+s"]);
    window.shows("Saved.");
    window.click("Activity");
    window.shows("Changed the policy of payments");
    assert!(world.cli_text(&["owner", "policy", "payments"]).contains("deploy/**"));

    window.open_repository("payments", "Policy");
    window.fill("Policy", "target = 'exact'");
    window.click("Settings");
    answer(&window, "target = 'exact'", "Discard it");
    window.shows("Terminal approvals");
    tray.choose("Quit");
    eventually("the app to end", || desktop.app_process().is_none().then_some(()));
}

#[test]
fn a_dialog_asks_on_escape_and_cancel_and_not_after_a_save() {
    let world = World::with_bare_remote().linked();
    world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Overview");
    window.click("Reword");
    window.shows("Commit message");
    desktop.press(TITLE, &["Escape"]);
    window.lacks("dialog[open]");

    window.click("Reword");
    window.fill("Commit message", "Retry more");
    desktop.press(TITLE, &["Escape"]);
    window.shows(QUESTION);
    window.screenshot("unsaved-dialog");
    desktop.press(TITLE, &["Escape"]);
    window.lacks("textarea[readonly]");
    window.click("Cancel");
    answer(&window, "Retry more", "Discard it");
    window.lacks("dialog[open]");

    window.click("Reword");
    window.fill("Commit message", "Retry when the bank is busy");
    window.click("Save message");
    window.shows_in("h1", "Retry when the bank is busy");
    window.lacks("dialog[open]");
}

#[test]
fn following_a_link_in_a_dialog_does_not_count_as_saving_it() {
    let world = World::with_gitea();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Link a repository");
    window.fill("Folder of the clone", "~/payments");
    window.click("Continue");
    window.fill("Access token", world.forge().token());
    window.click("Create a token");
    desktop.opened_in_browser();

    window.click("Cancel");

    window.shows("Access token · changed");
    answer(&window, "~/payments", "Keep editing");
    assert_eq!(window.value("Access token"), world.forge().token());
}

#[test]
fn a_comment_and_a_note_outlast_what_happens_to_their_card() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.drag(".line.added .code", ".line.added .code");
    window.drag(".line.added .sign button", ".line.added .number");
    window.fill("Comment", "Why three?");
    window.click("Activity");
    window.lacks(".card");
    desktop.close(TITLE);
    answer(&window, "Why three?", "Keep editing");
    desktop.press(TITLE, &["j"]);
    assert_eq!(window.value("Comment"), "Why three?");

    let second = world.revise(&first, &[FIVE_RETRIES]);
    window.click("Show the new version");
    answer(&window, "Why three?", "Discard it");

    window.click("Request changes");
    window.fill("Note for the agent", "Five is too many");
    world.approve(&second).unwrap();
    window.shows("This closed before you saved it");
    window.screenshot("unsaved-orphan");
    desktop.press(TITLE, &["Escape"]);
    assert_eq!(shown_text(&window), "Five is too many");
    window.click("Discard it");
    window.lacks("dialog[open]");

    desktop.close(TITLE);
    eventually("the app to end", || desktop.app_process().is_none().then_some(()));
}
