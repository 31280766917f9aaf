//! An approval applies only to the card that the owner read.

use countersign_tests::{
    Card, World, eventually,
    window::{Desktop, Window},
};

use crate::{FIVE_RETRIES, PUSH, THREE_RETRIES};

const TITLE: &str = "Countersign";
const POSITIONS: &str = "
    return ['h1', '.line.added', '.action-bar .primary'].map((each) => {
        const { x, y } = document.querySelector(each).getBoundingClientRect();
        return [x, y];
    })";

fn wait_until_push_enabled(window: &Window) {
    eventually("the push to be on offer", || window.is_enabled(PUSH).then_some(()));
}

#[track_caller]
fn assert_not_approved(world: &World, window: &Window, card: &Card) {
    assert!(window.texts(".progress").is_empty());
    assert_eq!(world.show(card).state(), "pending");
}

#[test]
fn a_version_that_arrives_between_reading_and_clicking_moves_nothing_and_is_not_pushed() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry more", &[THREE_RETRIES, ("notes.txt", "The same in both\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added", "= 3;");
    wait_until_push_enabled(&window);
    let positions = window.run(POSITIONS);

    let second = world.revise(&first, &[FIVE_RETRIES]);

    window.shows("The agent has proposed a newer version.");
    window.screenshot("superseded");
    assert_eq!(window.run(POSITIONS), positions);
    assert!(window.texts(".line.added").concat().contains("= 3;"));
    assert!(!window.is_enabled(PUSH));
    desktop.xdotool(TITLE, &["key", "ctrl+shift+Return"]);

    window.click("What changed since version 1");
    window.shows_in(".line.added", "= 5;");
    assert_not_approved(&world, &window, &second);
    window.click(PUSH);
    window.shows("Published to");
    assert_eq!(world.remote_tip(second.branch()).as_deref(), Some(second.oid()));
}

#[test]
fn neither_a_held_key_nor_a_double_click_approves_the_next_card() {
    let world = World::with_bare_remote().linked();
    let next = world.propose("Retry three times", &[THREE_RETRIES]);
    world.propose_with(&["-m", "Add notes", "--new", "notes.txt"], &[("notes.txt", "Notes\n")]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Add notes");
    wait_until_push_enabled(&window);
    window.run(
        "addEventListener('keydown', (event) => event.key === 'Enter' && window.presses++, true);
         addEventListener('click', (event) => (window.clicked = [event.target.innerText, event.detail]), true);",
    );
    let wait_for_key_repeat = || {
        window.run("window.presses = 0");
        eventually("the key to repeat", || {
            (window.run("return window.presses").as_u64() > Some(3)).then_some(())
        });
    };

    desktop.xdotool(TITLE, &["keydown", "ctrl+shift+Return"]);
    window.shows("Published to");
    window.run("[...document.querySelectorAll('nav button')].find((it) => it.innerText.includes('Retry three')).click()");
    window.shows_in("h1", "Retry three times");
    wait_until_push_enabled(&window);
    wait_for_key_repeat();
    assert_not_approved(&world, &window, &next);
    desktop.xdotool(TITLE, &["keyup", "Return", "keyup", "shift", "keyup", "ctrl"]);

    // Enter is held on something else when the focus comes to the button.
    window.run("document.activeElement.blur()");
    desktop.xdotool(TITLE, &["keydown", "Return"]);
    wait_for_key_repeat();
    window.run("document.querySelector('.action-bar .primary').focus()");
    wait_for_key_repeat();
    desktop.xdotool(TITLE, &["keyup", "Return"]);
    assert_not_approved(&world, &window, &next);

    // A cover takes the first click and goes, as the card before this one would.
    let middle = window.run(
        "const cover = document.body.appendChild(document.createElement('div'));
         Object.assign(cover.style, { position: 'fixed', inset: 0, zIndex: 99 });
         cover.onclick = () => cover.remove();
         const { x, y } = document.querySelector('.action-bar .primary').getBoundingClientRect();
         return [x + 20, y + 10].map(Math.round);",
    );
    let [x, y] = [&middle[0], &middle[1]].map(ToString::to_string);
    let window_id = desktop.window_titled(TITLE).unwrap().to_string();
    desktop.xdotool(
        TITLE,
        &["mousemove", "--window", &window_id, &x, &y, "click", "--repeat", "2", "--delay", "20", "1"],
    );
    let second_click = serde_json::json!([PUSH, 2]);
    eventually("the second click", || (window.run("return window.clicked") == second_click).then_some(()));
    assert_not_approved(&world, &window, &next);

    // A press within 300 ms of the last one counts as the same key, still held.
    desktop.xdotool(TITLE, &["sleep", "0.4", "key", "ctrl+shift+Return"]);
    window.shows("Published to");
    assert_eq!(world.remote_tip(next.branch()).as_deref(), Some(next.oid()));
}

#[test]
fn a_card_that_opened_by_itself_follows_one_new_message_and_then_stays() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Ready for the first proposal");
    world.propose("Retry", &[THREE_RETRIES]);
    window.shows_in(".line.added", "= 3;");

    world.propose("Retry three times", &[]);

    window.shows_in("h1", "Retry three times");
    window.shows("Version 2");
    world.propose("Tidy up", &[]);
    window.shows("The agent has proposed a newer version.");
    assert_eq!(window.texts("h1"), ["Retry three times"]);
}

#[test]
fn a_card_that_the_owner_has_touched_stays_when_its_message_changes() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Ready for the first proposal");
    world.propose("Retry", &[THREE_RETRIES]);
    window.click("Overview");

    world.propose("Retry three times", &[]);

    window.click("What changed since version 1");
    window.shows("The message has changed since version 1");
}
