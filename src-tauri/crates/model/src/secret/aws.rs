//! AWS secret keys. They have no prefix, so they are known by their name, or by the key id before them.

use super::{Certainty, Hit, value};

pub const SECRET_KEY: &str = "an AWS secret key";
const KEY_BYTES: usize = 40;
/// The greatest distance between a key id and its secret key.
const MAX_DISTANCE_BYTES: usize = 160;

pub fn is_secret_key(name: &[u8], candidate: &[u8]) -> bool {
    let name = || String::from_utf8_lossy(name).to_ascii_lowercase().replace(['_', '-'], "");
    has_key_format(candidate)
        && ["secretaccesskey", "awssecretkey"].iter().any(|ending| name().ends_with(ending))
}

/// Finds a secret key shortly after the key id that ends at `id_end`.
pub fn secret_key_after(text: &[u8], id_end: usize) -> Option<Hit> {
    let mut start = id_end;
    for word in text[id_end..text.len().min(id_end + MAX_DISTANCE_BYTES)].split(|byte| !is_base64(byte)) {
        let at = start..start + word.len();
        // Hexadecimal is a commit's id, and a longer word was only cut off here.
        let is_whole = !text.get(at.end).is_some_and(is_base64);
        if has_key_format(word) && is_whole && !word.iter().all(u8::is_ascii_hexdigit) {
            return Some(Hit::new(SECRET_KEY, Certainty::Sure, at));
        }
        start = at.end + 1;
    }
    None
}

fn has_key_format(candidate: &[u8]) -> bool {
    candidate.len() == KEY_BYTES && candidate.iter().all(is_base64) && value::is_random(candidate)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}
