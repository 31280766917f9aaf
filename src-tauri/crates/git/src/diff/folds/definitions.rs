//! Tells a definition from a statement by the look of its first line, in any language.
//!
//! A function means the same wherever in its file it stands. A statement does not, so its move must be read.

use countersign_model::text::is_one_of;

use super::changed_text::{has_words, is_word_byte, split_indent};

const DEFINING: &str = "def class fn func function impl struct enum union trait interface type mod module namespace \
                        macro_rules describe it test";
const MODIFIERS: &str = "pub crate super export default async unsafe extern const static public private protected \
                         abstract final override";
const CONTROL: &str = "if else for while do switch case match loop try catch finally with return let var await go defer \
                       select";

fn is_definition(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let mut words = line.split(|byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
    let first =
        words.find(|word| !is_one_of(MODIFIERS, word)).filter(|_| line.first().is_some_and(is_word_byte));
    // A method has no keyword, but is the only other thing whose brackets are followed by a block.
    let is_method = || line.ends_with(b"{") && line.contains(&b'(') && !line.contains(&b'=');
    first.is_some_and(|word| is_one_of(DEFINING, word) || (!is_one_of(CONTROL, word) && is_method()))
}

/// Returns the first definition that is among the outermost lines of a block.
pub fn first_definition<'a>(lines: &[&'a [u8]]) -> Option<&'a [u8]> {
    let worded = || lines.iter().copied().filter(|line| has_words(line));
    let outermost = worded().map(|line| split_indent(line).0.len()).min()?;
    worded().find(|line| split_indent(line).0.len() == outermost && is_definition(line))
}

/// Whether a line is a decorator or an attribute, which applies to whatever follows it.
pub fn is_decorator(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'@', ..] | [b'#', b'[', ..])
}
