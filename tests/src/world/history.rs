//! Simulates a journal that has been in use for years.

use std::{fs::File, time::Duration};

use rusqlite::Connection;

use super::World;
use crate::{Card, files_under};

const COPY: &str = "
    CREATE TEMP TABLE numbers AS
        WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < $COUNT) SELECT n FROM up;
    CREATE TEMP VIEW copies AS
        SELECT n, printf('%08x-0000-4000-8000-000000000001', n) AS change_set,
                  printf('%08x-0000-4000-8000-000000000002', n) AS proposal FROM numbers;
    INSERT INTO change_sets SELECT change_set, json_set($BODY, '$.composed_seq', 0)
        FROM copies, change_sets WHERE key = '$CHANGE_SET';
    INSERT INTO versions SELECT change_set || '/1', $BODY FROM copies, versions WHERE key = '$CHANGE_SET/1';
    INSERT INTO proposals SELECT proposal, $BODY FROM copies, proposals WHERE key = '$PROPOSAL';
    INSERT INTO listings SELECT proposal, $BODY FROM copies, listings WHERE key = '$PROPOSAL';
    INSERT INTO events SELECT seq, json_set(body, '$.seq', seq) FROM (
        SELECT (SELECT max(seq) FROM events) + row_number() OVER () AS seq, $BODY AS body
        FROM copies, (SELECT body FROM events WHERE change_set_id = '$CHANGE_SET'), json_each('[1, 2]'));";

/// The SQL for a copied row's body. In copy number 7, "N°" becomes "N°7.".
const BODY: &str = "replace(replace(replace(replace(body, '$CHANGE_SET', change_set), '$PROPOSAL', proposal), 'N°', 'N°' || n || '.'), 'n°', 'n°' || n || '.')";

impl World {
    /// Makes every event, and every file of the stores, that much older.
    pub fn let_days_pass(&self, days: u32) {
        let sql = "UPDATE events SET body = json_set(body, '$.at', strftime('%FT%TZ', body ->> 'at', ?))";
        Connection::open(self.home().join("journal.db"))
            .unwrap()
            .execute(sql, [format!("-{days} days")])
            .unwrap();
        for path in files_under(&self.home().join("stores")) {
            let file = File::open(path).unwrap();
            let modified = file.metadata().unwrap().modified().unwrap();
            file.set_modified(modified - Duration::from_hours(24) * days).unwrap();
        }
    }

    /// Copies a finished change set of one version, with each of its events twice. The copies count
    /// as older than all else.
    pub fn duplicate_change_set(&self, card: &Card, count: u32) {
        let sql = COPY.replace("$BODY", BODY).replace("$COUNT", &count.to_string());
        let sql = sql.replace("$CHANGE_SET", card.change_set()).replace("$PROPOSAL", card.id());
        Connection::open(self.home().join("journal.db"))
            .unwrap()
            .execute_batch(&format!("BEGIN; {sql} COMMIT"))
            .unwrap();
    }
}
