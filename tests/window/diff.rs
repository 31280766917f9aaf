//! The tools for reading a diff.

use std::fs;

use countersign_system::settings::Settings;
use countersign_tests::{
    World, eventually,
    process::run,
    window::{Desktop, Window},
};
use fantoccini::key::Key;

use crate::PUSH;

const STEPS: &str = "src/steps.rs";

fn steps(line_50: &str) -> String {
    let step = |line| if line == 50 { line_50.to_owned() } else { format!("    step({line});\n") };
    format!("fn run() {{\n{}}}\n", (2..100).map(step).collect::<String>())
}

/// Returns a world whose target branch has `src/steps.rs`, with one step on each line.
fn world_with_steps() -> World {
    let world = World::with_bare_remote().linked();
    world.colleague_pushes_to("main", &[(STEPS, &steps("    step(50);\n"))]);
    world.git(&["pull"]);
    world
}

/// Copies the selection, pastes it into a temporary field, and waits for it to equal `expected`.
#[track_caller]
fn assert_copies(window: &Window, expected: &str) {
    window.press(&format!("{}c", Key::Control));
    window
        .run("document.body.appendChild(document.createElement('textarea')).focus({ preventScroll: true })");
    eventually(expected, || {
        window.run("document.activeElement.value = ''");
        window.press(&format!("{}v", Key::Control));
        (window.run("return document.activeElement.value") == expected).then_some(())
    });
    window.run("document.activeElement.remove()");
}

#[test]
fn a_change_is_read_in_colour_by_word_in_context_and_side_by_side() {
    let world = world_with_steps();
    world.propose("Pause", &[(STEPS, &steps("    pause(50);\n").replace("    step(80)", "\tstep( 80 )"))]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added .changed.as-function", "pause");
    assert_eq!(window.texts(".line.removed .changed")[0], "step");
    window.shows_in(".gap", "46 unchanged lines\nfn run()");

    window.click("Ignore whitespace");
    window.shows_in(".gap", "47 unchanged lines");
    window.click("Show the next lines");
    window.shows_in(".line", "step(73);");
    window.click("46 unchanged lines");
    window.shows_in(".line .as-keyword", "fn");

    window.press("s");
    window.press("]");
    window.shows_in(".pair:has(.cursor)", "step(50);\n50\n+\n    pause(50);");
    window.screenshot("split");
    eventually("the setting", || Settings::read(&world.home()).ok().filter(|settings| settings.split_diff));
}

#[test]
fn without_wrapping_a_long_line_scrolls_to_its_end() {
    let world = world_with_steps();
    world.propose("Pause", &[(STEPS, &steps(&format!("    // {}\n", "word ".repeat(100))))]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added", "word");

    window.click("Wrap long lines");

    let end_is_visible = "
        const [diff, line] = ['.diff', '.added'].map((each) => document.querySelector(each));
        diff.scrollLeft = diff.scrollWidth;
        const [view, text, number] = [diff, line.querySelector('.text'), line].map((each) => each.getBoundingClientRect());
        return line.offsetHeight == 20 && text.right < view.right && Math.abs(number.left - view.left) < 1";
    eventually("the line's end", || (window.run(end_is_visible) == true).then_some(()));
    window.screenshot("unwrapped");
}

#[test]
fn a_copy_is_clean_code_of_one_side() {
    let world = world_with_steps();
    world.propose("Pause", &[(STEPS, &steps("    pause(\"\u{200b}\");\n"))]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added .as-function", "pause");

    window.drag("[data-row='48'] .number", "[data-row='51'] .number");
    assert_copies(&window, "    step(49);\n    pause(\"\u{200b}\");\n    step(51);\n");

    window.drag("[data-row='49'] .number", "[data-row='49'] .number");
    assert_copies(&window, "    step(50);\n");

    // The middle of a line is past the end of its text.
    window.drag("[data-row='47'] .code", "[data-row='50'] .code");
    assert_copies(&window, "\n    step(49);\n    pause(\"\u{200b}\");");

    window.drag("[data-row='49'] .code", "[data-row='52'] .code");
    assert_copies(&window, "\n    step(51);\n    step(52);");
}

#[test]
fn a_selection_is_copied_whole_although_most_of_it_is_not_drawn() {
    let world = World::with_bare_remote().linked();
    let rates: String = (0..1000).map(|number| format!("rate {number}\n")).collect();
    world.propose("Add the rates", &[("rates.txt", &rates)]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let scroll = |top: u32, text: &str| {
        window.run(&format!("document.querySelector('.diff').scrollTop = {top}"));
        window.shows_in(".text", text);
    };
    window.shows_in(".text", "rate 2");

    window.drag("[data-row='1'] .number", "[data-row='1'] .number");
    scroll(10_000, "rate 510");
    window.shift_click("[data-row='510'] .number");
    assert_copies(&window, &rates[rates.find("rate 1\n").unwrap()..rates.find("rate 511").unwrap()]);

    window.drag("[data-row='505'] .code", "[data-row='505'] .code");
    scroll(18_000, "rate 910");
    window.shift_click("[data-row='910'] .code");
    scroll(0, "rate 3");
    assert_copies(&window, &rates[rates.find("\nrate 506").unwrap()..rates.find("\nrate 911").unwrap()]);
}

#[test]
fn search_reaches_into_folded_files_and_the_filter_narrows_the_list() {
    let world = world_with_steps();
    world.propose("Pause", &[(STEPS, &steps("    needle();\n")), ("Cargo.lock", "name = \"Needle\"\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("A lock file: 1 changed line in 16 bytes.");

    window.press(&format!("{}f", Key::Control));
    window.press("needle");
    window.shows_in("[role=search] output", "1 of 2");
    window.press(&Key::Enter);
    window.shows_in(".line.cursor .found", "Needle");
    window.screenshot("search");

    window.fill("Filter the files", "SRC rs");
    window.shows("1 of 2 files shown");
    window.shows_in("[role=search] output", "1");
    assert_eq!(window.texts(".file-heading code"), [STEPS]);
    window.fill("Filter the files", "nothing");
    window.click("Show all files");
    window.shows_in(".file-heading", "Cargo.lock");
}

#[test]
fn an_image_shows_before_and_after() {
    let world = World::with_bare_remote().linked();
    world.write("icon.png", include_bytes!("../../icons/32x32.png"));
    world.git(&["add", "icon.png"]);
    world.commit("Add the icon", &[]);
    world.git(&["push"]);
    world.write("icon.png", include_bytes!("../../icons/128x128.png"));
    world.propose("Enlarge the icon", &[]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in("figcaption", "Before 32 × 32");
    window.shows_in("figcaption", "After 128 × 128");
    let middle =
        "return document.querySelector('canvas').getContext('2d').getImageData(16, 16, 1, 1).data[3]";
    assert_eq!(window.run(middle), 255);
    window.screenshot("image");
}

#[test]
fn a_viewed_file_collapses_and_is_still_marked_when_the_card_is_opened_again() {
    let world = world_with_steps();
    world.propose("Pause", &[(STEPS, &steps("    pause(50);\n")), ("NOTES.md", "Pauses\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line.added", "pause(50);");

    window.press("v");

    window.shows_in(".cursor", "NOTES.md");
    window.lacks(".line.removed");
    window.click("Activity");
    window.open_from_inbox("Pause");
    window.shows("1 of 2 files viewed");
    window.shows_in(".line.added", "Pauses");
    assert!(window.texts(".line.removed").is_empty());
    window.tick("Viewed src/steps.rs");
    window.shows_in(".line.added", "pause(50);");
}

#[test]
fn a_file_that_the_store_has_lost_disables_the_push_however_far_down_it_is() {
    let world = World::with_bare_remote().linked();
    for number in 0..30 {
        world.write(&format!("rates/{number:02}.txt"), format!("rate {number}\n"));
    }
    let card = world.propose("Rates", &[]);
    let blob = world.store_git(&["rev-parse", &format!("{}:rates/29.txt", card.oid())]);
    let objects = world.store().join("objects");
    // One object can be taken out of the store only once its packs are unpacked.
    let unpack = "mv pack packed && for pack in packed/*.pack; do git unpack-objects -q <$pack; done";
    run(world.command("sh").args(["-c", unpack]).current_dir(&objects).env("GIT_DIR", world.store()));
    fs::remove_file(objects.join(&blob[..2]).join(&blob[2..])).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in("[role=alert]", "The diff did not load.");
    assert!(!window.is_enabled(PUSH));
}

#[test]
fn rows_that_fail_to_load_later_disable_the_push_too() {
    let world = world_with_steps();
    world.propose("Lock", &[("Cargo.lock", "version = 4\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    eventually("the diff", || window.is_enabled(PUSH).then_some(()));
    let store = world.store();
    fs::rename(&store, world.path("moved")).unwrap();

    window.click("Show the diff");

    window.shows_in("[role=alert]", "The diff did not load.");
    window.screenshot("diff-failed");
    assert!(!window.is_enabled(PUSH));
    fs::rename(world.path("moved"), &store).unwrap();
    window.click("Try again");
    window.shows_in(".line.added", "version = 4");
    assert!(window.is_enabled(PUSH));
}
