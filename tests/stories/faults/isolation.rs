//! A failure or a hang in one repository does not block the others.

use std::{fs, path::Path, process::Stdio};

use countersign_engine::alert;
use countersign_journal::Home;
use countersign_tests::{
    Code,
    process::{eventually, installed},
    write_file, write_script,
};
use serde_json::Value;

use super::*;

/// Links a second project, which has a required check and a grant, and proposes a change in it.
fn granted_card_elsewhere(world: &World) -> Card {
    let clone = world.path("home/ledger");
    world.git_in(world.root(), &["init", "--bare", "ledger.git"]);
    world.git_in(world.root(), &["clone", "ledger.git", "home/ledger"]);
    world.git_in(&clone, &["commit", "--allow-empty", "--message", "Start"]);
    world.git_in(&clone, &["push", "origin", "main"]);
    write_file(&world.path("ledger.toml"), "[[checks]]\nname = 'lint'\nrun = 'true'\n");
    world.cli_in(&clone, &["owner", "link", "."]).unwrap();
    world.cli(&["owner", "policy", "ledger", "--set", world.path("ledger.toml").to_str().unwrap()]).unwrap();
    world.cli(&["owner", "grant", "add", "ledger", "cli"]).unwrap();
    write_file(&clone.join("notes.txt"), "Balanced\n");
    Card(world.cli_in(&clone, &["propose", "-m", "Take notes"]).unwrap())
}

fn troubles(world: &World) -> Vec<(String, Code)> {
    let troubles = alert::troubles(&Home::open(&world.home()).unwrap().journal).unwrap();
    troubles.into_iter().map(|trouble| (trouble.repository, trouble.error.code)).collect()
}

/// Syncs while `hold` keeps the first repository waiting, and expects the second to publish meanwhile.
fn assert_the_other_goes_on(world: &World, other: &Card, hold: &Path) {
    write_file(hold, "");
    let mut sync = world.countersign().args(["owner", "sync"]).stdout(Stdio::null()).spawn().unwrap();

    eventually("the other repository's grant", || (world.show(other).state() == "published").then_some(()));

    assert_eq!(sync.try_wait().unwrap(), None, "the first repository was not kept waiting");
    fs::remove_file(hold).unwrap();
    assert!(sync.wait().unwrap().success());
}

#[test]
fn a_repository_whose_store_is_gone_stops_no_other_and_shows_its_trouble_until_it_is_rebuilt() {
    let world = World::with_bare_remote().linked();
    propose_retries(&world);
    let other = granted_card_elsewhere(&world);
    fs::remove_dir_all(world.store()).unwrap();

    let failure = world.cli(&["owner", "sync"]).unwrap_err();

    assert_eq!(world.show(&other).state(), "published");
    assert!(failure.message.starts_with("payments: "), "{failure:?}");
    assert_eq!(troubles(&world), [("payments".to_owned(), Code::StoreDamaged)]);
    world.link();
    world.sync();
    assert_eq!(troubles(&world), []);
}

#[test]
fn a_repository_whose_remote_hangs_stops_no_other() {
    let world = World::with_bare_remote().linked();
    let other = granted_card_elsewhere(&world);
    let hold = world.path("hold");
    let hang = format!(
        r#"case "$*" in *payments.git*) while [ -e '{}' ]; do sleep 0.05; done; esac"#,
        hold.display()
    );
    write_script(&world.path("bin/git"), &format!("{hang}\nexec '{}' \"$@\"", installed("git").display()));

    assert_the_other_goes_on(&world, &other, &hold);
}

#[test]
fn a_repository_that_waits_for_a_passphrase_stops_no_other() {
    let world = World::with_bare_remote().linked();
    let other = granted_card_elsewhere(&world);
    let hold = world.path("hold");
    write_script(
        &world.path("bin/gpg"),
        &format!("while [ -e '{}' ]; do sleep 0.05; done; exit 1", hold.display()),
    );
    world.cli(&["owner", "commits", "payments", "--sign"]).unwrap();
    let unsigned = propose_retries(&world);

    assert_the_other_goes_on(&world, &other, &hold);

    assert_eq!(world.show(&unsigned)["last_refusal"]["code"], Value::from("signing_failed"));
}
