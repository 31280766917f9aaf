//! Queries for the owner's past decisions, which a grant must respect.

use countersign_model::{ChangeSetId, RepositoryId, Result, file::FileChange, proposal::Proposal};
use serde_json::json;

use crate::database::Journal;

const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

impl Journal {
    /// Returns a change set's cards that publish code, oldest first.
    pub fn publications_of(&self, change_set: ChangeSetId) -> Result<Vec<Proposal>> {
        let clauses = "WHERE change_set_id = ? AND kind = 'publication' ORDER BY rowid";
        self.select(clauses, [change_set.to_string()])
    }

    /// Returns the paths of those `files` that the owner has rejected, sent back or left out in one of
    /// `repositories`.
    ///
    /// A file counts by its path and by its content. Each stops counting once the owner has approved a later
    /// card that has it.
    pub fn turned_down_files(
        &self,
        repositories: &[RepositoryId],
        files: &[FileChange],
    ) -> Result<Vec<String>> {
        let sql = "
            WITH card_files AS NOT MATERIALIZED (
                SELECT card.rowid AS position, card.key, card.change_set_id, card.state, card.grant_id,
                    file.value ->> 'path' AS path, file.value ->> '$.new.id' AS blob
                FROM proposals AS card
                CROSS JOIN versions ON versions.key = card.change_set_id || '/' || (card.body ->> 'version')
                CROSS JOIN json_each(versions.body, '$.files') AS file
                WHERE card.repository_id IN (SELECT value FROM json_each(?1))
                    AND card.kind = 'publication'
            ), turned_down AS MATERIALIZED (
                SELECT position, path, blob FROM card_files WHERE state IN ('rejected', 'changes_requested')
                UNION ALL
                SELECT file.position, file.path, file.blob FROM change_sets AS other
                CROSS JOIN feedback
                    ON feedback.change_set_id = other.key AND feedback.body ->> '$.subject.kind' = 'left_out'
                CROSS JOIN versions ON versions.key = other.key || '/' || (other.body ->> 'version')
                CROSS JOIN json_each(versions.body, '$.amendments.left_out') AS left_out
                CROSS JOIN card_files AS file
                    ON file.key = feedback.body ->> 'proposal_id' AND file.path = left_out.value ->> 'path'
                WHERE other.repository_id IN (SELECT value FROM json_each(?1))
            ), approved AS NOT MATERIALIZED (
                SELECT position, path, blob FROM card_files WHERE state = 'published' AND NOT EXISTS (
                    SELECT 1 FROM grants WHERE grants.key = grant_id AND body ->> '$.scope.kind' = 'standing')
            ), proposed AS MATERIALIZED (
                SELECT value ->> 0 AS path, value ->> 1 AS blob FROM json_each(?2)
            )
            SELECT json_quote(proposed.path) FROM proposed JOIN turned_down AS old USING (path)
            WHERE NOT EXISTS (SELECT 1 FROM approved WHERE position > old.position AND path = old.path)
            UNION
            SELECT json_quote(proposed.path) FROM proposed JOIN turned_down AS old USING (blob)
            WHERE NOT EXISTS (SELECT 1 FROM approved WHERE position > old.position AND blob = old.blob)
            ORDER BY 1";
        let mut proposed = Vec::new();
        for file in files {
            // Every empty file has the same content.
            let blob = file.new.map(|new| new.id).filter(|id| id.to_string() != EMPTY_BLOB);
            proposed.extend(file.paths().map(|path| (path, blob)));
        }
        self.query(sql, (json!(repositories), json!(proposed)))
    }
}
