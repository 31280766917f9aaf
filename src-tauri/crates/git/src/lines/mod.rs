//! Compares and merges the lines of texts.

pub mod edit;
mod merge;

use std::{ops::Range, sync::LazyLock, time::Duration};

use countersign_model::regexes;
use regex::bytes::Regex;
use similar::{Algorithm, DiffTag, TextDiff, WhitespaceMode};

pub use self::merge::{LineConflict, merge};

/// Splits text into lines. Only a line feed ends a line, as in git.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

pub fn line_diff<'a>(old: &'a [u8], new: &'a [u8]) -> TextDiff<'a, 'a, [u8]> {
    compare(old, new, WhitespaceMode::Exact)
}

pub fn compare<'a>(old: &'a [u8], new: &'a [u8], whitespace: WhitespaceMode) -> TextDiff<'a, 'a, [u8]> {
    static LONE_RETURN: LazyLock<Regex> = LazyLock::new(|| regexes::compile_bytes(r"(?-u)\r[^\n]"));
    let mut config = TextDiff::configure();
    config.algorithm(Algorithm::Histogram).indent_heuristic(true).whitespace_mode(whitespace);
    config.newline_terminated(true).timeout(DIFF_TIMEOUT);
    // Only `diff_lines` knows of indents and whitespace, but it also ends a line at a carriage return.
    if LONE_RETURN.is_match(old) || LONE_RETURN.is_match(new) {
        config.diff_slices(&lines(old), &lines(new))
    } else {
        config.diff_lines(old, new)
    }
}

/// Past this the diff is still correct, but no longer the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// A run of changed lines, as indexes into the old and the new text.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Returns the runs of changed lines, in order and with no context.
pub fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut old_at = 0;
    let mut new_at = 0;
    for op in line_diff(old, new).ops() {
        let hunk =
            Hunk { old: old_at..old_at + op.old_range().len(), new: new_at..new_at + op.new_range().len() };
        old_at = hunk.old.end;
        new_at = hunk.new.end;
        match hunks.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == hunk.old.start => {
                last.old.end = old_at;
                last.new.end = new_at;
            }
            _ => hunks.push(hunk),
        }
    }
    hunks
}

/// Whether one of `hunks` changes any of these lines of its old text.
pub fn changes_any(hunks: &[Hunk], lines: &Range<usize>) -> bool {
    let first = hunks.partition_point(|hunk| hunk.old.end <= lines.start);
    hunks[first..].iter().take_while(|hunk| hunk.old.start < lines.end).any(|hunk| !hunk.old.is_empty())
}

/// Returns the trimmed lines that say something. Shorter ones, such as `}` and `else:`, are in any text by chance.
pub(crate) fn telling(text: &[u8]) -> Vec<&[u8]> {
    const MIN_BYTES: usize = 6;
    lines(text).into_iter().map(<[u8]>::trim_ascii).filter(|line| line.len() >= MIN_BYTES).collect()
}

/// Returns lines as a diff shows them, each after `mark`.
pub(crate) fn marked(mark: char, lines: &[&[u8]]) -> String {
    lines
        .iter()
        .map(|line| format!("{mark}{}\n", countersign_model::text::readable(line).trim_end()))
        .collect()
}
