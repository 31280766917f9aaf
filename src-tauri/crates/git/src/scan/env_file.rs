//! Environment files. Any value in one may be a secret, however it looks.

use std::ops::Range;

use countersign_model::{file::FileChange, secret};

use super::names::matches_any;

/// The last part of the name of an environment file that is meant to be committed.
const TEMPLATES: &str =
    "*.example *.sample *.template *.tpl *.dist *.defaults *.schema *.vault *.md *.js *.ts";
/// The last words of names that hold no secret.
const HARMLESS_NAMES: &str = "PORT HOST HOSTNAME DOMAIN ENV ENVIRONMENT MODE LEVEL DEBUG TZ TIMEZONE LANG LOCALE \
                              REGION TIMEOUT TTL SIZE LIMIT VERSION NAME TITLE DIR";
/// Frameworks send the values of these names to the browser.
const PUBLIC_PREFIXES: &str =
    "PUBLIC_ NEXT_PUBLIC_ NUXT_PUBLIC_ EXPO_PUBLIC_ VITE_ REACT_APP_ VUE_APP_ GATSBY_";

pub fn is_env_file(path: &str) -> bool {
    matches_any(".env .env.*", path) && !matches_any(TEMPLATES, path)
}

/// Whether a rename turns another file into an environment file.
pub fn becomes_env_file(file: &FileChange) -> bool {
    is_env_file(&file.path) && !file.old_path.as_deref().is_none_or(is_env_file)
}

/// A line that gives a name a value.
pub struct Setting<'a> {
    pub line: &'a [u8],
    /// The line number, from 1.
    pub number: usize,
    /// Where the value is in the file.
    pub value: Range<usize>,
}

/// Returns the settings that are not known to be harmless.
pub fn private_settings(content: &[u8]) -> impl Iterator<Item = Setting<'_>> {
    secret::lines(content).zip(1..).filter_map(|(at, number)| {
        let whole = content[at.clone()].trim_ascii_end();
        let line = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole).trim_ascii_start();
        let equals = line.iter().position(|byte| *byte == b'=').filter(|_| !line.starts_with(b"#"))?;
        let (name, value) = (&line[..equals], &line[equals + 1..]);
        let end = at.start + whole.len();
        (!is_harmless(name, value)).then_some(Setting { line, number, value: end - value.len()..end })
    })
}

/// Whether the value is empty, a switch or a server's address, or its name says that it is no secret.
fn is_harmless(name: &[u8], value: &[u8]) -> bool {
    let [name, value] = [name, value].map(|part| String::from_utf8_lossy(part).to_ascii_uppercase());
    let name = name.trim().trim_start_matches("EXPORT ");
    let value = value.trim().split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
    if matches!(value, "" | "TRUE" | "FALSE" | "0" | "1") {
        return true;
    }
    let last_word = name.rsplit('_').next().unwrap_or_default();
    let is_plain_name = HARMLESS_NAMES.split(' ').any(|known| known == last_word)
        || PUBLIC_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix));
    let server = value.split_once("://").map(|(_, rest)| rest.trim_end_matches('/').trim_end_matches("/API"));
    let is_server = server.is_some_and(|server| !server.contains(['/', '?', ';']));
    let has_login = server.is_some_and(|server| server.contains('@'));
    (is_plain_name || is_server) && !has_login && !secret::is_secret_name(name.as_bytes())
}
