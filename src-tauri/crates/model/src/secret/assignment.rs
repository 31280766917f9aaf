//! Detects a value assigned to a secret's name: in code, configuration, XML, a query or a command's option.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{Certainty, Hit, aws, name::NameRole, value};
use crate::regexes;

pub const ASSIGNED: &str = "a value under a secret's name";

const MAX_OPERATOR_BYTES: usize = 200;
/// How much of the text before a name is its context.
const CONTEXT_BYTES: usize = 160;
/// How much of a value is inspected. A longer one is classified by its start.
const MAX_INSPECTED_BYTES: usize = 256;

/// Matches what stands between a name and its value. A quoted value may follow more kinds of operator.
static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile_bytes(
        r#"(?x-u) \A (?:
             (?: \\*["'`] [\])]? )? [\ \t]*
             (?: (?: :?\ *[&A-Za-z\[][\w\[\]'?\ ]*? )? [:?.+|=!]*=>?   # An assignment, perhaps with a type
               | [:,(] | =\ *\( | \|\| | \?[?:] | or                            # A field, an argument or a fallback
               | ,\ *default\w*\ *[=:] | \.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|_?\|)?
               | [,\s]* ["']?[vV]alue["']?\ *[=:]                      # A pair of name and value
             ) \s* [brfu@]? \\*["'`]+
           | ["']? [\ \t]+ \\*["']                                     # A command
           | ["']? [\ \t]* (?: :- | [:?]*=>? | :(?:\ *[|>]-?\s+)? | \r?\n\ *value: ) [\ \t]*
           | (?: " | </key>\s*<string )? > \s* (?: <!\[CDATA\[ )?      # XML
           | [\ \t]+
           )"#,
    )
});

/// How a value is attached to its name.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Quoted,
    Bare,
    Element,
    /// The next word or the next item of a list, which need not belong to the name.
    Adjacent,
}

/// Returns a hit if the name at `name` is assigned a value that looks like a secret.
pub fn read(text: &[u8], name: Range<usize>) -> Option<Hit> {
    let rest = &text[name.end..];
    if !starts_value(rest) {
        return None;
    }
    let role = NameRole::of(&text[name.clone()])?;
    let operator = OPERATOR.find(&rest[..rest.len().min(MAX_OPERATOR_BYTES)])?.as_bytes();
    let start = name.end + operator.len();
    let quote = operator.last().copied().filter(is_quote);
    let at = start..start + value_length(&text[start..], quote)?;
    let candidate = &text[at.clone()];
    let before = &text[name.start.saturating_sub(CONTEXT_BYTES)..name.start];
    let name = &text[name];
    if aws::is_secret_key(name, candidate) {
        return Some(Hit::new(aws::SECRET_KEY, Certainty::Sure, at));
    }
    if role == NameRole::Login
        && operator.contains(&b'(')
        && let Some(password) = second_argument(text, at.end)
    {
        return value::could_be_password(&text[password.clone()])
            .then(|| Hit::new(ASSIGNED, Certainty::Likely, password));
    }
    let is_plain_word =
        || candidate.iter().all(u8::is_ascii_lowercase) && value::could_be_password(candidate);
    let is_secret = match (role, syntax(before, name, operator)) {
        (_, Syntax::Quoted) if role != NameRole::Login && value::has_random_symbols(candidate) => true,
        _ if value::is_reference(candidate) || is_address(candidate) => false,
        (_, Syntax::Bare | Syntax::Adjacent) if is_field(candidate) => false,
        (NameRole::Key, Syntax::Adjacent) => false,
        (NameRole::Key, _) => candidate.len() >= 24 && !is_uuid(candidate) && value::is_random(candidate),
        (NameRole::Secret | NameRole::Password, Syntax::Element) => value::could_be_password(candidate),
        (NameRole::Secret | NameRole::Password, Syntax::Quoted) if value::is_password(candidate) => true,
        (NameRole::Secret | NameRole::Password, Syntax::Bare)
            if value::is_password(candidate) && !is_code(candidate) =>
        {
            true
        }
        // A plain word counts beside a user's name, and as the value of an environment variable.
        (NameRole::Password, Syntax::Quoted) if is_plain_word() && contains_ignore_case(before, b"user") => {
            true
        }
        (NameRole::Password, Syntax::Bare)
            if is_plain_word() && operator == b"=" && !name.iter().any(u8::is_ascii_lowercase) =>
        {
            true
        }
        (_, Syntax::Bare | Syntax::Adjacent) => candidate.len() >= 16 && value::is_random(candidate),
        (_, Syntax::Quoted | Syntax::Element) => candidate.len() >= 12 && value::is_random(candidate),
    };
    is_secret.then(|| Hit::new(ASSIGNED, Certainty::Likely, start..start + run_length(&text[start..], quote)))
}

fn is_quote(byte: &u8) -> bool {
    b"\"'`".contains(byte)
}

fn contains_ignore_case(text: &[u8], word: &[u8]) -> bool {
    text.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word))
}

/// Returns the range of the password in `("user", "password")`, given where the user ends.
fn second_argument(text: &[u8], first_end: usize) -> Option<Range<usize>> {
    let rest = text.get(first_end + 1..)?.strip_prefix(b",")?.trim_ascii_start();
    let quote = rest.first().copied().filter(is_quote)?;
    let start = text.len() - rest.len() + 1;
    Some(start..start + value_length(&text[start..], Some(quote))?)
}

/// Whether a value could follow. This is a quick test that most names in code fail.
fn starts_value(rest: &[u8]) -> bool {
    rest.first().is_some_and(|next| b" \t\r\n:=>\"'`\\(<?.+|".contains(next))
}

fn syntax(before: &[u8], name: &[u8], operator: &[u8]) -> Syntax {
    let is_quoted = operator.last().is_some_and(is_quote);
    let is_spaces = operator.iter().all(|byte| b" \t".contains(byte));
    // The first argument of a call, such as `getenv("db.password", …)`.
    let is_argument = before
        .rsplit(|byte| b"\"'".contains(byte))
        .nth(1)
        .is_some_and(|prefix| prefix.trim_ascii_end().ends_with(b"("));
    match operator {
        [b'>', ..] if before.ends_with(b"<") => Syntax::Element,
        [_, b',', ..] if is_argument => Syntax::Quoted,
        _ if operator.contains(&b',') && !operator.iter().any(u8::is_ascii_alphabetic) => Syntax::Adjacent,
        _ if is_quoted => Syntax::Quoted,
        // A command's option, or a line of `.netrc`.
        _ if is_spaces
            && (name.starts_with(b"--")
                || (contains_ignore_case(before, b"machine ")
                    && contains_ignore_case(before, b"login "))) =>
        {
            Syntax::Bare
        }
        _ if is_spaces => Syntax::Adjacent,
        _ => Syntax::Bare,
    }
}

/// Returns the length of the value at the start of `text`.
fn run_length(text: &[u8], quote: Option<u8>) -> usize {
    let ends_at = |at: usize| match (quote, text[at]) {
        (_, byte) if !byte.is_ascii_graphic() => true,
        (Some(_), b'\\') => text.get(at + 1).is_none_or(|next| is_quote(next) || b"nrtxuU\\".contains(next)),
        (Some(quote), byte) => byte == quote,
        (None, byte) => b"\"'`\\,;&<>()[]{}".contains(&byte),
    };
    (0..text.len()).take_while(|at| !ends_at(*at)).count()
}

/// Returns how much of a value to inspect, or `None` if it is a sentence, or is code that is called, indexed
/// or given a type.
fn value_length(text: &[u8], quote: Option<u8>) -> Option<usize> {
    let length = run_length(&text[..text.len().min(MAX_INSPECTED_BYTES)], quote);
    match (quote, text.get(length)) {
        (Some(_), Some(b' ' | 0x80..)) | (None, Some(b'(' | b'[' | b'{' | 0x80..)) => None,
        (None, Some(b'<')) if text.get(length + 1) != Some(&b'/') => None,
        _ => Some(length),
    }
}

fn is_address(candidate: &[u8]) -> bool {
    candidate.starts_with(b"arn:") || candidate.windows(3).any(|three| three == b"://")
}

fn is_uuid(candidate: &[u8]) -> bool {
    candidate.split(|byte| *byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
}

/// Whether a value without quotes could be a variable or a field, such as `user.pin2` or `sha256_sum`.
fn is_code(candidate: &[u8]) -> bool {
    let is_path = candidate.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:$!?*-".contains(byte));
    candidate.starts_with(b"0x") || (is_path && candidate.iter().any(|byte| b"_.:".contains(byte)))
}

/// Whether it starts with a name and a dot, as `keys.X25519PrivateKey` does.
fn is_field(candidate: &[u8]) -> bool {
    let receiver = candidate.iter().position(|byte| *byte == b'.').map(|dot| &candidate[..dot]);
    receiver.is_some_and(|receiver| {
        receiver.len() >= 4 && !receiver.iter().any(u8::is_ascii_digit) && value::reads_as_words(receiver)
    })
}
