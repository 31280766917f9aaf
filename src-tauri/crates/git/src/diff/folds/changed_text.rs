//! The lines of a changed file, and which of them are folded so far.

use std::ops::Range;

use serde::Serialize;
use specta::Type;

use crate::lines::{Hunk, hunks, lines};

/// A longer line is no part of a move or a replacement.
pub const MAX_LINE_BYTES: usize = 1000;
/// Fewer lines than this are not worth a fold in the middle of a hunk.
pub const MIN_PARTIAL_LINES: usize = 3;

/// Why lines are folded. The numbers are indexes into the change's moves and replacements.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FoldKind {
    Layout,
    Replaced { replacements: Vec<u32> },
    Moved { index: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum LineState {
    Unchanged,
    Changed,
    Folded(FoldKind),
}

impl LineState {
    pub fn fold(&self) -> Option<&FoldKind> {
        match self {
            Self::Folded(kind) => Some(kind),
            Self::Unchanged | Self::Changed => None,
        }
    }
}

/// One side of a changed file.
pub struct SideText<'a> {
    pub path: &'a str,
    pub text: &'a [u8],
    pub lines: Vec<&'a [u8]>,
    pub states: Vec<LineState>,
}

impl<'a> SideText<'a> {
    fn new(path: &'a str, text: &'a [u8], changed: impl Iterator<Item = Range<usize>>) -> Self {
        let lines = lines(text);
        let mut states = vec![LineState::Unchanged; lines.len()];
        changed.for_each(|range| states[range].fill(LineState::Changed));
        Self { path, text, lines, states }
    }

    /// Whether a line is changed, and not folded yet.
    pub fn is_open(&self, line: usize) -> bool {
        self.states.get(line) == Some(&LineState::Changed)
    }

    pub fn fold(&mut self, lines: Range<usize>, kind: &FoldKind) {
        for state in self.states[lines].iter_mut().filter(|state| **state == LineState::Changed) {
            *state = LineState::Folded(kind.clone());
        }
    }
}

pub struct ChangedText<'a> {
    pub old: SideText<'a>,
    pub new: SideText<'a>,
    pub hunks: Vec<Hunk>,
}

impl<'a> ChangedText<'a> {
    pub fn new([old_path, new_path]: [&'a str; 2], [old, new]: [&'a [u8]; 2]) -> Self {
        let hunks = hunks(old, new);
        Self {
            old: SideText::new(old_path, old, hunks.iter().map(|hunk| hunk.old.clone())),
            new: SideText::new(new_path, new, hunks.iter().map(|hunk| hunk.new.clone())),
            hunks,
        }
    }

    pub fn fold(&mut self, hunk: Hunk, kind: &FoldKind) {
        self.old.fold(hunk.old, kind);
        self.new.fold(hunk.new, kind);
    }

    pub fn unfolded_count(&self) -> usize {
        self.old.states.iter().chain(&self.new.states).filter(|state| **state == LineState::Changed).count()
    }
}

/// Splits a line into its indentation and the rest.
pub fn split_indent(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(line.iter().take_while(|byte| b" \t".contains(byte)).count())
}

pub fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

pub fn has_words(text: &[u8]) -> bool {
    text.iter().any(is_word_byte)
}
