//! Finding text in the rows of many files, which the window has not read.

use countersign_model::{Code, Result, file};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{
    content::Sides,
    runs::{RowRun, Texts},
};
use crate::store::Store;

/// The most hits that a search returns. Nobody steps through more.
const MAX_HITS: usize = 5000;
const MAX_QUERY_CHARACTERS: usize = 500;

#[derive(Debug, Deserialize, Type)]
pub struct Searched {
    pub sides: Sides,
    pub runs: Vec<RowRun>,
    /// The first row of each stretch to search, and the row after its last.
    pub rows: Vec<(u32, u32)>,
}

#[derive(Debug, PartialEq, Serialize, Type)]
pub struct Found {
    /// The index of a file and a row of it, for each row in which a match starts.
    pub hits: Vec<(u32, u32)>,
    /// There are more than these.
    pub more: bool,
}

/// Searches for `query` as literal text, ignoring case.
pub fn search(store: &Store, files: &[Searched], query: &str) -> Result<Found> {
    let pattern = (query.chars().count() <= MAX_QUERY_CHARACTERS)
        .then(|| RegexBuilder::new(&regex::escape(query)).case_insensitive(true).build().ok())
        .flatten()
        .ok_or_else(|| {
            Code::InvalidArgument
                .because(format!("A search has at most {MAX_QUERY_CHARACTERS} characters."))
                .hint("Search for a part of it.")
        })?;
    let rows = store.parallel_map(files, |store, file| {
        let [old, new] = file.sides.read(store)?;
        if !pattern.is_match(&new) && !pattern.is_match(&old) {
            return Ok(Vec::new());
        }
        matching_rows(&pattern, &Texts::new(&old, &new), file)
    })?;
    let mut all = rows
        .iter()
        .enumerate()
        .flat_map(|(file, rows)| rows.iter().map(move |row| (file::count(file), *row)));
    Ok(Found { hits: all.by_ref().take(MAX_HITS).collect(), more: all.next().is_some() })
}

fn matching_rows(pattern: &Regex, texts: &Texts, file: &Searched) -> Result<Vec<u32>> {
    let mut rows = Vec::new();
    for &(from, to) in &file.rows {
        let first = file.runs.partition_point(|run| run.row.saturating_add(run.rows) <= from);
        for run in file.runs[first..].iter().take_while(|run| run.row < to) {
            for row in run.within(&(from..to)) {
                // In a long line, a match can end in a later row.
                let piece = texts.piece(run, row)?;
                let end = piece.line.len().min(piece.part.end + 4 * MAX_QUERY_CHARACTERS);
                let found = pattern.find(&piece.line[piece.part.start..end]);
                rows.extend(found.filter(|found| found.start() < piece.part.len()).map(|_| row));
                if rows.len() > MAX_HITS {
                    return Ok(rows);
                }
            }
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use countersign_model::file::{Entry, Mode};
    use similar::WhitespaceMode;

    use super::*;
    use crate::diff::runs::runs;

    #[test]
    fn text_is_found_on_both_sides_in_either_case_and_across_a_cut() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::create(folder.path()).unwrap();
        let old = "Émile.*\nsame\némile.*\n";
        let new = format!("{}ÉMILE.*{}\nsame\némile.*\n", "x".repeat(1997), "y".repeat(500));
        let entry =
            |text: &str| Some(Entry { id: store.write_blob(text.as_bytes()).unwrap(), mode: Mode::File });
        let files = [Searched {
            sides: Sides { old: entry(old), new: entry(&new) },
            runs: runs(old.as_bytes(), new.as_bytes(), WhitespaceMode::Exact),
            rows: vec![(0, 5)],
        }];

        assert_eq!(search(&store, &files, "émile.*").unwrap().hits, [(0, 0), (0, 2)]);
        assert_eq!(search(&store, &files, "s.me").unwrap().hits, []);
        assert_eq!(search(&store, &files, &"x".repeat(501)).unwrap_err().code, Code::InvalidArgument);
    }
}
