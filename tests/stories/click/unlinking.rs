//! Removing a repository.

use std::{fs, path::PathBuf, process::Stdio};

use countersign_tests::{Card, Code, Outcome, World, eventually};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::{NOTES, THREE_RETRIES, before_next_git, countersign_call, propose_retries};

fn unlink(world: &World, options: &[&str]) -> Outcome {
    world.cli(&[&["owner", "unlink", "payments"], options].concat())
}

/// Asserts that nothing in the home, except events and empty lock files, mentions the repository.
#[track_caller]
fn assert_gone(world: &World) {
    let id = world.repository_id();
    let journal = Connection::open(world.home().join("journal.db")).unwrap();
    let column = |sql: &str| -> Vec<String> {
        journal.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    for table in column("SELECT name FROM sqlite_schema WHERE sql LIKE '%key TEXT PRIMARY KEY%'") {
        assert_eq!(column(&format!("SELECT body FROM {table} WHERE key || body LIKE '%{id}%'")), [""; 0]);
    }
    let mut files = countersign_tests::files_under(&world.home());
    files.retain(|file| file.to_str().unwrap().contains(id) && !file.starts_with(world.home().join("locks")));
    assert_eq!(files, [] as [PathBuf; 0]);
    world.sync();
}

#[test]
fn unpublished_work_is_named_first_and_the_clone_and_the_remote_stay_as_they_were() {
    let world = World::with_bare_remote().linked();
    world.set_policy("[[checks]]\nname = 'lint'\nrun = 'true'\nrequired = false").unwrap();
    world.cli(&["owner", "grant", "add", "payments", "tidier"]).unwrap();
    world.cli(&["owner", "access", "payments", "intern", "read"]).unwrap();
    world.cli(&["owner", "workspace", "shop", "payments"]).unwrap();
    world.publish("Retry three times", &[THREE_RETRIES]);
    let waiting = world.propose_with(&["--new", "-m", "Take notes"], &[NOTES]).unwrap();
    world.comment(&waiting, NOTES.0, "1", "Why?").unwrap();
    world.sync();
    let before = (world.remote_refs(), world.clone_fingerprint());

    let refusal = unlink(&world, &[]).unwrap_err();
    assert_eq!(
        (refusal.code, &*refusal.message),
        (Code::UnpublishedWork, "payments has unpublished work: \"Take notes\".")
    );
    assert_eq!(world.show(&waiting).state(), "pending");

    assert_eq!(unlink(&world, &["--discard"]).unwrap()["discarded"], json!(["Take notes"]));

    assert_gone(&world);
    assert_eq!((world.remote_refs(), world.clone_fingerprint()), before);
    assert_eq!(
        (world.list(), &world.events().last().unwrap()["kind"]),
        (vec![], &json!("repository_unlinked"))
    );
    assert_eq!(world.cli(&["propose", "-m", "More"]).unwrap_err().code, Code::NotLinked);
    assert_ne!(world.cli(&["owner", "link", "."]).unwrap()["repository_id"], world.repository_id());
}

#[test]
fn a_repository_whose_clone_and_store_are_gone_can_be_unlinked() {
    let world = World::with_bare_remote().linked();
    world.reject(&propose_retries(&world), "No").unwrap();
    fs::remove_dir_all(world.clone_path()).unwrap();
    fs::remove_dir_all(world.store()).unwrap();

    unlink(&world, &[]).unwrap();

    assert_gone(&world);
}

#[test]
fn a_push_under_way_is_not_cut_off() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    before_next_git(&world, "push", &countersign_call(&world, "owner unlink payments --discard"));

    world.assert_click_publishes(&card);

    let answer: Value = serde_json::from_slice(&fs::read(world.path("answer.json")).unwrap()).unwrap();
    assert_eq!(answer["error"]["message"], "A push is under way.");
}

#[test]
fn a_running_check_is_stopped_and_its_folder_removed() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    let card = propose_retries(&world);
    let mut sync = world.countersign().args(["owner", "sync"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the check", || (world.show(&card).each("checks", "state") == ["running"]).then_some(()));

    unlink(&world, &["--discard"]).unwrap();

    assert!(sync.wait().unwrap().success());
    assert_gone(&world);
}

#[test]
fn a_task_goes_on_with_its_other_repositories_and_ends_with_its_last() {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    assert!(unlink(&world, &["--discard"]).unwrap_err().message.contains("is at work"));
    let withdrawn = world.delivery_of(&task);
    assert!(unlink(&world, &[]).unwrap_err().message.contains("Name the currency"));

    unlink(&world, &["--discard"]).unwrap();

    assert_gone(&world);
    assert_eq!(world.show(&withdrawn).state(), "withdrawn");
    assert!(!world.home().join(format!("tasks/{task}/work/payments")).exists());
    world.cli(&["owner", "task", "resume", &task]).unwrap();
    let delivered = world.approve(&world.delivery_of(&task)).unwrap();
    assert_eq!(Card(delivered["delivery"].clone()).each("parts", "repository"), ["client"]);

    world.cli(&["owner", "unlink", "client"]).unwrap();
    assert_eq!(world.cli(&["owner", "task", "show", &task]).unwrap_err().code, Code::NotFound);
    assert!(!world.home().join(format!("tasks/{task}")).exists());
    assert_eq!(world.cli(&["owner", "workspace"]).unwrap()["workspaces"], json!([]));
}
