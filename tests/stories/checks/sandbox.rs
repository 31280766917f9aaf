//! What a check cannot reach. Each attempt is first shown to work outside the sandbox.

use std::{net::TcpListener, os::unix::fs::symlink};

use countersign_tests::{process::run, write_file};

use super::*;

/// Asserts that each script succeeds in the owner's clone but fails as a check, while a control check passes.
#[track_caller]
fn assert_sandbox_blocks(world: &World, attempts: &[String], keys: &str) {
    for attempt in attempts {
        run(world.command("sh").args(["-c", attempt]));
    }
    let rules =
        attempts.iter().enumerate().map(|(number, attempt)| check_table(&number.to_string(), attempt) + keys);
    world
        .set_policy(
            &rules.chain([check_table("control", "node -v && touch mine") + keys]).collect::<String>(),
        )
        .unwrap();
    let card = propose_and_check(world, &[THREE_RETRIES]);
    let failed = std::iter::repeat_n("failed", attempts.len());
    assert_states(&card, &failed.chain(["passed"]).collect::<Vec<_>>());
    for check in card["checks"].as_array().unwrap().iter().take(attempts.len()) {
        let detail = check["detail"].as_str().unwrap();
        // 127 would be a program that was not found, which proves nothing.
        assert!(detail.starts_with("It ended with status") && !detail.contains("127"), "{check:#}");
    }
}

fn connect_to(server: &TcpListener) -> String {
    let port = server.local_addr().unwrap().port();
    format!("node -e \"net.connect({port}, '127.0.0.1', () => process.exit(0))\"")
}

#[cfg(target_os = "linux")]
fn call_keyring(world: &World) -> String {
    let ping = "--dest=org.freedesktop.secrets /org/freedesktop/secrets org.freedesktop.DBus.Peer.Ping";
    format!("dbus-send --bus={} --print-reply {ping}", world.bus_address())
}

#[cfg(target_os = "macos")]
fn call_keyring(world: &World) -> String {
    format!(
        "security show-keychain-info {}/Library/Keychains/scratch.keychain-db",
        world.user_home().display()
    )
}

#[test]
fn a_check_reaches_no_server_keyring_home_or_file_outside_its_copy() {
    let world = World::with_bare_remote().linked();
    world.start_keychain();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    write_file(&world.user_home().join(".ssh/id_ed25519"), "the owner's key");
    write_file(&world.path("bin/tool"), "");
    symlink(world.home().join("journal.db"), world.clone_path().join("link")).unwrap();
    let root = world.root().display();

    let attempts = [
        connect_to(&server),
        call_keyring(&world),
        format!("head -c 1 {root}/countersign/journal.db"),
        "head -c 1 link".to_owned(),
        format!("cat {root}/home/.ssh/id_ed25519"),
        format!("cat {root}/home/payments/README.md"),
        format!("touch {root}/home/outside"),
        format!("touch {root}/countersign/outside"),
        format!("touch {root}/bin/tool"),
        "printenv DBUS_SESSION_BUS_ADDRESS || printenv COUNTERSIGN_HOME".to_owned(),
    ];

    assert_sandbox_blocks(&world, &attempts, "");
}

#[test]
fn a_check_that_is_allowed_the_network_still_reaches_no_bus_and_no_home() {
    let world = World::with_bare_remote().linked();
    world.start_keychain();
    let root = world.root().display();
    // Allowing a folder that contains either home gives access to neither.
    let keys = format!("network = true\nread = ['{root}', '{root}/run', '{root}/countersign', '~/']\n");
    let attempts = [
        call_keyring(&world),
        format!("head -c 1 {root}/countersign/journal.db"),
        format!("cat {root}/home/.gitconfig"),
    ];
    assert_sandbox_blocks(&world, &attempts, &keys);

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    world.set_policy(&(check_table("lint", &connect_to(&server)) + &keys)).unwrap();
    assert_states(&propose_and_check(&world, &[]), &["passed"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_that_forks_and_sleeps_is_gone_after_the_time_limit() {
    let world = World::with_bare_remote().linked();
    let sleep = format!("sleep 600.{}", fastrand::u32(..));
    let forks = format!("trap '' TERM HUP; (setsid {sleep} &); {sleep} & echo waiting; {sleep}");
    world.set_policy(&(check_table("lint", &forks) + "timeout_seconds = 2")).unwrap();

    let card = propose_and_check(&world, &[THREE_RETRIES]);

    assert_states(&card, &["timed_out"]);
    assert!(output(&world, &card, "lint").contains("\nwaiting"));
    let processes = || run(world.command("ps").args(["-e", "-ww", "-o", "args"]));
    eventually("the sleepers to go", || (!processes().contains(&sleep)).then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_sandbox_a_check_runs_only_on_the_owners_click_and_says_so() {
    use countersign_tests::{Code, write_script};
    let world = World::with_bare_remote().linked();
    let ran = world.path("ran");
    world.set_policy(&check_table("lint", &format!("touch {}", ran.display()))).unwrap();
    write_script(&world.path("bin/bwrap"), "echo setting up uid map: Permission denied >&2; exit 1");

    let card = propose_and_check(&world, &[THREE_RETRIES]);

    assert_states(&run_again(&world, &card, &[]), &["no_sandbox"]);
    assert!(card["checks"][0]["detail"].as_str().unwrap().contains("uid map"));
    assert_eq!(world.approve(&card).unwrap_err().code, Code::ChecksNotPassed);
    assert!(!ran.exists());

    assert_states(&run_again(&world, &card, &["--unconfined"]), &["passed"]);
    assert!(ran.exists() && world.cli_text(&["show", card.id()]).contains("lint passed, with no sandbox"));
    assert_states(&propose_and_check(&world, &[FIVE_RETRIES]), &["no_sandbox"]);
}
