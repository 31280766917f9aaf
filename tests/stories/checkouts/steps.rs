//! Steps that several of these stories share.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::PathBuf};

use countersign_tests::{Card, Code, Outcome, World};

pub fn linked() -> World {
    World::with_bare_remote().linked()
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(outcome: Outcome<T>) -> Code {
    outcome.unwrap_err().code
}

pub fn in_clone(world: &World, name: &[u8]) -> PathBuf {
    world.clone_path().join(OsStr::from_bytes(name))
}

/// Lists the tree that git itself would commit. This stages everything.
#[track_caller]
pub fn expected_tree(world: &World) -> String {
    world.git(&["add", "--all"]);
    world.git(&["ls-tree", "-r", &world.git(&["write-tree"])])
}

/// Proposes the checkout, and asserts that the result is what git would commit.
#[track_caller]
pub fn propose_as_git_would(world: &World) -> Card {
    let before = world.clone_fingerprint();
    let card = world.propose("Snapshot", &[]);
    assert_eq!(world.clone_fingerprint(), before);

    assert_eq!(world.store_git(&["ls-tree", "-r", card.oid()]), expected_tree(world));
    world.store_git(&["fsck", "--strict"]);
    card
}

/// Approves the card, and asserts that the remote then has what git would commit.
#[track_caller]
pub fn publish_as_git_would(world: &World, card: &Card) {
    let card = world.approve_confirming_all(card).unwrap();
    let remote = PathBuf::from(world.remote_url());
    assert_eq!(world.git_in(&remote, &["ls-tree", "-r", card.branch()]), expected_tree(world));
    world.git_in(&remote, &["fsck", "--strict"]);
}
