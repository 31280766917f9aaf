//! Publishing into the owner's own clone.

use std::fs;

use countersign_tests::{Card, Code, World, write_script};

use super::{
    endings::catch_up,
    steps::{LIMITS, linked, owner, parents, propose_natively, refusal, without_remote},
};

const HOOKS: [&str; 8] = [
    "pre-receive",
    "update",
    "post-receive",
    "post-update",
    "reference-transaction",
    "push-to-checkout",
    "pre-auto-gc",
    "fsmonitor",
];

fn tip(world: &World, card: &Card) -> String {
    world.git(&["for-each-ref", "--format=%(objectname)", &card.full_branch()])
}

#[test]
fn only_the_branch_is_written_and_no_hook_runs() {
    let world = without_remote();
    let hooks = world.clone_path().join(".git/hooks");
    let ran = world.path("ran");
    for hook in HOOKS {
        write_script(&hooks.join(hook), &format!("echo {hook} >> {}", ran.display()));
    }
    world.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
    world.git(&["config", "core.fsmonitor", hooks.join("fsmonitor").to_str().unwrap()]);
    world.write(LIMITS, "3\n");
    let before = world.clone_fingerprint();

    let card = world.publish("Retry", &[]);
    world.sync();

    assert_eq!(fs::read_to_string(ran).ok(), None);
    let mut after = world.clone_fingerprint();
    after.retain(|path, _| {
        before.contains_key(path) || !(path.starts_with(".git/objects") || path.ends_with(card.branch()))
    });
    assert_eq!(after, before);
    assert_eq!((card.text("effect"), &*tip(&world, &card)), ("native_publication", card.oid()));
}

#[test]
fn the_click_rechecks_and_swaps_only_the_tip_that_it_expects() {
    let world = without_remote();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    let second = world.revise(&first, &[(LIMITS, "5\n")]);
    world.set_policy("block = [\"src/**\"]").unwrap();
    assert_eq!(refusal(world.approve(&second)), Code::PolicyBlocked);
    world.set_policy("").unwrap();
    let tree = format!("{}^{{tree}}", first.oid());
    let theirs = world.git(&["commit-tree", "-p", first.oid(), "-m", "By hand", &tree]);
    world.git(&["update-ref", &first.full_branch(), &theirs]);

    assert_eq!(refusal(world.approve(&second)), Code::BranchMoved);
    assert_eq!(tip(&world, &first), theirs);

    let third = world.approve(&owner(&world, "take-in", &second).unwrap()).unwrap();
    assert_eq!((&*tip(&world, &first), parents(&world, &third)), (third.oid(), theirs));
}

#[test]
fn a_branch_that_is_checked_out_is_refused_until_it_is_left() {
    let world = without_remote();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    let second = world.revise(&first, &[(LIMITS, "5\n")]);
    world.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
    let review = world.path("review");
    world.git(&["worktree", "add", review.to_str().unwrap(), first.branch()]);

    let refused = world.approve(&second).unwrap_err();

    assert_eq!((refused.code, &*tip(&world, &first)), (Code::PushRejected, first.oid()));
    assert!(refused.message.contains("checked out") && refused.hint.contains("git switch"), "{refused:?}");
    world.git_in(&review, &["switch", "--detach"]);
    assert_eq!(world.approve(&second).unwrap().state(), "published");
}

#[test]
fn nothing_reaches_the_remote_and_none_is_needed() {
    let world = linked();
    let before = world.remote_refs();
    let away = world.path("away.git");
    let first = propose_natively(&world, &world.clone_path(), &[(LIMITS, "3\n")]);
    world.approve(&first).unwrap();
    fs::rename(world.remote_url(), &away).unwrap();
    world.sync();

    let second = world.approve(&world.revise(&first, &[(LIMITS, "5\n")])).unwrap();

    assert_eq!((&*tip(&world, &first), &*parents(&world, &second)), (second.oid(), first.oid()));
    assert_eq!(world.refs_of(away.to_str().unwrap()), before);
}

#[test]
fn no_keychain_is_needed() {
    let world = World::with_gitea().linked();
    let card = propose_natively(&world, &world.clone_path(), &[(LIMITS, "3\n")]);
    world.stop_keychain();
    world.sync();

    assert_eq!(world.approve(&card).unwrap().state(), "published");
    assert_eq!((world.remote_tip(card.branch()), world.forge().pull_requests()), (None, vec![]));
}

#[test]
fn the_card_follows_the_branch_until_it_is_merged_in_the_clone() {
    for (world, remote) in [(without_remote(), false), (linked(), true)] {
        let worktree = world.path("retry");
        world.git(&["worktree", "add", worktree.to_str().unwrap()]);
        let propose = |path| propose_natively(&world, &worktree, &[(path, "3\n")]);
        let card = world.approve(&propose(LIMITS)).unwrap();
        world.sync();
        assert_eq!(world.show(&card)["change_set_state"], "open");

        world.git(&["merge", "--squash", card.branch()]);
        world.git(&["commit", "--message", "Squashed"]);
        world.sync();

        assert_eq!(world.show(&card)["change_set_state"], "merged", "remote: {remote}");
        catch_up(&world, &card, &worktree);
        assert_eq!(world.git_in(&worktree, &["rev-parse", "HEAD"]), world.git(&["rev-parse", "main"]));
        if remote {
            world.git(&["push"]);
        }
        assert_eq!(propose("notes.txt").paths(), ["notes.txt"], "remote: {remote}");
    }
}
