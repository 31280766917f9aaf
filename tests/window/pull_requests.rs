//! Following a pull request: its CI, its comments, and the agent runs that answer them.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

use crate::{PUSH, THREE_RETRIES};

#[test]
fn a_comment_reaches_the_card_and_its_fix_and_reply_go_out_on_one_click() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("");
    world.set_policy("").unwrap();
    forge.report(first.oid(), "unit tests", false);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.open_repository("payments", "Pull requests");
    window.choose("Comments are answered by", "codex");
    window.save_changes();
    window.open_from_inbox("Retry three times");
    window.shows_in("[aria-label='CI results']", "unit tests");
    window.click("Mark ready for review");
    window.shows("Pull request #1");

    forge.comment(&forge.add_member("bo", "read").login, 1, "@codex <img src=x onerror=alert(1)>");
    forge.comment(&forge.add_writer().login, 1, "@codex please rename RETRIES to ATTEMPTS");

    window.shows("2 comments");
    window.shows_in(".posts", "<img src=x onerror=alert(1)>");
    window.shows("The agent has proposed a newer version.");
    window.screenshot("comments-on-pull-request");
    window.click("What changed since version 1");
    window.click("A reply is posted with it");
    window.shows_in("[aria-label=Reply]", "Rename RETRIES to ATTEMPTS");
    window.screenshot("version-with-reply");
    window.click(PUSH);
    window.shows("Published to");
    window.press("3");
    window.shows("3 comments");
    assert!(
        forge.comments(1)[2].1.starts_with("Rename RETRIES to ATTEMPTS") && !forge.pull_requests()[0].draft
    );
}

#[test]
fn a_question_about_a_persons_pull_request_is_answered_from_a_reply_card() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    world.route_to_renamer("");
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/theirs"]);
    world.colleague_pushes_to("theirs", &[THREE_RETRIES]);
    forge.comment(&forge.add_writer().login, forge.open_by_hand("theirs"), "@codex is this right?");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in("[aria-label=Reply]", "Which name do you mean?");
    window.screenshot("reply-card");
    window.click("Files");
    window.shows("RETRIES");
    window.click("Overview");

    window.click("Post the reply");

    window.shows_in("[aria-label=Receipts]", "#issuecomment-");
    assert_eq!(forge.comments(1).len(), 2);
}

#[test]
fn a_run_is_defined_started_from_a_card_watched_and_stopped() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    world.cli(&["owner", "request-changes", card.id(), "-m", "Make it five"]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Agents");
    window.click("Add an agent");
    window.click("Use Codex");
    assert!(window.value("Command").starts_with("codex exec"));
    window.screenshot("agent-form");
    window.fill("Command", "cat; sleep 600");
    window.click("Save the agent");

    window.open_from_inbox("Retry three times");
    window.click("Start Codex on it");

    window.shows_in("[role=log]", "Make it five");
    window.screenshot("run");
    window.click("Stop");
    window.shows("Codex was stopped");
    window.click("Agents");
    window.shows_in("[aria-label='Latest runs']", "Codex was stopped");
    window.screenshot("agents-with-runs");
}
