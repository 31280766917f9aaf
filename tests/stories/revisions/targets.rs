//! Each change set has its own target, found from the checkout.

use countersign_tests::{Card, Code, World};
use serde_json::json;

use super::steps::*;

/// `release-1` has a commit of its own, and `main` has gone on.
fn with_release() -> World {
    let world = linked();
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/release-1"]);
    world.colleague_pushes_to("release-1", &[("VERSION", "1.0\n")]);
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.git(&["pull", "--quiet"]);
    world
}

fn retarget(world: &World, card: &Card, branch: &str) -> countersign_tests::Outcome<Card> {
    world.cli(&["owner", "retarget", card.id(), branch]).map(Card)
}

#[test]
fn a_backport_goes_into_the_branch_that_it_was_cut_from() {
    let ways: [&[&str]; 3] = [
        &["release-1"],
        &["--no-track", "--create", "fix", "origin/release-1"],
        &["--detach", "origin/release-1"],
    ];
    for way in ways {
        let world = with_release();
        let before = world.remote_tip("release-1");
        world.git(&[&["switch"], way].concat());

        let card = world.propose("Fix", &[(LIMITS, "3\n")]);

        assert_eq!((card.text("target"), &card["findings"]), ("release-1", &json!([])), "{way:?}");
        assert_eq!(pushed_diff(&world, &card), ["src/limits.rs: 3"]);
        assert_eq!(world.remote_tip("release-1"), before);
        world.colleague_git(&["push", "origin", &format!("{}:refs/heads/release-1", card.oid())]);
        assert_eq!(world.newest_after_sync(&card)["change_set_state"], "merged");
    }
}

#[test]
fn a_tie_goes_to_the_default_target() {
    let world = with_release();
    world.git(&["switch", "--no-track", "--create", "old", "origin/main~"]);
    world.commit("Local", &[("a.txt", "a\n")]);

    let card = world.propose("Fix", &[]);

    assert_eq!([card.text("target"), card["checkout"]["branch"].as_str().unwrap()], ["main", "old"]);
}

#[test]
fn work_on_the_owners_pushed_branch_goes_into_it_and_never_onto_it() {
    let world = linked();
    world.git(&["switch", "--create", "feature"]);
    let pushed = world.commit("Begin", &[("a.txt", "a\n")]);
    world.git(&["push", "--set-upstream", "origin", "feature"]);

    let card = world.propose("Go on", &[("b.txt", "b\n")]);

    assert_eq!((card.text("target"), pushed_diff(&world, &card)), ("feature", vec!["b.txt: b".to_owned()]));
    assert_eq!(world.remote_tip("feature"), Some(pushed));
}

#[test]
fn a_published_change_set_keeps_its_target_when_its_branch_is_pushed_by_hand() {
    let world = linked();
    world.git(&["switch", "--create", "feature"]);
    world.commit("Begin", &[("a.txt", "a\n")]);
    let first = world.publish("Begin", &[]);
    world.commit("More", &[("b.txt", "b\n")]);
    world.git(&["push", "--set-upstream", "origin", "feature"]);

    let second = world.revise(&first, &[]);

    assert_eq!(
        (second.text("target"), second.paths(), to_confirm(&second)),
        ("main", vec!["a.txt", "b.txt"], vec![])
    );
}

#[test]
fn the_owner_retargets_a_card_and_the_agents_later_versions_stay_there() {
    for published in [false, true] {
        let world = with_release();
        let first = world.propose("Fix", &[(LIMITS, "3\n")]);
        if published {
            world.approve(&first).unwrap();
        }
        assert_eq!(refusal(retarget(&world, &first, "release-9")), Code::NotFound);
        assert_eq!(refusal(retarget(&world, &first, "main")), Code::NothingToPublish);
        assert_eq!(refusal(retarget(&world, &first, first.branch())), Code::InvalidArgument);

        let moved = retarget(&world, &first, "release-1").unwrap();

        // The old branch has commits of main, which a merge would bring into the release.
        assert_eq!(moved.change_set() != first.change_set(), published);
        assert_eq!(
            (moved.text("target"), parents(&world, &moved)),
            ("release-1", world.remote_tip("release-1").unwrap())
        );
        world.colleague_pushes_to("main", &[("later.txt", "later\n")]);
        world.git(&["pull", "--quiet"]);
        let next = world.propose("Fix", &[(LIMITS, "5\n")]);
        assert_eq!(
            (next.text("target"), pushed_diff(&world, &next)),
            ("release-1", vec!["src/limits.rs: 5".to_owned()])
        );
    }
}

#[test]
fn a_grant_covers_the_default_target_unless_it_names_another() {
    for (targets, state) in [(&[][..], "pending"), (&["--target", "release-1"], "published")] {
        let world = with_release();
        world.cli(&[&["owner", "grant", "add", "payments", "cli"], targets].concat()).unwrap();
        world.git(&["switch", "release-1"]);

        assert_eq!(world.newest_after_sync(&world.propose("Fix", &[(LIMITS, "3\n")])).state(), state);
    }
}

#[test]
fn changing_the_default_target_ends_nothing() {
    let world = with_release();
    let published = world.publish("Fix", &[(LIMITS, "3\n")]);
    let waiting = world.revise(&published, &[(LIMITS, "5\n")]);

    world.link_with(&["--target", "release-1"]);
    assert_eq!(world.assert_click_publishes(&waiting)["target"], "main");
    world.link_with(&["--target", "main"]);

    assert_eq!(pushed_diff(&world, &world.revise(&published, &[(LIMITS, "7\n")])), ["src/limits.rs: 7"]);
}

#[test]
fn a_target_that_is_gone_is_refused_and_no_longer_chosen() {
    let world = with_release();
    world.git(&["switch", "release-1"]);
    let card = world.propose("Fix", &[(LIMITS, "3\n")]);
    world.colleague_git(&["push", "origin", "--delete", "release-1"]);

    assert_eq!(refusal(world.approve(&card)), Code::BaseNotOnTarget);
    assert_eq!(world.show(&card)["gates"][1]["state"], "failed");

    assert_eq!(pushed_diff(&world, &retarget(&world, &card, "main").unwrap()), ["src/limits.rs: 3"]);
    assert_eq!(pushed_diff(&world, &world.revise(&card, &[(LIMITS, "5\n")])), ["src/limits.rs: 5"]);
}

#[test]
fn a_bare_layout_links_from_its_root_and_outlasts_its_first_worktree() {
    let world = World::with_bare_remote();
    let root = world.path("layout");
    world.git(&["clone", "--bare", &world.remote_url(), root.join(".bare").to_str().unwrap()]);
    countersign_tests::write_file(&root.join(".git"), "gitdir: ./.bare\n");
    world.git_in(&root, &["worktree", "add", "first"]);

    let linked = world.cli(&["owner", "link", root.to_str().unwrap()]).unwrap();
    world.git_in(&root, &["worktree", "add", "second"]);
    world.git_in(&root, &["worktree", "remove", "first"]);
    countersign_tests::write_file(&root.join("second/a.txt"), "a\n");
    let card = Card(world.cli_in(&root.join("second"), &["propose", "-m", "Add"]).unwrap());

    assert_eq!(linked["name"], "layout");
    world.assert_click_publishes(&card);
}

#[test]
fn a_chosen_target_that_is_deleted_is_not_taken_for_renamed() {
    let world = World::with_bare_remote();
    world.git(&["push", "origin", "main:develop"]);
    world.cli(&["owner", "link", ".", "--target", "develop"]).unwrap();
    world.git(&["switch", "develop"]);
    let card = world.propose("Retry", &[(LIMITS, "3\n")]);
    world.git(&["push", "origin", ":develop"]);

    let _ = world.cli(&["owner", "sync"]);

    assert_eq!(refusal(world.approve(&card)), Code::BaseNotOnTarget);
    assert_eq!(world.show(&card).text("default_target"), "develop");
}
