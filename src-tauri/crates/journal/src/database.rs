//! The connection to the journal: opening it, transactions, and reading and storing records.

use std::{
    fs,
    fs::File,
    path::{Path, PathBuf},
    time::Duration,
};

use countersign_model::{Code, Result, record::Record};
use countersign_system::home_folder::HomeFolder;
use rusqlite::{Connection, Params, Transaction, TransactionBehavior, config::DbConfig};
use serde::de::DeserializeOwned;

use crate::{failure, failure::InJournal, migrations};

/// Transactions do no I/O of their own, so a wait this long means that something is wrong.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// Larger than the number of distinct queries, so that no statement is evicted.
const STATEMENT_CACHE_CAPACITY: usize = 128;

/// The database of records, and of the events that changed them.
pub struct Journal {
    connection: Connection,
    notify_file: PathBuf,
}

/// A state of the journal. It compares only with others from the same [`Journal`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revision {
    others: u32,
    own: u64,
}

impl Journal {
    pub(crate) fn open(home: &HomeFolder) -> Result<Self> {
        let path = home.root().join("journal.db");
        // A home with a store has had a journal, so an empty one means data loss, not a first start.
        let is_store =
            |entry: fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "git");
        let has_stores = fs::read_dir(home.stores())?.flatten().any(is_store);
        // This comes before SQLite sees the file, as it deletes the write-ahead log of an empty database.
        if has_stores && (!path.try_exists()? || path.metadata()?.len() == 0) {
            return Err(failure::emptied());
        }

        let connection = connect(&path).in_journal()?;
        if migrations::format_of(&connection)? == 0 && has_stores {
            return Err(failure::emptied());
        }
        // On macOS a plain fsync leaves the data in the disk's own cache.
        connection
            .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
            .in_journal()?;
        migrations::run(&connection, &path, home)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).in_journal()?;
        Ok(Self { connection, notify_file: path.with_extension("notify") })
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        Transaction::new_unchecked(&self.connection, behavior).in_journal()
    }

    /// Runs several reads against one state of the journal.
    pub fn read<T>(&self, reads: impl FnOnce() -> Result<T>) -> Result<T> {
        let is_outermost = self.connection.is_autocommit();
        let _snapshot = is_outermost.then(|| self.begin(TransactionBehavior::Deferred)).transpose()?;
        reads()
    }

    /// Runs `changes` as one durable transaction, with no other writer in between.
    pub(crate) fn transaction<T>(&self, changes: impl FnOnce() -> Result<T>) -> Result<T> {
        let tx = self.begin(TransactionBehavior::Immediate)?;
        // A newer release may have migrated it since this process opened it.
        migrations::format_of(&self.connection)?;
        let result = changes()?;
        tx.commit().in_journal()?;
        if let Err(error) = self.notify() {
            tracing::debug!(%error, "the app was not woken");
        }
        Ok(result)
    }

    /// Touches an empty file, and returns its path. This follows each commit, so that the app can watch that
    /// file and need not poll.
    pub fn notify(&self) -> Result<&Path> {
        File::create(&self.notify_file)?;
        Ok(&self.notify_file)
    }

    /// Returns the record with this key, if there is one.
    pub fn find<R: Record>(&self, key: &R::Key) -> Result<Option<R>> {
        Ok(self.select("WHERE key = ?", [key.to_string()])?.pop())
    }

    /// Returns the record with this key, or fails with [`Code::NotFound`].
    pub fn get<R: Record>(&self, key: &R::Key) -> Result<R> {
        self.find(key)?.ok_or_else(|| Code::NotFound.because(format!("There is no {} {key}.", R::NOUN)))
    }

    /// Returns every record of a type, oldest first.
    pub fn all<R: Record>(&self) -> Result<Vec<R>> {
        self.select("ORDER BY rowid", [])
    }

    /// Returns the number of the newest event, or 0 if there is none.
    pub fn last_seq(&self) -> Result<u32> {
        self.number("SELECT coalesce(max(seq), 0) FROM events", [])
    }

    /// Returns a value that changes with each write by any process, even one that appends no event.
    pub fn revision(&self) -> Result<Revision> {
        Ok(Revision { others: self.number("PRAGMA data_version", [])?, own: self.connection.total_changes() })
    }

    pub(crate) fn select<R: Record>(&self, clauses: &str, params: impl Params) -> Result<Vec<R>> {
        self.query(&format!("SELECT body FROM {} {clauses}", R::TABLE), params)
    }

    /// Runs a query whose only column is JSON, and parses each row.
    pub(crate) fn query<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql).in_journal()?;
        let rows = statement.query_map(params, |row| row.get::<_, String>(0)).in_journal()?;
        rows.map(|json| serde_json::from_str(&json.in_journal()?).map_err(failure::unreadable_record))
            .collect()
    }

    /// Runs a query that returns one number.
    pub(crate) fn number(&self, sql: &str, params: impl Params) -> Result<u32> {
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.query_row(params, |row| row.get(0)))
            .in_journal()
    }

    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map(drop)
            .in_journal()
    }

    /// Inserts a record, or replaces the one with the same key.
    pub(crate) fn put<R: Record>(&self, record: &R) -> Result<()> {
        let table = R::TABLE;
        let sql = format!(
            "INSERT INTO {table} (key, body) VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET body = ?2"
        );
        self.execute(&sql, (record.key().to_string(), serde_json::to_string(record)?))
    }

    pub(crate) fn delete<R: Record>(&self, key: &R::Key) -> Result<()> {
        self.execute(&format!("DELETE FROM {} WHERE key = ?", R::TABLE), [key.to_string()])
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Closing would otherwise write to a journal that is refused.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Otherwise a statement with a LIMIT is planned again for each value that it is given.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    Ok(connection)
}
