//! `publish_changes` and `propose`: versions, refusals, paths, and many callers at once.

use std::{collections::HashSet, fs, os::unix::fs::symlink, thread};

use countersign_tests::{Card, Code};
use serde_json::json;

use super::steps::{NO_SUCH_ID, linked, publish_changes, refusal, repositories};

#[test]
fn a_version_is_one_commit_by_the_owner_on_the_base() {
    let world = linked();
    let base = world.git(&["rev-parse", "HEAD"]);
    let local = world.commit("Work in progress", &[("a.txt", "a\n")]);
    world.write("src/limits.rs", "3\n");

    let card =
        publish_changes(&mut world.mcp("codex"), json!({ "message": "Retry\r\n\r\nBanks are busy.\r\n" }))
            .unwrap();

    assert_eq!(
        world.store_git(&["show", "--no-patch", "--format=%P %an %cn%n%B", card.oid()]),
        format!(
            "{base} Owner Owner\nRetry\n\nBanks are busy.\n\nAssisted-by: codex\nCountersign-Change-Set: {}",
            card.change_set()
        )
    );
    assert_eq!(card["summary"], json!({ "files": 2, "additions": 2, "deletions": 1 }));
    assert_eq!(card["checkout"]["local_commits"][0]["oid"], local);
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn a_stale_workspace_digest_is_refused() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let remote = world.remote_refs();
    world.write("a.txt", "reviewed\n");
    let reviewed = repositories(&mut agent)[0]["workspace_digest"].clone();
    let proposal = json!({ "message": "Add a", "expected_workspace_digest": reviewed });

    world.write("a.txt", "modified\n");
    assert_eq!(refusal(publish_changes(&mut agent, proposal.clone())), Code::StaleWorkspace);
    world.sync();
    assert_eq!((world.list(), world.remote_refs()), (vec![], remote));

    world.write("a.txt", "reviewed\n");
    assert_eq!(world.composed(&publish_changes(&mut agent, proposal).unwrap(), "a.txt"), "reviewed");
}

#[test]
fn an_empty_change_is_refused() {
    let world = linked();
    let remote = world.remote_refs();
    world.commit("Add a", &[("a.txt", "a\n")]);
    fs::remove_file(world.clone_path().join("a.txt")).unwrap();
    world.write(".env", "IGNORED=1\n");

    let over_mcp = publish_changes(&mut world.mcp("codex"), json!({ "message": "Nothing" }));
    let in_a_shell = world.propose_with(&["-m", "Nothing"], &[]);

    assert_eq!([over_mcp, in_a_shell].map(refusal), [Code::NothingToPublish; 2]);
    world.sync();
    assert_eq!((world.list(), world.remote_refs()), (vec![], remote));
}

#[test]
fn undoing_every_edit_withdraws_the_card_and_redoing_them_brings_one_back() {
    let world = linked();
    let card = world.propose("Retry", &[("src/limits.rs", "3\n")]);

    world.git(&["stash"]);
    assert_eq!(refusal(world.propose_with(&["-m", "Retry"], &[])), Code::NothingToPublish);
    assert_eq!(world.show(&card).state(), "withdrawn");

    world.git(&["stash", "pop"]);
    assert_eq!(world.propose("Retry", &[]).state(), "pending");
}

#[test]
fn arguments_that_make_no_sense_are_refused() {
    let world = linked();
    let mut agent = world.mcp("codex");
    world.write("a.txt", "a\n");

    for (arguments, code) in [
        (json!({ "message": " \n" }), Code::InvalidArgument),
        (json!({ "message": "a".repeat(20_001) }), Code::InvalidArgument),
        (json!({ "message": format!("A\n\nCountersign-Change-Set: {NO_SUCH_ID}") }), Code::ContractViolation),
        (json!({ "message": "A", "paths": [] }), Code::InvalidArgument),
        (json!({ "message": "A", "paths": vec!["a.txt"; 1001] }), Code::InvalidArgument),
        (json!({ "message": "A", "paths": ["../a.txt"] }), Code::InvalidPath),
        (json!({ "message": "A", "paths": ["a.txt", "misspelt.txt"] }), Code::InvalidPath),
        (json!({ "message": "A", "idempotency_key": "short" }), Code::InvalidArgument),
        (json!({ "message": "A", "change_set_id": NO_SUCH_ID }), Code::NotFound),
        (
            json!({ "message": "A", "change_set_id": NO_SUCH_ID, "new_change_set": true }),
            Code::InvalidArgument,
        ),
    ] {
        assert_eq!(refusal(publish_changes(&mut agent, arguments.clone())), code, "{arguments}");
    }
    assert_eq!(world.list(), []);
}

#[test]
fn until_it_is_published_each_proposal_is_a_new_version_of_one_change_set() {
    let world = linked();
    let first = world.propose("Retry", &[("src/limits.rs", "3\n"), ("notes.txt", "scratch\n")]);
    assert_eq!(world.propose("Retry", &[]).id(), first.id());

    fs::remove_file(world.clone_path().join("notes.txt")).unwrap();
    let second = world.propose("Retry", &[]);
    let third = world.propose("Retry three times", &[]);

    assert_eq!((third.change_set(), &third["version"]), (first.change_set(), &json!(3)));
    assert_eq!(third.paths(), ["src/limits.rs"]);
    assert_eq!([world.show(&first).state(), world.show(&second).state()], ["superseded"; 2]);
    assert_eq!(world.show(&first)["newer_proposal_id"], third.id());
    assert_eq!(world.list().iter().map(Card::id).collect::<Vec<_>>(), [third.id()]);
}

#[test]
fn a_rejected_change_does_not_ask_again_until_it_differs() {
    let world = linked();
    let card = world.propose("Retry", &[("src/limits.rs", "300\n")]);
    world.reject(&card, "Too many.").unwrap();

    assert_eq!(world.propose("Retry", &[]).state(), "rejected");
    assert_eq!(world.propose("Retry", &[("src/limits.rs", "3\n")]).state(), "pending");
}

#[test]
fn after_a_publication_the_agent_must_say_which_change_set_it_means() {
    let world = linked();
    let published = world.publish("Retry", &[("src/limits.rs", "3\n")]);
    assert_eq!(world.propose("Retry", &[]).id(), published.id());

    let unclear = world.propose_with(&["-m", "Document"], &[("README.md", "Docs\n")]).unwrap_err();
    assert_eq!(unclear.code, Code::ChangeSetAmbiguous);
    assert!(unclear.message.contains(published.change_set()));

    let separate = world.propose_with(&["-m", "Document", "--new"], &[]).unwrap();
    assert_ne!(separate.change_set(), published.change_set());
    assert_eq!(separate.paths(), ["README.md"]);
}

#[test]
fn a_retried_call_does_not_pick_up_later_edits() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let call = |message| json!({ "message": message, "idempotency_key": "publish-1" });
    world.write("a.txt", "a\n");
    let first = publish_changes(&mut agent, call("Add a")).unwrap();
    world.write("b.txt", "b\n");

    assert_eq!(publish_changes(&mut agent, call("Add a")).unwrap(), first);
    assert_eq!(refusal(publish_changes(&mut agent, call("Add b"))), Code::IdempotencyConflict);
}

#[test]
fn paths_leave_out_everything_else_whether_committed_staged_or_edited() {
    let world = linked();
    world.commit("Local", &[("committed.txt", "c\n"), ("src/committed.rs", "c\n")]);
    world.write("staged.txt", "s\n");
    world.git(&["add", "staged.txt"]);
    fs::remove_file(world.clone_path().join("src/pay.rs")).unwrap();
    let edits =
        [("README.md", "edited\n"), ("src/new.rs", "n\n"), ("src2/new.rs", "n\n"), ("*.md", "star\n")];

    let card = world.propose_with(&["-m", "Only the source", "src/", "src/new.rs", "*.md"], &edits).unwrap();

    assert_eq!(card.paths(), ["*.md", "src/committed.rs", "src/new.rs", "src/pay.rs"]);
}

#[test]
fn the_command_takes_paths_as_git_does() {
    let world = linked();
    let src = world.clone_path().join("src");
    let readme = world.path("shortcut/README.md");
    symlink(world.clone_path(), world.path("shortcut")).unwrap();
    symlink(".", world.clone_path().join("self")).unwrap();
    world.write("README.md", "edited\n");
    world.write("src/limits.rs", "3\n");
    fs::remove_file(src.join("pay.rs")).unwrap();
    let propose = |path: &str| world.cli_in(&src, &["propose", "-m", "Some files", path]).map(Card);

    for (given, proposed) in [
        ("limits.rs", &["src/limits.rs"][..]),
        ("./pay.rs", &["src/pay.rs"]),
        (".", &["src/limits.rs", "src/pay.rs"]),
        ("../README.md", &["README.md"]),
        ("../self", &["self"]),
        (readme.to_str().unwrap(), &["README.md"]),
        ("..", &["README.md", "self", "src/limits.rs", "src/pay.rs"]),
    ] {
        assert_eq!(propose(given).unwrap().paths(), proposed, "{given}");
    }
    for wrong in ["../..", "README.md", "../.git/config", "../.env"] {
        assert_eq!(refusal(propose(wrong)), Code::InvalidPath, "{wrong}");
    }
}

fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let running: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn many_processes_proposing_the_same_change_make_one_card() {
    let world = linked();
    world.write("a.txt", "a\n");

    let cards = in_parallel(8, |_| world.propose("Add a", &[]));

    assert_eq!(cards.iter().map(Card::id).collect::<HashSet<_>>().len(), 1);
    assert_eq!(world.list()[0]["version"], 1);
}

#[test]
fn many_worktrees_proposing_at_once_each_get_their_own_card() {
    let world = linked();
    for number in 0..8 {
        world.git(&["worktree", "add", &format!("../task-{number}")]);
        world.write(&format!("../task-{number}/{number}.txt"), "new\n");
    }

    let cards = in_parallel(8, |number| {
        let mut agent = world.mcp_in(&world.path(&format!("home/task-{number}")), "codex");
        publish_changes(&mut agent, json!({ "message": "Add a file" })).unwrap()
    });

    for (number, card) in cards.iter().enumerate() {
        assert_eq!(world.show(card).paths(), [format!("{number}.txt")]);
    }
    assert_eq!(world.list().len(), 8);
    assert!(world.events().iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    world.store_git(&["fsck", "--strict"]);
}

#[test]
fn many_processes_can_be_the_first_to_open_a_home() {
    let world = linked();
    let fresh = world.path("fresh");

    let lists = in_parallel(8, |_| world.cli(&["list", "--home", fresh.to_str().unwrap()]));

    assert_eq!(lists, vec![Ok(json!({ "proposals": [] })); 8]);
}
