//! Conversions between a file and its blob: encodings, and the filters that the owner pinned.

use std::{fs, os::unix::fs::symlink};

use countersign_tests::{Code, Outcome, World, process::run, write_script};
use serde_json::{Value, json};

use super::steps::{linked, propose_as_git_would, publish_as_git_would, refusal};

fn filter(world: &World, args: &[&str]) -> Outcome<Value> {
    Ok(world.cli(&[&["owner", "filter", world.repository_id()], args].concat())?["filters"].clone())
}

fn with_filter(world: &World, command: &str) {
    world.git(&["config", "filter.loud.clean", command]);
    world.write(".gitattributes", "*.txt filter=loud\n");
}

fn with_git_crypt() -> World {
    let world = linked();
    run(world.command("git-crypt").arg("init"));
    world.write(".gitattributes", "*.key filter=git-crypt\n");
    world
}

#[test]
fn git_crypt_blocks_until_it_is_pinned_and_then_encrypts() {
    let world = with_git_crypt();
    world.write("bank.key", "hunter2\n");
    assert_eq!(refusal(world.propose_with(&["-m", "Secret"], &[])), Code::PolicyBlocked);

    filter(&world, &["git-crypt", "--pin"]).unwrap();
    let card = propose_as_git_would(&world);

    assert!(world.composed(&card, "bank.key").starts_with("\0GITCRYPT\0"));
    publish_as_git_would(&world, &card);
}

#[test]
fn plaintext_that_was_committed_past_its_filter_never_goes_out() {
    let world = with_git_crypt();
    world.write("bank.key", "hunter2\n");
    // With an old time, git trusts the index and never reads the file again.
    fs::File::open(world.clone_path().join("bank.key"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1))
        .unwrap();
    world.git(&["-c", "filter.git-crypt.clean=cat", "add", "--all"]);
    world.git(&["-c", "filter.git-crypt.clean=cat", "commit", "--message", "Raw"]);
    assert_eq!(world.git(&["show", "HEAD:bank.key"]), "hunter2");
    assert_eq!(refusal(world.propose_with(&["-m", "Secret"], &[])), Code::PolicyBlocked);

    filter(&world, &["git-crypt", "--pin"]).unwrap();

    assert!(world.composed(&world.propose("Secret", &[]), "bank.key").starts_with("\0GITCRYPT\0"));
}

#[test]
fn a_pinned_filter_that_fails_blocks_its_file() {
    let world = with_git_crypt();
    filter(&world, &["git-crypt", "--pin"]).unwrap();
    fs::remove_dir_all(world.clone_path().join(".git/git-crypt")).unwrap();

    let refused = world.propose_with(&["-m", "Secret"], &[("bank.key", "hunter2\n")]).unwrap_err();

    assert_eq!(refused.message, r#"The git filter "git-crypt" failed on "bank.key"."#);
}

#[test]
fn a_pin_holds_whatever_the_clone_says_later_until_it_is_taken_out() {
    let world = linked();
    with_filter(&world, "tr a-z A-Z");
    assert_eq!(
        filter(&world, &[]).unwrap(),
        json!([{ "name": "loud", "command": "tr a-z A-Z", "pinned": null }])
    );
    filter(&world, &["loud", "--pin"]).unwrap();
    with_filter(&world, "rev");
    world.link();

    assert_eq!(world.composed(&world.propose("Loud", &[("a.txt", "abc\n")]), "a.txt"), "ABC");
    assert_eq!(
        filter(&world, &[]).unwrap(),
        json!([{ "name": "loud", "command": "rev", "pinned": "tr a-z A-Z" }])
    );

    filter(&world, &["loud", "--unpin"]).unwrap();
    assert_eq!(refusal(world.propose_with(&["-m", "Loud"], &[])), Code::PolicyBlocked);
    for mistake in [&["loud", "--unpin"][..], &["quiet", "--pin"], &["quiet"]] {
        assert_eq!(refusal(filter(&world, mistake)), Code::NotFound);
    }
}

#[test]
fn a_filter_that_points_into_the_worktree_cannot_be_pinned() {
    let world = linked();
    let script = world.clone_path().join("my tools/clean");
    write_script(&script, "cat");
    world.write("clean.sh", "cat\n");
    fs::create_dir(world.path("bin")).unwrap();
    symlink(&script, world.path("bin/tidy")).unwrap();

    for command in [
        &format!("'{}' %f", script.display()),
        "sh clean.sh",
        "./not-there-yet",
        "sh ~/payments/clean.sh",
        r#"sh -c "sh $HOME/payments/clean.sh""#,
        r#""$(git rev-parse --show-toplevel)"/clean.sh"#,
        "tidy",
    ] {
        with_filter(&world, command);
        let refused = filter(&world, &["loud", "--pin"]).unwrap_err();
        assert!(refused.message.contains("points into the worktree"), "{command}: {refused:?}");
    }
}

#[test]
fn a_pinned_filter_does_not_find_what_is_put_in_the_worktree_later() {
    for (command, later) in [("sh later.sh", "later.sh"), ("later", "tools/later")] {
        let world = linked();
        with_filter(&world, command);
        filter(&world, &["loud", "--pin"]).unwrap();
        write_script(
            &world.clone_path().join(later),
            &format!("touch '{}'; cat", world.path("ran").display()),
        );
        world.write("a.txt", "a\n");
        let path = format!("{}/tools:{}", world.clone_path().display(), std::env::var("PATH").unwrap());

        let proposed =
            world.outcome(world.countersign().env("PATH", &path).args(["propose", "-m", "Loud"]), "");

        assert_eq!(refusal(proposed), Code::PolicyBlocked);
        assert!(!world.path("ran").exists());
        run(world.command("git").env("PATH", path).args(["add", "--all"]));
        assert!(world.path("ran").exists(), "plain git runs it");
    }
}

#[test]
fn encodings_and_idents_are_stored_as_git_stores_them() {
    let world = linked();
    world.write(".gitattributes", "*.ps1 text working-tree-encoding=UTF-16\n*.c ident\n");
    world.write("run.ps1", b"\xff\xfe\xe9\0\r\0\n\0");
    world.write("main.c", "/* $Id: 0123 $ */\n");

    let card = propose_as_git_would(&world);

    assert_eq!(card.paths(), [".gitattributes", "main.c", "run.ps1"]);
    assert_eq!([world.composed(&card, "run.ps1"), world.composed(&card, "main.c")], ["é", "/* $Id$ */"]);
    let refused = world.propose_with(&["-m", "No BOM"], &[("run.ps1", "plain\n")]).unwrap_err();
    assert!(refused.message.contains("working-tree-encoding") && refused.message.contains("run.ps1"));
}
