//! A large move is shown as renames.

use std::fs;

use countersign_tests::World;
use serde_json::json;

#[test]
fn three_thousand_files_that_are_moved_and_edited_are_as_many_renames() {
    let world = World::with_bare_remote();
    let text = |own: String| format!("{}{own}\n", "// The same licence in every file.\n".repeat(5));
    // The three kinds of file are told apart by their names alone, by their folders alone, and by their
    // content alone.
    let file = |n: usize| match n % 3 {
        0 => (format!("old/{}/m{n}.js", n / 100), format!("new/{}/m{n}.ts", n / 90), text(String::new())),
        1 => (format!("old/p{n}/index.js"), format!("new/p{n}/index.js"), text(String::new())),
        _ => (format!("old/a/{n}.js"), format!("new/b/{}.js", 9999 - n), text(format!("run({n});"))),
    };
    let files: Vec<_> = (0..3000).map(file).collect();
    files.iter().for_each(|(old, _, content)| world.write(old, content));
    world.git(&["add", "--all"]);
    world.commit("Modules", &[("old/unrelated.txt", "This one is deleted.\n")]);
    world.git(&["push"]);
    world.link();
    fs::remove_dir_all(world.clone_path().join("old")).unwrap();
    files.iter().for_each(|(_, new, content)| world.write(new, format!("{content}// Moved.\n")));

    let card = world.propose("Move the modules", &[("new/unrelated.txt", "Another is added here.\n")]);

    assert_eq!(card["summary"], json!({ "files": 3002, "additions": 3001, "deletions": 1 }));
    let renamed = card["files"].as_array().unwrap().iter().filter(|file| file["status"] == "renamed");
    let mut found: Vec<_> =
        renamed.map(|it| (it["old_path"].as_str().unwrap(), it["path"].as_str().unwrap())).collect();
    let mut expected: Vec<_> = files.iter().map(|(old, new, _)| (old.as_str(), new.as_str())).collect();
    found.sort();
    expected.sort();
    assert!(found == expected);
}
