//! Which result counts at the click, and who gets to read it.

use countersign_tests::{Code, World, write_file};
use serde_json::json;

use super::*;

#[track_caller]
fn assert_approval_refused(world: &World, card: &Card, why: &str) {
    let refusal = world.approve(card).unwrap_err();
    assert_eq!((refusal.code, &*refusal.message), (Code::ChecksNotPassed, why));
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn lint_passes_then_fails_when_run_again_and_the_click_names_it() {
    let world = World::with_bare_remote().linked();
    let verdict = world.path("signals/verdict");
    write_file(&verdict, "0");
    let lint = check_table("lint", &format!("exit $(cat {})", verdict.display()));
    world.set_policy(&format!("{lint}read = [{}]", json!(world.path("signals")))).unwrap();
    let card = propose_and_check(&world, &[THREE_RETRIES]);
    assert_states(&card, &["passed"]);

    write_file(&verdict, "3");
    let again = run_again(&world, &card, &[]);

    assert_eq!(again["checks"][0]["detail"], "It ended with status 3.");
    assert_approval_refused(&world, &card, "The required check lint failed.");
    write_file(&verdict, "0");
    assert_eq!(run_again(&world, &card, &[])["last_refusal"], json!(null));
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}

#[test]
fn a_pass_counts_for_neither_the_next_version_nor_an_edited_command() {
    let world = world_with(&check_table("lint", "true"));
    let first = propose_and_check(&world, &[THREE_RETRIES]);
    assert_states(&first, &["passed"]);

    let second = world.revise(&first, &[FIVE_RETRIES]);
    assert_approval_refused(&world, &second, "The required check lint is queued.");

    world.sync();
    assert_states(&world.show(&second), &["passed"]);
    for edited in [check_table("lint", "true && true"), check_table("lint", "true") + "setup = 'true'"] {
        world.set_policy(&edited).unwrap();
        assert_approval_refused(&world, &second, "The required check lint is queued.");
    }
}

#[test]
fn a_check_sees_exactly_the_composition_and_leaves_nothing_for_the_next() {
    let inspect =
        "git rev-parse HEAD; git status --short; git remote; cat src/limits.rs; ls -A; touch litter";
    let world = world_with(&(check_table("lint", inspect) + &check_table("next", "test ! -e litter")));
    let card = world.propose("Retry more", &[THREE_RETRIES, (".env", "ignored")]);
    world.write("src/limits.rs", "edited since");
    let clone = world.clone_fingerprint();

    world.sync();

    let files = ".git\n.gitignore\nREADME.md\nsrc\n";
    assert_eq!(
        output(&world, &card, "LINT"),
        format!("$ {inspect}\n{}\n{}{files}", card.oid(), THREE_RETRIES.1)
    );
    assert_states(&world.show(&card), &["passed", "passed"]);
    assert_eq!(world.clone_fingerprint(), clone);
}

#[test]
fn an_optional_check_that_fails_holds_nothing_back() {
    let world = world_with(&(check_table("lint", "false") + "required = false"));
    let card = propose_and_check(&world, &[THREE_RETRIES]);
    assert_eq!(card["gates"][2]["text"], "lint failed, and is not required");
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}

#[test]
fn the_agent_reads_a_failure_as_text_and_stops_waiting() {
    let world = world_with(&check_table("lint", "seq 5000; cat complaint; false"));
    let card = propose_and_check(&world, &[("complaint", "\x1b]0;owned\x07<b>line 3 is wrong</b>\n")]);

    let read =
        world.mcp("cli").call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap();

    assert!(read["checks"][0]["output"].as_str().unwrap().ends_with("line 3 is wrong</b>"), "{read:#}");
    assert!(read.to_string().len() < 8192);
    for command in [&["wait", card.id()][..], &["show", card.id()], &["output", card.id(), "lint"]] {
        let shown = world.cli_text(command);
        assert!(shown.contains("<b>line 3 is wrong</b>") && !shown.contains(['\x1b', '\x07']), "{shown}");
    }
    assert_eq!(world.cli(&["output", card.id(), "other"]).unwrap_err().code, Code::NotFound);
}

#[test]
fn a_long_log_keeps_its_start_and_its_end() {
    let world = world_with(&check_table("lint", "seq 500000"));
    let card = propose_and_check(&world, &[THREE_RETRIES]);
    let log = output(&world, &card, "lint");
    assert!(log.len() <= 1 << 20 && log.contains("its middle is left out"), "{}", log.len());
    assert!(log.starts_with("$ seq 500000\n1\n2\n") && log.ends_with("\n499999\n500000\n"));
}

#[test]
fn a_cancelled_check_stays_cancelled_until_it_is_run_again() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    let mut sync = sync_until_held(&world, &card);
    assert_approval_refused(&world, &card, "The required check lint is running.");

    run_again(&world, &card, &["--cancel"]);

    assert!(sync.wait().unwrap().success());
    world.release();
    world.sync();
    assert_approval_refused(&world, &card, "The required check lint was cancelled.");
    assert_states(&run_again(&world, &card, &[]), &["passed"]);
}

#[test]
fn a_check_whose_card_is_rejected_is_stopped() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    let mut sync = sync_until_held(&world, &card);

    world.reject(&card, "No").unwrap();

    assert!(sync.wait().unwrap().success());
    assert_states(&world.show(&card), &["cancelled"]);
}

#[test]
fn a_check_that_a_crash_cut_off_runs_again() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let card = world.propose("Retry more", &[THREE_RETRIES]);
    let mut sync = sync_until_held(&world, &card);

    sync.kill().unwrap();
    sync.wait().unwrap();
    world.release();
    world.sync();

    assert_states(&world.show(&card), &["passed"]);
    assert_eq!(events_of_kind(&world, "check_started").len(), 2);
}
