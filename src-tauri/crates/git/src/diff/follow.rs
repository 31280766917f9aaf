//! Tracks a range of lines from one text to a later one.

use std::ops::Range;

use similar::DiffTag;

use crate::lines::line_diff;

/// Returns the range of `new` that replaces `lines` of `old`, and whether those lines are unchanged. Lines
/// count from 0. The range is empty if they were deleted.
pub fn follow(old: &[u8], new: &[u8], lines: Range<usize>) -> (Range<usize>, bool) {
    let diff = line_diff(old, new);
    let mut range = 0..0;
    let mut unchanged = false;
    for op in diff.ops() {
        let (from, to) = (op.old_range(), op.new_range());
        let equal = op.tag() == DiffTag::Equal;
        if from.contains(&lines.start) {
            range.start = if equal { to.start + (lines.start - from.start) } else { to.start };
            unchanged = equal && lines.end <= from.end;
        }
        if from.contains(&lines.end.saturating_sub(1)) {
            range.end = if equal { to.start + (lines.end - from.start) } else { to.end };
        }
    }
    (range, unchanged)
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
