//! Finding secrets in text, and masking them.

mod assignment;
mod aws;
mod cues;
mod encoded;
mod form;
mod issuers;
mod kubernetes;
mod login;
mod name;
mod private_key;
mod scan;
mod value;

use std::{
    cmp::Reverse,
    ops::Range,
    sync::{Mutex, PoisonError},
};

use memchr::memchr_iter;
use serde_json::Value;

pub const MASK: &str = "[redacted]";

static CONCEALED: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Kept out of logs, but no reason to stop a change.
    Private,
    /// It is written as a credential is, or has a form that is not always secret.
    Likely,
    /// It has a form that its issuer gives to secrets alone.
    Sure,
}

/// A suspected secret in a text.
pub struct Hit {
    /// The name of this kind of secret, as used in messages.
    pub name: &'static str,
    pub certainty: Certainty,
    /// The range to mask.
    pub at: Range<usize>,
    /// The value alone, where `at` has grown to cover hits that overlap it.
    pub identity: Range<usize>,
}

impl Hit {
    fn new(name: &'static str, certainty: Certainty, at: Range<usize>) -> Self {
        Self { name, certainty, identity: at.clone(), at }
    }

    /// Merges a hit that starts inside this one into it.
    fn merge(&mut self, other: &mut Self) {
        let both = self.at.start..self.at.end.max(other.at.end);
        if other.rank() > self.rank() {
            std::mem::swap(self, other);
        }
        self.at = both;
    }

    /// Ranks overlapping hits: the higher one names the value. A hit based only on a variable's name ranks
    /// lowest for its certainty.
    fn rank(&self) -> (Certainty, bool) {
        (self.certainty, self.name != assignment::ASSIGNED)
    }
}

/// Registers a value that [`mask`] masks from now on.
pub fn conceal(value: &str) {
    let mut concealed = CONCEALED.lock().unwrap_or_else(PoisonError::into_inner);
    if !concealed.iter().any(|known| known == value) {
        concealed.push(value.to_owned());
    }
}

/// Masks every concealed value, all that looks like a secret, and logins in URLs and headers.
pub fn mask(text: &str) -> String {
    let concealed = CONCEALED.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let text = concealed.iter().fold(text.to_owned(), |text, value| text.replace(value, MASK));
    mask_at(&text, scan::all_hits(text.as_bytes()).into_iter().map(|hit| hit.at).collect())
}

/// Applies [`mask`] to every string in a JSON value.
pub fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(fields) => fields.values_mut().for_each(mask_json),
        _ => {}
    }
}

/// Masks the given ranges of a text. Every line keeps its number.
pub fn mask_at(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
    let mut masked = String::new();
    let mut consumed = 0;
    for range in ranges {
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end);
        if start >= consumed {
            masked.extend([&text[consumed..start], MASK]);
        }
        if end > consumed {
            masked.extend(text[start.max(consumed)..end].matches('\n').flat_map(|newline| [newline, MASK]));
            consumed = end;
        }
    }
    masked + &text[consumed..]
}

/// Returns the secrets in a text, in order. Overlapping hits are merged under the most certain name.
pub fn hits(text: &[u8], min_certainty: Certainty) -> Vec<Hit> {
    let mut all = scan::all_hits(text);
    all.retain(|hit| hit.certainty >= min_certainty);
    all.sort_by_key(|hit| (hit.at.start, Reverse(hit.at.end)));
    all.dedup_by(|next, kept| {
        // Each sure secret is reported, even if one longer value holds them both.
        let both_sure = next.certainty == Certainty::Sure && kept.certainty == Certainty::Sure;
        let is_same = next.at.start < if both_sure { kept.identity.end } else { kept.at.end };
        if is_same {
            kept.merge(next);
        }
        is_same
    });
    all
}

/// Whether a name such as `DB_PASSWORD` says that its value is a secret.
pub fn is_secret_name(name: &[u8]) -> bool {
    name::NameRole::of(name).is_some()
}

/// Returns the range of each line, without its line feed.
pub fn lines(content: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr_iter(b'\n', content).chain([content.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

#[cfg(test)]
mod tests;
