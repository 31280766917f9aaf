//! Finds Unicode characters that reorder text or are invisible.

/// Describes the first character that reorders text or is invisible. Emoji and many scripts need joiners,
/// marks and selectors, so those count only where no such character is next to them.
pub(super) fn find_hidden(line: &str) -> Option<String> {
    if line.is_ascii() {
        return None;
    }
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_tag = |c| matches!(c, '\u{e0000}'..='\u{e007f}');
    let is_invisible = |c| {
        is_tag(c)
            || matches!(c, '\u{ad}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{2028}' | '\u{2029}')
            || matches!(c, '\u{2060}'..='\u{2064}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}')
    };
    let is_shaping = |c| {
        matches!(c, '\u{34f}' | '\u{61c}' | '\u{200b}'..='\u{200f}')
            || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
    };
    let all: Vec<char> = line.chars().collect();
    let is_shaped =
        |at: usize| all.get(at).is_some_and(|&c| !c.is_ascii() && !is_shaping(c) && !is_invisible(c));
    // The flags of England, Scotland and Wales are a black flag and six tags.
    let in_flag = |at: usize| all[..at].iter().rev().take(6).find(|c| !is_tag(**c)) == Some(&'\u{1f3f4}');
    let (_, &found) = all.iter().enumerate().find(|&(at, &c)| {
        reorders(c)
            || (is_invisible(c) && !(is_tag(c) && in_flag(at)))
            || (is_shaping(c) && !is_shaped(at.wrapping_sub(1)) && !is_shaped(at + 1))
    })?;
    let effect = if reorders(found) { "makes text read in another order" } else { "is invisible" };
    Some(format!("U+{:04X}, which {effect}", u32::from(found)))
}
