//! Folds the lines on which nothing changes but a replacement that is made many times, such as a rename.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use countersign_model::file;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use specta::Type;

use super::{
    changed_text::{ChangedText, FoldKind, MAX_LINE_BYTES, is_word_byte, split_indent},
    syntax::{is_prose, language},
};
use crate::{diff::content::for_window, lines::Hunk};

/// On how many lines a replacement must be made to count as mechanical.
const MIN_LINES: usize = 4;
/// Fewer lines than this are read more easily than a fold in the middle of their hunk.
const MIN_PARTIAL_LINES: usize = 6;
const MAX_REPLACED_BYTES: usize = 160;
/// `true` in one place has nothing to do with `true` in another, so these count only with the name before them.
const VALUES: &str = "true false null none nil undefined and or not";

#[derive(Debug, Serialize, Type)]
pub struct Replacement {
    pub from: String,
    pub to: String,
    pub in_strings: bool,
    /// Each file that it is made in. The first one's line is never folded, and stands as the example.
    pub places: Vec<ReplacementPlace>,
}

#[derive(Debug, Serialize, Type)]
pub struct ReplacementPlace {
    pub file: u32,
    /// The file's first line with the replacement, on the new side.
    pub line: u32,
    pub count: u32,
}

/// The text that a line loses at one spot, and the text that it gains there. A careless rename also hits an address in
/// a string, or a column in SQL, so those are other edits than the one in the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Edit<'a> {
    from: &'a [u8],
    to: &'a [u8],
    language: &'a str,
    in_string: bool,
}

/// A removed line, and the added line that may be an edit of it.
struct Pair<'a> {
    file: usize,
    old: usize,
    new: usize,
    /// Whether its hunk has no other lines than such pairs.
    is_in_even_hunk: bool,
    hunk: usize,
    edits: Vec<Edit<'a>>,
}

pub fn fold(texts: &mut [ChangedText]) -> Vec<Replacement> {
    let languages: Vec<_> = texts.iter().map(|text| language(text.new.path)).collect();
    let mut pairs: Vec<_> =
        texts.iter().enumerate().flat_map(|(file, text)| pairs_of(file, text, &languages[file])).collect();
    let mut line_counts = HashMap::<Edit, usize>::new();
    for edit in pairs.iter().flat_map(|pair| BTreeSet::from_iter(&pair.edits)) {
        *line_counts.entry(*edit).or_default() += 1;
    }
    let is_repeated = |edit: &Edit| line_counts.get(edit).is_some_and(|lines| *lines >= MIN_LINES);
    // A hunk of uneven sides is paired from both ends, so a line can be in two pairs. Only one of them counts.
    let mut last = None;
    pairs.retain(|pair| {
        let follows =
            last.is_none_or(|(file, old, new)| pair.file > file || (pair.old > old && pair.new > new));
        let counts = follows && pair.edits.iter().all(is_repeated);
        last = if counts { Some((pair.file, pair.old, pair.new)) } else { last };
        counts
    });

    let mut replacements: Vec<Replacement> = Vec::new();
    let mut indexes = HashMap::new();
    let mut foldable = Vec::new();
    for pair in &pairs {
        let known = replacements.len();
        let mut used = BTreeSet::new();
        for edit @ Edit { from, to, in_string, .. } in &pair.edits {
            let index = *indexes.entry(*edit).or_insert(replacements.len());
            if index == replacements.len() {
                replacements.push(Replacement {
                    from: for_window(from),
                    to: for_window(to),
                    in_strings: *in_string,
                    places: Vec::new(),
                });
            }
            replacements[index].count_at(pair);
            used.insert(file::count(index));
        }
        let is_example = replacements.len() > known;
        foldable
            .extend((!is_example).then(|| (pair, FoldKind::Replaced { replacements: Vec::from_iter(used) })));
    }

    let is_next = |one: &Pair, next: &Pair| {
        (one.file, one.hunk, one.old + 1, one.new + 1) == (next.file, next.hunk, next.old, next.new)
    };
    for run in foldable.chunk_by(|(one, _), (next, _)| is_next(one, next)) {
        let first = run[0].0;
        let text = &mut texts[first.file];
        let is_whole_hunk = first.is_in_even_hunk && text.hunks[first.hunk].new.len() == run.len();
        if is_whole_hunk || run.len() >= MIN_PARTIAL_LINES {
            for (pair, kind) in run {
                text.fold(Hunk { old: pair.old..pair.old + 1, new: pair.new..pair.new + 1 }, kind);
            }
        }
    }
    replacements
}

impl Replacement {
    fn count_at(&mut self, pair: &Pair) {
        let file = file::count(pair.file);
        match self.places.last_mut() {
            Some(place) if place.file == file => place.count += 1,
            _ => self.places.push(ReplacementPlace { file, line: file::count(pair.new + 1), count: 1 }),
        }
    }
}

/// Pairs the lines of each hunk by their position: from the top, and also from the bottom if its sides are uneven.
fn pairs_of<'a>(file: usize, text: &ChangedText<'a>, language: &'a str) -> Vec<Pair<'a>> {
    let has_strings = !is_prose(text.new.path);
    let mut pairs = Vec::new();
    for (index, hunk) in text.hunks.iter().enumerate() {
        let is_even = hunk.old.len() == hunk.new.len();
        let shorter = hunk.old.len().min(hunk.new.len());
        let from_top = hunk.old.clone().zip(hunk.new.clone());
        let from_bottom = (hunk.old.end - shorter..hunk.old.end).zip(hunk.new.end - shorter..hunk.new.end);
        for (old, new) in from_top.chain(from_bottom.filter(|_| !is_even)) {
            if text.old.is_open(old)
                && text.new.is_open(new)
                && let Some(edits) = edits(text.old.lines[old], text.new.lines[new], language, has_strings)
            {
                pairs.push(Pair { file, old, new, is_in_even_hunk: is_even, hunk: index, edits });
            }
        }
    }
    pairs
}

/// Returns the edits that turn one line into the other, if each could be a replacement, and none is left undone
/// elsewhere on the line.
fn edits<'a>(old: &'a [u8], new: &'a [u8], language: &'a str, has_strings: bool) -> Option<Vec<Edit<'a>>> {
    if old.len().max(new.len()) > MAX_LINE_BYTES || split_indent(old).0 != split_indent(new).0 {
        return None;
    }
    let (old_words, new_words) = (words(old), words(new));
    let mut spots: Vec<Hunk> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let mut spot =
            Hunk { old: old_at..old_at + op.old_range().len(), new: new_at..new_at + op.new_range().len() };
        (old_at, new_at) = (spot.old.end, spot.new.end);
        if op.tag() == DiffTag::Equal {
            continue;
        }
        // An edit without a name in it, such as of a number or an operator, takes in the text back to a name.
        let floor = spots.last().map_or(0, |last| last.old.end);
        while spot.old.start > floor && !old_words[spot.old.clone()].iter().any(|word| is_name(word)) {
            spot = Hunk { old: spot.old.start - 1..spot.old.end, new: spot.new.start - 1..spot.new.end };
        }
        match spots.last_mut() {
            Some(last) if last.old.end == spot.old.start => {
                (last.old.end, last.new.end) = (spot.old.end, spot.new.end)
            }
            _ => spots.push(spot),
        }
    }

    let mut edits = Vec::new();
    for spot in &spots {
        let from = &old_words[spot.old.clone()];
        let edit = Edit {
            from: slice(old, &old_words, &spot.old),
            to: slice(new, &new_words, &spot.new),
            language,
            in_string: has_strings && ends_in_string(slice(old, &old_words, &(0..spot.old.end))),
        };
        let letters =
            |text: &[u8]| Vec::from_iter(text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
        if !from.iter().any(|word| is_name(word))
            || edit.from.len().max(edit.to.len()) > MAX_REPLACED_BYTES
            || letters(edit.from) == letters(edit.to)
        {
            return None;
        }
        let is_left_undone = old_words.windows(from.len()).enumerate().any(|(at, window)| {
            window == from && spots.iter().all(|spot| at + from.len() <= spot.old.start || at >= spot.old.end)
        });
        if is_left_undone {
            return None;
        }
        edits.push(edit);
    }
    (!edits.is_empty()).then_some(edits)
}

/// Whether the start of a line leaves a quote open.
fn ends_in_string(start: &[u8]) -> bool {
    let mut open = None;
    let mut bytes = start.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' | b'\'' | b'`' if open.is_none_or(|quote| quote == byte) => open = open.xor(Some(byte)),
            _ => {}
        }
    }
    open.is_some()
}

/// Splits a line into its words, and each other byte by itself.
fn words(line: &[u8]) -> Vec<&[u8]> {
    line.chunk_by(|one, next| is_word_byte(one) && is_word_byte(next)).collect()
}

fn is_name(word: &[u8]) -> bool {
    word.first().is_some_and(|first| is_word_byte(first) && !first.is_ascii_digit())
        && !VALUES.split(' ').any(|value| value.as_bytes().eq_ignore_ascii_case(word))
}

/// Returns the part of a line that a range of its words covers.
fn slice<'a>(line: &'a [u8], words: &[&[u8]], range: &Range<usize>) -> &'a [u8] {
    let offset = |count: usize| words[..count].iter().map(|word| word.len()).sum::<usize>();
    &line[offset(range.start)..offset(range.end)]
}
