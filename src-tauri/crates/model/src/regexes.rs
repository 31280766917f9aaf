//! Compiles the regular expressions that are written in the source.

use regex::{Regex, bytes};

/// Compiles a pattern that is written in the source.
#[expect(clippy::expect_used, reason = "a literal pattern is not input")]
pub fn compile(literal: &'static str) -> Regex {
    Regex::new(literal).expect("a valid pattern")
}

/// [`compile`], for content that need not be UTF-8.
#[expect(clippy::expect_used, reason = "a literal pattern is not input")]
pub fn compile_bytes(literal: &'static str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(literal).expect("a valid pattern")
}

/// Several of [`compile_bytes`], matched at once. In these a dot is any byte.
#[expect(clippy::expect_used, reason = "a literal pattern is not input")]
pub fn compile_set(literals: impl IntoIterator<Item = &'static str>) -> bytes::RegexSet {
    bytes::RegexSetBuilder::new(literals).unicode(false).build().expect("valid patterns")
}
