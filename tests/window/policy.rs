//! Findings on the card, and the forms that edit the policy.

use countersign_tests::{
    World, eventually, fake_token,
    window::{Desktop, Window},
};

use crate::PUSH;

const ENTER: &str = "\u{e007}";

#[test]
fn a_secret_holds_the_push_until_it_is_marked() {
    let world = World::with_bare_remote().linked();
    let fixture = format!("// Revoked in May\nconst LOGIN = '{}';\n", fake_token(1));
    let files = [
        ("test/fixture.js", &*fixture),
        (".github/workflows/test.yml", "on: push\n"),
        ("package.json", "{}\n"),
        ("package-lock.json", "{}\n"),
    ];
    let card = world.propose("Test the login\n\nFixes #12.", &files);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Blocked by 1 finding");
    window.shows_in(".findings", "test/fixture.js:2 This line holds a GitHub token.");
    window.shows("The message closes #12");
    window.tick(".github/workflows/test.yml");
    window.screenshot("findings");
    assert!(!window.is_enabled(PUSH));

    window.click("Not a secret");
    window.screenshot("not-a-secret");
    window.click("Mark as not a secret");
    window.click(PUSH);

    window.shows("Published to");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    window.open_repository("payments", "Policy");
    window.shows("You marked a value as not a secret in test/fixture.js");
    window.click("Take back");
    window.save_changes();
    window.lacks(".not-secret");
    assert!(!world.cli_text(&["owner", "policy", "payments"]).contains("fixture"));
}

#[test]
fn the_forms_edit_the_policy_and_keep_its_comments() {
    let world = World::with_bare_remote().linked();
    world.set_policy("# Agreed with Ops\nblock = [\n  'deploy/**', # on call only\n]\n").unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.open_repository("payments", "Policy");

    window.fill("Files that I confirm first", "./db");
    window.open_section("Commits");
    window.tick("Sign off");
    window.shows("Unsaved changes in Policy, Commits");
    window.click("Save changes");
    window.shows_in("[role=alert]", "can match no path");
    assert!(window.is_ticked("Sign off"));
    window.open_section("Policy");
    window.fill("Files that I confirm first", "db/**");
    window.fill("Files that are never pushed", &["deploy/**", "*.pem", ""].join(ENTER));
    window.choose("If the target branch changes", "Never push: update the change first");
    window.choose("Files that agents import", "Each wait for my approval");
    window.click("Show all");
    window.choose("CI definitions", "Block the push");
    assert!(!world.cli_text(&["owner", "policy", "payments"]).contains("exact"));
    window.save_changes();
    window.click("Hide those");
    assert_eq!(window.texts(".rule-levels li > :first-child"), ["CI definitions"]);
    window.screenshot("policy");

    let expected = "# Agreed with Ops\nblock = [\n  'deploy/**', # on call only\n  \"*.pem\",\n]\nconfirm = [\"db/**\"]\n\
                    target = \"exact\"\nimports = \"ask\"\n\n[rules]\nci = \"block\"\n";
    eventually("the TOML follows", || (window.value("Policy") == expected).then_some(()));
    window.open_section("Commits");
    assert!(window.is_ticked("Sign off"));
}
