//! A journal that this release must not use.

use std::fs;

use countersign_journal::Home;
use countersign_tests::{Card, Code, World};
use rusqlite::{Connection, config::DbConfig};

use super::{NOTES, click, journal_path, propose_retries};

/// Asserts that both reading and writing commands are refused, and leave the journal and its log as they are.
#[track_caller]
fn assert_refused_untouched(world: &World, card: &Card, code: Code) {
    let log = || fs::read(world.home().join("journal.db-wal")).unwrap_or_default();
    let before = (fs::read(journal_path(world)).ok(), log());
    for command in [&["list"][..], &["propose", "-m", "More"], &click(card), &["owner", "sync"]] {
        let failure = world.cli(command).unwrap_err();
        assert_eq!(failure.code, code, "{command:?}: {failure:?}");
        assert!(failure.message.contains("journal") && !failure.hint.is_empty());
    }
    assert!((fs::read(journal_path(world)).ok(), log()) == before, "the journal was written to");
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn a_damaged_journal_is_refused_and_its_backup_brings_everything_back() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let path = journal_path(&world);
    world.write(NOTES.0, NOTES.1);
    let backup = fs::read(&path).unwrap();
    let garbage = b"not a database ".repeat(1000);
    let overwritten = [&backup[..4096], &vec![0xAA; backup.len() - 4096]].concat();

    for damaged in [&garbage, &overwritten, &backup[..backup.len() / 2], &backup[..100], &backup[..1], &[]] {
        fs::write(&path, damaged).unwrap();
        assert_refused_untouched(&world, &card, Code::JournalDamaged);
    }
    fs::remove_file(&path).unwrap();
    assert_refused_untouched(&world, &card, Code::JournalDamaged);

    fs::write(&path, backup).unwrap();
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}

#[test]
fn a_journal_from_a_newer_release_is_refused_untouched() {
    // The newer release may have died, and left its last transactions in the log.
    for died in [false, true] {
        let world = World::with_bare_remote().linked();
        let card = propose_retries(&world);
        let newer = Connection::open(journal_path(&world)).unwrap();
        newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, died).unwrap();
        newer.pragma_update(None, "user_version", 1000).unwrap();
        drop(newer);

        assert_refused_untouched(&world, &card, Code::JournalTooNew);
    }
}

#[test]
fn a_running_process_stops_writing_once_a_newer_release_has_migrated_the_journal() {
    let world = World::empty();
    let running = Home::open(&world.home()).unwrap();

    Connection::open(journal_path(&world)).unwrap().pragma_update(None, "user_version", 1000).unwrap();

    assert_eq!(running.journal.write_as_agent("cli", |_| Ok(())).unwrap_err().code, Code::JournalTooNew);
}
