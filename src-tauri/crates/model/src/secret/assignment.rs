//! A value that is given to a secret's name: in code, configuration, XML, a query or a command's option.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{Certainty, Hit, aws, name::Role, value};
use crate::regexes;

pub const ASSIGNED: &str = "a value under a secret's name";

const MAX_OPERATOR_BYTES: usize = 200;
/// How much of the text before a name is its context.
const NEAR_BYTES: usize = 160;
/// A longer value is judged by its start.
const JUDGED_BYTES: usize = 256;

/// What stands between a name and its value. A quoted value may follow more kinds of operator.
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

pub fn read(text: &[u8], name: Range<usize>) -> Option<Hit> {
    let rest = &text[name.end..];
    if !starts_value(rest) {
        return None;
    }
    let role = Role::of(&text[name.clone()])?;
    let operator = OPERATOR.find(&rest[..rest.len().min(MAX_OPERATOR_BYTES)])?.as_bytes();
    let start = name.end + operator.len();
    let quote = operator.last().copied().filter(is_quote);
    let at = start..start + value_length(&text[start..], quote)?;
    let found = &text[at.clone()];
    let (before, name) = (&text[name.start.saturating_sub(NEAR_BYTES)..name.start], &text[name]);
    if aws::is_secret_key(name, found) {
        return Some(Hit::new(aws::SECRET_KEY, Certainty::Sure, at));
    }
    if role == Role::Login
        && operator.contains(&b'(')
        && let Some(password) = second_argument(text, at.end)
    {
        return value::could_be_password(&text[password.clone()])
            .then(|| Hit::new(ASSIGNED, Certainty::Likely, password));
    }
    let is_plain_word = || found.iter().all(u8::is_ascii_lowercase) && value::could_be_password(found);
    let is_secret = match (role, syntax(before, name, operator)) {
        (_, Syntax::Quoted) if role != Role::Login && value::has_random_symbols(found) => true,
        _ if value::is_reference(found) || is_address(found) => false,
        (_, Syntax::Bare | Syntax::Adjacent) if is_field(found) => false,
        (Role::Key, Syntax::Adjacent) => false,
        (Role::Key, _) => found.len() >= 24 && !is_uuid(found) && value::is_random(found),
        (Role::Secret | Role::Password, Syntax::Element) => value::could_be_password(found),
        (Role::Secret | Role::Password, Syntax::Quoted) if value::is_password(found) => true,
        (Role::Secret | Role::Password, Syntax::Bare) if value::is_password(found) && !is_code(found) => true,
        // A plain word counts beside a user's name, and as the value of an environment variable.
        (Role::Password, Syntax::Quoted) if is_plain_word() && mentions(before, b"user") => true,
        (Role::Password, Syntax::Bare)
            if is_plain_word() && operator == b"=" && !name.iter().any(u8::is_ascii_lowercase) =>
        {
            true
        }
        (_, Syntax::Bare | Syntax::Adjacent) => found.len() >= 16 && value::is_random(found),
        (_, Syntax::Quoted | Syntax::Element) => found.len() >= 12 && value::is_random(found),
    };
    is_secret.then(|| Hit::new(ASSIGNED, Certainty::Likely, start..start + run_length(&text[start..], quote)))
}

fn is_quote(byte: &u8) -> bool {
    b"\"'`".contains(byte)
}

fn mentions(text: &[u8], word: &[u8]) -> bool {
    text.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word))
}

/// The password in `("user", "password")`, given where the user ends.
fn second_argument(text: &[u8], first_end: usize) -> Option<Range<usize>> {
    let rest = text.get(first_end + 1..)?.strip_prefix(b",")?.trim_ascii_start();
    let quote = rest.first().copied().filter(is_quote)?;
    let start = text.len() - rest.len() + 1;
    Some(start..start + value_length(&text[start..], Some(quote))?)
}

/// A quick test that most names in code fail.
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
        .is_some_and(|it| it.trim_ascii_end().ends_with(b"("));
    match operator {
        [b'>', ..] if before.ends_with(b"<") => Syntax::Element,
        [_, b',', ..] if is_argument => Syntax::Quoted,
        _ if operator.contains(&b',') && !operator.iter().any(u8::is_ascii_alphabetic) => Syntax::Adjacent,
        _ if is_quoted => Syntax::Quoted,
        // A command's option, or a line of `.netrc`.
        _ if is_spaces
            && (name.starts_with(b"--")
                || (mentions(before, b"machine ") && mentions(before, b"login "))) =>
        {
            Syntax::Bare
        }
        _ if is_spaces => Syntax::Adjacent,
        _ => Syntax::Bare,
    }
}

/// How far the characters of one value go.
fn run_length(text: &[u8], quote: Option<u8>) -> usize {
    let ends_at = |at: usize| match (quote, text[at]) {
        (_, byte) if !byte.is_ascii_graphic() => true,
        (Some(_), b'\\') => text.get(at + 1).is_none_or(|next| is_quote(next) || b"nrtxuU\\".contains(next)),
        (Some(quote), byte) => byte == quote,
        (None, byte) => b"\"'`\\,;&<>()[]{}".contains(&byte),
    };
    (0..text.len()).take_while(|at| !ends_at(*at)).count()
}

/// How much of a value is judged. Nothing if it is a sentence, or is code that is called, indexed or given a type.
fn value_length(text: &[u8], quote: Option<u8>) -> Option<usize> {
    let length = run_length(&text[..text.len().min(JUDGED_BYTES)], quote);
    match (quote, text.get(length)) {
        (Some(_), Some(b' ' | 0x80..)) | (None, Some(b'(' | b'[' | b'{' | 0x80..)) => None,
        (None, Some(b'<')) if text.get(length + 1) != Some(&b'/') => None,
        _ => Some(length),
    }
}

fn is_address(found: &[u8]) -> bool {
    found.starts_with(b"arn:") || found.windows(3).any(|three| three == b"://")
}

fn is_uuid(found: &[u8]) -> bool {
    found.split(|byte| *byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
}

/// Whether a value without quotes could be a variable or a field, such as `user.pin2` or `sha256_sum`.
fn is_code(found: &[u8]) -> bool {
    let is_path = found.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:$!?*-".contains(byte));
    found.starts_with(b"0x") || (is_path && found.iter().any(|byte| b"_.:".contains(byte)))
}

/// Whether it starts with a name and a dot, as `keys.X25519PrivateKey` does.
fn is_field(found: &[u8]) -> bool {
    let owner = found.iter().position(|byte| *byte == b'.').map(|dot| &found[..dot]);
    owner.is_some_and(|owner| {
        owner.len() >= 4 && !owner.iter().any(u8::is_ascii_digit) && value::reads_as_words(owner)
    })
}
