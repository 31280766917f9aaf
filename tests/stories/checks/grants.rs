//! A grant skips the click, and nothing else.

use countersign_tests::{Code, Outcome};

use super::*;

fn try_grant(world: &World, limits: &[&str]) -> Outcome {
    world.cli(&[&["owner", "grant", "add", "payments", "cli", "--name", "Small fixes"], limits].concat())
}

fn grant(world: &World, limits: &[&str]) -> String {
    try_grant(world, limits).unwrap()["id"].as_str().unwrap().to_owned()
}

fn grants(world: &World, args: &[&str]) -> Value {
    world.cli(&[&["owner", "grant"], args].concat()).unwrap()
}

fn approve_when_checks_pass(world: &World, card: &Card, more: &[&str]) -> Outcome {
    let click = ["owner", "approve", card.id(), "--digest", card.digest(), "--when-checks-pass"];
    world.cli(&[&click, more].concat())
}

/// Syncs, and asserts that the card is still pending. Returns why its grant did not publish it.
#[track_caller]
fn assert_waits(world: &World, card: &Card) -> Value {
    world.sync();
    let now = world.show(card);
    assert_eq!((now.state(), world.remote_tip(card.branch())), ("pending", None));
    now["grant"]["obstacle"].clone()
}

#[test]
fn a_grant_publishes_a_later_card_and_is_named_on_its_receipt() {
    let world = World::with_gitea().linked();
    world.set_policy(&check_table("lint", "true")).unwrap();
    let earlier = world.propose("Retry three times", &[THREE_RETRIES]);
    grant(&world, &["--path", "src/**"]);
    assert_waits(&world, &earlier);

    let card = propose_and_check(&world, &[FIVE_RETRIES]);

    assert_eq!((card.state(), &card["pull_request"]["draft"]), ("published", &json!(true)));
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    assert_eq!(
        (card.each("receipts", "kind")[0], card.each("receipts", "detail")[0]),
        ("grant", "Small fixes")
    );
    assert_eq!(grants(&world, &["list"])["grants"][0]["published"][0]["proposal_id"], card.id());
}

#[test]
fn a_revoked_or_expired_grant_publishes_nothing() {
    let world = World::with_bare_remote().linked();
    let revoked = grant(&world, &[]);
    grant(&world, &["--for", "2s"]);
    let card = world.propose("Retry three times", &[THREE_RETRIES]);

    grants(&world, &["revoke", &revoked]);
    eventually("the other to expire", || {
        (grants(&world, &["list"])["grants"][0]["live"] == false).then_some(())
    });

    assert_waits(&world, &card);
}

#[test]
fn a_grant_that_is_exceeded_publishes_nothing_and_the_card_says_why() {
    for (limit, why) in [
        (["--files", "1"], "It changes 2 files, and the grant allows 1."),
        (["--lines", "2"], "It changes 3 lines, and the grant allows 2."),
        (["--path", "src/**"], "It changes NOTES.md, outside the grant's paths."),
    ] {
        let world = World::with_bare_remote().linked();
        grant(&world, &limit);
        let card = world.propose("Retry three times", &[THREE_RETRIES, ("NOTES.md", "Noon\n")]);
        assert_eq!(assert_waits(&world, &card), why);
    }
}

#[test]
fn a_rename_into_the_grants_paths_is_judged_on_both_names() {
    let world = World::with_bare_remote().linked();
    grant(&world, &["--path", "src/**"]);
    world.git(&["mv", "README.md", "src/README.md"]);
    let card = world.propose("Move the readme", &[]);
    assert_eq!(assert_waits(&world, &card), "It changes README.md, outside the grant's paths.");
}

#[test]
fn a_grant_stops_at_its_number_for_the_day() {
    let world = World::with_bare_remote().linked();
    grant(&world, &["--per-day", "1"]);
    assert_eq!(propose_and_check(&world, &[THREE_RETRIES]).state(), "published");

    let second = world.propose_with(&["-m", "Note the rush", "--new"], &[("NOTES.md", "Noon\n")]).unwrap();

    assert_eq!(assert_waits(&world, &second), "The grant has published its 1 for the day.");
    assert_eq!(world.approve(&second).unwrap().state(), "published");
}

#[test]
fn a_grant_that_is_revoked_while_the_checks_run_publishes_nothing() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let id = grant(&world, &[]);
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let mut sync = sync_until_held(&world, &card);

    grants(&world, &["revoke", &id]);
    world.release();

    assert!(sync.wait().unwrap().success());
    assert_waits(&world, &card);
    assert_states(&world.show(&card), &["passed"]);
}

#[test]
fn a_grant_covers_no_other_agent_no_finding_no_failed_check_and_no_lost_access() {
    let world = World::with_bare_remote().linked();
    grant(&world, &[]);
    let others = world.propose_with(&["-m", "Retry", "--agent", "Other"], &[THREE_RETRIES]).unwrap();
    assert_eq!(assert_waits(&world, &others), json!(null));

    let card = world.propose("Retry more", &[FIVE_RETRIES]);
    for policy in ["confirm = ['src/**']", "block = ['src/**']", &check_table("lint", "false")] {
        world.set_policy(policy).unwrap();
        assert_waits(&world, &card);
    }
    world.set_policy("").unwrap();
    world.cli(&["owner", "access", "payments", "cli", "read"]).unwrap();
    assert_waits(&world, &card);
    assert_eq!(world.show(&card)["last_refusal"]["code"], "agent_not_allowed");
}

#[test]
fn a_version_after_a_rejection_is_the_owners_to_decide() {
    let world = World::with_bare_remote().linked();
    grant(&world, &[]);
    let first = world.propose("Retry more", &[THREE_RETRIES]);
    world.reject(&first, "Not now").unwrap();
    let second = world.revise(&first, &[FIVE_RETRIES]);
    assert_eq!(assert_waits(&world, &second), "The owner turned down an earlier version.");
}

#[test]
fn leaving_out_what_held_a_card_back_does_not_publish_the_rest() {
    let world = World::with_bare_remote().linked();
    grant(&world, &["--path", "src/**"]);
    let first = world.propose("Retry more", &[THREE_RETRIES, ("notes.txt", "Notes\n")]);
    let second = Card(world.cli(&["owner", "leave-out", first.id(), "notes.txt"]).unwrap());
    assert_eq!(assert_waits(&world, &second), "The owner has begun to review it.");
}

#[test]
fn a_pause_holds_every_grant_until_it_ends() {
    let world = World::with_bare_remote().linked();
    grant(&world, &[]);
    grants(&world, &["pause"]);
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    assert_eq!(assert_waits(&world, &card), "Grants are paused.");

    grants(&world, &["resume"]);
    world.sync();

    assert_eq!(world.show(&card).state(), "published");
}

#[test]
fn a_click_for_when_the_checks_pass_is_bound_to_that_card_and_its_ticks() {
    let world = world_with(&format!("confirm = ['src/**']\n{}", check_table("lint", "true")));
    let first = world.propose("Retry more", &[THREE_RETRIES]);
    assert_eq!(approve_when_checks_pass(&world, &first, &[]).unwrap_err().code, Code::ConfirmationRequired);
    approve_when_checks_pass(&world, &first, &["--confirm", first.each("findings", "id")[0]]).unwrap();

    let second = world.revise(&first, &[FIVE_RETRIES]);
    assert_waits(&world, &second);

    approve_when_checks_pass(&world, &second, &["--confirm", second.each("findings", "id")[0]]).unwrap();
    world.sync();
    assert_eq!(world.remote_tip(second.branch()).as_deref(), Some(second.oid()));
}

#[test]
fn a_grant_with_a_mistake_is_not_made() {
    let world = World::with_bare_remote().linked();
    for mistake in [["--files", "0"], ["--for", "2y"], ["--for", "soon"], ["--path", " "], ["--path", "[a"]] {
        assert_eq!(try_grant(&world, &mistake).unwrap_err().code, Code::InvalidArgument, "{mistake:?}");
    }
    assert_eq!(grants(&world, &["list"])["grants"], json!([]));
}

#[test]
fn a_file_that_the_owner_left_out_waits_in_another_change_set_until_they_approve_it() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Retry three times", &[THREE_RETRIES, ("notes.txt", "Private\n")]);
    world.approve(&Card(world.cli(&["owner", "leave-out", first.id(), "notes.txt"]).unwrap())).unwrap();
    grant(&world, &[]);

    let again = world.propose_with(&["-m", "Add the notes", "--new", "notes.txt"], &[]).unwrap();

    assert_eq!(
        assert_waits(&world, &again),
        "It changes notes.txt, which the owner turned down on an earlier card."
    );
    world.assert_click_publishes(&again);
    let later = world.revise(&again, &[("notes.txt", "Public\n")]);
    world.sync();
    assert_eq!(world.show(&later).state(), "published");
}

#[test]
fn work_that_the_owner_turned_down_waits_in_a_new_change_set_and_other_work_does_not() {
    for decision in ["reject", "request-changes"] {
        let world = World::with_bare_remote().linked();
        let first = world.propose("Add notes", &[("notes.txt", "Private\n")]);
        world.cli(&["owner", decision, first.id(), "-m", "Not this"]).unwrap();
        grant(&world, &[]);

        let again =
            world.propose_with(&["-m", "Add notes", "--new"], &[("notes.txt", "Private!\n")]).unwrap();

        assert_ne!(again.change_set(), first.change_set());
        assert_eq!(
            assert_waits(&world, &again),
            "It changes notes.txt, which the owner turned down on an earlier card."
        );
        let other = world.propose_with(&["-m", "Retry", "--new", "src"], &[THREE_RETRIES]).unwrap();
        world.sync();
        assert_eq!(world.show(&other).state(), "published");
    }
}

#[test]
fn a_rejected_file_waits_after_the_owner_has_approved_the_change_set_without_it() {
    let world = World::with_bare_remote().linked();
    let first = world.propose("Add notes", &[("notes.txt", "Private\n")]);
    world.reject(&first, "Not this").unwrap();
    world.git(&["clean", "--force"]);
    world.assert_click_publishes(&world.revise(&first, &[THREE_RETRIES]));
    grant(&world, &[]);

    let again = world.revise(&first, &[("notes.txt", "Private!\n")]);
    world.sync();

    assert_eq!(
        world.show(&again)["grant"]["obstacle"],
        "It changes notes.txt, which the owner turned down on an earlier card."
    );
}

#[test]
fn content_that_the_owner_turned_down_waits_under_another_name() {
    for left_out in [false, true] {
        let world = World::with_bare_remote().linked();
        let first = world.propose("Add notes", &[THREE_RETRIES, ("notes.txt", "Private\n"), ("a/empty", "")]);
        if left_out {
            let rest = world.cli(&["owner", "leave-out", first.id(), "notes.txt", "a/empty"]).unwrap();
            world.assert_click_publishes(&Card(rest));
        } else {
            world.reject(&first, "Not this").unwrap();
        }
        grant(&world, &[]);

        let files = [("b/copy.txt", "Private\n"), ("b/empty", "")];
        let again = world.propose_with(&["-m", "Add notes", "--new", "b"], &files).unwrap();

        assert_eq!(
            assert_waits(&world, &again),
            "It changes b/copy.txt, which the owner turned down on an earlier card."
        );
    }
}

#[test]
fn a_rejection_holds_in_a_second_clone() {
    let world = World::with_bare_remote().linked();
    world.reject(&world.propose("Add notes", &[("notes.txt", "Private\n")]), "Not this").unwrap();
    world.git_in(world.root(), &["clone", &world.remote_url(), "second"]);
    let second = world.path("second");
    world.cli_in(&second, &["owner", "link", "."]).unwrap();
    world.cli(&["owner", "grant", "add", "second", "cli"]).unwrap();
    std::fs::write(second.join("notes.txt"), "Private\n").unwrap();

    let again = Card(world.cli_in(&second, &["propose", "-m", "Add notes"]).unwrap());

    assert_eq!(
        assert_waits(&world, &again),
        "It changes notes.txt, which the owner turned down on an earlier card."
    );
}

#[test]
fn a_grant_covers_no_identity_that_the_agent_picks_by_its_branch() {
    let world = World::with_bare_remote().linked();
    countersign_tests::write_file(&world.user_home().join("oss"), "[user]\nemail = oss@example.invalid\n");
    world.git(&["config", "includeIf.onbranch:oss/.path", "~/oss"]);
    grant(&world, &[]);
    world.git(&["checkout", "-b", "oss/x"]);

    let obstacle = assert_waits(&world, &world.propose("Retry", &[THREE_RETRIES]));

    assert_eq!(obstacle, "The checkout's branch gives the commit another identity, or no signature.");
}
