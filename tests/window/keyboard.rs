use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
};

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES, TITLE, propose_task};

#[test]
fn a_whole_review_is_done_with_the_keyboard() {
    let world = World::with_bare_remote().linked();
    world.set_policy("confirm = ['src/limits.rs']").unwrap();
    let first = world.propose("Retry more", &[("NOTES.md", "Cents\n"), THREE_RETRIES]);
    let other = propose_task(&world, "Something else");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let press = |keys: &[&str]| desktop.press(TITLE, keys);
    let type_text = |text| {
        eventually("a text field", || {
            (window.run("return document.activeElement.tagName") == "TEXTAREA").then_some(())
        });
        desktop.xdotool(TITLE, &["type", text]);
    };
    let tab_to = |label: &str| {
        let focused = "const it = document.activeElement; return (it.labels?.[0] ?? it).matches('button, label') && (it.labels?.[0] ?? it).innerText";
        eventually(label, || {
            window.press("\u{e004}");
            window.run(focused).as_str()?.contains(label).then_some(())
        });
    };
    window.shows_in("h1", "Something else");

    press(&["j"]);
    window.shows_in(".line.added", "= 3;");
    press(&["c", "Down", "c"]);
    type_text("Just make it five");
    press(&["ctrl+Return"]);
    window.shows("1 comment not sent");
    press(&["n", "v"]);
    window.shows("1 of 2 files viewed");
    press(&["r"]);
    type_text("Nearly there");
    press(&["ctrl+Return"]);
    window.shows("No agent has read this yet.");
    let shown = world.show(&first);
    assert_eq!(shown.each("feedback", "text"), ["Nearly there", "Just make it five"]);
    assert_eq!(shown["feedback"][1]["quote"].as_str().unwrap().trim(), THREE_RETRIES.1.trim());

    let args = ["-m", "Retry more", "--change-set", first.change_set(), "NOTES.md", FIVE_RETRIES.0];
    let second = world.propose_with(&args, &[FIVE_RETRIES]).unwrap();
    window.shows("Show the new version");
    tab_to("Show the new version");
    press(&["Return"]);
    window.shows_in(".line.added", "= 5;");
    window.shows_in(".line.removed", "= 3;");
    press(&["d"]);
    window.shows_in(".line.removed", "= 1;");
    assert!(!window.is_enabled(PUSH));
    press(&["2"]);
    tab_to("src/limits.rs");
    press(&["space"]);
    eventually("the push", || window.is_enabled(PUSH).then_some(()));
    press(&["ctrl+shift+Return"]);

    window.shows("Published to");
    assert_eq!(world.remote_tip(second.branch()).as_deref(), Some(second.oid()));
    press(&["W"]);
    window.shows_in("h1", "Something else");
    assert_eq!(world.show(&other).state(), "pending");
}
