//! What the owner sets before the first push: the pull request, the branch's name and the team's hooks.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

use crate::{PUSH, THREE_RETRIES};

const MESSAGE: &str = "PAY-212 Retry three times\n\n## Why\n\nThe bank is **busy** at noon: https://example.com/a?b=1&c=2\n\n\
    - [x] Retries\n- [ ] Ask @ana\n\n```rust\nlet tries: Vec<u32> = vec![];\n```\n\n| Before | After |\n| - | - |\n| 1 | 3 |";

#[test]
fn the_owner_reads_the_description_rendered_and_sets_reviewers_labels_and_the_branch() {
    let world = World::with_gitea();
    let forge = world.forge();
    world.colleague_pushes_to("main", &[(".husky/commit-msg", "grep -q '^PAY-' \"$1\"\n")]);
    world.git(&["pull", "--ff-only"]);
    world.link();
    let ana = forge.add_writer().login;
    forge.add_label("agent");
    world.propose_with(&["-m", MESSAGE, "--agent", "codex"], &[THREE_RETRIES]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Overview");
    window.shows_in(".message h3", "Why");
    window.shows_in(".gates", "Your commit-msg hook did not run");
    window.screenshot("card-with-description");
    window.click("Run hooks as checks");
    window.click("Require commit-msg hook");
    window.click("Done");

    window.open_repository("payments", "Commits");
    window.click("Use {login}/{ticket}-{title}");
    window.shows(&format!("Such as {}/PAY-212-retry-when-the-bank-is-busy", forge.login()));
    window.open_section("Pull requests");
    window.fill("Labels", "agent");
    window.save_changes();
    window.screenshot("repository-defaults");
    window.open_from_inbox("PAY-212 Retry");
    window.shows_in(".action-bar", &format!("{}/PAY-212-retry-three-times", forge.login()));

    window.click("Overview");
    window.click("Rename the branch");
    window.fill("Branch name", "main");
    window.click("Save name");
    window.shows_in("[role=alert]", "is the target");
    window.fill("Branch name", "1");
    window.click("Save name");
    window.click("Preview pull request");
    window.click("Edit");
    window.fill("Reviewers", &ana);
    window.tick("Open as a draft");
    window.click("Save pull request");
    window.shows_in(".action-bar", "Pushes 1 commit to 1 and opens a pull request, ready for review.");
    window.shows_in(".preview .task code", "@ana");
    window.shows_in(".preview td", "3");
    window.screenshot("pull-request-preview");
    window.click(PUSH);

    window.shows("Pull request #1");
    let opened = forge.pull_requests().remove(0);
    assert_eq!((&*opened.head, opened.draft), ("1", false));
    assert_eq!((opened.reviewers, opened.labels), (vec![ana], vec!["agent".to_owned()]));
}
