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
const IDLE: Duration = Duration::from_secs(60);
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

fn memory_megabytes(desktop: &Desktop) -> f64 {
    thread::sleep(SETTLE_TIME);
    let pss = |process| -> Option<f64> {
        read_proc_file(process, "smaps_rollup").split("Pss:").nth(1)?.split_whitespace().next()?.parse().ok()
    };
    with_descendants(desktop.app_process().unwrap()).into_iter().filter_map(pss).sum::<f64>() * 1.024e-3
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

/// Measures memory, idle CPU and notification latency while cards are waiting.
pub fn at_rest() {
    for cards in [10, 100] {
        let world = World::with_bare_remote().linked();
        let propose = |number: usize| {
            let name = format!("change_{number}");
            write_files(&world, &name, 3);
            world.propose_with(&["-m", &name, "--new", &name], &[]).unwrap()
        };
        (0..cards).map(propose).for_each(drop);
        let desktop = Desktop::start(&world);
        let _tray = Tray::start(&desktop);
        let _app = desktop.launch(&["--in-tray"]);
        let report = |what: &str, value, unit, aim| {
            figure(&format!("{what}, {cards} cards waiting"), value, unit, aim)
        };
        report("Memory, started in the tray", memory_megabytes(&desktop), "MB", 80.0);
        report("Idle CPU in the tray", idle_cpu_percent(&desktop), "%", 0.05);

        let time_to_notification = |number| {
            propose(number);
            let took = milliseconds(|| while desktop.notifications_shown() == 0 {});
            desktop.notifications();
            thread::sleep(Duration::from_secs(4));
            took
        };
        report(
            "Proposal to notification",
            median((cards..cards + 7).map(time_to_notification).collect()),
            "ms",
            250.0,
        );

        desktop.launch_again();
        eventually("the window", || desktop.window_titled("Countersign"));
        report("Memory, window open", memory_megabytes(&desktop), "MB", 280.0);
        desktop.close("Countersign");
        eventually("the web view's end", || (desktop.web_views() == 0).then_some(()));
        report("Memory, window closed again", memory_megabytes(&desktop), "MB", 90.0);
    }
}
