//! Benchmarks that need neither a network nor a window.

use std::{env, fs, path::Path, thread, time::Duration};

use countersign_tests::{
    Card, Mcp, World,
    process::{built, run},
};
use serde_json::json;

use crate::report::{compare, figure, milliseconds};

const EDITED: [&str; 3] = ["drivers/net/loopback.c", "fs/open.c", "mm/util.c"];

fn input(name: &str) -> String {
    format!("{}/{name}", env::var("BENCH_INPUTS").expect("run this through scripts/bench"))
}

pub fn propose() {
    let world = World::empty();
    let clone = world.clone_path();
    world.git_in(world.root(), &["clone", "--quiet", &input("linux.git"), clone.to_str().unwrap()]);
    // If the index is no newer than its files, git rereads them all.
    thread::sleep(Duration::from_secs(2));
    world.git(&["update-index", "--refresh", "--force-write-index"]);
    run(&mut world.command("sync"));
    let files = world.git(&["ls-files"]).lines().count();
    let id = world.link().to_owned();
    let originals = EDITED.map(|path| (path, fs::read_to_string(clone.join(path)).unwrap()));
    let edited = |mark: &str| originals.clone().map(|(path, text)| (path, format!("{text}/* {mark} */\n")));
    let index = world.path("tmp/index");
    let git = |args: &[&str], input: &str| {
        let output = world.output(world.command("git").env("GIT_INDEX_FILE", &index).args(args), input);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };

    let mut server = world.mcp("bench");
    let import = |round| {
        let files = edited(&format!("import {round}"))
            .map(|(path, content)| json!({ "path": path, "content": content }));
        let call = json!({ "repository_id": id, "message": "Edit", "files": files, "idempotency_key": format!("import-{round:04}") });
        milliseconds(|| server.call("propose_file_import", call).unwrap())
    };
    let plumbing = |round| {
        let files = edited(&format!("plumbing {round}"));
        let _ = fs::remove_file(&index);
        milliseconds(|| {
            git(&["read-tree", "HEAD"], "");
            let entry = |(path, text): &(&str, String)| {
                format!("100644 {}\t{path}\n", git(&["hash-object", "-w", "--stdin"], text))
            };
            git(&["update-index", "--index-info"], &files.iter().map(entry).collect::<String>());
            git(&["commit-tree", &git(&["write-tree"], ""), "-p", "HEAD", "-m", "Edit"], "")
        })
    };
    compare(&format!("propose_file_import, 3 files into {files}"), 0.1, import, plumbing);

    let edit = |mark: String| edited(&mark).iter().for_each(|(path, text)| world.write(path, text));
    let propose = |round| {
        edit(format!("propose {round}"));
        milliseconds(|| assert_eq!(world.propose("Edit", &[]).paths(), EDITED))
    };
    let add_all = |round| {
        edit(format!("add {round}"));
        milliseconds(|| {
            fs::copy(clone.join(".git/index"), &index).unwrap();
            git(&["add", "-A"], "");
            git(&["write-tree"], "")
        })
    };
    compare(&format!("countersign propose, 3 files changed of {files}"), 1.0, propose, add_all);
}

/// Times the list of changed files, with renames and line counts, between the last two commits of a repository.
fn compare_line_counts(world: &World, git_dir: &str, work: &str, target: f64) {
    let git = |args: &[&str]| world.git_in(Path::new(git_dir), args);
    let [from, to] = ["main~", "main"].map(|name| git(&["rev-parse", name]));
    let numstat = || git(&["diff", "--numstat", &from, &to]);
    let ours = || run(world.command(built("examples/line_counts")).args([git_dir, &from, &to]));
    let work = format!("{work} of {} files", numstat().lines().count());
    compare(&work, target, |_| milliseconds(ours), |_| milliseconds(numstat));
}

pub fn line_counts() {
    compare_line_counts(&World::empty(), &input("three.git"), "Line diff and counts", 0.8);
}

pub fn renames() {
    let world = World::with_bare_remote();
    write_files(&world, "rates", 3000);
    world.git(&["add", "--all"]);
    world.git(&["commit", "--quiet", "--message", "Add the rates"]);
    world.git(&["mv", "rates", "prices"]);
    for path in world.git(&["ls-files", "prices"]).lines() {
        world.write(path, fs::read_to_string(world.clone_path().join(path)).unwrap() + "// Moved\n");
    }
    world.git(&["commit", "--quiet", "--all", "--message", "Move the rates"]);
    world.git(&["gc", "--quiet"]);
    compare_line_counts(&world, world.clone_path().join(".git").to_str().unwrap(), "Edited renames", 1.5);
}

/// Creates a home with this many change sets, and ten events or more for each.
pub fn with_history(change_sets: u32) -> World {
    let world = World::with_bare_remote().linked();
    let card = world.publish("Change N°", &[("src/limits.rs", "2\n")]);
    world.cli(&["owner", "abandon", card.id()]).unwrap();
    assert!(world.events().iter().filter(|event| event["change_set_id"] == card.change_set()).count() >= 5);
    world.duplicate_change_set(&card, change_sets - 1);
    world
}

pub fn list() {
    let small = with_history(10);
    let page = with_history(30);
    let list = |world: &World| milliseconds(|| run(world.countersign().arg("list")));
    for change_sets in [10_000, 100_000] {
        let large = with_history(change_sets);
        compare(
            &format!("list, {change_sets} change sets against 10"),
            1.5,
            |_| list(&large),
            |_| list(&small),
        );
        compare(
            &format!("list, {change_sets} change sets against 30"),
            1.5,
            |_| list(&large),
            |_| list(&page),
        );
    }
}

pub fn mcp() {
    let world = World::with_bare_remote().linked();
    let until_listed = |command: &mut std::process::Command| {
        milliseconds(|| {
            let mut server = Mcp::start(command);
            server.initialize("bench");
            assert!(!Card(server.result("tools/list", json!({}))).each("tools", "name").is_empty());
            server
        })
    };
    let minimal = concat!(env!("CARGO_MANIFEST_DIR"), "/clients/minimal-server.js");
    let ours = |_| until_listed(world.countersign().arg("mcp"));
    compare("countersign mcp, start to tool list", 0.1, ours, |_| {
        until_listed(world.command("node").arg(minimal))
    });
}

/// Writes new files of 40 lines each, in a folder of this name.
pub fn write_files(world: &World, folder: &str, files: usize) {
    for file in 0..files {
        let lines: String = (0..40).map(|line| format!("let {folder}_{file:05} = {line};\n")).collect();
        world.write(&format!("{folder}/{:03}/{file:05}.rs", file / 100), lines);
    }
}

pub fn peak_memory() {
    for (files, format) in [(5_000, None), (50_000, None), (50_000, Some("--json"))] {
        let world = World::with_bare_remote().linked();
        write_files(&world, "rates", files);
        let peak = world.path("tmp/peak");
        let mut timed = world.command("/usr/bin/time");
        timed.args(["--format=%M", "--output"]).arg(&peak).arg(built("countersign"));
        run(timed.args(["propose", "-m", "Rates"]).args(format));
        let kibibytes: f64 = fs::read_to_string(peak).unwrap().trim().parse().unwrap();
        let what = format!("Peak memory of propose, {files} files {}", format.unwrap_or_default());
        figure(&what, kibibytes * 1.024e-3, "MB", 100.0);
    }
}
