//! The log alone is enough to diagnose a report.

use std::fs;

use countersign_tests::{Code, write_script};

use super::*;

fn lines_with<'a>(log: &'a str, words: &[&str]) -> Vec<&'a str> {
    log.lines().filter(|line| words.iter().all(|word| line.contains(word))).collect()
}

#[test]
fn a_rejected_push_is_logged_once_with_its_ids_its_command_and_its_cause() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    write_script(&world.path("payments.git/hooks/pre-receive"), "echo No pushes on Fridays >&2; exit 1");

    assert_eq!(world.approve(&card).unwrap_err().code, Code::PushRejected);

    let log = world.log();
    let ids = [world.repository_id(), card.id()];
    let push = lines_with(&log, &["git arguments=\"push ", " ms=", "exit status: 1", ids[0], ids[1]]);
    assert_eq!(push.len(), 1, "{log}");
    let failures = lines_with(&log, &["WARN"]);
    assert_eq!(failures.len(), 1, "{log}");
    assert_eq!(lines_with(failures[0], &["push_rejected", "No pushes on Fridays", ids[0], ids[1]]), failures);
    let version = format!(" v{} pid=", env!("CARGO_PKG_VERSION"));
    assert_eq!(lines_with(&log, &[&version]).len(), log.lines().count());
}

#[test]
fn each_request_is_logged_with_its_outcome_and_no_level_logs_the_token() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);

    world.outcome(world.countersign().env("COUNTERSIGN_LOG", "TRACE").args(click(&card)), "").unwrap();

    let log = world.log();
    assert_eq!(
        lines_with(&log, &["http request=\"POST ", "/pulls", " ms=", "201 Created", card.id()]).len(),
        1,
        "{log}"
    );
    assert!(!log.contains(world.forge().token()));
}

#[test]
fn the_level_comes_from_the_environment_and_a_wrong_one_is_named() {
    let world = World::with_bare_remote().linked();
    let sync_at = |level: &str| {
        let before = world.log().len();
        world.outcome(world.countersign().env("COUNTERSIGN_LOG", level).args(["owner", "sync"]), "").unwrap();
        world.log().split_off(before)
    };

    assert_eq!(sync_at("warn"), "");
    let fallback = sync_at("loud");
    assert!(fallback.contains("COUNTERSIGN_LOG is not a level") && fallback.contains("INFO"), "{fallback}");
}

#[test]
fn the_report_holds_the_diagnoses_and_the_log_and_replaces_no_file() {
    let world = World::with_gitea().linked();
    let card = world.approve(&propose_retries(&world)).unwrap();
    let doctor = || world.cli_in(&world.user_home(), &["doctor", "--report"]);

    // Whether this machine passes every diagnosis is not the point.
    let _ = doctor();

    let file = world.user_home().join("countersign-report.txt");
    let report = fs::read_to_string(&file).unwrap();
    for expected in [env!("CARGO_PKG_VERSION"), "Repository payments:", "event published", card.id()] {
        assert!(report.contains(expected), "{expected} is not in {report}");
    }
    assert!(!report.contains(world.forge().token()));
    assert!(doctor().unwrap_err().message.contains("countersign-report.txt"));
    assert_eq!(fs::read_to_string(file).unwrap(), report);
}
