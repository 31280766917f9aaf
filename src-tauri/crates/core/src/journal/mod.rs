//! The SQLite database that every process shares: records, and the events that changed them.

mod grants;
mod inbox;
mod pulls;
mod queries;
mod repositories;
mod tasks;

use std::{
    fs::File,
    ops::Deref,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, Params, Transaction, TransactionBehavior, config::DbConfig};
use serde::de::DeserializeOwned;

pub use self::queries::EventFilter;
use crate::{
    Code, Error, Result,
    record::{Actor, Event, Record, Viewed},
    secret,
};

/// Applied in order. `user_version` counts those that a journal has had.
const MIGRATIONS: [&str; 2] = [include_str!("001_start.sql"), include_str!("002_safe_defaults.sql")];

/// Transactions do no I/O of their own, so a wait this long means that something is wrong.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// More than there are queries.
const STATEMENTS_KEPT: usize = 128;

pub struct Journal {
    connection: Connection,
    bell: PathBuf,
}

impl Journal {
    /// `used` says that the home has had a journal, so that a blank one is a loss and no fresh start.
    pub(crate) fn open(
        path: &Path,
        used: bool,
        lock_for_migration: impl FnOnce() -> Result<File>,
    ) -> Result<Self> {
        // Before SQLite sees it, which deletes the write-ahead log of an empty database.
        if used && (!path.try_exists()? || path.metadata()?.len() == 0) {
            return Err(blank());
        }
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Closing would otherwise write to a journal that is refused.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // Otherwise a statement with a LIMIT is planned again for each value that it is given.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
        let journal = Self { connection, bell: path.with_extension("bell") };
        let due = journal.migrations_due()?;
        if used && due.len() == MIGRATIONS.len() {
            return Err(blank());
        }
        journal.connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        if !due.is_empty() {
            // SQLite does not wait for a busy database while it switches to WAL.
            let _lock = lock_for_migration()?;
            journal.connection.pragma_update(None, "journal_mode", "WAL")?;
            let transaction = journal.begin(TransactionBehavior::Immediate)?;
            for migration in journal.migrations_due()? {
                transaction.execute_batch(migration)?;
            }
            transaction.execute_batch(&format!("PRAGMA user_version = {}", MIGRATIONS.len()))?;
            transaction.commit()?;
        }
        journal.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        Ok(journal)
    }

    fn migrations_due(&self) -> Result<&'static [&'static str]> {
        let applied: u32 = self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        MIGRATIONS
            .get(applied as usize..)
            .ok_or_else(|| Code::JournalTooNew.because("The journal was written by a newer Countersign."))
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, behavior)?)
    }

    /// Runs several reads against one state of the journal.
    pub fn read<T>(&self, reads: impl FnOnce() -> Result<T>) -> Result<T> {
        let outermost = self.connection.is_autocommit();
        let _snapshot = outermost.then(|| self.begin(TransactionBehavior::Deferred)).transpose()?;
        reads()
    }

    /// Runs `changes` as one durable transaction, with no other writer in between.
    pub fn write<T>(&self, actor: &Actor, changes: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let transaction = self.begin(TransactionBehavior::Immediate)?;
        // A newer release may have migrated it since this process opened it.
        self.migrations_due()?;
        let result = changes(&Writer { journal: self, actor })?;
        transaction.commit()?;
        if let Err(error) = self.ring() {
            tracing::debug!(%error, "the app was not woken");
        }
        Ok(result)
    }

    /// Empties a file that holds nothing, and returns its path. This follows each commit, so that the
    /// app can watch that file and need not poll.
    pub fn ring(&self) -> Result<&Path> {
        File::create(&self.bell)?;
        Ok(&self.bell)
    }

    pub fn find<R: Record>(&self, key: &R::Key) -> Result<Option<R>> {
        Ok(self.select("WHERE key = ?", [key.to_string()])?.pop())
    }

    pub fn get<R: Record>(&self, key: &R::Key) -> Result<R> {
        self.find(key)?.ok_or_else(|| Code::NotFound.because(format!("There is no {} {key}.", R::NOUN)))
    }

    pub fn all<R: Record>(&self) -> Result<Vec<R>> {
        self.select("ORDER BY rowid", [])
    }

    fn select<R: Record>(&self, clauses: &str, params: impl Params) -> Result<Vec<R>> {
        self.query(&format!("SELECT body FROM {} {clauses}", R::TABLE), params)
    }

    fn query<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let bodies = statement.query_map(params, |row| row.get::<_, String>(0))?;
        bodies.map(|body| Ok(serde_json::from_str(&body?)?)).collect()
    }
}

fn blank() -> Error {
    Code::JournalDamaged.because("The journal is empty or missing, although repositories have been linked.")
}

/// The journal inside a transaction. A record changes only under an event's sequence number.
pub struct Writer<'a> {
    journal: &'a Journal,
    actor: &'a Actor,
}

/// An event that this transaction has appended.
pub struct Appended<'a> {
    journal: &'a Journal,
    pub seq: u32,
}

impl<'a> Writer<'a> {
    pub fn append(&self, event: Event) -> Result<Appended<'a>> {
        let (seq, summary) = (self.last_seq()? + 1, secret::mask(&event.summary));
        let mut event = Event { seq, actor: self.actor.to_string(), summary, ..event };
        secret::mask_json(&mut event.data);
        let row = (event.seq, serde_json::to_string(&event)?);
        self.connection.prepare_cached("INSERT INTO events (seq, body) VALUES (?, ?)")?.execute(row)?;
        tracing::info!(seq = event.seq, kind = %event.kind, actor = ?event.actor, "journaled");
        Ok(Appended { journal: self.journal, seq: event.seq })
    }

    /// Stores that a look found nothing new, which is no event.
    pub fn renew(&self, record: &impl Record) -> Result<()> {
        put(self.journal, record)
    }

    /// Sets or clears a viewed mark, which is the owner's bookmark and no event: it must wake no agent.
    pub fn mark(&self, mark: &Viewed, viewed: bool) -> Result<()> {
        if viewed { put(self.journal, mark) } else { delete::<Viewed>(self.journal, &mark.key()) }
    }
}

impl Deref for Writer<'_> {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        self.journal
    }
}

impl Appended<'_> {
    pub fn put<R: Record>(&self, record: &R) -> Result<()> {
        put(self.journal, record)
    }

    pub fn delete<R: Record>(&self, key: &R::Key) -> Result<()> {
        delete::<R>(self.journal, key)
    }
}

fn delete<R: Record>(journal: &Journal, key: &R::Key) -> Result<()> {
    journal.connection.execute(&format!("DELETE FROM {} WHERE key = ?", R::TABLE), [key.to_string()])?;
    Ok(())
}

fn put<R: Record>(journal: &Journal, record: &R) -> Result<()> {
    let sql = format!(
        "INSERT INTO {} (key, body) VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET body = ?2",
        R::TABLE
    );
    journal
        .connection
        .prepare_cached(&sql)?
        .execute((record.key().to_string(), serde_json::to_string(record)?))?;
    Ok(())
}
