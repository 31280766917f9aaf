//! Queries for the inbox.

use countersign_model::{
    ChangeSetId, Result, Time, change_set::ChangeSet, proposal::Proposal, repository::Repository,
};
use serde_json::json;

use crate::database::Journal;

/// The SQL condition that a proposal matches every search term in `?1`, as built by `search_terms`.
const MATCHES_SEARCH: &str = "NOT EXISTS (
    SELECT 1 FROM json_each(?1) AS wanted
    WHERE NOT instr((SELECT body ->> 'words' FROM listings WHERE key = proposals.key), wanted.key)
      AND NOT instr(wanted.value, change_sets.repository_id)
      AND ltrim(wanted.key, '#') IS NOT CAST(change_sets.body ->> '$.pull_request.number' AS TEXT))";

impl Journal {
    /// Returns the proposals that wait for the owner or for the remote, and match every word of `search`.
    pub fn unfinished_matching(&self, search: &str) -> Result<Vec<Proposal>> {
        let sql = format!(
            "SELECT proposals.body FROM proposals CROSS JOIN change_sets ON change_sets.key = change_set_id
             WHERE proposals.state IN ('pending', 'publishing', 'uncertain', 'pushed') AND {MATCHES_SEARCH}"
        );
        self.query(&sql, [self.search_terms(search)?])
    }

    /// Returns the newest proposal of each change set, if it is finished and matches every word of `search`.
    /// The change set that was composed last comes first.
    pub fn finished_matching(&self, search: &str, limit: u32) -> Result<Vec<Proposal>> {
        let sql = format!(
            "SELECT proposals.body FROM change_sets CROSS JOIN proposals ON proposals.key = proposal_id
             WHERE {MATCHES_SEARCH} AND proposals.state NOT IN ('pending', 'publishing', 'uncertain', 'pushed')
             ORDER BY composed_seq DESC LIMIT ?2"
        );
        self.query(&sql, (self.search_terms(search)?, limit))
    }

    /// Returns the newest proposal of each open change set whose pull request has setbacks, if it matches every word
    /// of `search`.
    pub fn with_setbacks_matching(&self, search: &str) -> Result<Vec<Proposal>> {
        let sql = format!(
            "SELECT proposals.body FROM followed INDEXED BY followed_with_setbacks
             CROSS JOIN change_sets ON change_sets.key = followed.key CROSS JOIN proposals ON proposals.key = proposal_id
             WHERE followed.body ->> 'setbacks' != '[]' AND change_sets.state = 'open' AND {MATCHES_SEARCH}"
        );
        self.query(&sql, [self.search_terms(search)?])
    }

    /// Returns the open change sets in which some run has failed.
    pub fn open_with_failed_runs(&self) -> Result<Vec<ChangeSet>> {
        let sql = "SELECT change_sets.body FROM (
                       SELECT DISTINCT +change_set_id AS id FROM runs INDEXED BY runs_by_state
                       WHERE state IN ('failed', 'timed_out', 'not_started', 'interrupted')
                   ) CROSS JOIN change_sets ON change_sets.key = id WHERE change_sets.state = 'open'";
        self.query(sql, [])
    }

    /// Returns when a change set ended, or else when a card of it was last rejected or withdrawn.
    pub fn finished_at(&self, change_set: ChangeSetId) -> Result<Option<Time>> {
        let sql = "SELECT body -> 'at' FROM events
                   WHERE change_set_id = ? AND body ->> 'kind' IN ('ended', 'rejected', 'withdrawn')
                   ORDER BY seq DESC LIMIT 1";
        Ok(self.query(sql, [change_set.to_string()])?.pop())
    }

    /// Builds a JSON object that maps each word of `search` to the repositories whose name contains it.
    fn search_terms(&self, search: &str) -> Result<serde_json::Value> {
        let repositories = self.all::<Repository>()?;
        let with_repositories = |word: &str| {
            let matching =
                repositories.iter().filter(|repository| repository.name.to_lowercase().contains(word));
            (word.to_owned(), json!(matching.map(|repository| repository.id).collect::<Vec<_>>()))
        };
        Ok(search.to_lowercase().split_whitespace().map(with_repositories).collect())
    }
}
