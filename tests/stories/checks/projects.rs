//! Ordinary projects inside the sandbox, with the app's bare environment and the owner's real toolchains.

use std::env;

use countersign_tests::{
    process::{installed, run},
    write_file,
};

use super::*;

/// Proposes, and runs the checks as if a launcher had started the app, so that only the login shell knows
/// where the toolchains are.
fn checked_from_a_launcher(world: &World, files: &[(&str, &str)]) -> Card {
    let folders = ["cargo", "npm", "node"].map(|program| installed(program).parent().unwrap().to_owned());
    let rustup = env::var_os("RUSTUP_HOME").map_or(env::home_dir().unwrap().join(".rustup"), Into::into);
    let path = env::join_paths(folders).unwrap();
    let profile = format!("export PATH='{}':\"$PATH\" RUSTUP_HOME='{}'\n", path.display(), rustup.display());
    write_file(&world.user_home().join(".profile"), profile);
    let card = world.propose("Add a project", files);
    run(world.countersign().args(["owner", "sync"]).env("PATH", "/usr/bin:/bin").env("SHELL", "/bin/sh"));
    world.show(&card)
}

#[test]
fn cargo_test_passes_and_fails_as_the_code_does_and_builds_on_the_targets_cache() {
    let world = world_with(&check_table("lint", "ls \"$CARGO_TARGET_DIR\"; cargo test --offline"));
    let manifest = ("Cargo.toml", "[package]\nname = 'payments'\nedition = '2021'\n[lib]\ndoctest = false\n");
    let test = ("src/lib.rs", "pub mod limits;\n#[test]\nfn retries() { assert!(limits::RETRIES < 5); }\n");
    world.colleague_pushes_to("main", &[manifest, test]);
    world.git(&["pull"]);

    let first = checked_from_a_launcher(&world, &[THREE_RETRIES]);
    assert_states(&first, &["passed"]);
    assert!(output(&world, &first, "lint").contains("test retries ... ok"));
    assert!(!output(&world, &first, "lint").contains("\ndebug\n"));

    let second = checked_from_a_launcher(&world, &[FIVE_RETRIES]);
    assert_states(&second, &["failed"]);
    assert!(output(&world, &second, "lint").contains("\ndebug\n"));
}

#[test]
fn a_version_that_breaks_the_source_fails_though_an_earlier_set_up_built_it() {
    let world = world_with(&(check_table("lint", "npm test") + "setup = 'npm ci --offline --no-audit'"));
    let scripts = json!({ "prepare": "mkdir -p dist && cp sum.js dist", "test": "node --test" });
    world.write("package.json", json!({ "name": "shop", "scripts": scripts }).to_string());
    run(world.command("npm").args([
        "install",
        "--offline",
        "--no-audit",
        "--package-lock-only",
        "--ignore-scripts",
    ]));
    let test = "require('node:test')('sum', () => require('assert').equal(require('./dist/sum')(1, 2), 3));";
    let sum = |operator| format!("module.exports = (a, b) => a {operator} b;");

    let first = checked_from_a_launcher(&world, &[("sum.test.js", test), ("sum.js", &sum('+'))]);
    let second = checked_from_a_launcher(&world, &[("sum.js", &sum('-'))]);

    assert_states(&first, &["passed"]);
    assert_eq!(second["checks"][0]["detail"], "It ended with status 1.");
}
