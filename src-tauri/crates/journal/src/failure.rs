//! Turns SQLite's failures into errors.

use countersign_model::{Code, Error, Result};
use rusqlite::{ErrorCode, ffi::SQLITE_IOERR_SHMSIZE};

/// Converts a SQLite result into one with Countersign's error type.
pub trait InJournal<T> {
    fn in_journal(self) -> Result<T>;
}

impl<T> InJournal<T> for rusqlite::Result<T> {
    fn in_journal(self) -> Result<T> {
        self.map_err(|error| classify(&error).caused_by(&error))
    }
}

fn classify(error: &rusqlite::Error) -> Error {
    // The shared-memory index is the first file that has to grow, even for reading.
    let index_cannot_grow =
        error.sqlite_error().is_some_and(|failure| failure.extended_code.get() == SQLITE_IOERR_SHMSIZE);
    match error.sqlite_error_code() {
        code if code == Some(ErrorCode::DiskFull) || index_cannot_grow => {
            Code::DiskFull.because("The disk is full.")
        }
        Some(ErrorCode::DatabaseBusy) => Code::Busy.because("Another process is writing the journal."),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
            Code::HomeUnwritable.because("The journal in the Countersign home cannot be written.")
        }
        Some(ErrorCode::SystemIoFailure) => Code::Io
            .because(format!("The journal could not be read or written: {error}."))
            .hint("Check that the disk has free space, then try again."),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Code::JournalDamaged.because(format!("The journal is damaged: {error}."))
        }
        _ => Code::Io.because(format!("An operation on the journal failed: {error}.")),
    }
}

/// The error for a stored record that does not parse.
pub fn unreadable_record(error: serde_json::Error) -> Error {
    Code::JournalDamaged.because(format!("A record in the journal is unreadable: {error}."))
}

/// The error for a journal that is empty or missing in a home that has been used.
pub fn emptied() -> Error {
    Code::JournalDamaged.because("The journal is empty or missing, although repositories have been linked.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_statement_is_no_damage() {
        let database = rusqlite::Connection::open_in_memory().unwrap();
        database.execute_batch("CREATE TABLE t (id PRIMARY KEY); INSERT INTO t VALUES (1)").unwrap();

        for refused in ["INSERT INTO t VALUES (1)", "SELECT FROM"] {
            assert_eq!(database.execute_batch(refused).in_journal().unwrap_err().code, Code::Io);
        }
    }
}
