//! Files in Git LFS, with the real git-lfs.

use std::fs;

use countersign_tests::{Code, World};

use super::steps::{linked, read, refusal, without_remote};

fn with_lfs(world: World) -> World {
    world.git(&["lfs", "install", "--skip-repo"]);
    world.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    world
}

#[test]
fn committed_and_uncommitted_files_arrive_with_their_content() {
    let world = with_lfs(linked());
    world.commit("Add a model", &[("committed.bin", "one\n")]);
    world.write("edited.bin", "two\n");
    let before = world.clone_fingerprint();

    let first = world.publish("Add models", &[]);
    assert_eq!(world.clone_fingerprint(), before);
    let second = world.approve_confirming_all(&world.revise(&first, &[("edited.bin", "three\n")])).unwrap();

    assert!(world.composed(&second, "edited.bin").starts_with("version https://git-lfs"));
    let url = format!("file://{}", world.remote_url());
    world.git_in(world.root(), &["clone", "--branch", first.branch(), &url, "fresh"]);
    let content = |path| fs::read_to_string(world.path("fresh").join(path)).unwrap();
    assert_eq!(["committed.bin", "edited.bin"].map(content), ["one\n", "three\n"]);
}

#[test]
fn a_branch_in_the_clone_has_its_content_too() {
    let world = with_lfs(without_remote());

    let card = world.publish("Add a model", &[("model.bin", "one\n")]);

    world.git(&["clean", "--force"]);
    world.git(&["switch", card.branch()]);
    assert_eq!(read(&world, "model.bin"), "one\n");
}

#[test]
fn a_pointer_is_blocked_until_the_clone_has_its_content() {
    let world = with_lfs(linked());
    world.commit("Add a model", &[("model.bin", "one\n")]);
    let objects = world.clone_path().join(".git/lfs/objects");
    let away = world.path("away");
    world.write("model.bin", world.git(&["show", "HEAD:model.bin"]) + "\n");
    fs::rename(&objects, &away).unwrap();

    let pointer_only = world.propose("Add a model", &[]);
    assert_eq!(refusal(world.approve(&pointer_only)), Code::PolicyBlocked);
    assert_eq!(world.remote_tip(pointer_only.branch()), None);

    fs::rename(&away, &objects).unwrap();
    assert_eq!(world.publish("Add a model", &[])["version"], 2);
}

#[test]
fn content_that_the_store_has_lost_stops_the_push() {
    let world = with_lfs(linked());
    let card = world.propose("Add a model", &[("model.bin", "one\n")]);
    fs::remove_dir_all(world.store().join("lfs")).unwrap();

    assert_eq!(refusal(world.approve_confirming_all(&card)), Code::StoreDamaged);
    assert_eq!(world.remote_tip(card.branch()), None);
}
