//! What a name says about its value.

use std::ops::Range;

/// Every name that has a [`NameRole`] holds one of these.
pub const CUES: [&str; 7] = ["secret", "token", "pass", "pwd", "cred", "key", "auth"];

const MAX_NAME_BYTES: usize = 64;

/// Words that make a name describe a secret rather than hold it, as in `token_url`.
const ATTRIBUTES: &str = "id ids name names url uri endpoint host file filename path dir type kind hash digest sha \
                          checksum fingerprint length len size version arn ref alias label prefix suffix pattern \
                          regex format chars field header param event code address user username algorithm \
                          policy error message text hint expiry";
/// Words that, before `key` or `token`, name something that is not secret.
const HARMLESS: &str = "public pub publishable site primary foreign partition sort row cache object bucket schema \
                        sequence idempotency routing gpg pgp host csrf xsrf page next continuation sync cancellation";
/// Words that make a `key` a secret, also where they are written as one word with it.
const KEY_KINDS: &str =
    "api access auth private priv secret signing encryption master app client license account";

#[derive(Clone, Copy, PartialEq)]
pub enum NameRole {
    /// Just `key`, which may as well belong to a table.
    Key,
    /// A secret that is generated.
    Token,
    /// A token, or a user with a password.
    Login,
    /// A secret that a person may have chosen.
    Secret,
    /// One that may even be a plain word.
    Password,
}

impl NameRole {
    pub fn of(name: &[u8]) -> Option<Self> {
        let words = words(name);
        let (at, role) =
            words.iter().enumerate().rev().find_map(|(at, word)| Some((at, Self::of_word(word)?)))?;
        let is_among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let before = &words[..at];
        let after = &words[at + 1..];
        let qualifier = before.iter().rfind(|word| *word != "key");
        let is_harmless =
            matches!(role, Self::Key | Self::Token) && qualifier.is_some_and(|word| is_among(HARMLESS, word));
        if is_harmless || after.iter().any(|word| is_among(ATTRIBUTES, word)) {
            return None;
        }
        match (role, qualifier, after) {
            (Self::Key, None, []) => Some(Self::Key),
            (Self::Key, Some(_), []) => Some(Self::Token),
            (Self::Key, Some(kind), _) if is_among(KEY_KINDS, kind) => Some(Self::Token),
            (Self::Key, ..) => None,
            (_, _, []) => Some(role),
            _ => Some(Self::Token),
        }
    }

    fn of_word(word: &str) -> Option<Self> {
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
        let is_secret_key = |kind: &str| KEY_KINDS.split(' ').any(|known| kind.ends_with(known));
        Some(match word {
            "pass" | "pwd" | "requirepass" | "storepass" | "keypass" => Self::Password,
            "creds" | "auth" | "authorization" => Self::Login,
            "key" => Self::Key,
            _ if ends_with(&["password", "passwd", "passphrase"]) => Self::Password,
            _ if ends_with(&["secret"]) => Self::Secret,
            _ if ends_with(&["credential", "credentials"]) => Self::Login,
            _ if ends_with(&["token", "secrets"]) || word.strip_suffix("key").is_some_and(is_secret_key) => {
                Self::Token
            }
            _ => return None,
        })
    }
}

/// Splits a name in any style into words, in lower case and without digits.
fn words(name: &[u8]) -> Vec<String> {
    let mut spaced = String::new();
    for (at, byte) in name.iter().enumerate() {
        let is_lower = |at: usize| name.get(at).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_uppercase() && (is_lower(at.wrapping_sub(1)) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(if byte.is_ascii_alphabetic() { char::from(byte.to_ascii_lowercase()) } else { ' ' });
    }
    spaced.split_ascii_whitespace().map(str::to_owned).collect()
}

/// Returns the range of the name that a cue is a part of.
pub fn around(text: &[u8], cue: Range<usize>) -> Range<usize> {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let before = text[..cue.start].iter().rev().take(MAX_NAME_BYTES).take_while(in_name).count();
    let after = text[cue.end..].iter().take(MAX_NAME_BYTES).take_while(in_name).count();
    let start = cue.start - before;
    // The letter of an escape such as `\n`.
    let escaped = before > 0 && text[..start].ends_with(b"\\");
    start + usize::from(escaped)..cue.end + after
}
