//! Reading writes nothing.

use std::{collections::BTreeMap, fs, path::PathBuf};

use countersign_engine::{card::Card as CoreCard, feedback::comment::Comment};
use countersign_git::{diff::DiffContext, diff_text, store::Store};
use countersign_journal::Home;
use countersign_model::digest;
use countersign_tests::{Card, World, files_under};
use serde_json::json;

use super::steps::linked;

/// Returns the digest of each file in the home, except the log and SQLite's own working files.
fn home_files(world: &World) -> BTreeMap<PathBuf, String> {
    let is_kept = |file: &PathBuf| {
        !file.starts_with(world.home().join("logs"))
            && file.extension().is_none_or(|it| it != "db-shm" && it != "db-wal")
    };
    let files = files_under(&world.home()).into_iter().filter(is_kept);
    files.map(|file| (file.clone(), digest(fs::read(file).unwrap()))).collect()
}

#[test]
fn reading_a_card_in_any_state_writes_nothing() {
    let world = linked();
    world.colleague_pushes_to("main", &[(".gitattributes", "*.mov filter=lfs\n")]);
    world.git(&["pull"]);
    let next = |name: &str| world.propose_with(&["-m", name, "--new", name], &[(name, name)]).unwrap();
    let superseded = next("first");
    let rejected = world.reject(&world.revise(&superseded, &[("first", "again")]), "No").unwrap();
    let withdrawn = Card(world.cli(&["withdraw", next("second").id()]).unwrap());
    let sent_back = world.request_changes(&next("third"), "Again").unwrap();
    let published = world.approve_confirming_all(&next("fourth")).unwrap();
    let merged = world.approve_confirming_all(&next("fifth")).unwrap();
    world.colleague_git(&["push", "origin", &format!("origin/{}:main", merged.branch())]);
    world.sync();
    let cards = [next("sixth"), superseded, rejected, withdrawn, sent_back, published, merged];
    let mut agent = world.mcp("codex");
    // The first read records that the agent has received its feedback, so it comes before the snapshot.
    agent.call("list_repositories", json!({})).unwrap();
    fs::remove_dir_all(world.home().join("locks")).unwrap();
    world.write("untracked.bin", "new ".repeat(1000));
    world.write("film.mov", "frames ".repeat(1000));
    let before = home_files(&world);

    world.list();
    agent.call("list_repositories", json!({})).unwrap();
    for card in &cards {
        world.cli_text(&["show", card.id(), "--patch"]);
        agent.call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap();
        let home = Home::open(&world.home()).unwrap();
        let id = card.id().parse().unwrap();
        CoreCard::read_unmasked(&home, id).unwrap();
        Comment::on_card(&home, id).unwrap();
        countersign_engine::viewed::read(&home, id).unwrap();
    }

    let differing = world.show(&cards[6])["catch_up"]["differing"].clone();
    assert!(differing.as_array().unwrap().contains(&json!("untracked.bin")), "{differing}");
    assert_eq!(home_files(&world), before);
}

#[test]
fn comparing_with_a_version_on_an_older_base_writes_nothing() {
    let world = linked();
    let readme = |first: &str, last: &str| format!("# {first}\n\n{last}\n");
    let first = world.propose("Reword", &[("README.md", &readme("Payments", "Charges."))]);
    world.git(&["checkout", "."]);
    world.colleague_pushes_to(
        "main",
        &[("README.md", &readme("Billing", "Charges cards, and retries when the bank is busy."))],
    );
    world.git(&["pull"]);
    let second = world.revise(&first, &[("README.md", &readme("Billing", "Charges cards."))]);
    let before = home_files(&world);

    let home = Home::open(&world.home()).unwrap();
    let since = countersign_engine::since::since(&home, second.id().parse().unwrap(), 1).unwrap();
    let patch = diff_text::patch(
        &Store::of(&home, world.repository_id().parse().unwrap()).unwrap(),
        &since.files,
        &[],
        DiffContext::Near,
    );
    drop(home);

    assert!(patch.unwrap().ends_with(" # Billing\n \n-Charges.\n+Charges cards.\n"));
    assert_eq!(home_files(&world), before);
}
