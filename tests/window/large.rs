//! Changes that are far too large to draw.

use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
};

use crate::PUSH;

const MAX_NODES: u64 = 6000;

/// Scrolls to a fraction of the diff's height, and waits for the rows there.
#[track_caller]
fn scroll_to(window: &Window, fraction: f64, text: &str) {
    eventually(text, || {
        window.run(&format!(
            "const diff = document.querySelector('.diff'); diff.scrollTop = {fraction} * diff.scrollHeight"
        ));
        window.texts(".text").concat().contains(text).then_some(())
    });
    window.lacks(".line.loading");
    let nodes = window.run("return document.querySelectorAll('*').length").as_u64().unwrap();
    assert!(nodes < MAX_NODES, "{nodes} nodes at {fraction}");
}

#[test]
fn five_thousand_files_and_200_000_lines_open_and_scroll() {
    let world = World::with_bare_remote().linked();
    for file in 0..5000 {
        let lines: String = (0..40).map(|line| format!("let rate_{file:04} = {line};\n")).collect();
        world.write(&format!("rates/{:02}/{file:04}.rs", file / 100), lines);
    }
    let card = world.propose("Add the rates", &[]);
    assert_eq!(card["summary"]["additions"], 200_000);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows("0 of 5,000 files viewed");
    scroll_to(&window, 0.0, "rate_0000 = 0;");
    eventually("the whole diff", || window.is_enabled(PUSH).then_some(()));
    scroll_to(&window, 0.5, "rate_2500");
    scroll_to(&window, 1.0, "rate_4999 = 39;");
    window.shows_in(".file[aria-current=true]", "4999.rs");

    window.fill("Search the diff", "RATE_1234 = 17");
    window.shows_in(".line.cursor", "rate_1234 = 17;");
    window.screenshot("five-thousand-files");
}

#[test]
fn a_line_of_five_megabytes_is_folded_and_then_drawn_in_pieces() {
    let world = World::with_bare_remote().linked();
    let line: String = (0..500_000).map(|number| format!("f({number:06});")).collect();
    world.propose("Bundle", &[("bundle.js", &line)]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("A very large diff: 1 changed line in 4.8 MiB.");

    window.click("Show the diff");

    scroll_to(&window, 0.0, "f(000000);");
    scroll_to(&window, 1.0, "f(499999);");
    assert!(window.texts(".text").concat().len() < 50_000);
    window.fill("Search the diff", "f(250123)");
    window.shows_in(".line.cursor .found", "f(250123)");
    window.screenshot("long-line");
}

#[test]
fn a_file_that_is_too_large_to_compare_unasked_opens_on_request() {
    let world = World::with_bare_remote().linked();
    let data = format!("{}\n", "0123456789".repeat(100)).repeat(9000);
    world.colleague_pushes_to("main", &[("data.csv", &data)]);
    world.git(&["pull"]);
    world.propose("Add a row", &[("data.csv", &format!("{data}one more\n"))]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("A very large file of 8.6 MiB");

    window.click("Show the diff");

    window.shows_in(".line.added", "one more");
}
