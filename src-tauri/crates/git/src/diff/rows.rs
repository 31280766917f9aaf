//! A page of one file's diff, as the rows that the window draws.

use std::{collections::HashMap, ops::Range};

use countersign_model::Result;
use serde::Serialize;
use specta::Type;

use super::{
    content::Sides,
    runs::{Ending, RowKind, RowRun, Texts},
    words::{Span, WordDiff, word_diff},
};
use crate::store::Store;

/// In a change of up to this many rows a side, a removed line looks for the added one that is most like it.
const MAX_MATCHED_ROWS: usize = 60;
/// How many added lines each removed line is compared with.
const MAX_CANDIDATES: usize = 8;

#[derive(Debug, PartialEq, Serialize, Type)]
pub struct Row {
    pub kind: RowKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// It goes on with the line of the row before.
    pub continues: bool,
    pub spans: Vec<Span>,
    pub ending: Ending,
}

/// Returns a range of a file's diff rows. `runs` come from the file's outline, and must include those of
/// every change that `rows` touches.
pub fn page(store: &Store, sides: Sides, runs: &[RowRun], rows: Range<u32>) -> Result<Vec<Row>> {
    let [old, new] = sides.read(store)?;
    rows_of(&Texts::new(&old, &new), runs, &rows)
}

fn rows_of(texts: &Texts, runs: &[RowRun], wanted: &Range<u32>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for change in runs.chunk_by(|one, next| one.kind != RowKind::Context && next.kind != RowKind::Context) {
        if change.iter().all(|run| run.within(wanted).is_empty()) {
            continue;
        }
        let mut word_spans = word_spans(texts, change, wanted)?;
        for run in change {
            for row in run.within(wanted) {
                let piece = texts.piece(run, row)?;
                let plain = || vec![Span { text: piece.text(), changed: false }];
                rows.push(Row {
                    kind: run.kind,
                    old: piece.old,
                    new: piece.new,
                    continues: piece.part.start > 0,
                    spans: word_spans.remove(&row).unwrap_or_else(plain),
                    ending: piece.ending,
                });
            }
        }
    }
    Ok(rows)
}

/// Returns the word-level spans, by row, for the rows of one change that are edits of a row on the other
/// side.
fn word_spans(texts: &Texts, change: &[RowRun], wanted: &Range<u32>) -> Result<HashMap<u32, Vec<Span>>> {
    let side = |kind| -> Vec<_> {
        let runs = change.iter().filter(|run| run.kind == kind);
        runs.flat_map(|run| run.within(&(0..u32::MAX)).map(move |row| (run, row))).collect()
    };
    let (removed, added) = (side(RowKind::Removed), side(RowKind::Added));
    let text = |&(run, row): &(&RowRun, u32)| texts.piece(run, row).map(|piece| piece.text());
    let by_similarity = removed.len().max(added.len()) <= MAX_MATCHED_ROWS;
    let mut word_spans = HashMap::new();
    let mut next = 0;
    for (index, old) in removed.iter().enumerate() {
        let candidates = match added.get(index) {
            _ if by_similarity => next..added.len().min(next + MAX_CANDIDATES),
            Some(new) if wanted.contains(&old.1) || wanted.contains(&new.1) => index..index + 1,
            _ => continue,
        };
        let mut best: Option<(usize, WordDiff)> = None;
        for at in candidates {
            // The nearer line wins unless the other is clearly closer, since the lines between go unmarked.
            let to_beat = best.as_ref().map_or(0.0, |(_, best)| best.similarity + 0.15);
            let found = word_diff(&text(old)?, &text(&added[at])?).filter(|found| found.similarity > to_beat);
            best = found.map(|found| (at, found)).or(best);
        }
        if let Some((at, found)) = best {
            word_spans.extend([(old.1, found.old), (added[at].1, found.new)]);
            next = at + 1;
        }
    }
    Ok(word_spans)
}

#[cfg(test)]
mod tests {
    use similar::WhitespaceMode;

    use super::*;
    use crate::diff::runs::runs;

    fn paged(old: &str, new: &str, size: u32) -> Vec<Row> {
        let runs = runs(old.as_bytes(), new.as_bytes(), WhitespaceMode::Exact);
        let texts = Texts::new(old.as_bytes(), new.as_bytes());
        let starts = (0..runs.iter().map(|run| run.rows).sum()).step_by(size as usize);
        starts.flat_map(|from| rows_of(&texts, &runs, &(from..from + size)).unwrap()).collect()
    }

    /// Applies the rows as strictly as `patch` would: each row must be found at the line that it names.
    fn apply(mut old: &str, rows: &[Row]) -> String {
        let mut new = String::new();
        let mut old_line = 1;
        let mut new_line = 1;
        for row in rows {
            let mut text: String = row.spans.iter().map(|span| span.text.as_str()).collect();
            text += ["\n", "\r\n", "", ""][row.ending as usize];
            let ends = u32::from(row.ending != Ending::Continued);
            if row.kind != RowKind::Added {
                assert_eq!(row.old, Some(old_line));
                old = old.strip_prefix(&text).unwrap();
                old_line += ends;
            }
            if row.kind != RowKind::Removed {
                assert_eq!(row.new, Some(new_line));
                new += &text;
                new_line += ends;
            }
        }
        assert_eq!(old, "");
        new
    }

    #[test]
    fn the_rows_applied_to_the_old_file_give_the_new_one() {
        let long = "日本語é".repeat(190);
        let pieces =
            ["a\n", "b\n", "c d\n", "c e\n", "e\r\n", "\n", "日本 ", "g", "  h\n", "}\n", "f\r", &long];
        for seed in 0..250 {
            let mut random = fastrand::Rng::with_seed(seed);
            let kinds = random.usize(10..=pieces.len());
            let mut some = |most: usize| -> Vec<_> {
                (0..random.usize(..most)).map(|_| pieces[random.usize(..kinds)]).collect()
            };
            let old = some(40);
            let edits = [some(4), some(4), some(if seed % 25 == 0 { 150 } else { 2 })];
            let mut new = old.clone();
            for edit in edits {
                let at = random.usize(..=new.len());
                new.splice(at..new.len().min(at + random.usize(..4)), edit);
            }
            let (old, new) = (old.concat(), new.concat());
            let rows = paged(&old, &new, random.u32(1..30));
            assert_eq!(apply(&old, &rows), new, "seed {seed}");
            assert_eq!(rows, paged(&old, &new, 1000), "seed {seed}");
        }
    }

    #[test]
    fn an_edited_line_is_found_behind_new_ones() {
        let rows = paged("charge(total, key)\n", "// Give up in the end.\nretry(charge(total, key))\n", 10);
        let changed_spans = |row: &Row| row.spans.iter().filter(|span| span.changed).count();
        assert_eq!(rows.iter().map(changed_spans).collect::<Vec<_>>(), [0, 0, 2]);
    }
}
