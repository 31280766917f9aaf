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

/// What git itself would commit. This stages everything.
#[track_caller]
pub fn gits_files(world: &World) -> String {
    world.git(&["add", "--all"]);
    world.git(&["ls-tree", "-r", &world.git(&["write-tree"])])
}

/// Proposes the checkout, and holds the result against git's own answer.
#[track_caller]
pub fn propose_as_git_would(world: &World) -> Card {
    let before = world.clone_fingerprint();
    let card = world.propose("Snapshot", &[]);
    assert_eq!(world.clone_fingerprint(), before);

    assert_eq!(world.store_git(&["ls-tree", "-r", card.oid()]), gits_files(world));
    world.store_git(&["fsck", "--strict"]);
    card
}

/// Approves the card, and holds what the remote then has against git's own answer.
#[track_caller]
pub fn publish_as_git_would(world: &World, card: &Card) {
    let card = world.approve_ticked(card).unwrap();
    let remote = PathBuf::from(world.remote_url());
    assert_eq!(world.git_in(&remote, &["ls-tree", "-r", card.branch()]), gits_files(world));
    world.git_in(&remote, &["fsck", "--strict"]);
}
