//! All the records of one repository.

use countersign_model::{
    RepositoryId, Result, change_set::ChangeSet, check::CheckRun, proposal::Proposal, run::Run,
    version::Version,
};

use crate::{database::Journal, owner_tx::Appended};

const OF_ITS_CHANGE_SETS: &str = "change_set_id IN (SELECT key FROM change_sets WHERE repository_id = ?1)";

/// The rows that are a repository's own, with each table before those that it refers to.
const OWN_ROWS: [(&str, &str); 16] = [
    ("listings", "key IN (SELECT key FROM proposals WHERE repository_id = ?1)"),
    ("waiting_paths", "repository_id = ?1"),
    ("proposals", "repository_id = ?1"),
    ("feedback", OF_ITS_CHANGE_SETS),
    ("viewed", OF_ITS_CHANGE_SETS),
    ("versions", OF_ITS_CHANGE_SETS),
    ("runs", OF_ITS_CHANGE_SETS),
    ("followed", "key IN (SELECT key FROM change_sets WHERE repository_id = ?1)"),
    ("change_sets", "repository_id = ?1"),
    ("check_runs", "repository_id = ?1"),
    ("grants", "repository_id = ?1"),
    ("access", "key LIKE ?1 || '/%'"),
    ("keyed_calls", "key LIKE ?1 || '/%'"),
    ("troubles", "key LIKE ?1 || '/%'"),
    ("routings", "key = ?1"),
    ("observations", "key = ?1"),
];

/// Each is oldest first.
impl Journal {
    pub fn repository_ids(&self) -> Result<Vec<RepositoryId>> {
        self.query("SELECT json_quote(key) FROM repositories ORDER BY rowid", [])
    }

    pub fn change_sets_in(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }

    pub fn proposals_in(&self, repository: RepositoryId) -> Result<Vec<Proposal>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }

    /// Of all repositories.
    pub fn deliveries(&self) -> Result<Vec<Proposal>> {
        self.select("WHERE kind = 'delivery' ORDER BY rowid", [])
    }

    pub fn versions_in(&self, repository: RepositoryId) -> Result<Vec<Version>> {
        self.select(&format!("WHERE {OF_ITS_CHANGE_SETS} ORDER BY rowid"), [repository.to_string()])
    }

    /// Not those of tasks.
    pub fn runs_in(&self, repository: RepositoryId) -> Result<Vec<Run>> {
        self.select(&format!("WHERE {OF_ITS_CHANGE_SETS} ORDER BY rowid"), [repository.to_string()])
    }

    pub fn check_runs_in(&self, repository: RepositoryId) -> Result<Vec<CheckRun>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }
}

impl Appended<'_> {
    /// Deletes a repository with all its records. Its events stay.
    pub fn delete_repository(&self, repository: RepositoryId) -> Result<()> {
        for (table, own) in OWN_ROWS.into_iter().chain([("repositories", "key = ?1")]) {
            let sql = format!("DELETE FROM {table} WHERE {own}");
            self.journal.execute(&sql, [repository.to_string()])?;
        }
        Ok(())
    }
}
