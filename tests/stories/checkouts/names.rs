//! File names are bytes. These tests need a file system that accepts any bytes, which Apple's does not.
#![cfg(target_os = "linux")]

use std::fs;

use countersign_tests::{Code, World, write_file};

use super::steps::{in_clone, linked, propose_as_git_would, publish_as_git_would, refusal};

fn push_to_main(world: &World, name: &[u8], content: &str) {
    write_file(&in_clone(world, name), content);
    world.git(&["add", "--all"]);
    world.git(&["commit", "--message", "On main"]);
    world.git(&["push", "origin", "HEAD:main"]);
}

#[test]
fn names_that_are_not_utf_8_stay_apart_on_the_card() {
    let world = linked();
    world.set_policy("confirm = ['caf?']").unwrap();
    for name in [&b"caf\xe8"[..], b"caf\xe9", br"caf\xE9"] {
        write_file(&in_clone(&world, name), "same\n");
    }

    let card = propose_as_git_would(&world);

    assert_eq!(card.paths(), [r"caf\x5CxE9", r"caf\xE8", r"caf\xE9"]);
    assert_eq!(card.each("findings", "path"), [r"caf\xE8", r"caf\xE9"]);
    let ticks = card.each("findings", "id");
    assert_eq!(refusal(world.approve_confirming(&card, &ticks[..1])), Code::ConfirmationRequired);
    assert_eq!(world.approve_confirming(&card, &ticks).unwrap().state(), "published");
}

#[test]
fn the_target_overlaps_such_a_name_only_where_the_bytes_are_the_same() {
    for (theirs, refused) in [(b"caf\xe8", None), (b"caf\xe9", Some(Code::TargetMoved))] {
        let world = linked();
        write_file(&in_clone(&world, b"caf\xe9"), "ours\n");
        let card = world.propose("Ours", &[]);
        world.git(&["clean", "--force"]);
        push_to_main(&world, theirs, "theirs\n");

        assert_eq!(world.approve(&card).err().map(|failure| failure.code), refused);
    }
}

#[test]
fn a_second_task_is_stacked_on_the_first_in_such_a_file() {
    let world = linked();
    push_to_main(&world, b"d\xe9/caf\xe9", "one\n");
    write_file(&in_clone(&world, b"d\xe9/caf\xe9"), "two\n");
    world.propose("First", &[("a.txt", "a\n")]);
    write_file(&in_clone(&world, b"d\xe9/caf\xe9"), "three\n");

    let second = world.propose_with(&["-m", "Second", "--new"], &[]).unwrap();

    assert_eq!(second.paths(), [r"d\xE9/caf\xE9"]);
    assert!(world.cli_text(&["show", second.id(), "--patch"]).contains("-two\n+three\n"));
}

#[test]
fn a_rename_that_changes_only_letter_case_arrives() {
    let world = linked();
    fs::rename(in_clone(&world, b"README.md"), in_clone(&world, b"Readme.md")).unwrap();
    world.git(&["mv", "src", "Src"]);

    let card = propose_as_git_would(&world);

    assert_eq!(card.each("files", "status"), ["renamed"; 3]);
    publish_as_git_would(&world, &card);
}

#[test]
fn a_name_that_git_will_not_store_is_refused_and_not_dropped() {
    for name in [".GIT/config", "git~1/config", "a/.git./b"] {
        let refused = linked().propose_with(&["-m", "Odd"], &[("a.txt", "a\n"), (name, "x\n")]).unwrap_err();

        assert!(refused.code == Code::InvalidPath && refused.message.contains(name), "{refused:?}");
    }
}
