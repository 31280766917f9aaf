//! The owner's edits of a text.

use std::ops::Range;

use countersign_model::file::Side;

use super::{hunks, lines};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Returns `new` without the run of changed lines that has this line, counted from 0. `None` if it is unchanged.
pub fn without_hunk(old: &[u8], new: &[u8], side: Side, line: usize) -> Option<Vec<u8>> {
    let hunk = hunks(old, new)
        .into_iter()
        .find(|hunk| if side == Side::Old { &hunk.old } else { &hunk.new }.contains(&line))?;
    let mut result = lines(new);
    result.splice(hunk.new, lines(old)[hunk.old].iter().copied());
    Some(result.concat())
}

/// Returns `text` with `typed` in place of some lines, counted from 0. The new lines end as those did, and no text
/// deletes them. `None` if the text has no such lines.
pub fn with_lines(text: &str, range: Range<usize>, typed: &str) -> Option<String> {
    let all: Vec<_> = text.split_inclusive('\n').collect();
    let replaced = all.get(range.clone()).filter(|replaced| !replaced.is_empty())?;
    // The last line may have no ending to go by.
    let model = all[..=range.start].iter().rfind(|line| line.ends_with('\n'));
    let ending = if model.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let mut new = typed.replace("\r\n", "\n").replace('\n', ending);
    if !new.is_empty() && replaced[replaced.len() - 1].ends_with('\n') {
        new += ending;
    }
    Some([all[..range.start].concat(), new, all[range.end..].concat()].concat())
}

/// Returns `saved` with the line endings and the byte order mark of `model`, so that an editor's habits change no
/// line. Where `model` mixes its endings, they stay as they were saved.
pub fn saved_like(model: &str, saved: &str) -> String {
    let mark = if model.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let saved = saved.strip_prefix(BYTE_ORDER_MARK).unwrap_or(saved);
    let body = match model.matches("\r\n").count() {
        0 => saved.replace("\r\n", "\n"),
        ended if ended == model.matches('\n').count() => saved.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => saved.to_owned(),
    };
    format!("{mark}{body}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_lines_end_as_the_files_own_do() {
        assert_eq!(with_lines("a\r\nb\r\nc", 1..2, "x\ny").unwrap(), "a\r\nx\r\ny\r\nc");
        assert_eq!(with_lines("a\r\nb", 1..2, "x\ny").unwrap(), "a\r\nx\r\ny");
        assert_eq!(with_lines("a\nb\nc\n", 0..2, "").unwrap(), "c\n");
        assert_eq!(with_lines("a\n", 1..2, "x"), None);
    }

    #[test]
    fn a_saved_file_takes_the_endings_and_the_mark_of_the_one_that_it_replaces() {
        assert_eq!(saved_like("a\nb\n", "\u{feff}a\r\nc\r\n"), "a\nc\n");
        assert_eq!(saved_like("\u{feff}a\r\nb\r\n", "a\nc\r\n"), "\u{feff}a\r\nc\r\n");
        assert_eq!(saved_like("a\r\nb\n", "a\r\nc\n"), "a\r\nc\n");
    }

    #[test]
    fn one_hunk_is_dropped_from_either_side() {
        let dropped = |side, line| without_hunk(b"a\nb\nc\nd\n", b"x\nb\nd\ne", side, line);
        assert_eq!(dropped(Side::New, 0).unwrap(), b"a\nb\nd\ne");
        assert_eq!(dropped(Side::Old, 2).unwrap(), b"x\nb\nc\nd\ne");
        assert_eq!(dropped(Side::New, 3).unwrap(), b"x\nb\nd\n");
        assert_eq!(dropped(Side::New, 1), None);
    }
}
