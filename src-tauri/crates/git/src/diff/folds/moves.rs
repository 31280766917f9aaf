//! Folds code that was removed in one place and added in another.
//!
//! Lines match if they are the same but for one change of indentation that the whole block shares. The lines that
//! were edited on the way are all shown at the new place: the old ones as a [`MovedEdit`], the new ones unfolded.

use std::collections::HashMap;

use countersign_model::{file, text};
use serde::Serialize;
use specta::Type;

use super::{
    changed_text::{
        ChangedText, FoldKind, LineState, MAX_LINE_BYTES, SideText, has_words, is_word_byte, split_indent,
    },
    definitions::{first_definition, is_decorator},
    syntax::{is_prose, language},
};
use crate::{
    diff::{
        content::for_window,
        runs::split_ending,
        words::{Span, word_diff},
    },
    lines::Hunk,
};

/// A move starts from a run of at least this many lines with words, and this many letters, that match exactly.
const MIN_LINES: usize = 3;
const MIN_LETTERS: usize = 40;
/// It goes on past an edit of up to this many lines a side, to a run of at least this many letters.
const MAX_EDITED_LINES: usize = 8;
const MIN_LETTERS_AFTER_EDIT: usize = 16;
/// How many places a line is looked for in.
const MAX_CANDIDATES: usize = 16;
/// Code has only been indented, and has not moved, if it passes fewer unchanged lines than this.
const MIN_PASSED_LINES: usize = 3;

#[derive(Debug, Serialize, Type)]
pub struct Move {
    pub from: MoveEnd,
    pub to: MoveEnd,
    /// Its first definition, or else its first line with a word.
    pub name: String,
    /// At how many places it was edited.
    pub edits: u32,
    /// How many characters of indentation each line has gained.
    pub indent: i32,
}

/// A file's index, and a line counted from 1.
#[derive(Debug, Serialize, Type)]
pub struct MoveEnd {
    pub file: u32,
    pub line: u32,
}

/// Lines of moved code that did not arrive as they were.
#[derive(Debug, Serialize, Type)]
pub struct MovedEdit {
    /// The new line that they belong above.
    pub line: u32,
    pub was: Vec<MarkedLine>,
    /// The changed words of the new lines that take their place.
    pub now: Vec<MarkedLine>,
}

#[derive(Debug, Serialize, Type)]
pub struct MarkedLine {
    pub line: u32,
    pub spans: Vec<Span>,
}

/// Returns the moves, and the edits to show in each file.
pub fn fold(texts: &mut [ChangedText]) -> (Vec<Move>, Vec<Vec<MovedEdit>>) {
    let languages: Vec<_> = texts.iter().map(|text| [text.old.path, text.new.path].map(language)).collect();
    let mut removed = HashMap::<(&str, &[u8]), Vec<(usize, usize)>>::new();
    for (file, text) in texts.iter().enumerate() {
        for (line, content) in text.old.lines.iter().enumerate().filter(|(line, _)| text.old.is_open(*line)) {
            removed.entry((&languages[file][0], split_indent(content).1)).or_default().push((file, line));
        }
    }

    let mut moves = Vec::new();
    let mut edits: Vec<Vec<MovedEdit>> = texts.iter().map(|_| Vec::new()).collect();
    for to in 0..texts.len() {
        // The lines before this one belong to a move, or stand between its parts.
        let mut floor = 0;
        let mut rejected_until = 0;
        for line in 0..texts[to].new.lines.len() {
            let content = texts[to].new.lines[line];
            if line < floor.max(rejected_until) || !texts[to].new.is_open(line) || !has_words(content) {
                continue;
            }
            let Some(candidates) = removed.get_mut(&(&languages[to][1], split_indent(content).1)) else {
                continue;
            };
            let used = candidates.iter().take_while(|(from, old)| !texts[*from].old.is_open(*old)).count();
            candidates.drain(..used);
            let found = candidates.iter().take(MAX_CANDIDATES).filter_map(|&(from, old)| {
                let matcher = Matcher::new(&texts[from].old, &texts[to].new, (old, line), floor);
                let run = matcher.run_through(old, line).filter(|run| matcher.can_start(run, from == to))?;
                Some((from, matcher, run))
            });
            let Some((from, matcher, run)) = found.max_by_key(|(from, _, run)| (run.new.len(), *from == to))
            else {
                continue;
            };

            let runs = matcher.extend(run);
            let Some(name) = matcher.name_if_mechanical(&runs, from == to) else {
                rejected_until = runs[runs.len() - 1].new.end;
                continue;
            };
            edits[to].extend(runs.windows(2).map(|pair| matcher.edit_between(&pair[0], &pair[1])));
            let (first, last) = (&runs[0], &runs[runs.len() - 1]);
            let end =
                |file: usize, line: usize| MoveEnd { file: file::count(file), line: file::count(line + 1) };
            let kind = FoldKind::Moved { index: file::count(moves.len()) };
            moves.push(Move {
                from: end(from, first.old.start),
                to: end(to, first.new.start),
                name,
                edits: file::count(runs.len() - 1),
                indent: matcher.indent(),
            });
            floor = last.new.end;
            texts[from].old.fold(first.old.start..last.old.end, &kind);
            runs.into_iter().for_each(|run| texts[to].new.fold(run.new, &kind));
        }
    }
    (moves, edits)
}

/// Compares the lines around one removed line with those around one added line.
struct Matcher<'a> {
    old: &'a SideText<'a>,
    new: &'a SideText<'a>,
    /// The start of each old line's indentation, and what takes its place.
    shift: (&'a [u8], &'a [u8]),
    /// The first new line that may be used.
    floor: usize,
}

impl<'a> Matcher<'a> {
    fn new(old: &'a SideText<'a>, new: &'a SideText<'a>, lines: (usize, usize), floor: usize) -> Self {
        let (before, after) = (split_indent(old.lines[lines.0]).0, split_indent(new.lines[lines.1]).0);
        let shared =
            before.iter().rev().zip(after.iter().rev()).take_while(|(one, other)| one == other).count();
        Self { old, new, shift: (&before[..before.len() - shared], &after[..after.len() - shared]), floor }
    }

    fn indent(&self) -> i32 {
        let width = |indent: &[u8]| i32::try_from(indent.len()).unwrap_or(i32::MAX);
        width(self.shift.1) - width(self.shift.0)
    }

    /// Whether a line can be part of a move. A diff often pairs a blank line or a lone bracket of moved code with an
    /// unrelated one, so those may be unchanged.
    fn is_usable(side: &SideText, line: usize) -> bool {
        side.lines.get(line).is_some_and(|content| match side.states[line] {
            _ if content.len() > MAX_LINE_BYTES => false,
            LineState::Changed => true,
            LineState::Unchanged => !has_words(content),
            LineState::Folded(_) => false,
        })
    }

    fn are_usable(&self, old: usize, new: usize) -> bool {
        new >= self.floor && Self::is_usable(self.old, old) && Self::is_usable(self.new, new)
    }

    fn matches(&self, old: usize, new: usize) -> bool {
        self.are_usable(old, new) && {
            let (old, new) = (self.old.lines[old], self.new.lines[new]);
            let is_blank = matches!(old, b"\n" | b"\r\n");
            let shifted = old.strip_prefix(self.shift.0);
            if is_blank { old == new } else { shifted.is_some() && shifted == new.strip_prefix(self.shift.1) }
        }
    }

    /// Returns the run of matching lines that these two are in, if they match.
    fn run_through(&self, old: usize, new: usize) -> Option<Hunk> {
        let after = (0..).take_while(|step| self.matches(old + step, new + step)).count();
        let before = (1..=old.min(new)).take_while(|step| self.matches(old - step, new - step)).count();
        (after > 0).then(|| Hunk { old: old - before..old + after, new: new - before..new + after })
    }

    fn letters(&self, run: &Hunk) -> usize {
        self.new.lines[run.new.clone()]
            .iter()
            .flat_map(|line| line.iter())
            .filter(|it| is_word_byte(it))
            .count()
    }

    fn can_start(&self, run: &Hunk, is_same_file: bool) -> bool {
        let unchanged_above = |side: &SideText, line: usize| {
            let above = side.lines[..line].iter().zip(&side.states);
            above.filter(|(line, state)| **state == LineState::Unchanged && has_words(line)).count()
        };
        let is_in_place = || {
            let passed =
                unchanged_above(self.old, run.old.start).abs_diff(unchanged_above(self.new, run.new.start));
            passed < MIN_PASSED_LINES
        };
        self.new.lines[run.new.clone()].iter().filter(|line| has_words(line)).count() >= MIN_LINES
            && self.letters(run) >= MIN_LETTERS
            && !(is_same_file && self.shift.0 != self.shift.1 && is_in_place())
    }

    /// Returns what to call a move, unless it could change what the code does: statements that move within their file,
    /// or a definition that leaves a decorator behind or gains one.
    fn name_if_mechanical(&self, runs: &[Hunk], is_same_file: bool) -> Option<String> {
        let (first, last) = (runs.first()?, runs.last()?);
        let lines = &self.new.lines[first.new.start..last.new.end];
        let is_under_decorator = |side: &SideText, start: usize| {
            let above = side.lines[..start].iter().rposition(|line| has_words(line));
            above.is_some_and(|line| {
                side.states[line] == LineState::Unchanged && is_decorator(side.lines[line])
            })
        };
        let definition = first_definition(lines);
        let is_mechanical = is_prose(self.new.path)
            || ((definition.is_some() || !is_same_file)
                && !is_under_decorator(self.old, first.old.start)
                && !is_under_decorator(self.new, first.new.start));
        let name =
            definition.or(lines.iter().copied().find(|line| has_words(line))).filter(|_| is_mechanical)?;
        Some(text::shortened(for_window(name).trim().trim_end_matches([' ', '{', ':']), 60))
    }

    /// Returns `run` with the runs that go on before and after it, past small edits.
    fn extend(&self, run: Hunk) -> Vec<Hunk> {
        let after = std::iter::successors(Some(run.clone()), |last| self.neighbour(last, Direction::Down));
        let mut runs: Vec<_> =
            std::iter::successors(Some(run), |first| self.neighbour(first, Direction::Up)).skip(1).collect();
        runs.reverse();
        runs.extend(after);
        runs
    }

    /// Returns the nearest run on one side of `run`, with only usable lines in between.
    fn neighbour(&self, run: &Hunk, direction: Direction) -> Option<Hunk> {
        let reach = |side: &SideText, lines: &std::ops::Range<usize>| -> Vec<usize> {
            let outward = (0..=MAX_EDITED_LINES).map_while(|step| match direction {
                Direction::Down => Some(lines.end + step),
                Direction::Up => lines.start.checked_sub(step + 1),
            });
            outward.take_while(|line| Self::is_usable(side, *line)).collect()
        };
        let (old, new) = (reach(self.old, &run.old), reach(self.new, &run.new));
        let steps = (1..old.len() + new.len()).flat_map(|sum| (0..=sum).map(move |step| (step, sum - step)));
        steps
            .filter_map(|(old_step, new_step)| self.run_through(*old.get(old_step)?, *new.get(new_step)?))
            .find(|next| {
                let (upper, lower) = if direction == Direction::Down { (run, next) } else { (next, run) };
                upper.old.end <= lower.old.start
                    && upper.new.end <= lower.new.start
                    && self.letters(next) >= MIN_LETTERS_AFTER_EDIT
            })
    }

    fn edit_between(&self, upper: &Hunk, lower: &Hunk) -> MovedEdit {
        let text = |line: &[u8]| for_window(split_ending(line).0);
        let marked = |line: usize, spans| MarkedLine { line: file::count(line + 1), spans };
        let mut edit = MovedEdit { line: file::count(upper.new.end + 1), was: Vec::new(), now: Vec::new() };
        let mut candidates = upper.new.end..lower.new.start;
        for old in upper.old.end..lower.old.start {
            // It is shown among the new lines, so it is indented as they are.
            let line = self.old.lines[old];
            let shifted = line.strip_prefix(self.shift.0).map(|rest| [self.shift.1, rest].concat());
            let was = text(shifted.as_deref().unwrap_or(line));
            match candidates.clone().find_map(|new| Some((new, word_diff(&was, &text(self.new.lines[new]))?)))
            {
                Some((new, words)) => {
                    edit.was.push(marked(old, words.old));
                    edit.now.push(marked(new, words.new));
                    candidates.start = new + 1;
                }
                None => edit.was.push(marked(old, vec![Span { text: was, changed: false }])),
            }
        }
        edit
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}
