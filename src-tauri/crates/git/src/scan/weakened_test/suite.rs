//! The tests of one file, with the assertions, cases and marks of each.

use std::{collections::HashSet, ops::Range};

use regex::bytes::Captures;

use super::{
    assertion::Assertion,
    language::{Syntax, TestPath},
    source::Source,
};

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The code outside any test, such as helpers' assertions and marks on a whole group. It has no name.
    pub outside: Test,
}

#[derive(Default)]
pub struct Test {
    pub name: String,
    pub line: usize,
    pub assertions: Vec<Assertion>,
    pub marks: Vec<Mark>,
    /// The compact rows of its tables.
    pub cases: Vec<String>,
    /// Its text, with no comments.
    pub body: Vec<u8>,
}

/// Code that keeps a test from running, or from failing.
pub struct Mark {
    pub kind: MarkKind,
    /// The normalized text, by which two marks are compared.
    pub key: String,
    pub written: String,
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MarkKind {
    Skip,
    ExpectedFailure,
    Only,
    Exit,
    Condition,
    ExpectedPanic,
    Retry,
    Catch,
    DeadCode,
    EarlyReturn,
}

impl MarkKind {
    /// Whether this kind counts in a new test. The other kinds are ordinary code there, and count only where
    /// they are added to an old test.
    pub fn counts_in_new_code(self) -> bool {
        matches!(self, Self::Skip | Self::ExpectedFailure | Self::Only)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Skip => "A skip",
            Self::ExpectedFailure | Self::ExpectedPanic => "An expected failure",
            Self::Only => "A focus that leaves other tests out",
            Self::Exit => "An exit that ends the run as a success",
            Self::Condition => "A build condition",
            Self::Retry => "A retry",
            Self::Catch => "A handler that can swallow a failure",
            Self::DeadCode => "A condition that is never true",
            Self::EarlyReturn => "A return before an assertion",
        }
    }
}

impl Suite {
    pub fn read(content: &[u8], syntax: &Syntax, path: TestPath) -> Self {
        let source = Source::new(content, &syntax.comment_or_string);
        let mut suite = Self::default();
        let mut spans = Vec::<Range<usize>>::new();
        let mut from = 0;
        while let Some(found) = syntax.test.captures_at(&source.code, from) {
            let whole = found.get_match();
            let has_attribute = matches!(whole.as_bytes().first(), Some(b'#' | b'@'));
            let header = if has_attribute { whole.end() - 1 } else { whole.start() };
            let span = source.block(from, header);
            from = span.end;
            if found.name("uncollected").is_some() {
                continue;
            }
            let name = name(&source, &found);
            let line = source.line_number(header);
            suite.tests.push(Test {
                name,
                line,
                body: source.text[span.clone()].to_vec(),
                ..Test::default()
            });
            spans.push(span);
        }
        // In a source file, what comes before the tests is production code.
        let tests_begin = match path {
            TestPath::No => test_module(&source).unwrap_or(content.len()),
            _ => 0,
        };
        let test_at = |at: usize| {
            let index = spans.partition_point(|span| span.end <= at);
            spans.get(index).filter(|span| span.contains(&at)).map(|_| index)
        };
        for found in syntax.assertion.find_iter(&source.code) {
            let test = test_at(found.start());
            if test.is_some() || found.start() >= tests_begin {
                suite.test_or_outside(test).assertions.push(Assertion::read(&source, found.range()));
            }
        }
        let mut from = 0;
        while let Some(found) = syntax.table.find_at(&source.code, from) {
            let (rows, end) = source.items(found.end() - 1);
            let test = test_at(found.start());
            if test.is_some() || found.start() >= tests_begin {
                suite.test_or_outside(test).cases.extend(rows.into_iter().map(|row| case(&source, row)));
            }
            from = end;
        }
        for found in syntax.mark.captures_iter(&source.code) {
            let group = syntax.mark.capture_names().flatten().find(|group| found.name(group).is_some());
            let Some(kind) = group.and_then(|group| group.parse().ok()) else { continue };
            let found = found.get_match();
            let at = found.end() - found.as_bytes().trim_ascii_start().len();
            let test = test_at(at);
            let line = source.line_number(at);
            let applies = match kind {
                MarkKind::EarlyReturn => {
                    test.is_some()
                        && suite.test_or_outside(test).assertions.last().is_some_and(|last| last.line > line)
                }
                MarkKind::Catch => test.is_some(),
                MarkKind::Exit | MarkKind::DeadCode => test.is_some() || at >= tests_begin,
                _ => true,
            };
            if applies {
                // Outside a test, only its strings say which group a mark is on.
                let view =
                    if test.is_some() && kind != MarkKind::Condition { &source.code } else { &source.text };
                let rest = source.rest_of_line(at);
                let key = view[rest.clone()]
                    .iter()
                    .filter(|it| it.is_ascii_alphanumeric() || b"!=<>".contains(it))
                    .map(|it| char::from(*it));
                let start =
                    source.code[..at].iter().rev().take(80).take_while(|byte| **byte != b'\n').count();
                let written = String::from_utf8_lossy(source.text[at - start..rest.end].trim_ascii()).into();
                suite.test_or_outside(test).marks.push(Mark { kind, key: key.collect(), written, line });
            }
        }
        suite
    }

    fn test_or_outside(&mut self, test: Option<usize>) -> &mut Test {
        test.map_or(&mut self.outside, |index| &mut self.tests[index])
    }
}

impl Test {
    pub fn words(&self) -> HashSet<&[u8]> {
        self.body.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }
}

/// Returns the compact text of a table's row. A row of one value is the same with and without its brackets.
fn case(source: &Source, row: Range<usize>) -> String {
    let row = source.compact(row);
    let only = row.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    only.filter(|value| !value.is_empty() && !value.contains(',')).unwrap_or(&row).to_owned()
}

/// Returns the offset where a Rust file's inline test module starts.
fn test_module(source: &Source) -> Option<usize> {
    const ATTRIBUTE: &[u8] = b"#[cfg(test)]";
    memchr::memmem::find_iter(&source.code, ATTRIBUTE).find(|at| {
        let item = source.code[at + ATTRIBUTE.len()..].trim_ascii_start();
        item.starts_with(b"mod ") && item.iter().find(|byte| b"{;".contains(byte)) == Some(&b'{')
    })
}

fn name(source: &Source, found: &Captures) -> String {
    let last = found.get_match().end() - 1;
    let range = match found.get(1) {
        Some(name) => name.range(),
        None if source.code[last] == b'(' => {
            let (mut arguments, end) = source.items(last);
            // As in `test.each(cases)("name", …)`.
            if source.code.get(end) == Some(&b'(') {
                arguments = source.items(end).0;
            }
            arguments.into_iter().next().unwrap_or_default()
        }
        None => {
            let rest = source.rest_of_line(last);
            let quote = source.code[last];
            let length = source.code[rest.clone()].iter().skip(1).position(|byte| *byte == quote);
            length.map_or(rest, |length| last..last + length + 2)
        }
    };
    let name = String::from_utf8_lossy(source.text[range].trim_ascii());
    name.lines().next().unwrap_or_default().trim_matches(['"', '\'', '`']).to_owned()
}
