//! Separates a source file's comments and strings from its code, which is all the parsing that this rule
//! needs.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};
use regex::bytes::Regex;

/// No statement is read further, so a file of unclosed brackets takes linear time.
const MAX_STATEMENT_BYTES: usize = 1000;

/// Two views of a source file. Both have the file's length, so an offset means the same in each.
pub struct Source {
    /// The source with comments blanked.
    pub text: Vec<u8>,
    /// The source with comments and the insides of strings blanked, including their line ends.
    pub code: Vec<u8>,
    line_ends: Vec<usize>,
}

impl Source {
    pub fn new(content: &[u8], comment_or_string: &Regex) -> Self {
        let content = content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content);
        let mut text = content.to_vec();
        memchr_iter(b'\r', content).for_each(|at| text[at] = b' ');
        let mut code = text.clone();
        let mut from = 0;
        while let Some(found) = comment_or_string.find_at(content, from) {
            let token = found.as_bytes();
            let Range { start, mut end } = found.range();
            if token.starts_with(b"<<") {
                end = heredoc_end(content, token, end);
            }
            if !["#", "//", "/*", "=begin"].iter().any(|opener| token.starts_with(opener.as_bytes())) {
                code[start + 1..end - 1].fill(b' ');
            } else if !token.starts_with(b"//go:build") {
                text[start..end].fill(b' ');
                code[start..end].fill(b' ');
            }
            from = end;
        }
        Self { text, code, line_ends: memchr_iter(b'\n', content).collect() }
    }

    /// Returns the number of the line that holds `at`, from 1.
    pub fn line_number(&self, at: usize) -> usize {
        self.line_ends.partition_point(|end| *end < at) + 1
    }

    /// Returns the range from `at` to the end of its line.
    pub fn rest_of_line(&self, at: usize) -> Range<usize> {
        let rest = &self.code[at..self.code.len().min(at + MAX_STATEMENT_BYTES)];
        at..at + memchr(b'\n', rest).unwrap_or(rest.len())
    }

    /// Returns the line that holds `at`, with the lines indented under it and the decorators between `floor`
    /// and it.
    pub fn block(&self, floor: usize, at: usize) -> Range<usize> {
        let header = memrchr(b'\n', &self.code[floor..at]).map_or(floor, |end| floor + end + 1);
        let depth = indentation(&self.code[header..]);
        let starts_statement = |line: &[u8]| {
            let first = line.trim_ascii_start().first();
            indentation(line) <= depth && first.is_some_and(|first| !b")]}{".contains(first))
        };
        let mut start = header;
        let mut cursor = header;
        for line in self.code[floor..header].split_inclusive(|byte| *byte == b'\n').rev() {
            cursor -= line.len();
            if starts_statement(line) {
                if !matches!(line.trim_ascii_start(), [b'@', ..] | [b'#', b'[', ..]) {
                    break;
                }
                start = cursor;
            }
        }
        let lines = self.code[header..].split_inclusive(|byte| *byte == b'\n').enumerate();
        let inside = lines.take_while(|(index, line)| *index == 0 || !starts_statement(line));
        start..header + inside.map(|(_, line)| line.len()).sum::<usize>()
    }

    /// Returns the statement that starts at `at`, with the calls that are chained to it on later lines.
    pub fn statement(&self, at: usize) -> Range<usize> {
        let rest = &self.code[at..self.code.len().min(at + MAX_STATEMENT_BYTES)];
        let mut depth = 0;
        let length = rest.iter().enumerate().position(|(index, byte)| {
            depth += nesting(*byte);
            let ends =
                *byte == b';' || (*byte == b'\n' && !rest[index..].trim_ascii_start().starts_with(b"."));
            depth < 0 || (depth == 0 && ends)
        });
        at..at + length.unwrap_or(rest.len())
    }

    /// Returns the items between the bracket at `open` and its closing bracket, and the offset after that.
    pub fn items(&self, open: usize) -> (Vec<Range<usize>>, usize) {
        let mut items = Vec::new();
        let mut start = open + 1;
        let mut depth = 0;
        for (at, byte) in self.code.iter().enumerate().skip(open) {
            depth += nesting(*byte);
            if at > open && (depth == 0 || (depth == 1 && *byte == b',')) {
                items.extend(Some(start..at).filter(|item| !self.code[item.clone()].trim_ascii().is_empty()));
                start = at + 1;
                if depth == 0 {
                    return (items, start);
                }
            }
        }
        (items, self.code.len())
    }

    /// Returns the text without what a formatter would change: white space, kinds of quote and trailing
    /// commas.
    pub fn compact(&self, range: Range<usize>) -> String {
        let kept = self.text[range].iter().filter(|byte| !byte.is_ascii_whitespace() && **byte != b';');
        let mut compact = Vec::new();
        for &byte in kept {
            if nesting(byte) < 0 && compact.last() == Some(&b',') {
                compact.pop();
            }
            compact.push(if byte == b'\'' { b'"' } else { byte });
        }
        String::from_utf8_lossy(&compact).into_owned()
    }
}

fn heredoc_end(content: &[u8], opener: &[u8], from: usize) -> usize {
    let name = opener.rsplit(|byte| b"~-'\"".contains(byte)).next().unwrap_or_default();
    let mut ends = memmem::find_iter(&content[from..], name).map(|at| from + at + name.len());
    ends.find(|end| matches!(content.get(*end), None | Some(b'\r' | b'\n'))).unwrap_or(content.len())
}

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

fn nesting(byte: u8) -> isize {
    match byte {
        b'(' | b'[' | b'{' => 1,
        b')' | b']' | b'}' => -1,
        _ => 0,
    }
}
