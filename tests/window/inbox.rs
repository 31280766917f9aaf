use countersign_engine::inbox::Inbox;
use countersign_journal::Home;
use countersign_tests::{
    World, eventually,
    window::{Desktop, Tray, Window},
};

use crate::{TITLE, propose_task};

fn with_history(copies: u32) -> World {
    let world = World::with_bare_remote().linked();
    let card = world.publish("Übung N°", &[("src/Älter.rs", "")]);
    world.cli(&["owner", "abandon", card.id()]).unwrap();
    world.duplicate_change_set(&card, copies);
    world
}

#[track_caller]
fn wait_for_titles(window: &Window, titles: &[&str]) {
    eventually(&format!("{titles:?}"), || (window.texts(".entry-title") == titles).then_some(()));
}

#[test]
fn the_inbox_is_grouped_live_and_walked_by_the_keyboard() {
    let world = World::with_bare_remote().linked();
    world.approve(&propose_task(&world, "Done")).unwrap();
    world.reject(&propose_task(&world, "Unwanted"), "No").unwrap();
    propose_task(&world, "Older");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Older");

    propose_task(&world, "Newer");

    wait_for_titles(&window, &["Newer", "Older", "Unwanted", "Done"]);
    assert_eq!(window.texts(".inbox h2"), ["WAITING FOR YOU\n2\n", "WITH THE AGENT\n1\n", "PUBLISHED\n1\n"]);
    window.shows_in("h1", "Older");
    for (key, title) in [
        ("j", "Unwanted"),
        ("j", "Done"),
        ("W", "Newer"),
        ("W", "Older"),
        ("k", "Newer"),
        ("ctrl+6", "Activity"),
    ] {
        desktop.press(TITLE, &[key]);
        window.shows_in("h1", title);
    }
    // Neither a field nor a dialog lets a shortcut through.
    desktop.press(TITLE, &["ctrl+k", "W", "a", "n", "t", "Return"]);
    window.shows_in("h1", "Unwanted");
    desktop.press(TITLE, &["ctrl+k", "Escape", "question"]);
    window.shows_in("dialog", "Next card that waits");
    window.screenshot("help");
    desktop.press(TITLE, &["k", "Escape"]);
    window.lacks("dialog");
    desktop.press(TITLE, &["j"]);
    window.shows_in("h1", "Done");

    // Finished work leaves when it is dismissed, or a day later by itself.
    window.click("Dismiss Done");
    wait_for_titles(&window, &["Newer", "Older", "Unwanted"]);
    world.let_days_pass(2);
    propose_task(&world, "Newest");
    wait_for_titles(&window, &["Newest", "Newer", "Older"]);
    window.click("Show older cards");
    wait_for_titles(&window, &["Newest", "Newer", "Older", "Unwanted", "Done"]);
    window.fill("Search", "done");
    wait_for_titles(&window, &["Done"]);

    window.click("Activity");
    window.shows_in(".events", "Newest");
    let rows = window.texts(".events li > div:has(p)");
    let done: Vec<_> = rows.iter().filter_map(|row| row.strip_prefix("Done")).map(str::trim).collect();
    assert_eq!(done, ["Published version 1", "Proposed to publish version 1"]);
    window.tick("Show every step");
    window.shows_in(".events", "Approved version 1");
}

#[test]
fn paused_tasks_and_failed_runs_wait_in_the_inbox_and_the_tray_alike() {
    let world = World::with_small_workspace();
    world.set_runner("exit 1", &[]);
    let card = propose_task(&world, "Take notes");
    world.request_changes(&card, "Longer").unwrap();
    let task = world.start_task(&[]);
    let desktop = Desktop::start(&world);
    let tray = Tray::start(&desktop);
    let window = Window::open(&desktop);
    let assert_waiting = |titles: &[&str]| {
        let count = titles.len().to_string();
        eventually(&format!("{titles:?}"), || {
            (window.texts("[aria-label='Waiting for you'] .entry-title") == titles
                && window.texts(".rail .badge") == [count.as_str()]
                && tray.labels()[0] == format!("{count} waiting for you"))
            .then_some(())
        });
    };
    assert_waiting(&["Name the currency"]);

    window.click("Start codex on it");

    assert_waiting(&["Name the currency", "Take notes"]);
    window.shows_in(".entry .pill", "run failed");
    tray.choose("Paused in shop: Name the currency");
    window.shows_in("h1", "Name the currency");
    window.open_from_inbox("Name the currency");
    window.screenshot("inbox-alerts");
    world.cli(&["owner", "task", "cancel", &task]).unwrap();
    assert_waiting(&["Take notes"]);
    window.click("Dismiss Take notes");
    window.lacks(".entry, .badge");
}

#[test]
fn a_search_reaches_cards_that_are_not_listed() {
    let world = with_history(70);
    let waiting = propose_task(&world, "Retry\n\n100% of the time");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let wait_for_count =
        |count| eventually("the list", || (window.texts(".entry").len() == count).then_some(()));
    wait_for_count(31);
    window.click("Show older cards");
    wait_for_count(61);
    window.click("Show older cards");
    wait_for_count(72);
    assert_eq!(window.texts(".inbox > .link"), ["Hide older cards"]);

    for (search, titles) in [
        ("  übung ÄLTER.rs n°3. ", &["Übung N°3."][..]),
        ("retry übung", &[]),
        ("PAYMENTS cli %", &["Retry"]),
        ("\" OR 1 --", &[]),
        (&waiting.oid()[..12], &["Retry"]),
    ] {
        window.fill("Search", search);
        wait_for_titles(&window, titles);
    }
}

#[test]
fn ten_thousand_change_sets_cost_about_as_much_as_a_page_of_them() {
    let bytes_read = || -> u64 {
        let counters = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counters.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let [few, many] = [30, 10_000].map(|copies| {
        let world = with_history(copies);
        propose_task(&world, "Waiting");
        world.sync();
        let before = bytes_read();

        let home = Home::open(&world.home()).unwrap();
        assert_eq!(Inbox::read(&home, "", 30).unwrap().entries.len(), 31);
        assert_eq!(Inbox::waiting(&home.journal).unwrap().len(), 1);
        assert_eq!(home.journal.agents_of(world.repository_id().parse().unwrap()).unwrap(), ["cli"]);
        assert!(home.journal.last_seq().unwrap() > 10 * copies);
        countersign_owner::Scheduler::new(&home).tick().unwrap();

        bytes_read() - before
    });

    // Each index is a level or two deeper.
    assert!(many < 2 * few, "{many} bytes were read, against {few}");
}
