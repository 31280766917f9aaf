//! What the window shows of a later version: what changed since an earlier one, and the viewed marks.

use countersign_engine::viewed;
use countersign_git::{diff::DiffContext, diff_text, store::Store};
use countersign_journal::Home;
use countersign_tests::{Card, World};

use super::steps::{LIMITS, linked};

const LIST: &str = "list.txt";

/// Returns twenty numbered lines, some of them replaced.
fn list(edits: &[(usize, &str)]) -> String {
    let line = |number: usize| match edits.iter().find(|(at, _)| *at == number) {
        Some((_, text)) => format!("{text}\n"),
        None => format!("line {number}\n"),
    };
    (1..=20).map(line).collect()
}

fn move_target(world: &World, files: &[(&str, &str)]) {
    world.colleague_pushes_to("main", files);
    world.git(&["fetch"]);
    world.git(&["reset", "--hard", "origin/main"]);
}

/// Returns the lines changed since `version`, and the files that conflict.
fn since(world: &World, card: &Card, version: u32) -> (Vec<String>, Vec<String>) {
    let home = Home::open(&world.home()).unwrap();
    let since = countersign_engine::since::since(&home, card.id().parse().unwrap(), version).unwrap();
    let store = Store::of(&home, world.repository_id().parse().unwrap()).unwrap();
    let patch = diff_text::patch(&store, &since.files, &[], DiffContext::Near).unwrap();
    let changed = |line: &&str| line.starts_with(['+', '-']) && !line[1..].starts_with(['+', '-']);
    (patch.lines().filter(changed).map(str::to_owned).collect(), since.conflicts)
}

#[test]
fn since_an_earlier_version_leaves_out_what_came_from_the_target() {
    let world = linked();
    move_target(&world, &[(LIST, &list(&[]))]);
    let first = world.propose("Edit", &[(LIST, &list(&[(2, "mine")])), (LIMITS, "3\n")]);
    move_target(&world, &[(LIST, &list(&[(19, "theirs")])), ("README.md", "Theirs\n")]);

    let second =
        world.revise(&first, &[(LIST, &list(&[(2, "mine"), (10, "more"), (19, "theirs")])), (LIMITS, "3\n")]);
    let third = world.revise(&first, &[(LIMITS, "5\n")]);

    assert_ne!(second["base_oid"], first["base_oid"]);
    assert_eq!(since(&world, &second, 1).0, ["-line 10", "+more"]);
    assert_eq!(since(&world, &third, 1).0, ["-line 10", "+more", "-3", "+5"]);
    assert_eq!(since(&world, &third, 2), (vec!["-3".into(), "+5".into()], vec![]));
}

#[test]
fn a_version_that_undoes_the_targets_change_is_seen_to() {
    let world = linked();
    move_target(&world, &[(LIST, &list(&[]))]);
    let mine = list(&[(2, "mine"), (12, "also mine")]);
    std::fs::remove_file(world.clone_path().join("README.md")).unwrap();
    let first = world.propose("Edit", &[(LIST, &mine)]);
    move_target(&world, &[(LIST, &list(&[(2, "their fix")])), ("README.md", "Theirs\n")]);

    std::fs::remove_file(world.clone_path().join("README.md")).unwrap();
    let second = world.revise(&first, &[(LIST, &mine)]);

    let (lines, conflicts) = since(&world, &second, 1);
    assert_eq!(lines, ["-Theirs", "-their fix", "+mine"]);
    assert_eq!(conflicts, ["README.md", LIST]);
}

#[test]
fn a_viewed_mark_lasts_while_the_files_change_is_the_same() {
    let world = linked();
    move_target(&world, &[(LIST, &list(&[]))]);
    let first = world.propose("Edit", &[(LIST, &list(&[(2, "mine")])), (LIMITS, "3\n"), ("run", "true\n")]);
    let home = Home::open(&world.home()).unwrap();
    let marked = |card: &Card| viewed::read(&home, card.id().parse().unwrap()).unwrap();
    let events = world.events().len();
    for path in [LIST, LIMITS, "run"] {
        countersign_owner::set_viewed(&home, first.id().parse().unwrap(), path, true).unwrap();
    }
    assert_eq!(world.events().len(), events);

    let second = world.revise(&first, &[(LIMITS, "5\n")]);
    assert_eq!(marked(&second), [LIST, "run"]);

    move_target(&world, &[(LIST, &list(&[(19, "theirs")]))]);
    countersign_tests::write_script(&world.clone_path().join("run"), "true");
    let third = world.revise(&first, &[(LIST, &list(&[(2, "mine"), (19, "theirs")]))]);
    assert_eq!(marked(&third), [LIST]);

    let undoing = world.revise(&first, &[(LIST, &list(&[(2, "mine")]))]);
    assert_eq!(marked(&undoing), [""; 0]);
    countersign_owner::set_viewed(&home, third.id().parse().unwrap(), LIST, false).unwrap();
    assert_eq!(marked(&third), [""; 0]);
}
