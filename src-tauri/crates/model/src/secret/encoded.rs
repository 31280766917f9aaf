//! Secrets that are hidden in base64.

use std::ops::Range;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};

use super::{Certainty, Hit, hits};

/// How a PEM file and a web token start once they are encoded, as in a kubeconfig.
pub const CUES: [&str; 2] = ["LS0tLS1CRUdJTi", "ZXlK"];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn decode(base64: &[u8]) -> Option<Vec<u8>> {
    BASE64.decode(base64).ok()
}

/// Returns the range of the base64 that begins at `start`.
pub fn span(text: &[u8], start: usize) -> Range<usize> {
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    start..start + text[start..].iter().take_while(is_base64).count()
}

/// Returns the most certain secret in the decoded text `plain`, as a hit on its encoded range `at`.
pub fn most_certain_hit(plain: &[u8], at: Range<usize>) -> Option<Hit> {
    let inner = hits(plain, Certainty::Likely).into_iter().max_by_key(|hit| hit.certainty)?;
    Some(Hit::new(inner.name, inner.certainty, at))
}

pub fn read(text: &[u8], at: Range<usize>) -> Option<Hit> {
    most_certain_hit(&decode(&text[at.clone()])?, at)
}
