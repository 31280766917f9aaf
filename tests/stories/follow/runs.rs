//! Runs that the owner starts, and how they end.

#[cfg(target_os = "linux")]
use countersign_tests::{eventually, process::run};

use super::*;

const SET_FIVE_RETRIES: &str = "sed -i.old 's/= 3/= 5/' src/limits.rs; rm src/limits.rs.old";

#[test]
fn request_changes_starts_a_run_whose_checkout_is_the_next_version() {
    let world = World::with_bare_remote().linked();
    world.set_runner(
        &format!("cat >&2; git diff --stat base >&2; {SET_FIVE_RETRIES}; echo new > NEW; git rm -q README.md; echo Done"),
        &[],
    );
    let first = send_back_with_run(&world, &[THREE_RETRIES]);

    let second = world.only_waiting_card();

    let log = latest_run_command(&world, "output")["output"].as_str().unwrap().to_owned();
    assert!(log.contains("│ Make it five") && log.contains("src/limits.rs | 2"), "{log}");
    assert_eq!(
        (second.change_set(), second.text("title"), &second["reply"]),
        (first.change_set(), first.text("title"), &json!(null))
    );
    assert_eq!(second.paths(), ["NEW", "README.md", "src/limits.rs"]);
    assert_eq!((&second["runs"][0]["answer"], &second["feedback"]), (&json!("Done"), &json!([])));

    // The original checkout lacks the run's edits, and its next version keeps them.
    let third = world.revise(&second, &[("NOTES.md", "Noon\n")]);
    assert!(patch(&world, &third).contains("+pub const RETRIES: u32 = 5;"));
    assert_eq!(third.paths(), ["NEW", "NOTES.md", "README.md", "src/limits.rs"]);
}

#[test]
fn a_run_does_not_bring_back_what_the_owner_left_out() {
    let world = World::with_bare_remote().linked();
    world.set_runner(&format!("{SET_FIVE_RETRIES}; echo again > NOTES.md"), &[]);
    let card = world.propose("Retry three times", &[THREE_RETRIES, ("NOTES.md", "Noon\n")]);
    let without = Card(world.cli(&["owner", "leave-out", card.id(), "NOTES.md"]).unwrap());

    world.cli(&["owner", "run", "start", without.id(), "codex"]).unwrap();

    let next = world.only_waiting_card();
    assert_eq!((&next["version"], next.paths()), (&json!(3), vec!["src/limits.rs"]));
}

#[test]
fn a_run_that_fails_makes_no_version_and_keeps_its_checkout() {
    let world = World::with_bare_remote().linked();
    world.set_runner(&format!("{SET_FIVE_RETRIES}; printf 'No \\033[2Jluck'; exit 3"), &[]);
    let card = send_back_with_run(&world, &[THREE_RETRIES]);

    world.sync();

    let now = world.show(&card);
    assert_eq!(
        (&now["newer_proposal_id"], &now["runs"][0]["failure"]["message"]),
        (&json!(null), &json!("Its command ended with status 3."))
    );
    assert!(world.cli_text(&["show", card.id()]).contains(r"│ No \u{1b}[2Jluck"));
    let kept =
        world.home().join("runs").join(now["runs"][0]["id"].as_str().unwrap()).join("work/src/limits.rs");
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "pub const RETRIES: u32 = 5;\n");
}

#[cfg(target_os = "linux")]
#[test]
fn stop_the_time_limit_and_a_loss_of_access_each_end_the_whole_process_tree() {
    for (cause, state) in [("stop", "stopped"), ("time", "timed_out"), ("access", "stopped")] {
        let world = World::with_bare_remote().linked();
        let sleep = format!("sleep 600.{}", fastrand::u32(..));
        let limit = if cause == "time" { "2s" } else { "10m" };
        world.set_runner(
            &format!("{SET_FIVE_RETRIES}; trap '' TERM HUP; (setsid {sleep} &); echo waiting; {sleep}"),
            &["--timeout", limit],
        );
        let card = send_back_with_run(&world, &[THREE_RETRIES]);
        let mut sync = world.start_sync();
        eventually("the run's first line", || {
            (latest_run_command(&world, "output")["output"] == "waiting\n").then_some(())
        });

        match cause {
            "stop" => drop(latest_run_command(&world, "stop")),
            "access" => drop(world.cli(&["owner", "access", "payments", "codex", "read"]).unwrap()),
            _ => {}
        }

        assert!(sync.wait().unwrap().success());
        assert_eq!(run_states(&world), [state]);
        assert!(!run(world.command("ps").args(["-e", "-ww", "-o", "args"])).contains(&sleep), "{cause}");
        assert_eq!(world.show(&card)["newer_proposal_id"], json!(null));
    }
}

#[test]
fn while_a_run_writes_nobody_else_does() {
    let world = World::with_bare_remote().linked();
    world.hold_runner(SET_FIVE_RETRIES);
    let card = send_back_with_run(&world, &[THREE_RETRIES]);
    let (mut sync, _) = world.sync_until_run_waits();

    assert_eq!(world.propose_with(&["-m", "Mine"], &[("NOTES.md", "Noon\n")]).unwrap_err().code, Code::Busy);
    assert_eq!(world.cli(&["owner", "run", "start", card.id(), "codex"]).unwrap_err().code, Code::Busy);

    world.release();
    assert!(sync.wait().unwrap().success());
    assert_eq!(world.propose("Mine", &[])["version"], 3);
}

#[test]
fn an_agent_with_no_command_is_named_and_the_card_stays_as_it_was() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);

    let refusal =
        world.cli(&["owner", "request-changes", card.id(), "-m", "Five", "--run", "nobody"]).unwrap_err();

    assert_eq!((refusal.code, world.show(&card).state()), (Code::NotFound, "pending"));
    for mistake in [&["--run", " "][..], &["--run", "true", "--timeout", "9h"], &["--preset", "other"]] {
        let refusal = world.cli(&[&["owner", "agent", "codex"], mistake].concat()).unwrap_err();
        assert_eq!(refusal.code, Code::InvalidArgument, "{mistake:?}");
    }
}
