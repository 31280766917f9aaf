//! Private keys in PEM, OpenSSH, PGP and PuTTY files.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Certainty, Hit, value};
use crate::regexes;

const PRIVATE_KEY: &str = "a private key";

/// Between a key's lines there may be escapes, quotes and comment marks, as in JSON or source code.
static PEM: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile_bytes(
        r#"(?x-u) BEGIN\ [A-Z0-9\ ]*PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5}
           (?: \\+[rn] | [\s"'+,\#*/>\\] | (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]* )*
           ( [A-Za-z0-9][A-Za-z0-9+/=]{39,}
             (?: (?:\\+[rn]|[\s"'+,\#*/>\\])+ [A-Za-z0-9+/=]{16,} )*
             (?: (?:\\+[rn]|[\s"'+,\#*/>\\])+ [A-Za-z0-9+/]{1,15}=+ )? )"#,
    )
});
static PUTTY: LazyLock<Regex> =
    LazyLock::new(|| regexes::compile_bytes(r"(?-u)Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{20,}\s+)+)"));

pub fn pem(text: &[u8]) -> Vec<Hit> {
    keys(&PEM, text)
}

pub fn putty(text: &[u8]) -> Vec<Hit> {
    keys(&PUTTY, text)
}

fn keys(pattern: &Regex, text: &[u8]) -> Vec<Hit> {
    let bodies = pattern.captures_iter(text).filter_map(|groups| groups.get(1));
    let bodies = bodies.filter(|body| !value::is_placeholder(body.as_bytes()));
    bodies.map(|body| Hit::new(PRIVATE_KEY, Certainty::Sure, body.range())).collect()
}
