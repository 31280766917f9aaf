//! Fixing small things on the card.

use std::fs;

use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
    write_file, write_script,
};
use serde_json::json;

const GREET: &str = "my greeting.py";

fn greeting(lines: &[(usize, &str)]) -> String {
    let line =
        |at| lines.iter().find(|(line, _)| *line == at).map_or(format!("step({at})"), |it| it.1.to_owned());
    (1..=30).map(|at| line(at) + "\n").collect()
}

#[test]
fn a_dropped_hunk_and_edits_survive_the_agents_next_version_and_are_undone() {
    let world = World::with_bare_remote().linked();
    world.colleague_pushes_to("main", &[(GREET, &greeting(&[]))]);
    world.git(&["pull"]);
    let mut lines = vec![(2, "print('debug')"), (15, "say('helo')")];
    let first = world.propose("Greet", &[(GREET, &greeting(&lines))]);
    let (editor, opened) = (world.path("editor"), world.path("opened"));
    write_script(&editor, &format!("printf '%s\\n' \"$PWD\" \"$@\" > {}", opened.display()));
    let settings = json!({
        "terminal_approvals": true,
        "editor": format!("{} --goto {{file}}:{{line}}", editor.display()),
        "terminal": editor,
    });
    write_file(&world.home().join("settings.json"), settings.to_string());
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let shows_added = |expected: &[&str]| {
        eventually("the added lines", || (window.texts(".line.added .text") == expected).then_some(()));
    };

    shows_added(&["print('debug')", "say('helo')"]);
    window.click("Drop hunk");
    shows_added(&["say('helo')"]);
    window.shows_in(".line.cursor", "step(2)");
    window.press(&format!("]{}", fantoccini::key::Key::Down));
    window.shows_in(".line.cursor", "helo");
    window.click("Edit");
    assert_eq!(window.value("New text"), "say('helo')");
    window.fill("New text", "say('hello')");
    window.screenshot("line-editor");
    window.click("Save edit");
    shows_added(&["say('hello')"]);

    let checkout = world.clone_path().canonicalize().unwrap();
    let was_opened_with = |expected: String| {
        eventually(&expected, || fs::read_to_string(&opened).ok().filter(|arguments| *arguments == expected));
    };
    window.click("Open a terminal");
    was_opened_with(format!("{}\n", checkout.display()));
    window.click("Open");
    was_opened_with(format!("{0}\n--goto\n{0}/{GREET}:15\n", checkout.display()));
    lines.push((22, "wave()"));
    world.write(GREET, greeting(&lines));
    window.shows("has changed since you opened it");
    window.click(crate::PUSH);
    window.shows("Saved in your editor, and not added to the card.");
    window.click("Cancel");
    window.click("Add the edit to the card");
    shows_added(&["say('hello')", "wave()"]);

    lines.push((29, "leave()"));
    let next = world.revise(&first, &[(GREET, &greeting(&lines))]);
    assert_eq!(next["version"], 5);
    window.reload();
    shows_added(&["say('hello')", "wave()", "leave()"]);

    window.click(&format!("Put back dropped lines in {GREET}"));
    shows_added(&["print('debug')", "say('hello')", "wave()", "leave()"]);
    window.screenshot("amended");
    window.click(&format!("Undo your edit in {GREET}"));
    shows_added(&["print('debug')", "say('hello')", "leave()"]);
}
