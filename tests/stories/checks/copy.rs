//! What a check finds around the commit: history, tags, submodules, large files, variables and registries.

use std::path::Path;

use countersign_tests::write_file;

use super::*;

/// Runs `script` as the one check of a small change. Returns the card, and the lines that it printed.
fn printed(world: &World, script: &str, keys: &str) -> (Card, Vec<String>) {
    world.set_policy(&(check_table("lint", script) + keys)).unwrap();
    let card = propose_and_check(world, &[THREE_RETRIES]);
    let log = output(world, &card, "lint");
    (card, log.lines().filter(|line| !line.starts_with("$ ")).map(str::to_owned).collect())
}

fn detail(card: &Card) -> &str {
    card["checks"][0]["detail"].as_str().unwrap()
}

fn submodule(world: &World, folder: &Path, args: &[&str]) {
    world.git_in(folder, &[&["-c", "protocol.file.allow=always", "submodule"], args].concat());
}

/// Gives the target a submodule `vendor/lib` at the tag `lib-1`, which has a submodule `inner` of its own.
fn world_with_submodules() -> World {
    let world = World::with_bare_remote().linked();
    for name in ["inner", "lib"] {
        let folder = world.path(name);
        write_file(&folder.join("NAME"), format!("{name}\n"));
        world.git_in(&folder, &["init"]);
        if name == "lib" {
            submodule(&world, &folder, &["add", world.path("inner").to_str().unwrap(), "inner"]);
        }
        world.git_in(&folder, &["add", "."]);
        world.git_in(&folder, &["commit", "-m", "Start"]);
        world.git_in(&folder, &["tag", "-m", "One", &format!("{name}-1")]);
    }
    submodule(&world, &world.clone_path(), &["add", world.path("lib").to_str().unwrap(), "vendor/lib"]);
    submodule(&world, &world.clone_path(), &["update", "--init", "--recursive"]);
    world.git(&["commit", "-m", "Add a library"]);
    world.git(&["push"]);
    world
}

#[test]
fn git_describe_and_a_diff_against_the_base_answer_as_in_a_clone() {
    let world = World::with_bare_remote().linked();
    world.git(&["tag", "-m", "One", "v1.0"]);
    world.git(&["checkout", "-b", "private"]);
    let private = world.commit("Keep this here", &[("PRIVATE", "x")]);
    world.git(&["tag", "-m", "Two", "v2.0"]);
    world.git(&["checkout", "main"]);
    world.colleague_pushes_to("main", &[("NOTES.md", "Noon\n")]);
    world.git(&["pull"]);
    world.git(&["tag", "light"]);
    let script = format!(
        "git describe --abbrev=7; git tag; git diff --name-only $COUNTERSIGN_BASE; ! git cat-file -e {private}"
    );

    let (card, lines) = printed(&world, &script, "");

    assert_eq!(lines, [&format!("v1.0-2-g{:.7}", card.oid()), "light", "v1.0", "src/limits.rs"]);
    assert_states(&card, &["passed"]);
}

#[test]
fn submodules_are_at_their_recorded_commits_whatever_the_clone_has_in_them() {
    let world = world_with_submodules();
    world.write("vendor/lib/NAME", "edited\n");
    let script = "cat vendor/lib/NAME vendor/lib/inner/NAME; git -C vendor/lib describe; git status --short";

    let (_, lines) = printed(&world, script, "setup = 'git submodule update --init --recursive 2>/dev/null'");

    assert_eq!(lines, ["lib", "inner", "lib-1"]);
}

#[test]
fn a_failure_names_the_submodule_that_the_clone_lacks() {
    let world = world_with_submodules();
    submodule(&world, &world.clone_path(), &["deinit", "--all"]);
    std::fs::remove_dir_all(world.clone_path().join(".git/modules")).unwrap();

    let (card, _) = printed(&world, "cat vendor/lib/NAME", "");

    assert!(
        detail(&card).contains("submodule in vendor/lib: run `git submodule update"),
        "{}",
        detail(&card)
    );
}

#[test]
fn a_submodules_name_leads_to_no_other_repository() {
    let world = world_with_submodules();
    let depth = world.clone_path().strip_prefix(world.root()).unwrap().components().count();
    let name = format!("{}lib/.git", "../".repeat(depth + 2));
    let modules = format!("[submodule \"{name}\"]\npath = vendor/lib\nurl = ../lib\n");
    world.colleague_pushes_to("main", &[(".gitmodules", &modules)]);
    assert!(world.clone_path().join(".git/modules").join(name).is_dir());
    world.git(&["pull", "--no-recurse-submodules"]);

    let (card, _) = printed(&world, "cat vendor/lib/NAME", "");

    assert_states(&card, &["failed"]);
}

#[test]
fn large_files_have_their_content_and_are_no_edit() {
    let world = World::with_bare_remote().linked();
    world.git(&["lfs", "install", "--local"]);
    world.git(&["lfs", "track", "*.bin"]);
    world.commit("Add a model", &[("old.bin", "on the target\n")]);
    world.git(&["push"]);
    world.write("new.bin", "in the version\n");

    let (_, lines) = printed(&world, "cat old.bin new.bin; git status --short", "setup = 'echo >> old.bin'");

    assert_eq!(lines, ["on the target", "in the version"]);
}

#[test]
fn env_reaches_both_commands_as_text_and_an_edit_to_it_needs_a_new_run() {
    let world = World::with_bare_remote().linked();
    let keys = |value: &str| format!("setup = 'echo \"$MODE\"'\nenv = {{ MODE = {} }}", json!(value));
    let value = "it's $(echo not) run";

    let (card, lines) = printed(&world, "echo \"$MODE\"", &keys(value));
    assert_eq!(lines, [value, value]);

    world.set_policy(&(check_table("lint", "echo \"$MODE\"") + &keys("other"))).unwrap();
    assert_states(&world.show(&card), &["queued"]);
}

#[test]
fn registry_settings_are_lent_to_the_set_up_alone_and_only_when_asked() {
    for (is_lent, expected) in [(false, &[][..]), (true, &["login=npm", "token = 'cargo'", "variable"][..])] {
        let world = World::with_bare_remote().linked();
        let home = world.user_home();
        write_file(&home.join(".npmrc"), "login=npm\n");
        write_file(&home.join(".cargo/config.toml"), "[registries.own]\nindex = 'own'\ntoken = 'cargo'\n");
        write_file(&home.join(".profile"), "export NPM_TOKEN=variable\n");
        let logins = "grep -hs -e login -e token ~/.npmrc ~/.cargo/config.toml; printenv NPM_TOKEN; true";
        let script = format!("{logins}; test {is_lent} = false || grep -q index ~/.cargo/config.toml");

        let (card, lines) = printed(&world, &script, &format!("setup = '{logins}'\nregistries = {is_lent}"));

        assert_eq!(lines, expected);
        assert_states(&card, &["passed"]);
    }
}

#[test]
fn a_failure_that_comes_from_the_sandbox_says_so() {
    for (script, cause) in [
        ("git ls-remote https://packages.invalid/shop.git", "It tried the network"),
        ("touch /usr/new", "It tried to write where"),
    ] {
        let (card, _) = printed(&World::with_bare_remote().linked(), script, "");

        assert!(detail(&card).contains(cause), "{:#}", card["checks"]);
    }
}
