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

/// The base64 that begins at `start`.
pub fn span(text: &[u8], start: usize) -> Range<usize> {
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    start..start + text[start..].iter().take_while(is_base64).count()
}

/// The surest secret in `plain`, as a hit at the place of its encoding.
pub fn surest_in(plain: &[u8], at: Range<usize>) -> Option<Hit> {
    let inner = hits(plain, Certainty::Likely).into_iter().max_by_key(|hit| hit.certainty)?;
    Some(Hit::new(inner.name, inner.certainty, at))
}

pub fn read(text: &[u8], at: Range<usize>) -> Option<Hit> {
    surest_in(&decode(&text[at.clone()])?, at)
}
