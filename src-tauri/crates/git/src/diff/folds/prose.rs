//! Reduces Markdown and reStructuredText to tokens, so that two wrappings of a paragraph give the same ones.

use super::{
    changed_text::{has_words, is_word_byte, split_indent},
    syntax::extension,
    tokens::{LineTokens, Token},
};
use crate::diff::runs::split_ending;

/// Returns `None` for a file of another kind.
pub fn tokenize<'a>(path: &str, lines: &[&'a [u8]]) -> Option<LineTokens<'a>> {
    // Indented text is code, except that a Markdown list indents its items a little.
    let max_indent = match extension(path).as_str() {
        "md" | "markdown" => 3,
        "rst" => 0,
        _ => return None,
    };
    let mut fence: Option<&[u8]> = None;
    let mut paragraph_started = false;
    let tokens = lines.iter().enumerate().map(|(index, &line)| {
        let (indent, rest) = split_indent(line);
        let text = split_ending(rest).0;
        let was_fenced = fence.is_some();
        fence = match fence {
            Some(b"<") => fence.filter(|_| !text.is_empty()),
            Some(open) => fence.filter(|_| !text.starts_with(open)),
            None if text.starts_with(b"```") || text.starts_with(b"~~~") => {
                Some(&text[..text.iter().take_while(|byte| **byte == text[0]).count()])
            }
            None if index == 0 && matches!(text, b"---" | b"+++") => Some(text),
            None => text.starts_with(b"<").then_some(b"<"),
        };

        let item = text.strip_prefix(b"- ").or(text.strip_prefix(b"* "));
        let words = item.unwrap_or(text);
        let is_plain =
            !was_fenced && fence.is_none() && indent.len() <= max_indent && !indent.contains(&b'\t');
        if !(is_plain && is_running_text(words)) {
            paragraph_started = false;
            return vec![Token::Verbatim(line)];
        }
        let start = (item.is_some() || !paragraph_started)
            .then(|| Token::Break(&line[..line.len() - rest.len() + text.len() - words.len()]));
        paragraph_started = true;
        start
            .into_iter()
            .chain(words.split(|byte| *byte == b' ').map(|word| Token::Word(b"", word)))
            .collect()
    });
    Some(tokens.collect())
}

/// Whether a line is a paragraph's, and not a heading, a table's row, a numbered item, a link's definition or one that
/// ends in a hard break.
fn is_running_text(text: &[u8]) -> bool {
    let first_word = text.split(|byte| *byte == b' ').next().unwrap_or_default();
    let is_number = matches!(first_word, [digits @ .., b'.' | b')'] if digits.iter().all(u8::is_ascii_digit));
    let is_definition = matches!(first_word, [.., b']', b':'] | [b':', .., b':']);
    text.first().is_some_and(|first| is_word_byte(first) || b"`(\"'[*:".contains(first))
        && has_words(first_word)
        && !is_number
        && !is_definition
        && !text.contains(&b'|')
        && !matches!(text.last(), Some(b' ' | b'\\'))
}
