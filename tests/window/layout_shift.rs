//! Layout shifts while a page loads.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

/// A script that delivers replies to the page one at a time, and records each button that moves.
const RECORD_MOVED_BUTTONS: &str = "
    const callbacks = window.__TAURI_INTERNALS__.callbacks;
    const deliver = callbacks.get;
    let turn = Promise.resolve();
    callbacks.get = (id) => (data) => {
        turn = turn.then(() => new Promise((go) => setTimeout(go, 40))).then(() => deliver(id)(data));
    };
    const tops = new WeakMap();
    window.moved = new Set();
    new MutationObserver(() => {
        for (const button of document.querySelectorAll('main button')) {
            if (getComputedStyle(button).visibility === 'hidden') continue;
            const { top } = button.getBoundingClientRect();
            if (tops.has(button) && tops.get(button) !== top) window.moved.add(button.innerText);
            tops.set(button, top);
        }
    }).observe(document.querySelector('main'), { subtree: true, childList: true, attributes: true });";

#[test]
fn no_button_moves_while_its_page_loads() {
    let world = World::with_bare_remote().linked();
    world.cli(&["owner", "workspace", "shop", "payments"]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.run(RECORD_MOVED_BUTTONS);

    for (page, last_loaded) in [
        ("Tasks", "Check readiness"),
        ("Agents", "Connect…"),
        ("Repositories", "into main"),
        ("payments", "Default target"),
        ("Policy", "Files that agents import"),
        ("Settings", "Start at login"),
    ] {
        window.click(page);
        window.shows_in("main", last_loaded);
    }

    assert_eq!(window.run("return [...window.moved].join(', ')"), "");
}

#[test]
fn the_driver_clicks_again_when_its_button_has_moved() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Agents");
    window.shows("Unattended runs");
    window.run(
        "const move = () => (document.querySelector('.page').style.paddingTop = '90px');
         addEventListener('mousedown', move, { once: true });",
    );

    window.click("Add an agent");

    window.shows_in("dialog", "How to start an agent");
}
