//! Brings a journal to this release's format.

use std::{
    fs,
    fs::File,
    path::{Path, PathBuf},
};

use countersign_model::{Code, Result};
use countersign_system::{home_folder::HomeFolder, os};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::{failure::InJournal, lock::Lock};

/// The migrations, in the order in which they are applied. SQLite's `user_version` counts those that a
/// journal has had, and is its format's number.
const MIGRATIONS: [&str; 8] = [
    include_str!("001_start.sql"),
    include_str!("002_safe_defaults.sql"),
    include_str!("003_typed_records.sql"),
    include_str!("004_targets_and_stacks.sql"),
    include_str!("005_pull_requests.sql"),
    include_str!("006_sockets.sql"),
    include_str!("007_sessions.sql"),
    include_str!("008_dismissals.sql"),
];

/// Returns the journal's format, which is 0 for a new file. Fails if a newer release wrote it.
pub fn format_of(connection: &Connection) -> Result<usize> {
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).in_journal()?;
    if format as usize > MIGRATIONS.len() {
        return Err(Code::JournalTooNew.because("The journal was written by a newer Countersign."));
    }
    Ok(format as usize)
}

/// Applies the migrations that are due in one transaction, after a backup.
pub fn run(connection: &Connection, path: &Path, home: &HomeFolder) -> Result<()> {
    if format_of(connection)? == MIGRATIONS.len() {
        return Ok(());
    }
    // SQLite does not wait for a busy database while it switches to WAL.
    let _lock = Lock::Migration.acquire(home)?;
    connection.pragma_update(None, "journal_mode", "WAL").in_journal()?;
    let tx = Transaction::new_unchecked(connection, TransactionBehavior::Immediate).in_journal()?;
    let format = format_of(connection)?;
    if (1..MIGRATIONS.len()).contains(&format) {
        let backup = back_up(path, format)?;
        tracing::info!(from = format, to = MIGRATIONS.len(), ?backup, "migrating the journal");
    }
    for migration in &MIGRATIONS[format..] {
        tx.execute_batch(migration).in_journal()?;
    }
    tx.execute_batch(&format!("PRAGMA user_version = {}", MIGRATIONS.len())).in_journal()?;
    tx.commit().in_journal()
}

/// Copies the journal to a file beside it, which appears only once it is whole.
/// The caller holds the write lock, so no change comes between the copy and the migration.
fn back_up(path: &Path, format: usize) -> Result<PathBuf> {
    let backup = path.with_file_name(format!("journal-format-{format}.db"));
    let partial = backup.with_extension("partial");
    os::remove_tree(&partial)?;
    let reader = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE).in_journal()?;
    reader.execute("VACUUM INTO CAST(? AS TEXT)", [partial.as_os_str().as_encoded_bytes()]).in_journal()?;
    File::open(&partial)?.sync_all()?;
    fs::rename(&partial, &backup)?;
    Ok(backup)
}
