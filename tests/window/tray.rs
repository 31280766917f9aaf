use countersign_tests::{
    World, eventually,
    window::{Desktop, Tray, Window},
};

use crate::{TITLE, grant, propose_task};

const PAUSE: &str = "Pause all grants";

fn close_to_the_tray(desktop: &Desktop) {
    eventually("the page", || (desktop.web_views() == 1).then_some(()));
    desktop.close(TITLE);
    eventually("the window to go", || desktop.window_titled(TITLE).is_none().then_some(()));
    eventually("WebKit's processes to end", || (desktop.children_named("WebKit") == 0).then_some(()));
}

fn await_app_exit(desktop: &Desktop) {
    eventually("the app to end", || desktop.app_process().is_none().then_some(()));
}

#[test]
fn the_tray_outlives_the_window_counts_the_cards_and_opens_one() {
    let world = World::with_bare_remote().linked();
    let older = propose_task(&world, "Retry & wait");
    let desktop = Desktop::start(&world);
    let tray = Tray::start(&desktop);
    let _app = desktop.launch(&[]);
    close_to_the_tray(&desktop);

    let newer = propose_task(&world, "Take notes");

    eventually("the second card", || (tray.labels()[0] == "2 waiting for you").then_some(()));
    assert_eq!(
        tray.labels()[1..],
        ["payments: Take notes", "payments: Retry & wait", PAUSE, "Open Countersign", "Quit"]
    );
    assert_eq!(tray.tooltip(), "Countersign: 2 waiting for you");
    tray.choose("payments: Retry & wait");
    // WebDriver cannot reach a reopened window, so find out which card it shows by pushing with the shortcut.
    eventually("a push", || {
        // Presses in quick succession count as a held key.
        desktop.press(TITLE, &["ctrl+shift+Return", "sleep", "0.5"]);
        [&older, &newer].iter().any(|card| world.show(card).state() == "published").then_some(())
    });
    assert_eq!(world.show(&newer).state(), "pending");

    // A new menu has new ids, and a click on an old one does nothing.
    eventually("the menu without the pushed card", || {
        (tray.labels()[0] == "1 waiting for you").then_some(())
    });
    tray.choose("Quit");
    await_app_exit(&desktop);
}

#[test]
fn the_switch_in_the_tray_pauses_every_grant() {
    let world = World::with_bare_remote().linked();
    grant(&world, &[]);
    let desktop = Desktop::start(&world);
    let tray = Tray::start(&desktop);
    let window = Window::open(&desktop);

    tray.choose(PAUSE);

    window.shows_in(".sidebar", "Grants are paused");
    let card = propose_task(&world, "Take notes");
    assert_eq!(desktop.notifications()[0].0, "cli proposes a change to payments");
    assert_eq!(world.show(&card)["grant"]["obstacle"], "Grants are paused.");
    assert_eq!(tray.tooltip(), "Countersign: 1 waiting for you, grants paused");
    assert!(tray.is_ticked(PAUSE));
    window.click("Settings");
    tray.choose("payments: Take notes");
    window.shows_in("h1", "Take notes");

    tray.choose(PAUSE);

    window.shows("Published to");
    window.click("Overview");
    window.shows_in(".receipts", "Small fixes");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    assert!(!tray.is_ticked(PAUSE));
}

#[test]
fn a_second_launch_opens_the_window_of_the_first() {
    let world = World::empty();
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&[]);
    let first = desktop.app_process();
    close_to_the_tray(&desktop);

    desktop.launch_again();

    eventually("the window", || desktop.window_titled(TITLE));
    assert_eq!(desktop.app_process(), first);
}

#[test]
fn at_login_the_app_starts_in_the_tray_with_its_home_and_no_web_view() {
    let world = World::with_bare_remote().linked();
    propose_task(&world, "Take notes");
    let entry = world.user_home().join(".config/autostart/countersign.desktop");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Settings");
    for on in [true, false, true] {
        window.tick("Start at login");
        eventually("the entry", || {
            (entry.exists() == on && window.is_ticked("Start at login") == on).then_some(())
        });
    }
    drop(window);
    await_app_exit(&desktop);

    let tray = Tray::start(&desktop);
    let _session = desktop.log_in(&entry);

    eventually("the card", || (tray.labels()[0] == "1 waiting for you").then_some(()));
    assert_eq!((desktop.window_titled(TITLE), desktop.web_views()), (None, 0));
    tray.choose("Open Countersign");
    eventually("the window", || desktop.window_titled(TITLE));
}

#[test]
fn with_no_tray_the_window_opens_even_at_login_and_closing_it_quits() {
    let world = World::empty();
    let desktop = Desktop::start(&world);
    let _app = desktop.launch(&["--in-tray"]);

    desktop.close(TITLE);

    await_app_exit(&desktop);
}
