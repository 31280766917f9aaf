//! Where lines of one text are in a later one.

use std::ops::Range;

use similar::DiffTag;

use super::content::line_diff;

/// Lines count from 0. Returns what stands in their place, and whether that is the same lines still.
/// Lines that are gone have an empty place.
pub fn follow(old: &[u8], new: &[u8], lines: Range<usize>) -> (Range<usize>, bool) {
    let diff = line_diff(old, new);
    let (mut place, mut same) = (0..0, false);
    for op in diff.ops() {
        let (from, to, equal) = (op.old_range(), op.new_range(), op.tag() == DiffTag::Equal);
        if from.contains(&lines.start) {
            place.start = if equal { to.start + (lines.start - from.start) } else { to.start };
            same = equal && lines.end <= from.end;
        }
        if from.contains(&lines.end.saturating_sub(1)) {
            place.end = if equal { to.start + (lines.end - from.start) } else { to.end };
        }
    }
    (place, same)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_move_with_their_text_and_any_edit_among_them_shows() {
        let followed = |new: &str| follow(b"a\nb\nc\nd\n", new.as_bytes(), 1..3);
        assert_eq!(followed("a\nb\nc\nd\n"), (1..3, true));
        assert_eq!(followed("x\ny\na\nb\nc\n"), (3..5, true));
        assert_eq!(followed("a\nb\nx\nc\nd\n"), (1..4, false));
        assert_eq!(followed("a\nB\nc\nd\n"), (1..3, false));
        assert_eq!(followed("a\nd\n"), (1..1, false));
        assert_eq!(followed(""), (0..0, false));
    }
}
