//! The remedies that a card offers when it cannot be published as it is.

use countersign_tests::{
    World,
    forge::Gitea,
    window::{Desktop, Window},
    write_script,
};

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES};

#[test]
fn a_colleagues_commit_and_a_moved_target_are_taken_in_and_a_conflict_goes_back() {
    let world = World::with_bare_remote().linked();
    let first = world.publish("Retry more", &[THREE_RETRIES]);
    world.revise(&first, &[FIVE_RETRIES]);
    let theirs = world.colleague_pushes_to(first.branch(), &[("NOTES.md", "Mind the bank.\n")]);
    world.colleague_pushes_to("main", &[("LICENSE", "MIT\n")]);
    world.sync();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Somebody else has changed this branch");
    window.shows_in("[aria-label='Their commits']", &theirs[..12]);
    window.screenshot("their-commits");
    assert!(!window.is_enabled(PUSH));
    window.click("Take in their commits");
    window.shows_in(".facts", "Version 3");
    window.click("Overview");
    window.click("Update to the latest target");
    window.shows_in(".facts", "Version 4");
    window.click(PUSH);

    window.shows("Published to");
    let pushed = |path: &str| world.colleague_git(&["show", &format!("origin/{}:{path}", first.branch())]);
    assert_eq!(
        ["NOTES.md", "LICENSE", FIVE_RETRIES.0].map(pushed),
        ["Mind the bank.", "MIT", FIVE_RETRIES.1.trim()]
    );

    world
        .propose_with(&["-m", "Rewrite the README", "--new", "README.md"], &[("README.md", "Ours\n")])
        .unwrap();
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.sync();
    window.click("Rewrite the README");
    window.shows_in("h1", "Rewrite the README");
    window.click("main has changed README.md");
    window.click("Update to the latest target");
    window.shows_in("[role=alert] .excerpt", "Theirs");
    window.screenshot("conflict");
    window.click("Send back to the agent");
    window.shows_in(".notice.warn", "This went back to the agent.");
    window.shows_in(".notice.warn", "README.md");
    window.screenshot("sent-back");

    window.click("History");
    window.click("End change set");
    window.shows("End this change set?");
    window.screenshot("end-change-set");
    window.click("End change set");
    window.shows_in("[aria-label=Ended]", "Rewrite the README");
}

#[test]
fn a_card_is_not_ready_until_it_is_signed_and_then_says_that_it_was_replaced() {
    let world = World::with_bare_remote().linked();
    let key = world.path("key").display().to_string();
    world.git(&["config", "gpg.format", "ssh"]);
    world.git(&["config", "user.signingkey", &key]);
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Retry three times");

    window.open_repository("payments", "Commits");
    window.fill("Committer name", "Ana Lima");
    window.fill("Branch names", "agents/change-set-{id}");
    window.tick("Sign off");
    window.tick("Sign commits");
    window.save_changes();
    window.open_from_inbox("Retry three times");
    window.click("Overview");
    window.shows_in("[role=alert]", "Nothing was pushed.");
    assert_eq!(world.show(&card)["last_refusal"]["code"], "signing_failed");
    window.screenshot("unsigned");
    let notifications = desktop.notifications();
    assert_eq!(notifications[0].0, "A commit for payments could not be made");
    assert!(!window.is_enabled(PUSH));

    assert!(
        world
            .command("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f", &key])
            .status()
            .unwrap()
            .success()
    );
    world.sync();
    window.shows("Version 2 has replaced version 1, to carry your commit settings.");
    window.screenshot("signed");
    window.click(PUSH);

    window.shows("Published to");
    let commit =
        world.colleague_git(&["cat-file", "commit", &format!("origin/{}", world.show(&card).branch())]);
    assert!(commit.contains("gpgsig") && commit.contains("Signed-off-by: Ana Lima"), "{commit}");
    assert_eq!(desktop.notifications_shown(), 0, "no agent proposed while the app ran");
    let next = world.propose_with(&["-m", "Take notes", "--new"], &[("NOTES.md", "Cents.\n")]).unwrap();
    assert!(next.branch().starts_with("agents/"));
}

#[test]
fn the_owner_words_the_pull_request_and_copies_the_command_to_catch_up() {
    let world = World::with_gitea().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Overview");
    window.click("Preview pull request");
    window.click("Edit");
    window.fill("Title", "Survive a busy bank");
    window.fill("Body", "Asked for by **support**.");
    window.screenshot("describe");
    window.click("Save pull request");
    window.shows_in(".preview", "WIP: Survive a busy bank");
    window.click(PUSH);
    window.shows("Draft pull request #1");
    let opened = world.forge().pull_requests().remove(0);
    assert_eq!((&*opened.title, &*opened.body), ("WIP: Survive a busy bank", "Asked for by **support**."));

    world.forge().merge(1);
    world.sync();
    window.shows("equal what was merged");
    window.click("Copy");
    window.shows("Copied");
    window.screenshot("merged");
    assert_eq!(window.texts(".command pre"), [world.show(&card)["catch_up"]["command"].as_str().unwrap()]);
}

#[test]
fn a_rename_is_followed_and_a_branch_is_kept_without_its_pull_request() {
    let world = World::with_gitea().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    world.forge().allow_pull_requests(false);
    let renamed = world.forge().rename();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click(PUSH);
    window.shows_in("[role=alert]", "Follow the rename");
    window.screenshot("renamed");
    window.click("Follow the rename");
    window.shows("You can push to");
    window.lacks("[role=alert]");
    window.click(PUSH);
    window.click("Skip the pull request");

    window.shows("Published to");
    assert_eq!(world.refs_of(&renamed)[&card.full_branch()], card.oid());
}

#[test]
fn a_rule_that_the_push_would_break_is_shown_before_the_click() {
    let world = World::with_forge(Gitea::create().administered_by_the_owner()).linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    world.forge().protect("countersign/*");
    world.sync();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("The push would break");
    window.shows_in("[aria-label='Broken rules']", world.show(&card)["broken_rules"][0].as_str().unwrap());
    window.screenshot("broken-rules");
}

#[test]
fn a_push_with_no_answer_is_finished_from_the_same_card() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    // The remote goes away in the middle of the push, so the hook's parent has no answer to give.
    let remote = world.path("payments.git");
    let away = world.path("away.git");
    let vanish = format!("rm hooks/pre-receive; mv '{}' '{}'; kill $PPID", remote.display(), away.display());
    write_script(&remote.join("hooks/pre-receive"), &vanish);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click(PUSH);

    window.shows("It is not known whether the push arrived.");
    window.screenshot("uncertain");
    std::fs::rename(away, remote).unwrap();
    world.sync();
    window.shows("Published to");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}
