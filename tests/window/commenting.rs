//! Comments in the diff, and reviewing the revision that follows them.

use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
};
use fantoccini::key::Key;

use crate::{PUSH, THREE_RETRIES};

const PAY: &str = "src/pay.rs";

fn pay(tries: u32) -> String {
    format!(
        "pub fn pay(cents: u64) -> Result<Receipt> {{\n    let key = Key::new();\n    retry({tries}, || bank::charge(cents, key))\n}}\n"
    )
}

#[test]
fn the_owner_comments_the_agent_revises_and_since_version_1_shows_only_the_revision() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry payments", &[(PAY, &pay(50)), THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added", "retry(50,");
    window.tick("Viewed src/limits.rs");
    window.tick("Viewed src/pay.rs");
    window.click("Expand src/pay.rs");

    window.drag("[data-row='2'] .code", "[data-row='2'] .code");
    window.drag("[data-row='2'] .sign button", "[data-row='3'] .number");
    window.shows("Comment on lines 2–3");
    window.press("Give up after five tries");
    window.screenshot("composer");
    window.click("Add comment");
    window.shows_in(".diff .comment-text", "Give up after five tries");
    window.click("Request changes");
    window.click("Send to the agent");
    window.lacks("dialog[open]");

    let feedback = world.cli(&["wait", first.id()]).unwrap()["feedback"][1].clone();
    assert_eq!(feedback["text"], "Give up after five tries");
    assert!(feedback.to_string().contains(r"Key::new();\n    retry(50,"), "{feedback}");
    world.colleague_pushes_to("main", &[("README.md", "From the target\n")]);
    world.git(&["pull"]);
    let second = world.revise(&first, &[(PAY, &pay(5))]);
    assert_ne!(second["base_oid"], first["base_oid"]);
    window.click("Show the new version");

    window.shows_in(".line.added", "retry(5,");
    window.shows_in(".diff .comment", "changed since");
    window.shows("1 of 2 files viewed");
    assert_eq!(window.texts(".file-heading code"), [PAY]);
    assert_eq!(window.texts(":is(.added, .removed) .changed"), ["50", "5"]);
    assert_eq!(window.texts(".line:is(.added, .removed)").len(), 2);
    window.screenshot("since");
    window.click("All changes");
    window.shows_in(".file-heading code", THREE_RETRIES.0);
    window.click(PUSH);
    window.shows("Published to");
    assert_eq!(world.remote_tip(second.branch()).as_deref(), Some(second.oid()));
}

#[test]
fn a_comment_is_written_by_keyboard_outlives_scrolling_and_another_page_and_is_asked_about_at_the_push() {
    let world = World::with_bare_remote().linked();
    let rates: String = (0..2000).map(|number| format!("rate {number}\n")).collect();
    let card = world.propose("Retry payments", &[(PAY, &pay(5)), ("rates.md", &rates)]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added", "retry(5,");

    window.press("]");
    window.shows_in(".line.cursor", "bank::charge(cents)");
    window.press("c");
    window.shows("Comment on old line 2");
    window.press("Keep ");
    window.run("document.querySelector('.diff').scrollTop = 1e6");
    window.shows_in(".line", "rate 1999");
    window.run("document.execCommand('insertText', false, 'this')");
    window.click("Split");
    window.click("Activity");
    window.open_from_inbox("Retry payments");

    assert_eq!(window.value("Comment"), "Keep this");
    window.click("Add comment");
    window.shows_in(".diff .comment-text", "Keep this");
    window.press("]");
    window.press(&format!("{}{}", Key::Shift, Key::Down));
    window.press("c");
    window.shows("Comment on lines 2–3");
    window.screenshot("split-comments");

    window.press("Still typing");
    window.click(PUSH);
    window.shows_in("[aria-label='Not sent']", "Keep this");
    window.shows_in("[aria-label='Not sent']", "Still typing");
    window.screenshot("unsent");
    window.click("Cancel");
    assert_eq!(world.show(&card).state(), "pending");
    window.click(PUSH);
    window.click("Push anyway");
    window.shows("Published to");
}

#[test]
fn any_earlier_version_can_be_compared_and_a_finding_leads_to_its_line() {
    let world = World::with_bare_remote().linked();
    let notes = format!("{}a \u{202e} b\n", "note\n".repeat(4000));
    let first = world.propose("Retry payments", &[(PAY, &pay(1)), ("rates.md", &notes)]);
    world.revise(&first, &[(PAY, &pay(2))]);
    world.propose_with(&["-m", "Retry twice", "--change-set", first.change_set()], &[]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Since version 2");
    window.shows("No file has changed since version 2");
    window.shows("The message has changed since version 2");
    window.screenshot("since-nothing");
    window.choose("Earlier version", "Since version 1");
    window.shows_in(".line.removed", "retry(1,");

    window.click("Overview");
    window.click("Show rates.md:4001");

    window.shows_in(".line.cursor", "a U+202E b");
    eventually("the line to be in sight", || {
        let is_visible = "
            const { x, y } = document.querySelector('.line.cursor').getBoundingClientRect();
            return !!document.elementFromPoint(x + 10, y + 10)?.closest('.line.cursor')";
        (window.run(is_visible) == true).then_some(())
    });
}
