//! Which words of a line have changed.

use std::sync::LazyLock;

use countersign_model::regexes;
use regex::Regex;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use specta::Type;

/// Lines that share less than this are different lines, and marks in them would be noise.
const MIN_SIMILARITY: f32 = 0.35;

/// A piece of a line. Pieces travel as text, since Rust's offsets are not JavaScript's.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Span {
    pub text: String,
    pub changed: bool,
}

pub(super) struct WordDiff {
    pub similarity: f32,
    pub old: Vec<Span>,
    pub new: Vec<Span>,
}

/// Compares two lines word by word. Returns `None` if one does not read as an edit of the other.
pub(super) fn word_diff(old: &str, new: &str) -> Option<WordDiff> {
    let (old, new) = (words(old), words(new));
    let ops = capture_diff_slices(Algorithm::Myers, &old, &new);
    let weight = |words: &[&str]| words.iter().map(|word| word.trim().len()).sum::<usize>();
    let mut diff = WordDiff { similarity: 0.0, old: Vec::new(), new: Vec::new() };
    let mut shared = 0;
    for (index, op) in ops.iter().enumerate() {
        let (before, after) = (&old[op.old_range()], &new[op.new_range()]);
        let same = op.tag() == DiffTag::Equal;
        // A space or a dot that two changes happen to share would split one mark into fragments.
        let is_filler = index > 0 && index + 1 < ops.len() && weight(before) <= 1;
        shared += if same { weight(before) } else { 0 };
        extend(&mut diff.old, before, !same || is_filler);
        extend(&mut diff.new, after, !same || is_filler);
    }
    diff.similarity = (2 * shared + 1) as f32 / (weight(&old) + weight(&new) + 1) as f32;
    (diff.similarity >= MIN_SIMILARITY).then_some(diff)
}

fn words(line: &str) -> Vec<&str> {
    // Scripts that are written without spaces go by the character.
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| regexes::compile(r"[\w--\p{Han}\p{Hiragana}\p{Katakana}]+|(?s:.)\p{M}*"));
    WORD.find_iter(line).map(|word| word.as_str()).collect()
}

fn extend(spans: &mut Vec<Span>, words: &[&str], changed: bool) {
    match spans.last_mut() {
        _ if words.is_empty() => {}
        Some(last) if last.changed == changed => last.text += &words.concat(),
        _ => spans.push(Span { text: words.concat(), changed }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(old: &str, new: &str) -> Option<Vec<String>> {
        Some(word_diff(old, new)?.new.into_iter().filter(|span| span.changed).map(|span| span.text).collect())
    }

    #[test]
    fn only_the_changed_words_are_marked() {
        assert_eq!(
            changed("let key = Key::random();", "let key = Key::for_order();").unwrap(),
            ["for_order"]
        );
        assert_eq!(changed("return total(a.b);", "return total(c.d);").unwrap(), ["c.d"]);
        assert_eq!(changed("  pay();", "    pay();").unwrap(), ["  "]);
        assert_eq!(changed("支払いは三回まで", "支払いは五回まで").unwrap(), ["五"]);
    }

    #[test]
    fn unrelated_lines_have_no_marks() {
        assert_eq!(changed("let total = price * count;", "warn!(\"the gateway is slow\");"), None);
    }
}
