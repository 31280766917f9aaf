//! Moving, rebuilding and unlinking a repository.

use std::fs;

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

use crate::THREE_RETRIES;

#[test]
fn the_owner_links_a_moved_clone_reads_what_its_store_lost_and_unlinks_it() {
    let world = World::with_bare_remote().linked();
    world.propose("Retry three times", &[THREE_RETRIES]);
    let clone = world.user_home().join("billing");
    fs::rename(world.clone_path(), &clone).unwrap();
    fs::remove_dir_all(world.store()).unwrap();
    world.cli_in(&clone, &["propose", "-m", "Retry more"]).unwrap_err();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("Link it…");
    window.shows("This is payments, which was linked in");
    window.screenshot("link-moved");
    window.click("Link repository");
    window.shows("Retry three times, version 1. Its card is withdrawn");
    window.screenshot("link-rebuilt");
    window.click("Done");
    window.shows("The files of this version were lost");
    window.screenshot("files-removed");

    world.cli_in(&clone, &["propose", "-m", "Retry more"]).unwrap();
    window.open_repository("billing", "General");
    window.click("Unlink…");
    window.shows_in("dialog", "Retry more");
    window.shows_in("dialog hgroup", "billing");
    window.screenshot("unlink");
    window.click("Unlink, and discard that work");

    window.shows("No repository is linked yet.");
    assert!(world.list().is_empty() && !world.store().exists());
}

#[test]
fn a_repository_whose_background_work_fails_says_so_until_it_is_repaired() {
    let world = World::with_bare_remote().linked();
    fs::remove_dir_all(world.store()).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.open_from_inbox("Background work in payments");

    window.shows_in("main .notice", "store of this repository is damaged");
    window.screenshot("trouble");
    world.link();
    world.sync();
    window.lacks(".entry, .badge, main .notice");
}
