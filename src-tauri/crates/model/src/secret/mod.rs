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
    /// What a sentence calls it.
    pub name: &'static str,
    pub certainty: Certainty,
    /// All that is masked.
    pub at: Range<usize>,
    /// The value alone, where `at` has grown to cover hits that overlap it.
    pub identity: Range<usize>,
}

impl Hit {
    fn new(name: &'static str, certainty: Certainty, at: Range<usize>) -> Self {
        Self { name, certainty, identity: at.clone(), at }
    }

    /// Takes in a hit that starts inside this one.
    fn merge(&mut self, other: &mut Self) {
        let both = self.at.start..self.at.end.max(other.at.end);
        if other.rank() > self.rank() {
            std::mem::swap(self, other);
        }
        self.at = both;
    }

    /// Of two that overlap, the higher one names the value. A name alone says least about it.
    fn rank(&self) -> (Certainty, bool) {
        (self.certainty, self.name != assignment::ASSIGNED)
    }
}

/// From now on, [`mask`] masks this value too.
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

/// [`mask`], for each text in a value.
pub fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(fields) => fields.values_mut().for_each(mask_json),
        _ => {}
    }
}

/// Every line keeps its number.
pub fn mask_at(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.sort_by_key(|place| (place.start, Reverse(place.end)));
    let (mut masked, mut done) = (String::new(), 0);
    for place in places {
        let (start, end) = (text.floor_char_boundary(place.start), text.ceil_char_boundary(place.end));
        if start >= done {
            masked.extend([&text[done..start], MASK]);
        }
        if end > done {
            masked.extend(text[start.max(done)..end].matches('\n').flat_map(|end| [end, MASK]));
            done = end;
        }
    }
    masked + &text[done..]
}

/// The secrets in a text, in their order, each under its surest name.
pub fn hits(text: &[u8], least: Certainty) -> Vec<Hit> {
    let mut all = scan::all_hits(text);
    all.retain(|hit| hit.certainty >= least);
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
pub fn is_secrets_name(name: &[u8]) -> bool {
    name::Role::of(name).is_some()
}

/// Where each line is, without its line feed.
pub fn lines(content: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr_iter(b'\n', content).chain([content.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

#[cfg(test)]
mod tests;
