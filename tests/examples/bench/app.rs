//! Measures the app as the owner starts it, without WebDriver.

use std::{fs, thread, time::Duration};

use countersign_tests::{
    World, eventually,
    window::{Desktop, Tray},
};

use crate::{
    local::write_files,
    report::{figure, median, milliseconds},
};

const SETTLE_TIME: Duration = Duration::from_secs(8);
const CARDS: [usize; 2] = [10, 100];
/// A multiple of the interval between polls.
const IDLE: Duration = Duration::from_mins(4);
/// Long enough for the page to end its idle syntax highlighter.
const PAGE_SETTLE_TIME: Duration = Duration::from_secs(40);
/// `USER_HZ`, the unit of the CPU times in /proc.
const TICKS_PER_SECOND: f64 = 100.0;

fn read_proc_file(process: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}

fn with_descendants(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.map(|it| fs::read_to_string(it.path().join("children")).unwrap_or_default()).collect();
    let descendants = children.split_whitespace().flat_map(|child| with_descendants(child.parse().unwrap()));
    [process].into_iter().chain(descendants).collect()
}

/// Sums one field of `smaps_rollup` over the app and its children.
fn megabytes(desktop: &Desktop, field: &str) -> f64 {
    let kibibytes = |process| -> Option<f64> {
        read_proc_file(process, "smaps_rollup").split(field).nth(1)?.split_whitespace().next()?.parse().ok()
    };
    with_descendants(desktop.app_process().unwrap()).into_iter().filter_map(kibibytes).sum::<f64>() * 1.024e-3
}

/// Measures idle CPU use as a percentage of one core, including children that exit meanwhile.
fn idle_cpu_percent(desktop: &Desktop) -> f64 {
    let ticks_of = |process| -> f64 {
        let stat = read_proc_file(process, "stat");
        let fields = stat.rsplit(") ").next().unwrap().split(' ');
        fields.skip(11).take(4).map(|ticks| ticks.parse::<f64>().unwrap()).sum()
    };
    let ticks = || with_descendants(desktop.app_process().unwrap()).into_iter().map(ticks_of).sum::<f64>();
    let before = ticks();
    thread::sleep(IDLE);
    (ticks() - before) / TICKS_PER_SECOND / IDLE.as_secs_f64() * 100.0
}

fn propose(world: &World, number: usize) {
    let name = format!("change_{number}");
    write_files(world, &name, 3);
    world.propose_with(&["-m", &name, "--new", &name], &[]).unwrap();
}

fn with_waiting_cards(cards: usize) -> World {
    let world = World::with_bare_remote().linked();
    (0..cards).for_each(|number| propose(&world, number));
    world.sync();
    world
}

/// Measures CPU use in the tray. Both sizes run at once, since neither comes near a whole core.
pub fn idle() {
    thread::scope(|scope| {
        for cards in CARDS {
            scope.spawn(move || {
                let world = with_waiting_cards(cards);
                let desktop = Desktop::start(&world);
                let _tray = Tray::start(&desktop);
                let _app = desktop.launch(&["--in-tray"]);
                thread::sleep(SETTLE_TIME);
                figure(
                    &format!("Idle CPU in the tray, {cards} cards waiting"),
                    idle_cpu_percent(&desktop),
                    "%",
                    0.05,
                );
            });
        }
    });
}

/// Measures memory and notification latency while cards are waiting.
pub fn at_rest() {
    for cards in CARDS {
        let world = with_waiting_cards(cards);
        let desktop = Desktop::start(&world);
        let _tray = Tray::start(&desktop);
        let _app = desktop.launch(&["--in-tray"]);
        let report_memory = |what: &str, pause, aim| {
            thread::sleep(pause);
            let anonymous = megabytes(&desktop, "Pss_Anon:");
            let what = format!("Memory, {what}, {cards} cards ({anonymous:.0} MB anonymous)");
            figure(&what, megabytes(&desktop, "Pss:"), "MB", aim);
        };
        report_memory("started in the tray", SETTLE_TIME, 80.0);

        let time_to_notification = |number| {
            propose(&world, number);
            let took = milliseconds(|| while desktop.notifications_shown() == 0 {});
            desktop.notifications();
            thread::sleep(Duration::from_secs(4));
            took
        };
        figure(
            &format!("Proposal to notification, {cards} cards"),
            median((cards..cards + 7).map(time_to_notification).collect()),
            "ms",
            250.0,
        );

        desktop.launch_again();
        eventually("the window", || desktop.window_titled("Countersign"));
        report_memory("window just opened", SETTLE_TIME, 280.0);
        report_memory("window open", PAGE_SETTLE_TIME, 280.0);
        desktop.close("Countersign");
        eventually("the web view's end", || (desktop.web_views() == 0).then_some(()));
        report_memory("window closed again", SETTLE_TIME, 90.0);
    }
}
