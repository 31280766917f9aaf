//! Numbers the rows of a file's diff, unchanged ones too, without carrying their text.
//!
//! The window lays its list out from these runs, and hands them back when it asks for a page of rows.
//! So a file is compared once, and a page cannot disagree with the layout.

use std::ops::Range;

use countersign_model::{Code, Result, file, text};
use serde::{Deserialize, Serialize};
use similar::{DiffTag, WhitespaceMode};
use specta::Type;

use super::content::for_window;
use crate::lines::{compare, lines};

/// A line of more than twice this is cut into rows of this size, so that a list can draw a part of it.
const PIECE_BYTES: usize = 1000;
/// How many unchanged rows are shown beside a change. The window uses the same number.
const CONTEXT_ROWS: usize = 3;

/// Rows of one kind, one after the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RowRun {
    pub kind: RowKind,
    /// The first row, from 0.
    pub row: u32,
    pub rows: u32,
    /// The line that comes next on each side, from 1.
    pub old: u32,
    pub new: u32,
    /// Its rows are the pieces of one long line.
    pub long: bool,
    /// Of unchanged rows: the declaration that the change after them stands in.
    pub heading: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RowKind {
    Context,
    Added,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Lf,
    Crlf,
    /// The file ends here.
    None,
    /// The line goes on in the next row.
    Continued,
}

pub(super) fn runs(old: &[u8], new: &[u8], whitespace: WhitespaceMode) -> Vec<RowRun> {
    let diff = compare(old, new, whitespace);
    let texts = Texts::new(old, new);
    let mut runs: Vec<RowRun> = Vec::new();
    let mut row = 0;
    let (mut old, mut new) = (1, 1);
    let mut declaration = None;
    for op in diff.ops() {
        let parts: &[_] = match op.tag() {
            DiffTag::Equal => &[(RowKind::Context, &texts.new[op.new_range()])],
            _ => &[
                (RowKind::Removed, &texts.old[op.old_range()]),
                (RowKind::Added, &texts.new[op.new_range()]),
            ],
        };
        for &(kind, lines) in parts {
            let mut heading = None;
            for (index, line) in lines.iter().enumerate() {
                let pieces = piece_count(split_ending(line).0);
                let long = pieces > 1;
                match runs.last_mut() {
                    Some(last) if last.kind == kind && !last.long && !long => last.rows += 1,
                    _ => runs.push(RowRun { kind, row, rows: pieces, old, new, long, heading: None }),
                }
                row += pieces;
                old += u32::from(kind != RowKind::Added);
                new += u32::from(kind != RowKind::Removed);
                if kind != RowKind::Removed && is_declaration(line) {
                    // A declaration among the context rows is visible, and needs no heading.
                    declaration = Some(*line);
                    heading = None;
                }
                if kind == RowKind::Context && index + CONTEXT_ROWS + 1 == lines.len() {
                    heading = declaration;
                }
            }
            if let (Some(last), Some(line)) = (runs.last_mut(), heading) {
                let start = for_window(&line[..line.len().min(PIECE_BYTES)]);
                last.heading = Some(text::shortened(start.trim_end().trim_end_matches([' ', '{']), 100));
            }
        }
    }
    runs
}

/// Whether a line can be a hunk's heading, by git's own rule.
fn is_declaration(line: &[u8]) -> bool {
    line.first().is_some_and(|first| first.is_ascii_alphabetic() || b"_$".contains(first))
}

pub(super) fn split_ending(line: &[u8]) -> (&[u8], Ending) {
    match line {
        [text @ .., b'\r', b'\n'] => (text, Ending::Crlf),
        [text @ .., b'\n'] => (text, Ending::Lf),
        text => (text, Ending::None),
    }
}

fn piece_count(line: &[u8]) -> u32 {
    if line.len() > 2 * PIECE_BYTES { file::count(line.len().div_ceil(PIECE_BYTES)) } else { 1 }
}

impl RowRun {
    /// Returns those of the run's rows that are in `rows`.
    pub(super) fn within(&self, rows: &Range<u32>) -> Range<u32> {
        self.row.max(rows.start)..self.row.saturating_add(self.rows).min(rows.end)
    }
}

/// The lines of both sides.
pub(super) struct Texts<'a> {
    old: Vec<&'a [u8]>,
    new: Vec<&'a [u8]>,
}

/// What one row holds.
pub(super) struct Piece<'a> {
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// The whole line, without its ending, and this row's part of it.
    pub line: &'a [u8],
    pub part: Range<usize>,
    pub ending: Ending,
}

impl Piece<'_> {
    pub fn text(&self) -> String {
        for_window(&self.line[self.part.clone()])
    }
}

impl<'a> Texts<'a> {
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        Self { old: lines(old), new: lines(new) }
    }

    pub fn piece(&self, run: &RowRun, row: u32) -> Result<Piece<'a>> {
        let (line, piece) = if run.long { (0, row - run.row) } else { (row - run.row, 0) };
        let (old, new) = (run.old.saturating_add(line), run.new.saturating_add(line));
        let (lines, at) = if run.kind == RowKind::Removed { (&self.old, old) } else { (&self.new, new) };
        let line = lines
            .get((at as usize).wrapping_sub(1))
            .ok_or_else(|| Code::InvalidArgument.because(format!("The file has no line {at}.")))?;
        let (line, ending) = split_ending(line);
        // A cut moves back to the start of the character that it falls in.
        let cut = |piece: u32| match piece as usize * PIECE_BYTES {
            at if at >= line.len() => line.len(),
            at => (at.saturating_sub(3)..=at).rev().find(|at| line[*at] & 0xC0 != 0x80).unwrap_or(at),
        };
        let part = if run.long { cut(piece)..cut(piece + 1) } else { 0..line.len() };
        Ok(Piece {
            old: (run.kind != RowKind::Added).then_some(old),
            new: (run.kind != RowKind::Removed).then_some(new),
            ending: if part.end < line.len() { Ending::Continued } else { ending },
            line,
            part,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(old: &str, new: &str, whitespace: WhitespaceMode) -> Vec<(RowKind, u32)> {
        runs(old.as_bytes(), new.as_bytes(), whitespace).iter().map(|run| (run.kind, run.rows)).collect()
    }

    #[test]
    fn whitespace_is_ignored_only_on_request() {
        let (old, new) = ("a(1);\nb\n", "    a( 1 );\r\nb\n");
        assert_eq!(kinds(old, new, WhitespaceMode::IgnoreAll), [(RowKind::Context, 2)]);
        assert_eq!(
            kinds(old, new, WhitespaceMode::Exact),
            [(RowKind::Removed, 1), (RowKind::Added, 1), (RowKind::Context, 1)]
        );
    }

    #[test]
    fn a_change_is_headed_by_the_declaration_that_it_stands_in() {
        let old = format!("use std::fmt;\nimpl Checkout {{\n{}    pay();\n}}\n", "    step();\n".repeat(9));
        let runs = runs(old.as_bytes(), old.replace("pay", "charge").as_bytes(), WhitespaceMode::Exact);
        assert_eq!(runs[0].heading.as_deref(), Some("impl Checkout"));
    }
}
