//! How a card renders untrusted, unusual or very long content.

use countersign_tests::{
    World, eventually,
    window::{Desktop, Window},
    write_script,
};
use fantoccini::key::Key;
use serde_json::json;

use crate::{PUSH, THREE_RETRIES};

const MARKUP: &str = "<img src=x> <b>Vec<u8></b> &amp;";

/// A script that lists what scrolls inside something else that does.
const NESTED_SCROLLERS: &str = "
    const scrollers = [...document.querySelectorAll('main, main *')].filter((it) =>
        it.scrollHeight > it.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(it).overflowY));
    return scrollers.filter((it) => scrollers.some((outer) => outer !== it && outer.contains(it))).map((it) => it.className)";

#[test]
fn an_agents_markup_stays_text() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    world.propose(&format!("{MARKUP}\n\n{MARKUP}"), &[("<b>bold.html", MARKUP)]);

    let (_, body) = desktop.click_notification();
    assert_eq!(body, "&lt;img src=x&gt; &lt;b&gt;Vec&lt;u8&gt;&lt;/b&gt; &amp;amp;");
    for place in ["h1", ".entry", ".line.added"] {
        window.shows_in(place, MARKUP);
    }
    window.shows_in(".files", "<b>bold.html");
    window.click("Overview");
    window.shows_in(".message p", MARKUP);
    assert!(window.texts("img, b").is_empty());
}

#[test]
fn a_path_or_a_file_cannot_draw_anything_but_its_text() {
    let world = World::with_bare_remote().linked();
    let script = "<svg onload=\"document.title='ran'\"><script>document.title='ran'</script></svg>";
    let files = [
        ("<i>\u{1b}[2J/gpj.\u{202e}exe\n.svg", script),
        ("page.html", &format!("{script}\n\u{1b}[31mred\u{2066}\rhidden\n")),
    ];
    world.propose("Draw", &files);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(".file-heading", "<i>U+001B[2J/gpj.U+202EexeU+000A.svg");
    window.shows_in(".files", "<i>U+001B[2J");
    window.shows_in(".files", "gpj.U+202EexeU+000A.svg");
    window.shows_in(".line .as-function", "script");
    assert_eq!(window.texts(".text"), [script, "U+001B[31mredU+2066U+000Dhidden", script]);
    assert!(window.texts(".changes :is(i, script, canvas, svg:not(.lucide))").is_empty());
    assert_eq!(window.run("return document.title"), "Countersign");
    assert_eq!(
        window.run("return getComputedStyle(document.querySelector('.text')).fontVariantLigatures"),
        "none"
    );
}

#[test]
fn bytes_that_are_not_utf_8_are_shown_and_told_apart() {
    let world = World::with_bare_remote();
    world.write("menu.py", b"name = 'f\xfcr'\n");
    world.git(&["add", "menu.py"]);
    world.commit("Add the menu", &[]);
    world.git(&["push"]);
    world.link();
    world.write("menu.py", b"name = 'f\xe4r'\nspelt = '\\xE4'\n");
    world.propose("Edit the menu", &[]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(".line .as-string", "f");

    assert_eq!(window.texts(".text"), [r"name = 'f\xFCr'", r"name = 'f\xE4r'", r"spelt = '\xE4'"]);
    assert_eq!(window.texts(".text .hidden-character"), [r"\xFC", r"\xE4"]);
    window.screenshot("bytes");
}

#[test]
fn letters_that_are_written_from_the_right_do_not_reorder_code() {
    let world = World::with_bare_remote().linked();
    world.propose("Compare", &[("a.py", "x = \"\u{5d0}\" * 100 + 2 # \u{5d1}\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".as-constant", "100");

    let in_order = "
        const lefts = [...document.querySelectorAll('.text > span')].map((each) => each.getBoundingClientRect().left);
        return lefts.every((left, index) => !index || left > lefts[index - 1])";
    assert_eq!(window.run(in_order), true);
}

#[test]
fn what_a_plain_diff_would_hide_is_marked_or_put_in_words() {
    let world = World::with_bare_remote().linked();
    world.write("logo.png", b"\x89PNG\0\0");
    write_script(&world.clone_path().join("deploy"), "echo 'a\u{202e}b\u{200b}'");
    std::os::unix::fs::symlink("README.md", world.clone_path().join("link")).unwrap();
    world.git(&["mv", "src/pay.rs", "src/payment.rs"]);
    let long = format!("{}the end", "word ".repeat(100));
    world.propose("Tidy up", &[("src/limits.rs", "pub const RETRIES: u32 = 1;\r\n"), ("long.txt", &long)]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    for words in [
        "aU+202EbU+200B",
        "This file is executable.",
        "A symbolic link.",
        "A binary file of 6 bytes.",
        "No newline at end of file",
        "Only the line endings change, from LF to CRLF.",
        "Renamed from src/pay.rs.",
        &long,
    ] {
        window.shows_in(".diff", words);
    }
    window.screenshot("marks");
    assert_eq!(
        window
            .run("const diff = document.querySelector('.diff'); return diff.scrollWidth - diff.clientWidth"),
        0
    );
}

#[test]
fn a_long_diff_is_drawn_a_screen_at_a_time_and_the_file_list_reaches_its_end() {
    let world = World::with_bare_remote().linked();
    let rates: String = (0..3000).map(|number| format!("rate {number}\n")).collect();
    world.propose("Add the rates", &[("rates.txt", &rates), ("z.txt", "The end\n")]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in(".line", "rate 0");
    assert!(window.texts(".line").len() < 200);

    window.click("z.txt");

    window.shows_in(".line.added", "The end");
    window.shows_in(".line", "rate 2999");
    window.screenshot("long");
}

#[test]
fn a_wordy_card_leaves_the_diff_most_of_the_window_and_its_findings_are_confirmed_beside_their_lines() {
    let world = World::with_gitea().linked();
    world
        .set_policy(
            "confirm = ['*.sql']\n[[checks]]\nname = 'lint'\nrun = 'seq 500; false'\nrequired = false",
        )
        .unwrap();
    for number in 0..10 {
        let rows = format!("INSERT INTO rates VALUES ({number});\n").repeat(60);
        world.write(&format!("a/{}/{number}.sql", "deep".repeat(30)), rows);
    }
    let card =
        world.propose(&format!("{}\n\n{}", "Title ".repeat(100), "And another thing.\n".repeat(500)), &[]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let resize = |width, height| {
        desktop.resize("Countersign", width, height);
        eventually("the window's size", || (window.run("return innerHeight") == height).then_some(()));
    };
    let of = |selector: &str, property: &str| {
        window.run(&format!("return document.querySelector('{selector}').{property}")).as_f64().unwrap()
    };
    let edge = |selector: &str, side: &str| of(selector, &format!("getBoundingClientRect().{side}"));

    resize(1440, 900);

    window.shows("10 findings to confirm");
    window.shows_in("[aria-label=Checks]", "lint failed");
    window.screenshot("crowded");
    assert!(edge(".diff", "height") >= 0.7 * 900.0, "{}", edge(".diff", "height"));
    window.run("document.querySelector('.diff').scrollTop = 2000");
    window.click("lint failed");
    window.click("Show earlier lines");
    window.screenshot("crowded-overview");
    assert_eq!(window.run(NESTED_SCROLLERS), json!([]));
    window.press("v");
    window.press("1");
    window.shows("0 of 10 files viewed");
    assert_eq!(of(".diff", "scrollTop"), 2000.0);

    window.press("g");
    window.press("y");
    window.shows_in("[aria-label='This finding']", "2 of 10");
    window.shows_in(".line.added", "VALUES (1)");
    window.screenshot("crowded-finding");
    window.press("2");
    window.press(" ");
    window.shows("8 findings to confirm");
    window.press("g");
    for position in 3..=10 {
        window.shows_in("[aria-label='This finding']", &format!("{position} of 10"));
        // A press within 300 ms of the last one counts as the same key, still held.
        desktop.xdotool("Countersign", &["sleep", "0.35", "key", "y"]);
    }
    window.shows("Ready to push");

    resize(960, 600);
    window.screenshot("crowded-small");
    assert!(edge(".diff", "height") > 300.0);
    assert!(
        edge(".action-bar .primary", "right") <= 960.0 && edge(".action-bar .primary", "bottom") <= 600.0
    );
    window.click(PUSH);
    window.shows("Published to");
    assert_eq!(world.show(&card)["confirmed"].as_array().unwrap().len(), 10);
}

#[test]
fn the_keyboard_finds_and_opens_a_card() {
    let world = World::with_bare_remote().linked();
    world.publish("Take notes", &[("NOTES.md", "Cents\n")]);
    world.propose_with(&["-m", "Retry three times", "--new", THREE_RETRIES.0], &[THREE_RETRIES]).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows_in("h1", "Retry three times");

    window.press(&format!("{}k", Key::Control));
    window.press("notes");
    window.lacks("[aria-label='Waiting for you']");
    window.press(&Key::Down);
    window.press(&Key::Enter);

    window.shows_in("h1", "Take notes");
}
