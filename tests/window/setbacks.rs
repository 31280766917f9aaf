//! What brings a published card back to the owner, and how they finish it from there.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES};

const WAITING: &str = "[aria-label='Waiting for you']";

#[test]
fn failed_ci_comes_back_goes_to_an_agent_with_its_log_and_the_fix_lands_on_the_same_pull_request() {
    let world = World::with_gitea();
    let forge = world.forge();
    forge.enable_ci();
    world.git(&["pull", "--ff-only"]);
    world.link();
    // The agent does what the log says, and nothing starts it but the owner.
    world.route_to_renamer("");
    world.set_policy("").unwrap();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("[aria-label=Published]", "draft #1");

    forge.finish_job(first.oid(), false, "$ make test\nerror: rename RETRIES to ATTEMPTS");

    window.shows_in(&format!("{WAITING} .pill"), "CI failed");
    window.click("CI failed: CI");
    window.shows_in(".notice", "CI failed: CI / test (pull_request)");
    window.shows_in("[role=log]", "error: rename RETRIES to ATTEMPTS");
    window.screenshot("ci-failed");
    window.click("Send to the agent…");
    window.shows("The end of the failed job's log goes with it.");
    window.click("Send to the agent");
    window.shows_in("[aria-label='With the agent']", "sent back");
    window.screenshot("ci-sent-back");
    window.click("Start codex on it");
    window.click("Show the new version");
    window.shows_in(".line.added", "ATTEMPTS");
    window.click(PUSH);
    window.shows_in("[aria-label=Published]", "draft #1");

    let fix = world.remote_tip(first.branch()).unwrap();
    assert_eq!(
        world.colleague_git(&["show", &format!("{fix}:src/limits.rs")]),
        "pub const ATTEMPTS: u32 = 3;"
    );
    forge.finish_job(&fix, true, "ok");
    window.click("Refresh");
    window.shows("CI passed");
    assert_eq!(forge.pull_requests().len(), 1);
}

#[test]
fn a_colleagues_review_is_in_the_diff_and_is_answered_there() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    world.publish("Retry three times", &[THREE_RETRIES]);
    let remark = "Why **three**? <img src=x onerror=alert(1)>\n\n![graph](http://127.0.0.1:1/x.png)";
    forge.review(&forge.add_writer().login, 1, "One question", ("src/limits.rs", remark));
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(&format!("{WAITING} .pill"), "changes requested");
    window.shows_in(".posts", "One question");
    window.screenshot("review-on-pull-request");
    window.click("Files");
    window.shows_in(".diff .comment .markdown strong", "three");
    window.shows_in(".diff .comment", "<img src=x onerror=alert(1)>");
    assert!(window.texts("img").is_empty());
    window.screenshot("review-in-diff");
    window.press("3");
    window.click("Reply…");
    window.fill("Your comment", "The bank asks for it.");
    window.click("Post it");
    window.lacks("dialog[open]");
    assert!(forge.comments(1)[0].1.contains("The bank asks for it."));

    window.click("Dismiss");
    window.lacks(WAITING);
    world.colleague_pushes_to("main", &[FIVE_RETRIES]);
    window.click("Refresh");
    window.shows_in(&format!("{WAITING} .pill"), "conflict");
    window.click("Update to the latest target");
    window.click("Send back to the agent");
    window.shows("This went back to the agent.");
    window.lacks(WAITING);
}
