//! The edits to running text: mentions, quick actions, bare addresses, and characters that some provider gives a
//! meaning.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Edit, code_span, entity, is_line_start};
use crate::regexes;

/// Adds the edits for one piece of text, which the parser has read as `decoded`. Returns the offset up to which the
/// source is dealt with: an address or a name can go on past the piece.
pub fn edit(source: &str, range: Range<usize>, decoded: &str, in_link: bool, edits: &mut Vec<Edit>) -> usize {
    if decoded == "@" && source[range.clone()].starts_with('&') {
        edits.push(Edit(range.clone(), "@".to_owned()));
        return range.end;
    }
    let mut at = range.start;
    while let Some(character) = source.get(at..range.end).and_then(|rest| rest.chars().next()) {
        let (before, rest) = source.split_at(at);
        let after = &rest[character.len_utf8()..];
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        let with_escape = at - usize::from(is_escaped);
        let mut end = at + character.len_utf8();
        match character {
            _ if let Some(address) = bare_address(before, rest).filter(|_| !in_link) => {
                end = at + address.len();
                edits.extend(bracketed(address, &source[end..]).map(|text| Edit(at..end, text)));
            }
            '@' if is_mention(before, after) => {
                let is_name = |c: char| c.is_alphanumeric() || "_./@-".contains(c);
                let name =
                    rest[..rest.find(|c| !is_name(c)).unwrap_or(rest.len())].trim_end_matches(['.', '_']);
                end = at + name.len();
                // Next to another backtick, ours would be read as part of a longer run.
                let space = |is_needed| if is_needed { " " } else { "" };
                let left = space(source[..with_escape].ends_with('`'));
                let right = space(source[end..].starts_with('`'));
                edits.push(Edit(with_escape..end, format!("{left}{}{right}", code_span(name))));
            }
            '(' | '[' if is_escaped => edits.push(Edit(with_escape..end, entity(character as u8))),
            '(' if before.ends_with(']') => edits.push(Edit(at..end, entity(b'('))),
            '[' if before.ends_with(['!', '[']) || after.starts_with(['[', '^']) => {
                edits.push(Edit(at..end, entity(b'[')));
            }
            _ if !is_escaped && needs_escape(character, after, || is_line_start(source, at)) => {
                edits.push(Edit::insert(at, "\\"));
            }
            _ => {}
        }
        at = end;
    }
    at
}

fn needs_escape(character: char, after: &str, is_line_start: impl Fn() -> bool) -> bool {
    match character {
        '`' | '$' => true,
        '<' => after.starts_with(|c: char| c.is_alphabetic() || "/!?".contains(c)),
        // GitLab's quick actions and includes, and Gitea's definition lists.
        '/' => is_line_start(),
        ':' => after.starts_with([' ', '\t', ':']) && is_line_start(),
        _ => false,
    }
}

/// Whether an `@` could be a mention. The only one in the middle of a word, as in an e-mail address, is none.
fn is_mention(before: &str, after: &str) -> bool {
    let word_before = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let word_after = after.split(char::is_whitespace).next().unwrap_or_default();
    let is_inside_word = word_before.ends_with(|c: char| c.is_ascii_alphanumeric())
        && !word_before.contains(['@', '#', '!', '%', '&'])
        && !word_after.contains('@');
    !word_after.is_empty() && !is_inside_word
}

/// Returns the address that `rest` starts with, as far as a provider would link it.
fn bare_address<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| regexes::compile(r"^(?i:[a-z][a-z0-9+.-]{1,20}://|www\.)[^\s<>`]+"));
    if !rest.starts_with(|c: char| c.is_ascii_alphabetic())
        || before.ends_with(|c: char| c.is_ascii_alphabetic())
    {
        return None;
    }
    let mut address = ADDRESS.find(rest)?.as_str();
    loop {
        address =
            address.trim_end_matches(['.', ',', ':', ';', '!', '?', '*', '_', '~', '"', '\'', '|', '\\']);
        let is_unbalanced = |open, close| {
            address.ends_with(close) && address.matches(close).count() > address.matches(open).count()
        };
        if !is_unbalanced('(', ')') && !is_unbalanced('[', ']') {
            return Some(address);
        }
        address = &address[..address.len() - 1];
    }
}

/// Returns an address in angle brackets, if a provider might otherwise end it elsewhere or act on a part of it.
fn bracketed(address: &str, after: &str) -> Option<String> {
    let rest_of_word = after.split(char::is_whitespace).next().unwrap_or_default();
    if !address.contains(['@', '$', '[', ']', '\\', '|', '*'])
        && !address.contains("&#")
        && !address.contains("&commat;")
        && !rest_of_word.contains(['`', '<', '>', '\\'])
    {
        return None;
    }
    Some(if address.to_lowercase().starts_with("www.") { code_span(address) } else { format!("<{address}>") })
}
