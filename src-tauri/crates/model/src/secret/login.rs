//! Logins in URLs, in HTTP headers and in `curl` commands. Each reader starts where its cue ends.

use std::ops::Range;

use memchr::memmem;

use super::{Certainty, Hit, encoded, value};

/// How far a command reaches on either side of an option.
const COMMAND_BYTES: usize = 600;
const MAX_VALUE_BYTES: usize = 16 << 10;

/// Returns the range from `start` over the bytes that satisfy `predicate`.
fn span(text: &[u8], start: usize, predicate: impl Fn(u8) -> bool) -> Range<usize> {
    start..start + text[start..].iter().take(MAX_VALUE_BYTES).take_while(|byte| predicate(**byte)).count()
}

fn after_spaces(text: &[u8], start: usize) -> usize {
    span(text, start, |byte| byte == b' ').end
}

/// Returns the `user:password` of a URL, and its host.
fn authority(text: &[u8], start: usize) -> Option<(Range<usize>, &[u8])> {
    let all = span(text, start, |byte| byte != b'/' && !byte.is_ascii_whitespace());
    let at = start + text[all.clone()].iter().rposition(|byte| *byte == b'@')?;
    Some((start..at, &text[at + 1..all.end]))
}

pub fn in_url(text: &[u8], start: usize) -> Option<Hit> {
    let (login, host) = authority(text, start)?;
    let host = String::from_utf8_lossy(host);
    let host = host.split([':', '"', '\'']).next().unwrap_or_default();
    let is_remote = host.contains('.')
        && !["example", "127.0.0.1", ".test", ".local"].iter().any(|marker| host.contains(marker));
    let secret = secret_of(text, login.clone()).filter(|secret| {
        let found = &text[secret.clone()];
        !text[login.clone()].iter().any(|byte| b"\"'<>{}".contains(byte))
            && (is_remote || (found.len() >= 12 && value::is_random(found)))
    });
    secret.map(|at| Hit::new("a password in a URL", Certainty::Likely, at))
}

/// Finds any login in an HTTP or HTTPS URL, so that it is kept out of logs.
pub fn private_in_url(text: &[u8], start: usize) -> Option<Hit> {
    let scheme = text[start.saturating_sub("https://".len())..start].to_ascii_lowercase();
    let is_web = scheme.ends_with(b"http://") || scheme == b"https://";
    let (login, _) = authority(text, start).filter(|(login, _)| is_web && !login.is_empty())?;
    Some(Hit::new("a login", Certainty::Private, login))
}

/// Finds any value of an `Authorization` header, with its scheme.
pub fn private_in_header(text: &[u8], start: usize) -> Option<Hit> {
    let scheme = span(text, after_spaces(text, start), |byte| byte.is_ascii_alphabetic());
    let is_known = [&b"basic"[..], b"bearer", b"token"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(&text[scheme.clone()]));
    if !is_known || text.get(scheme.end) != Some(&b' ') {
        return None;
    }
    let found = span(text, after_spaces(text, scheme.end), |byte| !byte.is_ascii_whitespace());
    (!found.is_empty()).then(|| Hit::new("a login", Certainty::Private, scheme.start..found.end))
}

pub fn bearer(text: &[u8], start: usize) -> Option<Hit> {
    let at = span(text, after_spaces(text, start), |byte| {
        byte.is_ascii_alphanumeric() || b"_+/=.~-".contains(&byte)
    });
    (at.len() >= 16 && value::is_random(&text[at.clone()]))
        .then(|| Hit::new("a bearer token", Certainty::Likely, at))
}

pub fn basic(text: &[u8], start: usize) -> Option<Hit> {
    let at =
        span(text, after_spaces(text, start), |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    let login = encoded::decode(&text[at.clone()])
        .filter(|login| login.contains(&b':') && str::from_utf8(login).is_ok())?;
    secret_of(&login, 0..login.len()).map(|_| Hit::new("a password in a Basic header", Certainty::Likely, at))
}

/// Finds a password in the value of curl's `-u` or `--user`.
pub fn curl_user(text: &[u8], start: usize) -> Option<Hit> {
    let text = &text[..text.len().min(start + COMMAND_BYTES)];
    let login = span(text, start, |byte| b" =\"'".contains(&byte)).end;
    let login = span(text, login, |byte| byte.is_ascii_graphic() && !b"`\\".contains(&byte));
    if !text[login.clone()].contains(&b':') {
        return None;
    }
    memmem::rfind(&text[start.saturating_sub(COMMAND_BYTES)..start], b"curl")?;
    secret_of(text, login).map(|at| Hit::new("a password in a curl command", Certainty::Likely, at))
}

/// Returns the password of `user:password`, or else the user if that is a token.
fn secret_of(text: &[u8], login: Range<usize>) -> Option<Range<usize>> {
    let colon = login.start + text[login.clone()].iter().position(|byte| *byte == b':')?;
    let [user, password] = [login.start..colon, colon + 1..login.end].map(|part| unquoted(text, part));
    let user_text = &text[user.clone()];
    let password_text = &text[password.clone()];
    if user_text != password_text
        && value::could_be_password(password_text)
        && password_text != b"x-oauth-basic"
    {
        return Some(password);
    }
    let is_token = user_text.len() >= if password_text.is_empty() { 12 } else { 20 };
    (is_token && !value::is_reference(user_text) && value::is_random(user_text)).then_some(user)
}

fn unquoted(text: &[u8], part: Range<usize>) -> Range<usize> {
    let text = &text[..part.end];
    let is_quote = |byte| matches!(byte, b'"' | b'\'');
    let start = span(text, part.start, is_quote).end;
    span(text, start, |byte| !is_quote(byte))
}
