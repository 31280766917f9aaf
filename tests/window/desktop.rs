use countersign_tests::{
    World, eventually,
    process::built,
    window::{APP, Desktop, Window},
    write_file,
};

use crate::TITLE;

#[test]
fn with_no_display_the_app_says_so() {
    let output = World::empty().command(built(APP)).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("There is no display"), "{output:?}");
}

#[test]
fn a_damaged_journal_is_explained_in_the_window() {
    let world = World::empty();
    write_file(&world.home().join("journal.db"), "Not a database");
    let desktop = Desktop::start(&world);

    let window = Window::open(&desktop);

    window.shows_in("[role=alert]", "journal_damaged");
    window.screenshot("damaged");
}

#[test]
fn the_page_can_call_no_plugin() {
    let world = World::empty();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.run(
        "window.__TAURI_INTERNALS__.invoke('plugin:store|load', { path: 'settings.json' }).catch(() => {})",
    );

    eventually("the refusal", || window.received().contains("not allowed").then_some(()));
}

#[test]
fn the_keys_zoom_the_window_and_it_is_remembered() {
    let world = World::empty();
    let desktop = Desktop::start(&world);
    let wait_for_width = |window: &Window, width: u32| {
        eventually("the zoom", || (window.run("return innerWidth") == width).then_some(()));
    };
    let window = Window::open(&desktop);
    window.click("Settings");
    window.choose("Zoom", "175%");
    wait_for_width(&window, 777);

    desktop.press(TITLE, &["ctrl+plus"]);

    wait_for_width(&window, 680);
    drop(window);
    let window = Window::open(&desktop);
    wait_for_width(&window, 680);
    desktop.press(TITLE, &["ctrl+0"]);
    wait_for_width(&window, 1360);
}

#[test]
fn the_window_is_dark_where_the_desktop_is() {
    let world = World::empty();
    let preference = "[Settings]\ngtk-application-prefer-dark-theme = true\n";
    write_file(&world.user_home().join(".config/gtk-3.0/settings.ini"), preference);
    let desktop = Desktop::start(&world);

    let window = Window::open(&desktop);

    assert_eq!(window.run("return getComputedStyle(document.body).backgroundColor"), "rgb(21, 23, 28)");
}
