//! The notation for a token's form. It is matched as it stands: compiling hundreds of regular
//! expressions would take longer than proposing does.
//!
//! | Written | Means |
//! | --- | --- |
//! | `{36a}`, `{20-30a}`, `{20+a}` | That many characters of a [`Class`]. A run takes all that it can |
//! | `\|` | The secret starts here |
//! | `*`, at the start | It counts in the middle of a word too |
//!
//! All else stands for itself.

use std::ops::Range;

use super::{issuers::TokenKind, value};

/// How many bytes of base64 before a match show that it occurs by chance in encoded data.
const ENCODED_BYTES: usize = 32;

pub struct Form {
    pub kind: &'static TokenKind,
    pub segments: Vec<Segment>,
    /// The index of the longest literal, which the scan searches for.
    cue_segment: usize,
    inside_words: bool,
}

pub enum Segment {
    Literal(&'static str),
    Run { min: usize, max: usize, class: Class },
    SecretStart,
}

/// A set of characters, named by a letter.
#[derive(Clone, Copy)]
pub struct Class(u8);

impl Class {
    pub fn contains(self, byte: u8) -> bool {
        let alphanumeric_or = |others: &[u8]| byte.is_ascii_alphanumeric() || others.contains(&byte);
        match self.0 {
            b'd' => byte.is_ascii_digit(),
            b'h' => byte.is_ascii_hexdigit(),
            b'g' => byte.is_ascii_hexdigit() || byte == b'-',
            b'l' => byte.is_ascii_digit() || byte.is_ascii_lowercase(),
            b'u' => byte.is_ascii_digit() || byte.is_ascii_uppercase(),
            b'a' => byte.is_ascii_alphanumeric(),
            b'w' => alphanumeric_or(b"_-"),
            b't' => alphanumeric_or(b"_-."),
            b's' => alphanumeric_or(b"_-.~"),
            b'c' => alphanumeric_or(b"./"),
            b'b' => alphanumeric_or(b"+/="),
            b'x' => alphanumeric_or(b"+/=_-"),
            _ => false,
        }
    }
}

/// A piece of text that matches a [`Form`].
pub struct Match {
    pub secret: Range<usize>,
    /// Whether its variable parts could have come from the issuer, and were not typed as an example.
    pub is_plausible: bool,
}

impl Form {
    pub fn all_of(kind: &'static TokenKind) -> impl Iterator<Item = Self> {
        kind.forms.split(' ').map(move |notation| Self::parse(kind, notation))
    }

    fn parse(kind: &'static TokenKind, notation: &'static str) -> Self {
        let mut rest = notation.trim_start_matches('*');
        let mut segments = Vec::new();
        while !rest.is_empty() {
            let (segment, length) = match rest.bytes().position(|byte| matches!(byte, b'{' | b'|')) {
                Some(0) if rest.starts_with('|') => (Segment::SecretStart, 1),
                Some(0) => {
                    let end = rest.bytes().take_while(|byte| *byte != b'}').count();
                    (Segment::run(&rest[1..end]), end + 1)
                }
                end => {
                    let end = end.unwrap_or(rest.len());
                    (Segment::Literal(&rest[..end]), end)
                }
            };
            segments.push(segment);
            rest = &rest[length..];
        }
        let cue_segment =
            (0..segments.len()).max_by_key(|at| segments[*at].literal().len()).unwrap_or_default();
        Self { kind, segments, cue_segment, inside_words: notation.starts_with('*') }
    }

    pub fn cue(&self) -> &'static str {
        self.segments[self.cue_segment].literal()
    }

    pub fn starts_before_cue(&self) -> bool {
        self.cue_segment > 0
    }

    /// Matches the form around a place where its cue stands.
    pub fn match_at(&self, text: &[u8], cue_start: usize) -> Option<Match> {
        if !text[cue_start..].starts_with(self.cue().as_bytes()) {
            return None;
        }
        let mut start = cue_start;
        for segment in self.segments[..self.cue_segment].iter().rev() {
            start -= segment.length_before(&text[..start])?;
        }
        let opens_with_letter = text[start].is_ascii_alphanumeric();
        if !self.inside_words && opens_with_letter && continues_word(&text[..start]) {
            return None;
        }
        let mut secret = start..start;
        let mut runs = Vec::new();
        for segment in &self.segments {
            let length = segment.length_in(&text[secret.end..])?;
            match segment {
                Segment::Literal(_) => {}
                Segment::Run { .. } => runs.extend(&text[secret.end..][..length]),
                Segment::SecretStart => {
                    secret.start = secret.end;
                    runs.clear();
                }
            }
            secret.end += length;
        }
        if text.get(secret.end).is_some_and(u8::is_ascii_alphanumeric) {
            return None;
        }
        // Leave out a full stop that ends the sentence.
        secret.end -= text[secret.clone()].iter().rev().take_while(|byte| **byte == b'.').count();
        let is_chance = !self.inside_words && ends_in_encoded_data(&text[..start]);
        Some(Match { secret, is_plausible: !is_chance && value::could_be_issued(&runs) })
    }
}

impl Segment {
    /// Parses the notation between the braces. A mistake gives a run that the tests cannot fill.
    fn run(notation: &str) -> Self {
        let (count, class) = notation.split_at(notation.len() - 1);
        let number = |digits: &str| digits.parse().unwrap_or_default();
        let (min, max) = match (count.strip_suffix('+'), count.split_once('-')) {
            (Some(min), _) => (number(min), usize::MAX),
            (_, Some((min, max))) => (number(min), number(max)),
            _ => (number(count), number(count)),
        };
        Self::Run { min, max, class: Class(class.as_bytes()[0]) }
    }

    fn literal(&self) -> &'static str {
        if let Self::Literal(literal) = self { literal } else { "" }
    }

    /// Returns how much of the start of `text` it matches.
    fn length_in(&self, text: &[u8]) -> Option<usize> {
        self.length(text.iter(), text.starts_with(self.literal().as_bytes()))
    }

    /// Returns how much of the end of `text` it matches.
    fn length_before(&self, text: &[u8]) -> Option<usize> {
        self.length(text.iter().rev(), text.ends_with(self.literal().as_bytes()))
    }

    fn length<'a>(&self, bytes: impl Iterator<Item = &'a u8>, has_literal: bool) -> Option<usize> {
        let Self::Run { min, max, class } = *self else { return has_literal.then_some(self.literal().len()) };
        Some(bytes.take(max).take_while(|byte| class.contains(**byte)).count())
            .filter(|length| *length >= min)
    }
}

/// Whether what follows `before` is part of a longer word. An escape such as `\n` or `%3D` ends a word.
pub fn continues_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => false,
        _ => before.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

fn ends_in_encoded_data(before: &[u8]) -> bool {
    before.last_chunk::<ENCODED_BYTES>().is_some_and(|last| {
        last.iter().all(|byte| Class(b'x').contains(*byte) && *byte != b'=')
            && last.iter().any(u8::is_ascii_uppercase)
            && !value::reads_as_words(last)
    })
}
