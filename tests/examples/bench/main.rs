//! The benchmarks that `scripts/bench` runs. They assert that the work was done, never how long it took.

#[cfg(target_os = "linux")]
mod app;
mod forge;
mod local;
mod report;
mod sandbox;
#[cfg(target_os = "linux")]
mod window;

use std::env;

const PARTS: &[(&str, fn())] = &[
    ("propose", local::propose),
    ("approve", forge::approve),
    ("diff", local::line_counts),
    ("renames", local::renames),
    ("sandbox", sandbox::start),
    ("push", sandbox::push),
    ("stack", forge::stack),
    ("list", local::list),
    ("mcp", local::mcp),
    ("cli-memory", local::peak_memory),
    #[cfg(target_os = "linux")]
    ("inbox", window::inbox),
    #[cfg(target_os = "linux")]
    ("card", window::large_cards),
    #[cfg(target_os = "linux")]
    ("app", app::at_rest),
    #[cfg(target_os = "linux")]
    ("idle", app::idle),
];

fn main() {
    let wanted: Vec<_> = env::args().skip(1).collect();
    let names: Vec<_> = PARTS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no part {unknown}. Choose from: {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, part) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            part();
        }
    }
}
