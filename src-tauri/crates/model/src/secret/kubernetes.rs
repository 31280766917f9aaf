//! The values of a Kubernetes `Secret`, in YAML or in indented JSON. It is read by its indentation, since a
//! Helm template or an excerpt in a document would not parse.

use std::ops::Range;

use super::{Certainty, Hit, encoded, lines, value};

const NAME: &str = "a value of a Kubernetes secret";
/// A longer value is a file, which may name an example host beside a real password.
const MAX_PLACEHOLDER_BYTES: usize = 48;
/// The name suffixes of entries that are stored beside secrets, but are not secret.
const PUBLIC_SUFFIXES: [&str; 10] =
    [".crt", ".pub", "user", "name", "host", "port", "database", "namespace", "region", "type"];

/// A line as `key: value`. A line of a longer value has only a value.
struct Line<'a> {
    indent: usize,
    key: &'a [u8],
    value: Range<usize>,
    /// The whole line without its indentation.
    content: Range<usize>,
}

pub fn secrets(text: &[u8]) -> Vec<Hit> {
    let parsed_lines: Vec<_> = lines(text).filter_map(|at| Line::parse(text, at)).collect();
    let mut found = Vec::new();
    for document in parsed_lines.split(|line| text[line.content.clone()].starts_with(b"---")) {
        // The fields of an object end where a line is indented less, or starts the next item of a list.
        let mut objects: Vec<Object> = Vec::new();
        for (at, line) in document.iter().enumerate() {
            let starts_item = text[..line.content.start].ends_with(b"- ");
            let open =
                objects.partition_point(|object| object.indent + usize::from(starts_item) <= line.indent);
            found.extend(objects.drain(open..).flat_map(|object| object.hits(text)));
            if objects.last().is_none_or(|object| object.indent < line.indent) {
                objects.push(Object { indent: line.indent, is_secret: false, data: Vec::new() });
            }
            let Some(object) = objects.last_mut() else { continue };
            match line.key {
                b"kind" => object.is_secret = text[line.value.clone()].eq_ignore_ascii_case(b"secret"),
                b"data" | b"stringData" => object.data.push((line, children(&document[at..]))),
                _ => {}
            }
        }
        found.extend(objects.into_iter().flat_map(|object| object.hits(text)));
    }
    found
}

struct Object<'a> {
    indent: usize,
    is_secret: bool,
    /// Its `data` and `stringData` fields, with the lines under each.
    data: Vec<(&'a Line<'a>, &'a [Line<'a>])>,
}

impl Object<'_> {
    fn hits(self, text: &[u8]) -> Vec<Hit> {
        let mut found = Vec::new();
        for (field, mut entries) in self.data.into_iter().filter(|_| self.is_secret) {
            while let Some(entry) = entries.first() {
                let block = children(entries);
                let at = match block {
                    [] => entry.value.clone(),
                    [first, ..] => first.content.start..block[block.len() - 1].content.end,
                };
                found.extend(entry_hit(text, entry.key, at, field.key == b"data"));
                entries = &entries[block.len() + 1..];
            }
        }
        found
    }
}

/// Returns the lines nested under the first one.
fn children<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let count = lines[1..].iter().take_while(|line| line.indent > lines[0].indent).count();
    &lines[1..=count]
}

fn entry_hit(text: &[u8], key: &[u8], at: Range<usize>, is_base64: bool) -> Option<Hit> {
    let raw = &text[at.clone()];
    let plain = if is_base64 {
        let base64: Vec<_> = raw.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        encoded::decode(&base64)?
    } else {
        raw.to_vec()
    };
    // What is not encoded is scanned where it stands.
    if is_base64 && let Some(inner) = encoded::most_certain_hit(&plain, at.clone()) {
        return Some(inner);
    }
    let key = key.to_ascii_lowercase();
    let is_public = PUBLIC_SUFFIXES.iter().any(|ending| key.ends_with(ending.as_bytes()));
    let is_encrypted = plain.starts_with(b"ENC[");
    let is_placeholder = plain.len() <= MAX_PLACEHOLDER_BYTES && value::is_placeholder(&plain);
    let is_filled_in = plain.len() >= 4 && !is_placeholder && !value::is_reference(plain.trim_ascii());
    let is_secret = is_filled_in && !is_public && !is_encrypted;
    is_secret.then(|| Hit::new(NAME, Certainty::Likely, at))
}

impl<'a> Line<'a> {
    /// Parses a line. Returns `None` for a blank line, a comment, or a template's directive.
    fn parse(text: &'a [u8], at: Range<usize>) -> Option<Self> {
        let line = text[at.clone()].trim_ascii_end();
        let unindented = line.trim_ascii_start();
        let content = unindented.strip_prefix(b"- ").unwrap_or(unindented);
        if content.is_empty() || content.starts_with(b"#") || content.starts_with(b"{{") {
            return None;
        }
        let indent = line.len() - content.len();
        let content = at.start + indent..at.start + line.len();
        let (key, value) = match text[content.clone()].iter().position(|byte| *byte == b':') {
            Some(colon) => (content.start..content.start + colon, content.start + colon + 1..content.end),
            None => (content.start..content.start, content.clone()),
        };
        let comment = text[value.clone()].windows(2).position(|pair| pair == b" #");
        let value = value.start..comment.map_or(value.end, |length| value.start + length);
        Some(Self { indent, key: &text[unquoted(text, key)], value: unquoted(text, value), content })
    }
}

fn unquoted(text: &[u8], at: Range<usize>) -> Range<usize> {
    let is_padding = |byte: &&u8| b" \t\"',".contains(byte);
    let start = at.start + text[at.clone()].iter().take_while(is_padding).count();
    start..at.end - text[start..at.end].iter().rev().take_while(is_padding).count()
}
