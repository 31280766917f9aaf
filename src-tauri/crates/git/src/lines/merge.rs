//! A three-way merge of texts in which changes to neighbouring lines do not conflict.
//!
//! Git calls them a conflict. Here one side often has an earlier change of the same checkout, and letting either
//! side win would undo the other's line.

use std::{cell::LazyCell, collections::HashSet, ops::Range};

use super::{Hunk, hunks, lines};

type Lines<'a> = [&'a [u8]];

pub struct TextMerge {
    /// The merged text, with our side of each conflict.
    pub text: Vec<u8>,
    pub conflicts: Vec<LineConflict>,
}

/// Lines that the two sides have changed in different ways.
pub struct LineConflict {
    /// Where it starts in our text, counted from 1.
    pub line: usize,
    pub ours: Vec<u8>,
    pub theirs: Vec<u8>,
}

/// What one side puts in place of some lines of the base.
#[derive(Clone)]
struct Edit<'a> {
    old: Range<usize>,
    new: &'a Lines<'a>,
    is_ours: bool,
}

/// One side of a merge, with its changes to the base.
struct Side<'a> {
    text: &'a [u8],
    lines: Vec<&'a [u8]>,
    hunks: Vec<Hunk>,
}

pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> TextMerge {
    let base_lines = lines(base);
    let [ours, theirs] =
        [ours, theirs].map(|text| Side { text, lines: lines(text), hunks: hunks(base, text) });
    let merge = combine(&base_lines, &ours, &theirs.without_insertions_of(&ours));
    let fewer = ours.without_insertions_of(&theirs);
    if fewer.hunks.len() < ours.hunks.len() {
        // A conflict would drop their copy of the insertion too.
        let other = combine(&base_lines, &fewer, &theirs);
        if other.conflicts.is_empty() && other.text.len() < merge.text.len() {
            return other;
        }
    }
    merge
}

impl Side<'_> {
    /// Drops the insertions that `other` makes too. Among identical lines, two diffs can place one differently.
    fn without_insertions_of(&self, other: &Self) -> Self {
        let other_added: HashSet<_> =
            other.hunks.iter().flat_map(|hunk| &other.lines[hunk.new.clone()]).collect();
        let differences = LazyCell::new(|| hunks(self.text, other.text));
        let is_own = |Hunk { old, new }: &&Hunk| {
            let inserted = &self.lines[new.clone()];
            if !old.is_empty() || !inserted.iter().any(|line| other_added.contains(line)) {
                return true;
            }
            // A line that `other` lacks can be found among identical ones nearby.
            let near = new.start.saturating_sub(inserted.len())..new.end + inserted.len() + 1;
            differences.iter().any(|it| {
                let reach = if it.new.is_empty() { &near } else { new };
                it.old.clone().any(|line| reach.contains(&line) && inserted.contains(&self.lines[line]))
            })
        };
        Self {
            text: self.text,
            lines: self.lines.clone(),
            hunks: self.hunks.iter().filter(is_own).cloned().collect(),
        }
    }
}

fn combine(base_lines: &Lines, ours: &Side, theirs: &Side) -> TextMerge {
    let mut edits = Vec::new();
    for (side, is_ours) in [(ours, true), (theirs, false)] {
        edits.extend(side.hunks.iter().map(|hunk| Edit {
            old: hunk.old.clone(),
            new: &side.lines[hunk.new.clone()],
            is_ours,
        }));
    }
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));

    let mut merged: Vec<&[u8]> = Vec::new();
    let mut conflicts = Vec::new();
    let mut base_at = 0;
    let mut our_at = 0;
    for group in groups(&edits) {
        let span = span_of(group);
        merged.extend(&base_lines[base_at..span.start]);
        our_at += span.start - base_at;
        let [our_side, their_side] = [true, false].map(|is_ours| applied(base_lines, &span, group, is_ours));
        let winner = match group {
            [only] => Some(only.is_ours),
            _ if our_side == their_side => Some(true),
            [one, other] if one.includes(other) => Some(one.is_ours),
            [one, other] if other.includes(one) => Some(other.is_ours),
            _ => None,
        };
        if winner.is_none() {
            conflicts.push(LineConflict {
                line: our_at + 1,
                ours: our_side.concat(),
                theirs: their_side.concat(),
            });
        }
        our_at += our_side.len();
        merged.extend(if winner == Some(false) { their_side } else { our_side });
        base_at = span.end;
    }
    merged.extend(&base_lines[base_at..]);
    TextMerge { text: joined(&merged), conflicts }
}

/// Splits the edits, which are in order, into runs that cannot be applied one by one.
fn groups<'a>(edits: &'a [Edit<'a>]) -> Vec<&'a [Edit<'a>]> {
    let mut groups = Vec::new();
    let mut start = 0;
    for (index, edit) in edits.iter().enumerate().skip(1) {
        if !edits[start..index]
            .iter()
            .any(|earlier| earlier.is_ours != edit.is_ours && earlier.collides_with(edit))
        {
            groups.push(&edits[start..index]);
            start = index;
        }
    }
    groups.extend((start < edits.len()).then(|| &edits[start..]));
    groups
}

fn span_of(group: &[Edit]) -> Range<usize> {
    group[0].old.start..group.iter().map(|edit| edit.old.end).max().unwrap_or_default()
}

/// Returns the lines of `span` as one side has them.
fn applied<'a>(base: &Lines<'a>, span: &Range<usize>, group: &[Edit<'a>], is_ours: bool) -> Vec<&'a [u8]> {
    let mut side = Vec::new();
    let mut at = span.start;
    for edit in group.iter().filter(|edit| edit.is_ours == is_ours) {
        side.extend(&base[at..edit.old.start]);
        side.extend(edit.new);
        at = edit.old.end;
    }
    side.extend(&base[at..span.end]);
    side
}

/// Joins lines. One side's last line may lack a line ending, and be followed by the other side's lines.
fn joined(lines: &Lines) -> Vec<u8> {
    let ending: &[u8] = if lines.iter().any(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
    let mut text = Vec::new();
    for line in lines {
        if text.last().is_some_and(|byte| *byte != b'\n') {
            text.extend(ending);
        }
        text.extend(*line);
    }
    text
}

impl Edit<'_> {
    fn collides_with(&self, later: &Self) -> bool {
        let overlaps = later.old.start < self.old.end;
        let touches = later.old.start == self.old.end;
        overlaps || (touches && (self.may_be_part_of(later) || later.may_be_part_of(self)))
    }

    /// Whether this is an insertion, and the edit beside it may hold the same lines, perhaps altered.
    fn may_be_part_of(&self, neighbour: &Self) -> bool {
        self.old.is_empty() && (neighbour.new.len() > neighbour.old.len() || neighbour.includes(self))
    }

    /// Whether this makes the other edit too, with more before or after it.
    fn includes(&self, other: &Self) -> bool {
        let covers = self.old.start <= other.old.start && other.old.end <= self.old.end;
        if other.new.is_empty() {
            return covers && self.new.is_empty();
        }
        covers
            && ((self.old.start == other.old.start && self.new.starts_with(other.new))
                || (self.old.end == other.old.end && self.new.ends_with(other.new)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn merged(base: &str, ours: &str, theirs: &str) -> (String, usize) {
        let text = |letters: &str| letters.bytes().flat_map(|letter| [letter, b'\n']).collect::<Vec<_>>();
        let merge = merge(&text(base), &text(ours), &text(theirs));
        (String::from_utf8(merge.text).unwrap().replace('\n', ""), merge.conflicts.len())
    }

    #[test]
    fn changes_to_neighbouring_lines_are_both_kept() {
        for (ours, theirs, expected) in [
            ("aXcd", "abYd", "aXYd"),
            ("acd", "abYd", "aYd"),
            ("aXcd", "abYcd", "aXYcd"),
            ("aXbcd", "acd", "aXcd"),
        ] {
            assert_eq!(merged("abcd", ours, theirs), (expected.to_owned(), 0));
            assert_eq!(merged("abcd", theirs, ours), (expected.to_owned(), 0));
        }
    }

    #[test]
    fn a_change_that_both_sides_have_is_made_once() {
        for (base, more, less) in [
            ("abcd", "aXYd", "aXcd"),
            ("abcd", "abXYd", "abXcd"),
            ("abcd", "abXYcd", "abXcd"),
            ("abcd", "ad", "acd"),
            ("a}b", "Y}X}b", "a}X}b"),
            ("a}", "aZXY}VW", "a}XY}VW"),
        ] {
            assert_eq!(merged(base, more, less), (more.to_owned(), 0));
            assert_eq!(merged(base, less, more), (more.to_owned(), 0));
        }
    }

    #[test]
    fn different_changes_to_one_place_conflict_and_ours_is_kept() {
        for (ours, theirs) in [("aXcd", "aYcd"), ("abXcd", "abYcd"), ("aXYd", "acd"), ("abXYd", "abZcd")] {
            assert_eq!(merged("abcd", ours, theirs), (ours.to_owned(), 1));
            assert_eq!(merged("abcd", theirs, ours), (theirs.to_owned(), 1));
        }
    }

    #[test]
    fn a_last_line_without_an_ending_is_not_run_into_the_next() {
        assert_eq!(merge(b"a\r\nb\r\n", b"a\r\nX", b"a\r\nb\r\nc\r\n").text, b"a\r\nX\r\nc\r\n");
    }
}
