//! Listing and deleting the records of one repository.

use countersign_model::{
    RepositoryId, Result, branch, change_set::ChangeSet, check::CheckRun, proposal::Proposal,
    repository::Repository, run::Run, version::Version,
};

use crate::{database::Journal, owner_tx::Appended};

const IN_REPOSITORY_CHANGE_SETS: &str =
    "change_set_id IN (SELECT key FROM change_sets WHERE repository_id = ?1)";

/// Each table with the condition that selects a repository's rows. A table precedes those that it refers to.
const REPOSITORY_ROWS: [(&str, &str); 20] = [
    ("listings", "key IN (SELECT key FROM proposals WHERE repository_id = ?1)"),
    ("waiting_paths", "repository_id = ?1"),
    ("proposals", "repository_id = ?1"),
    ("feedback", IN_REPOSITORY_CHANGE_SETS),
    ("viewed", IN_REPOSITORY_CHANGE_SETS),
    ("versions", IN_REPOSITORY_CHANGE_SETS),
    ("runs", IN_REPOSITORY_CHANGE_SETS),
    ("followed", "key IN (SELECT key FROM change_sets WHERE repository_id = ?1)"),
    ("session_links", "key IN (SELECT key FROM change_sets WHERE repository_id = ?1)"),
    ("dismissals", "key IN (SELECT key FROM change_sets WHERE repository_id = ?1)"),
    ("change_sets", "repository_id = ?1"),
    ("check_runs", "repository_id = ?1"),
    ("grants", "repository_id = ?1"),
    ("access", "key LIKE ?1 || '/%'"),
    ("keyed_calls", "key LIKE ?1 || '/%'"),
    ("troubles", "key LIKE ?1 || '/%'"),
    ("routings", "key = ?1"),
    ("watches", "key = ?1"),
    ("poll_requests", "key = ?1"),
    ("observations", "key = ?1"),
];

/// These queries all return their records oldest first.
impl Journal {
    pub fn repository_ids(&self) -> Result<Vec<RepositoryId>> {
        self.query("SELECT json_quote(key) FROM repositories ORDER BY rowid", [])
    }

    pub fn change_sets_in(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }

    /// Returns the change sets of all repositories whose branch has this name, in any letter case.
    pub fn change_sets_named(&self, branch: &str) -> Result<Vec<ChangeSet>> {
        self.select("WHERE body ->> 'branch' = ? COLLATE NOCASE ORDER BY rowid", [branch])
    }

    /// Whether a branch of the repository's destination is a change set's own, and so no target. A colleague's is
    /// known only by a default name.
    pub fn is_change_set_branch(&self, repository: &Repository, name: &str) -> Result<bool> {
        let is_pushed = |it: &ChangeSet| it.repository_id == repository.id && it.branch_tip.is_some();
        Ok(branch::id_in(name).is_some() || self.change_sets_named(name)?.iter().any(is_pushed))
    }

    pub fn proposals_in(&self, repository: RepositoryId) -> Result<Vec<Proposal>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }

    /// Returns the deliveries of all repositories.
    pub fn deliveries(&self) -> Result<Vec<Proposal>> {
        self.select("WHERE kind = 'delivery' ORDER BY rowid", [])
    }

    pub fn versions_in(&self, repository: RepositoryId) -> Result<Vec<Version>> {
        self.select(&format!("WHERE {IN_REPOSITORY_CHANGE_SETS} ORDER BY rowid"), [repository.to_string()])
    }

    /// Returns the runs of a repository's change sets. The runs of tasks are not included.
    pub fn runs_in(&self, repository: RepositoryId) -> Result<Vec<Run>> {
        self.select(&format!("WHERE {IN_REPOSITORY_CHANGE_SETS} ORDER BY rowid"), [repository.to_string()])
    }

    pub fn check_runs_in(&self, repository: RepositoryId) -> Result<Vec<CheckRun>> {
        self.select("WHERE repository_id = ? ORDER BY rowid", [repository.to_string()])
    }
}

impl Appended<'_> {
    /// Deletes a repository with all its records. Its events stay.
    pub fn delete_repository(&self, repository: RepositoryId) -> Result<()> {
        for (table, condition) in REPOSITORY_ROWS.into_iter().chain([("repositories", "key = ?1")]) {
            let sql = format!("DELETE FROM {table} WHERE {condition}");
            self.journal.execute(&sql, [repository.to_string()])?;
        }
        Ok(())
    }
}
