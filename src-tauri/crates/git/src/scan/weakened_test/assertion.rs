//! One assertion, and how much it can catch.

use std::{ops::Range, sync::LazyLock};

use countersign_model::regexes;
use regex::Regex;

use super::source::Source;

static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile(concat!(
        r"^(?:assert|assertTrue|assert_true|assertThat|expect|(?:assert|require|t)\.(?:ok|True|true|truthy)) (?:true|True|1)(?:$|[,)]|orTrue|\|\|)",
        r"|^(?:assertFalse|refute|(?:assert|require)\.False) (?:false|False)(?:$|[,)])",
        r"|^assert (?:notFalse|Trueor.*)$|(?:orTrue|\|\|true)(?:$|[,)])",
    ))
});

static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile(concat!(
        r"^[a-zA-Z._]*(?:NotNull|NotNil|NotNone|NotEmpty|IsInstance|refute_nil|not_nil) ",
        r"|^(?:assert|assertTrue|assert\.ok) (?:[A-Za-z_.]+\)?$|isinstance\()|^pytest\.raises Exception\)",
        r"|toBeDefined\(|toBeTruthy\(|not\.toBe(?:Null|Undefined)\(|\(expect\.any|toBeGreaterThan(?:OrEqual)?\(0\)",
        r"|toThrow\(\)|be_truthy|(?:not_to|to_not)be_nil|isNotNull\(|\.is_(?:ok|some|err)\(\)[,)]",
        r"|(?:isnotNone|!==?(?:null|nil|undefined)|>=?0)\)?$",
    ))
});

/// What stands between the two sides of a comparison, in compact text.
const COMPARISONS: [&str; 9] = [
    "===",
    "==",
    ").toBe(",
    ").toEqual(",
    ").toStrictEqual(",
    ").to.equal(",
    ").toeq(",
    ").toeq",
    ").isEqualTo(",
];

#[derive(Clone)]
pub struct Assertion {
    /// The function, a space, and the compact text of the rest.
    pub key: String,
    /// Its first line as it is written.
    pub written: String,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strength {
    /// It cannot fail.
    Trivial,
    /// Almost any value passes it.
    Loose,
    Exact,
}

impl Assertion {
    /// Parses the assertion at `found`, the range where the language's pattern matched.
    pub fn read(source: &Source, found: Range<usize>) -> Self {
        let function = source.compact(found.clone());
        let function = function.trim_end_matches(['(', '!']);
        let statement = source.compact(source.statement(found.start));
        let rest = statement.get(function.len()..).unwrap_or_default().trim_start_matches('!');
        let rest = rest.strip_prefix("(t,").or(rest.strip_prefix('(')).unwrap_or(rest);
        // A leading dot marks a method, such as supertest's `.expect(200)`.
        let is_chained = function == "expect" && source.code[..found.start].ends_with(b".");
        Self {
            key: format!("{}{function} {rest}", if is_chained { "." } else { "" }),
            written: String::from_utf8_lossy(source.text[source.rest_of_line(found.start)].trim_ascii())
                .into(),
            line: source.line_number(found.start),
        }
    }

    pub fn strength(&self) -> Strength {
        let (function, rest) = self.key.split_once(' ').unwrap_or_default();
        // `expect(true).toBe(false)` is a way to fail on purpose.
        let is_constant = CONSTANT.is_match(&self.key) && !(function == "expect" && rest.contains("false"));
        let lacks_matcher = matches!(function, "expect" | "assertThat")
            && rest.ends_with(')')
            && !rest.contains(").")
            && (function == "expect" || !rest.contains(','));
        let compares_arguments = function.to_ascii_lowercase().contains("eq") || function == "t.is";
        let mut separators = COMPARISONS.into_iter().chain(compares_arguments.then_some(","));
        if is_constant || lacks_matcher || separators.any(|separator| has_equal_sides(rest, separator)) {
            Strength::Trivial
        } else if LOOSE.is_match(&self.key) {
            Strength::Loose
        } else {
            Strength::Exact
        }
    }
}

fn has_equal_sides(text: &str, separator: &str) -> bool {
    text.match_indices(separator).any(|(at, _)| {
        let after = text[at + separator.len()..].strip_prefix(&text[..at]);
        at > 0 && after.is_some_and(|after| matches!(after, "" | ")") || after.starts_with(",\""))
    })
}
