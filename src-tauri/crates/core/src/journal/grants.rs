//! The searches for decisions of the owner's that a grant must respect.

use serde_json::json;

use super::Journal;
use crate::{
    ChangeSetId, Result,
    record::{ChangeSet, Proposal},
};

impl Journal {
    /// A change set's cards that publish code, oldest first.
    pub fn publications_of(&self, change_set: ChangeSetId) -> Result<Vec<Proposal>> {
        let clauses = "WHERE change_set_id = ? AND body ->> 'effect' LIKE '%publication' ORDER BY rowid";
        self.select(clauses, [change_set.to_string()])
    }

    /// Those of `paths` that the owner has rejected, sent back or left out in another change set of the repository,
    /// and that are on no later card which they approved themselves.
    pub fn turned_down_elsewhere(&self, change_set: &ChangeSet, paths: &[&str]) -> Result<Vec<String>> {
        let sql = "
            WITH card_files AS NOT MATERIALIZED (
                SELECT card.rowid AS position, card.change_set_id, card.state, card.grant_id,
                       file.value ->> 'path' AS path
                FROM proposals AS card
                CROSS JOIN versions ON versions.key = card.change_set_id || '/' || (card.body ->> 'version')
                CROSS JOIN json_each(versions.body, '$.files') AS file
                WHERE card.repository_id = ?1 AND card.body ->> 'effect' LIKE '%publication'
            ), turned_down AS (
                SELECT position, path FROM card_files
                WHERE state IN ('rejected', 'changes_requested') AND change_set_id != ?2
                UNION ALL
                SELECT card.rowid, left_out.value ->> 'path' FROM change_sets AS other
                CROSS JOIN feedback
                    ON feedback.change_set_id = other.key AND feedback.body ->> '$.subject.kind' = 'left_out'
                CROSS JOIN proposals AS card ON card.key = feedback.body ->> 'proposal_id'
                CROSS JOIN versions ON versions.key = other.key || '/' || (other.body ->> 'version')
                CROSS JOIN json_each(versions.body, '$.amendments.left_out') AS left_out
                WHERE other.repository_id = ?1 AND other.key != ?2
            )
            SELECT DISTINCT json_quote(path) FROM turned_down
            WHERE path IN (SELECT value FROM json_each(?3)) AND NOT EXISTS (
                SELECT 1 FROM card_files AS later
                WHERE later.position > turned_down.position AND later.path = turned_down.path
                  AND later.state = 'published'
                  AND NOT EXISTS (
                      SELECT 1 FROM grants WHERE key = later.grant_id AND body ->> '$.scope.kind' = 'standing'))
            ORDER BY path";
        self.query(sql, (change_set.repository_id.to_string(), change_set.id.to_string(), json!(paths)))
    }
}
