//! Work that was rejected, or blocked for a secret, leaves the store after 30 days.

use std::path::PathBuf;

use countersign_tests::{Card, Code, World, fake_token, files_containing};
use serde_json::{Value, json};

use super::{FIVE_RETRIES, NOTES, THREE_RETRIES, propose_retries};

const PLAN: (&str, &str) = ("PLAN.md", "Sell the customer list.\n");

/// Returns whether `text` is in any object, reachable or not, or in any other file of the store.
fn store_holds(world: &World, text: &str) -> bool {
    let objects = world
        .command("git")
        .current_dir(world.store())
        .args(["cat-file", "--batch-all-objects", "--batch"])
        .output();
    String::from_utf8_lossy(&objects.unwrap().stdout).contains(text.trim_end())
        || files_containing(&world.store(), text.trim_end()) != [] as [PathBuf; 0]
}

fn after_days(world: &World, days: u32) {
    world.let_days_pass(days);
    world.sync();
    world.cli(&["doctor"]).unwrap();
}

/// Lets the retention period pass. Git keeps objects that the first sync touched until the next day's sync.
fn after_retention(world: &World) {
    after_days(world, 31);
    after_days(world, 1);
}

fn remove_file_from_clone(world: &World, path: &str) {
    std::fs::remove_file(world.clone_path().join(path)).unwrap();
}

#[test]
fn rejected_work_is_deleted_with_its_drafts_and_its_cards_say_so() {
    let world = World::with_bare_remote().linked();
    let draft = world.propose("Plan", &[PLAN]);
    let card = world.propose("Plan", &[NOTES]);
    world.comment(&card, PLAN.0, "1", "Never").unwrap();
    world.let_days_pass(20);
    world.reject(&card, "No").unwrap();

    after_days(&world, 29);
    assert!(store_holds(&world, PLAN.1));
    after_days(&world, 2);

    assert!(!store_holds(&world, PLAN.1) && !store_holds(&world, NOTES.1));
    for old in [&draft, &card] {
        let shown = Card(world.cli(&["show", old.id(), "--patch"]).unwrap());
        assert_eq!((shown.paths(), shown.digest(), shown.text("patch")), (old.paths(), old.digest(), ""));
        assert!(world.cli_text(&["show", old.id()]).contains("30 days"));
    }
    let read = json!({ "repository_id": world.repository_id(), "change_set_id": card.change_set() });
    assert!(world.mcp("claude").call("read_repository", read).unwrap_err().message.contains("30 days"));

    remove_file_from_clone(&world, NOTES.0);
    let next = world.propose("Plan", &[(PLAN.0, "Keep the customers.\n")]);
    world.cli(&["owner", "comment", "list", next.id()]).unwrap();
    assert_eq!(world.assert_click_publishes(&next).paths(), [PLAN.0]);
}

#[test]
fn a_secret_that_the_agent_took_out_again_is_deleted_with_its_local_commit() {
    let world = World::with_bare_remote().linked();
    let token = fake_token(1);
    world.commit("Log in", &[("login.py", &format!("TOKEN = '{token}'\n"))]);
    let blocked = world.propose("Log in", &[]);
    assert_eq!(world.approve_confirming_all(&blocked).unwrap_err().code, Code::PolicyBlocked);
    world.commit("Read the token", &[("login.py", "TOKEN = read()\n")]);
    let published = world.publish("Log in", &[]);
    world.store_git(&["repack", "-a", "-d"]);
    assert!(store_holds(&world, &token));

    after_retention(&world);

    assert!(!store_holds(&world, &token));
    assert_eq!(world.show(&published)["files_removed"], Value::Null);
    assert_eq!(world.composed(&published, "login.py"), "TOKEN = read()");
}

#[test]
fn a_secret_that_the_owner_left_out_is_deleted_and_the_branch_goes_on() {
    let world = World::with_bare_remote().linked();
    let token = fake_token(1);
    let blocked = world.propose("Retry", &[THREE_RETRIES, ("login.py", &format!("TOKEN = '{token}'\n"))]);
    let without = Card(world.cli(&["owner", "leave-out", blocked.id(), "login.py"]).unwrap());
    let published = world.assert_click_publishes(&without);

    after_retention(&world);

    assert!(!store_holds(&world, &token));
    remove_file_from_clone(&world, "login.py");
    assert_eq!(
        world.assert_click_publishes(&world.revise(&published, &[FIVE_RETRIES])).paths(),
        [FIVE_RETRIES.0]
    );
}

#[test]
fn a_card_that_stays_blocked_is_withdrawn_and_one_that_only_waits_is_kept() {
    let world = World::with_bare_remote().linked();
    let token = fake_token(1);
    let blocked = world.propose("Log in", &[("login.py", &format!("TOKEN = '{token}'\n"))]);
    // Its commit has the secret in its parent.
    let stacked = world.propose_with(&["--new", "-m", "Log out"], &[("logout.py", "pass\n")]).unwrap();
    let waiting = world.propose_with(&["--new", "-m", "Take notes", NOTES.0], &[NOTES]).unwrap();

    after_retention(&world);

    assert!(!store_holds(&world, &token));
    assert_eq!([world.show(&blocked).state(), world.show(&stacked).state()], ["withdrawn"; 2]);
    world.assert_click_publishes(&waiting);
}

#[test]
fn a_rejected_revision_takes_its_lfs_content_along_and_leaves_the_branch_as_it_was() {
    let world = World::with_bare_remote().linked();
    world.git(&["lfs", "install", "--skip-repo"]);
    let attributes = (".gitattributes", "*.bin filter=lfs\n");
    let first = world.publish("Add a model", &[attributes, ("model.bin", "Good weights\n"), THREE_RETRIES]);
    world.reject(&world.revise(&first, &[("data.bin", "Customer data\n")]), "No").unwrap();
    assert!(store_holds(&world, "Customer data"));

    after_retention(&world);

    assert!(!store_holds(&world, "Customer data") && store_holds(&world, "Good weights"));
    remove_file_from_clone(&world, "data.bin");
    let next = world.assert_click_publishes(&world.revise(&first, &[FIVE_RETRIES]));
    assert_eq!(next.paths(), first.paths());
}

#[test]
fn rejected_work_that_comes_again_after_it_expired_still_waits_for_the_owner() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.reject(&card, "No").unwrap();
    after_retention(&world);
    world.cli(&["owner", "grant", "add", "payments", card.text("agent")]).unwrap();

    let again = propose_retries(&world);
    world.sync();

    assert_eq!(world.show(&again).state(), "pending");
    world.assert_click_publishes(&again);
}
