//! The remote or the policy changes between a crash and its recovery.

use std::{
    fs,
    fs::File,
    process::Stdio,
    time::{Duration, SystemTime},
};

use countersign_tests::{Card, Code, World, eventually, write_file};

use super::{
    NOTES, OPEN, PUSH, THREE_RETRIES, assert_published_once, assert_recorded_once, behind_relay, crash,
    crash::Moment, propose_retries,
};

fn die_at_the_push(world: &World, moment: Moment) -> Card {
    let card = propose_retries(world);
    crash::at_git(world, &card, moment, ("push", 1));
    card
}

#[track_caller]
fn assert_sync_refuses(world: &World, card: &Card, code: Code) {
    let before = world.remote_refs();
    world.sync();
    let now = world.show(card);
    assert_eq!((now.state(), &now["last_refusal"]["code"]), ("pending", &code.to_string().into()));
    assert_eq!(world.remote_refs(), before);
}

#[test]
fn a_push_that_outlives_its_publisher_is_waited_for() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    let hold = world.path("hold");
    write_file(&hold, "");
    let orphan =
        format!(r#"kill -9 $PPID; while [ -e '{}' ]; do sleep 0.05; done; "$git" "$@""#, hold.display());
    crash::in_script(&world, &card, ("push", 1), &orphan);

    let mut sync = world.countersign().args(["owner", "sync"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the sync to reach the push", || world.log().contains("waiting for a lock").then_some(()));
    assert_eq!((world.show(&card).state(), relay.count(PUSH)), ("publishing", 0));

    fs::remove_file(hold).unwrap();

    assert!(sync.wait().unwrap().success());
    assert_published_once(&world, &card);
    assert_eq!(relay.count(PUSH), 1);
}

#[test]
fn a_push_that_lands_in_the_middle_of_its_own_retry_counts_once() {
    let (world, relay) = behind_relay();
    let card = propose_retries(&world);
    let delayed = world.path("delayed");
    let (sender, receiver) = std::sync::mpsc::channel();
    relay.intercept(move |exchange| {
        if exchange.name != PUSH {
            return exchange.forward();
        }
        sender.send(exchange.clone()).unwrap();
        Vec::new()
    });
    assert_eq!(world.approve(&card).unwrap().state(), "uncertain");
    let first = receiver.recv().unwrap();
    let landed = delayed.clone();
    relay.intercept(move |exchange| {
        if exchange.name == PUSH {
            write_file(&landed, first.forward());
        }
        exchange.forward()
    });

    world.sync();

    assert!(delayed.exists());
    assert_published_once(&world, &card);
}

#[test]
fn a_publisher_that_dies_after_its_push_is_finished_under_a_colleagues_commit() {
    let world = World::with_gitea().linked();
    let card = die_at_the_push(&world, Moment::After);
    let theirs = world.colleague_pushes_to(card.branch(), &[NOTES]);

    world.sync();

    assert_recorded_once(&world, &card);
    assert_eq!(world.remote_tip(card.branch()), Some(theirs));
}

#[test]
fn a_recheck_that_no_longer_holds_pushes_nothing_and_ends_the_approval() {
    let world = World::with_bare_remote().linked();
    let card = die_at_the_push(&world, Moment::Before);
    world.set_policy(r#"block = ["src/**"]"#).unwrap();
    assert_sync_refuses(&world, &card, Code::PolicyBlocked);

    world.set_policy("").unwrap();
    world.sync();
    assert_eq!(world.remote_tip(card.branch()), None);

    crash::at_git(&world, &card, Moment::Before, ("push", 1));
    world.cli(&["owner", "access", world.repository_id(), "cli", "none"]).unwrap();
    world.sync();
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn the_same_edit_by_somebody_else_is_not_taken_for_our_push() {
    let world = World::with_bare_remote().linked();
    let card = die_at_the_push(&world, Moment::Before);
    world.colleague_pushes_to("main", &[THREE_RETRIES]);

    assert_sync_refuses(&world, &card, Code::TargetMoved);
}

#[test]
fn a_merged_pull_request_whose_branch_was_deleted_is_not_brought_back() {
    for boundary in [PUSH, OPEN] {
        let (world, relay) = behind_relay();
        let mut card = propose_retries(&world);
        if boundary == PUSH {
            card = world.revise(&world.approve(&card).unwrap(), &[NOTES]);
        }
        crash::at_request(&world, &relay, &card, Moment::After, (boundary, 1));
        eventually("the pull request to have the commit", || {
            let head = world.colleague_git(&["ls-remote", "origin", "refs/pull/1/head"]);
            head.starts_with(card.oid()).then_some(())
        });
        world.forge().merge(1);
        world.colleague_git(&["push", "origin", "--delete", card.branch()]);

        world.approve(&card).unwrap();
        world.sync();

        assert_recorded_once(&world, &card);
        assert_eq!(world.show(&card)["change_set_state"], "merged");
        assert_eq!((world.remote_tip(card.branch()), relay.count(PUSH), relay.count(OPEN)), (None, 0, 0));
    }
}

#[test]
fn a_branch_that_was_squashed_and_deleted_on_a_plain_remote_is_not_brought_back() {
    let world = World::with_bare_remote().linked();
    let card = die_at_the_push(&world, Moment::After);
    world.colleague_git(&["merge", "--squash", card.oid()]);
    world.colleague_git(&["commit", "--no-edit"]);
    world.colleague_git(&["push", "origin", "HEAD:main", &format!(":{}", card.branch())]);

    world.sync();

    let now = world.show(&card);
    assert_eq!((now.state(), now.text("change_set_state")), ("published", "merged"));
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn a_lock_file_that_a_crash_left_in_the_store_blocks_nothing() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let tip = world.colleague_pushes_to("main", &[NOTES]);
    for lock in [format!("refs/kept/{tip}.lock"), "packed-refs.lock".into()] {
        write_file(&world.store().join(lock), "");
    }

    assert_eq!(world.approve(&card).unwrap().state(), "published");
}

#[test]
fn what_a_crash_left_behind_is_removed_once_it_is_old() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.colleague_pushes_to("main", &[NOTES]);
    crash::at_git(&world, &card, Moment::After, ("fetch", 1));
    crash::replace_git(&world, ("write-tree", 1), "kill -9 $PPID");
    world.write("LATER.md", "More\n");
    assert_eq!(world.output(world.countersign().args(["propose", "-m", "More"]), "").status.code(), None);
    crash::restore_git(&world);
    let leftovers = || -> Vec<_> {
        let folders = [world.home().join("scratch"), world.store().join("refs/fetching")];
        folders.iter().flat_map(fs::read_dir).flatten().map(|entry| entry.unwrap().path()).collect()
    };

    let recent = leftovers();
    assert_eq!(recent.len(), 2, "{recent:?}");
    world.sync();
    assert!(recent.iter().all(|path| path.exists()), "they may still be in use");
    for path in leftovers() {
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();
    }
    world.sync();

    assert!(leftovers().is_empty());
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}
