//! Benchmarks that are timed inside the page.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};
use serde_json::json;

use crate::{
    local::{with_history, write_files},
    report::{compare, figure, median},
};

/// Times the inbox call. The page's clock counts whole milliseconds, so this is the mean of 20 calls.
const INBOX: &str = "return (async () => {
    const began = performance.now();
    for (let call = 0; call < 20; call++) await window.__TAURI_INTERNALS__.invoke('inbox', { search: '', finished: 30 });
    return (performance.now() - began) / 20;
})()";

/// Measures the time from the click in the list to the frame that has the card's first row.
const FIRST_ROWS: &str = "return (async () => {
    const entry = [...document.querySelectorAll('.entry')].find((it) => it.innerText.startsWith(NAME));
    const began = performance.now();
    entry.click();
    while (!document.querySelector('.line:not(.loading) .text')?.textContent.includes(NAME)) await new Promise(requestAnimationFrame);
    return performance.now() - began;
})()";

const UNTIL_ENABLED: &str = "return (async () => {
    const began = performance.now();
    const button = () => [...document.querySelectorAll('button')].find((it) => it.innerText.startsWith('Push'));
    while (button().disabled) await new Promise(requestAnimationFrame);
    return performance.now() - began;
})()";

/// Returns the longest frame from now until the list has stopped growing for two seconds.
const UNTIL_LAID_OUT: &str = "return (async () => {
    const diff = document.querySelector('.diff');
    let [longest, height, grewAt, last] = [0, 0, performance.now(), performance.now()];
    while (last - grewAt < 2000) {
        await new Promise(requestAnimationFrame);
        const now = performance.now();
        longest = Math.max(longest, now - last);
        if (diff.scrollHeight !== height) [height, grewAt] = [diff.scrollHeight, now];
        last = now;
    }
    return longest;
})()";

/// Times 100 frames from each of three positions, scrolling three rows a frame like a fast mouse wheel.
const FRAMES: &str = "return (async () => {
    const [diff, times] = [document.querySelector('.diff'), []];
    for (const place of [0.1, 0.5, 0.9]) {
        diff.scrollTop = place * diff.scrollHeight;
        await new Promise((done) => setTimeout(done, 1000));
        for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 100; frame++) {
            diff.scrollTop += 60;
            const now = await new Promise(requestAnimationFrame);
            times.push(now - last);
            last = now;
        }
    }
    return times.sort((one, other) => one - other);
})()";

pub fn inbox() {
    let small = with_history(10);
    let desktop = Desktop::start(&small);
    let small = Window::open(&desktop);
    for change_sets in [10_000, 100_000] {
        let world = with_history(change_sets);
        let desktop = Desktop::start(&world);
        let large = Window::open(&desktop);
        let time = |window: &Window| window.run(INBOX).as_f64().unwrap();
        compare(
            &format!("Inbox, {change_sets} change sets against 10"),
            1.5,
            |_| time(&large),
            |_| time(&small),
        );
    }
}

/// Creates a world with three cards. The window opens on the last, so neither of the others is cached.
pub fn with_cards(files: usize) -> World {
    let world = World::with_bare_remote().linked();
    // Otherwise the largest card's push would wait for a tick.
    world.set_policy("[rules]\ngenerated_files = \"info\"").unwrap();
    for (name, files) in [("large", files), ("small", 3), ("first", 1)] {
        write_files(&world, name, files);
        world.propose_with(&["-m", name, "--new", name], &[]).unwrap();
    }
    world.sync();
    world
}

pub fn large_cards() {
    for (files, aim) in [(5_000, 300.0), (50_000, 1000.0)] {
        let world = with_cards(files);
        let desktop = Desktop::start(&world);
        let window = Window::open(&desktop);
        let first_rows = |name: &str| {
            window.reload();
            window.shows_in(".text", "first_");
            window.run(&FIRST_ROWS.replace("NAME", &json!(name).to_string())).as_f64().unwrap()
        };
        let large = |_| first_rows("large");
        compare(&format!("First diff rows, {files} files against 3"), 1.5, large, |_| first_rows("small"));

        let until_enabled = |_| {
            large(0);
            window.run(UNTIL_ENABLED).as_f64().unwrap()
        };
        let what = format!("From the first rows until the push is enabled, {files} files");
        figure(&what, median((0..5).map(until_enabled).collect()), "ms", aim);
        let longest = window.run(UNTIL_LAID_OUT).as_f64().unwrap();
        println!("{:<64} {longest:>8.1} ms", format!("Longest frame while {files} files are laid out"));
        let frames: Vec<f64> = serde_json::from_value(window.run(FRAMES)).unwrap();
        for (name, index, aim) in [("Median", frames.len() / 2, 25.0), ("Longest", frames.len() - 1, 80.0)] {
            figure(&format!("{name} frame, scrolling {} rows", files * 40), frames[index], "ms", aim);
        }
    }
}
