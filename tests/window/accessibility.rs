use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
    write_file,
};

use crate::{PUSH, THREE_RETRIES, TITLE, grant};

#[test]
fn the_audit_of_each_photograph_finds_what_is_wrong() {
    let world = World::empty();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Link a repository");
    assert_eq!(window.violations(false), [""; 0]);

    window.run("document.querySelector('h1').style.opacity = 0.2; document.querySelector('.start button').innerText = ''");

    let found = window.violations(false);
    let rules: Vec<_> = found.iter().filter_map(|violation| violation.split(':').next()).collect();
    assert_eq!(rules, ["button-name", "color-contrast"]);
}

#[test]
fn at_twice_the_size_in_the_smallest_window_nothing_is_cut_off() {
    let world = World::with_bare_remote().linked();
    world.set_policy("confirm = ['src/**']\n[[checks]]\nname = 'lint'\nrun = 'true'").unwrap();
    let card = world.propose("Retry three times\n\nOne timeout should not lose an order.", &[THREE_RETRIES]);
    grant(&world, &[]);
    write_file(&world.home().join("settings.json"), r#"{ "zoom": 200 }"#);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    desktop.resize(TITLE, 900, 600);
    eventually("the size", || (window.run("return innerWidth") == 450).then_some(()));
    let assert_fits = |name: &str| {
        let overflowing = "return [...document.querySelectorAll('main, dialog, .card > header')]
            .filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.tagName)";
        window.screenshot(&format!("zoomed-{name}"));
        assert_eq!(window.run(overflowing), serde_json::json!([]), "{name}");
    };

    // WebDriver's clicks miss in a zoomed page.
    desktop.press(TITLE, &["ctrl+3"]);
    window.shows_in(".repository-list", "payments");
    window.run("document.querySelector('.repository-list button').click()");
    window.shows("Default target");
    assert_fits("repository");
    window.run("document.querySelector('.sections button:last-child').click()");
    window.shows("Small fixes");
    assert_fits("grants");
    for (key, text) in [
        ("ctrl+4", "Codex"),
        ("ctrl+6", "Proposed"),
        ("ctrl+7", "Start at login"),
        ("j", "lint passed"),
        ("r", "Note for the agent"),
    ] {
        desktop.press(TITLE, &[key]);
        window.shows(text);
        assert_fits(&text.to_lowercase().replace(' ', "-"));
    }
    desktop.press(TITLE, &["Escape", "ctrl+k"]);
    window.shows_in(".entry", "Retry three times");
    assert_fits("inbox");
    // The key goes through the X server, and so can arrive after the next script.
    desktop.press(TITLE, &["Return"]);
    window.lacks(".sidebar[data-unfolded=true]");
    window.run("document.querySelector('.findings input').click(); document.querySelector('.changes').scrollIntoView()");
    window.shows_in(".line.added", "= 3;");
    assert_fits("diff");
    window.run("document.querySelector('.action-bar').scrollIntoView()");
    eventually("the push", || window.is_enabled(PUSH).then_some(()));
    assert_fits("actions");
    desktop.press(TITLE, &["ctrl+shift+Return"]);
    window.shows("Published to");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}
