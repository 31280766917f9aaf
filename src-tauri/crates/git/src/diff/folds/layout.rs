//! Folds lines whose layout alone has changed.

use std::{collections::HashSet, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{
    changed_text::{ChangedText, FoldKind, MIN_PARTIAL_LINES, SideText},
    prose,
    syntax::{Syntax, language},
    tokens::{self, LineTokens},
};
use crate::{diff::runs::split_ending, lines::Hunk};

/// A diff can match a stray line in the middle of rewrapped code, so this many hunks are also tried as one.
const MAX_JOINED_HUNKS: usize = 4;
/// In a longer hunk, no parts are looked for.
const MAX_ALIGNED_LINES: usize = 4000;

pub fn fold(text: &mut ChangedText) {
    let ChangedText { old, new, hunks } = &*text;
    let is_worth_reading = hunks.iter().any(|hunk| {
        is_alike(&old.lines[hunk.old.clone()], &new.lines[hunk.new.clone()]) || shares_lines(text, hunk)
    });
    if !is_worth_reading || language(old.path) != language(new.path) || endings(old) != endings(new) {
        return;
    }
    let (Some(old_tokens), Some(new_tokens)) = (tokenize(old), tokenize(new)) else { return };
    let is_layout = |hunk: &Hunk| {
        old_tokens[hunk.old.clone()].iter().flatten().eq(new_tokens[hunk.new.clone()].iter().flatten())
    };

    let mut found = Vec::new();
    let mut rest = hunks.as_slice();
    while let [first, ..] = rest {
        let up_to =
            |last: &Hunk| Hunk { old: first.old.start..last.old.end, new: first.new.start..last.new.end };
        let nearby = rest.iter().take(MAX_JOINED_HUNKS).map(up_to);
        let whole = nearby.enumerate().find(|(_, joined)| is_layout(joined));
        rest = &rest[whole.as_ref().map_or(1, |(index, _)| index + 1)..];
        match whole {
            Some((_, joined)) => found.push(joined),
            None => found.extend(same_lines(first, &old_tokens, &new_tokens)),
        }
    }
    found.into_iter().for_each(|hunk| text.fold(hunk, &FoldKind::Layout));
}

fn tokenize<'a>(side: &SideText<'a>) -> Option<LineTokens<'a>> {
    // Some languages end a line, and so a comment, at a carriage return.
    if side.lines.iter().any(|line| split_ending(line).0.contains(&b'\r')) {
        return None;
    }
    match Syntax::of(side.path) {
        Some(syntax) => tokens::tokenize(syntax, side.text),
        None => prose::tokenize(side.path, &side.lines),
    }
}

/// Returns whether any line ends in CRLF, and whether any ends in a bare LF.
fn endings(side: &SideText) -> (bool, bool) {
    let ended = || side.lines.iter().filter(|line| line.ends_with(b"\n"));
    (ended().any(|line| line.ends_with(b"\r\n")), ended().any(|line| !line.ends_with(b"\r\n")))
}

/// A quick test that spares most files from being tokenized: the same letters and digits, in the same order.
fn is_alike(old: &[&[u8]], new: &[&[u8]]) -> bool {
    let letters = |lines: &[&[u8]]| -> Vec<u8> {
        lines.iter().flat_map(|line| line.iter().copied().filter(u8::is_ascii_alphanumeric)).collect()
    };
    letters(old) == letters(new)
}

fn shares_lines(text: &ChangedText, hunk: &Hunk) -> bool {
    let old: HashSet<_> = text.old.lines[hunk.old.clone()].iter().map(|line| line.trim_ascii()).collect();
    text.new.lines[hunk.new.clone()].iter().any(|line| old.contains(line.trim_ascii()))
}

/// Returns the parts of a hunk that have the same tokens line by line, such as a block that was put inside an `if`.
fn same_lines(hunk: &Hunk, old: &LineTokens, new: &LineTokens) -> Vec<Hunk> {
    if hunk.old.len() + hunk.new.len() > MAX_ALIGNED_LINES {
        return Vec::new();
    }
    let from = |start: usize, range: Range<usize>| start + range.start..start + range.end;
    capture_diff_slices(Algorithm::Patience, &old[hunk.old.clone()], &new[hunk.new.clone()])
        .into_iter()
        .filter(|op| op.tag() == DiffTag::Equal && op.old_range().len() >= MIN_PARTIAL_LINES)
        .map(|op| Hunk {
            old: from(hunk.old.start, op.old_range()),
            new: from(hunk.new.start, op.new_range()),
        })
        .collect()
}
