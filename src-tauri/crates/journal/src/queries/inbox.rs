//! The searches behind the inbox.

use countersign_model::{Result, proposal::Proposal, repository::Repository};
use serde_json::json;

use crate::database::Journal;

/// No word of `?1` is missing. Each comes with the repositories whose name holds it.
const FOUND: &str = "NOT EXISTS (
    SELECT 1 FROM json_each(?1) AS wanted
    WHERE NOT instr((SELECT body ->> 'words' FROM listings WHERE key = proposals.key), wanted.key)
      AND NOT instr(wanted.value, change_sets.repository_id)
      AND ltrim(wanted.key, '#') IS NOT CAST(change_sets.body ->> '$.pull_request.number' AS TEXT))";

impl Journal {
    /// Proposals that wait for the owner or for the remote, and hold every word of `search`.
    pub fn unfinished_matching(&self, search: &str) -> Result<Vec<Proposal>> {
        let sql = format!(
            "SELECT proposals.body FROM proposals CROSS JOIN change_sets ON change_sets.key = change_set_id
             WHERE proposals.state IN ('pending', 'publishing', 'uncertain', 'pushed') AND {FOUND}"
        );
        self.query(&sql, [self.wanted(search)?])
    }

    /// The newest proposal of each change set, where it is finished and holds every word of `search`.
    /// The change set that was composed last comes first.
    pub fn finished_matching(&self, search: &str, limit: u32) -> Result<Vec<Proposal>> {
        let sql = format!(
            "SELECT proposals.body FROM change_sets CROSS JOIN proposals ON proposals.key = proposal_id
             WHERE {FOUND} AND proposals.state NOT IN ('pending', 'publishing', 'uncertain', 'pushed')
             ORDER BY composed_seq DESC LIMIT ?2"
        );
        self.query(&sql, (self.wanted(search)?, limit))
    }

    fn wanted(&self, search: &str) -> Result<serde_json::Value> {
        let repositories = self.all::<Repository>()?;
        let with_repositories = |word: &str| {
            let named = repositories.iter().filter(|it| it.name.to_lowercase().contains(word));
            (word.to_owned(), json!(named.map(|it| it.id).collect::<Vec<_>>()))
        };
        Ok(search.to_lowercase().split_whitespace().map(with_repositories).collect())
    }
}
