//! Reads a diff's headers and counts its lines, for what `git apply` would misread silently.
//!
//! Git takes one folder off every path, whether or not it is a prefix, and passes over each line that
//! it does not know.

use std::sync::LazyLock;

use countersign_git::diff_text;
use countersign_model::{Error, Result, regexes, text};
use regex::bytes::{Regex, RegexSet};

use super::invalid;

/// Whether a diff's paths start with a folder such as `a/`, which is no part of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Prefix {
    Absent,
    Present,
}

impl Prefix {
    /// Returns the matching option of `git apply`.
    pub fn option(self) -> &'static str {
        match self {
            Self::Absent => "-p0",
            Self::Present => "-p1",
        }
    }
}

/// Patterns for lines outside a hunk that stand for a change which the diff does not hold, each with its
/// error text.
const UNSUPPORTED_LINES: [(&str, &str); 6] = [
    (r"^(?:\* Unmerged path |diff --(?:cc|combined) )", "is of a merge, which cannot be applied"),
    (
        r"^Submodule .+ (?:[0-9a-f]+\.\.\.?[0-9a-f]+|contains \w+ content)",
        "only describes a submodule's change. Make it with --submodule=short",
    ),
    (r"^Only in .+: .", "names a file without its content. Make it with diff -N"),
    (r"^(?:Binary files|Files|Symbolic links) .+ and .+ differ$", "names a file without its content"),
    (r"^\x1b\[[0-9;]*m(?:diff |--- |\+\+\+ |@@ )", COLOURED),
    (r"^(?:diff --git |--- |\+\+\+ |@@ -).*\x1b\[[0-9;]*m", COLOURED),
];
pub(super) const COLOURED: &str = "has colour codes. Make it with --no-color";

type Lines<'a> = std::iter::Peekable<std::vec::IntoIter<&'a [u8]>>;

/// Returns the prefix that all of a diff's paths have. Refuses a diff that would not be applied as it reads.
pub(super) fn read(diff: &[u8]) -> Result<Prefix> {
    static UNSUPPORTED: LazyLock<RegexSet> =
        LazyLock::new(|| regexes::compile_set(UNSUPPORTED_LINES.map(|(pattern, _)| pattern)));
    let mut lines = diff.split(|byte| *byte == b'\n').collect::<Vec<_>>().into_iter().peekable();
    // Each file's header, with the prefix that it shows.
    let mut files: Vec<(&[u8], Option<Prefix>)> = Vec::new();
    let mut in_git_header = false;
    while let Some(line) = lines.next() {
        if line.starts_with(diff_text::ESCAPES_NOTE.as_bytes()) {
            return Err(invalid("was printed for reading, with escapes for bytes that are not UTF-8"));
        } else if let Some(index) = UNSUPPORTED.matches(line).iter().next() {
            return Err(error_at(line, UNSUPPORTED_LINES[index].1));
        } else if let Some(names) = line.strip_prefix(b"diff --git ") {
            let prefix = prefix_of_git_header(names, &mut lines).ok_or_else(|| unknown_prefix(line))?;
            files.push((line, Some(prefix)));
            in_git_header = true;
        } else if let Some(old) = line.strip_prefix(b"--- ").filter(|_| !in_git_header)
            && let Some(next) = lines.next_if(|next| next.starts_with(b"+++ "))
        {
            files.push((next, prefix_of_plain_header(old, &next[4..]).ok_or_else(|| unknown_prefix(next))?));
        } else if line.starts_with(b"@@ -") {
            skip_hunk(line, &mut lines)?;
            in_git_header = false;
        }
    }
    let Some(prefix) = files.iter().find_map(|(_, prefix)| *prefix) else {
        // A name with no folder in it has no prefix.
        let has_folder = |line: &[u8]| file_name(&line[4..]).contains(&b'/');
        return files
            .iter()
            .find(|(line, _)| has_folder(line))
            .map_or(Ok(Prefix::Absent), |(line, _)| Err(unknown_prefix(line)));
    };
    match files.iter().find(|(_, other)| other.is_some_and(|other| other != prefix)) {
        Some((line, _)) => {
            Err(error_at(line, "has prefixes such as a/ and b/ on some paths, and not on others"))
        }
        None => Ok(prefix),
    }
}

/// Detects the prefix from a `diff --git` header. `names` is the two names with a space between them, and
/// either may hold spaces itself.
fn prefix_of_git_header(names: &[u8], lines: &mut Lines) -> Option<Prefix> {
    let is_header = |line: &&[u8]| {
        [&b"old mode "[..], b"new mode ", b"similarity "].iter().any(|start| line.starts_with(start))
    };
    while lines.next_if(is_header).is_some() {}
    let mut moved = |starts: [&[u8]; 2]| {
        let name = lines.peek().and_then(|line| starts.iter().find_map(|start| line.strip_prefix(*start)))?;
        lines.next().and(Some(name))
    };
    // These lines have the paths themselves.
    if let (Some(from), Some(to)) =
        (moved([b"rename from ", b"copy from "]), moved([b"rename to ", b"copy to "]))
    {
        return Some(if names == [from, to].join(&b' ') { Prefix::Absent } else { Prefix::Present });
    }
    memchr::memchr_iter(b' ', names)
        .find_map(|space| prefix_of_names(file_name(&names[..space]), file_name(&names[space + 1..])))
}

/// Detects the prefix from `---` and `+++` lines. Returns `Some(None)` for an added or deleted file, whose
/// one name does not tell.
fn prefix_of_plain_header(old: &[u8], new: &[u8]) -> Option<Option<Prefix>> {
    match (file_name(old), file_name(new)) {
        (b"/dev/null", [b'a' | b'b', b'/', ..]) | ([b'a' | b'b', b'/', ..], b"/dev/null") => {
            Some(Some(Prefix::Present))
        }
        (b"/dev/null", _) | (_, b"/dev/null") => Some(None),
        // As in `diff -u src/app.py.orig src/app.py`.
        (old, new) if old.strip_prefix(new).is_some_and(|end| !end.contains(&b'/')) => {
            Some(Some(Prefix::Absent))
        }
        (old, new) => prefix_of_names(old, new).map(Some),
    }
}

/// Returns the prefix that two names of one file show.
fn prefix_of_names(old: &[u8], new: &[u8]) -> Option<Prefix> {
    if old == new {
        return Some(Prefix::Absent);
    }
    let [old, new] = [old, new].map(|name| memchr::memchr(b'/', name).map(|slash| name.split_at(slash)));
    let ((old_prefix, old_path), (new_prefix, new_path)) = old.zip(new)?;
    // `old-src/` and `new-src/` are the folder `src`, after prefixes that lack a slash.
    (old_path == new_path && old_prefix.last() != new_prefix.last()).then_some(Prefix::Present)
}

/// Returns the file name in a header field, without its quotes or the time that `diff -u` writes after it.
fn file_name(field: &[u8]) -> &[u8] {
    let name = field.split(|byte| *byte == b'\t').next().unwrap_or(field);
    name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
}

/// Moves past the lines that a hunk's header counts. Git itself refuses a hunk that has too few.
fn skip_hunk(header: &[u8], lines: &mut Lines) -> Result<()> {
    static RANGES: LazyLock<Regex> =
        LazyLock::new(|| regexes::compile_bytes(r"(?-u)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@"));
    let Some(ranges) = RANGES.captures(header) else { return Ok(()) };
    let number =
        |group| ranges.get(group).and_then(|digits| str::from_utf8(digits.as_bytes()).ok()?.parse().ok());
    let [start, mut old, mut new]: [u64; 3] = [1, 2, 3].map(|group| number(group).unwrap_or(1));
    // Only a hunk that is the whole file, before or after, can do without context.
    let mut is_placed = start == 0 || (start == 1 && old > 0);
    while (old, new) != (0, 0) {
        let Some(line) = lines.next() else { return Ok(()) };
        let (in_old, in_new) = match line.first() {
            None | Some(b' ') => (1, 1),
            Some(b'-') => (1, 0),
            Some(b'+') => (0, 1),
            Some(b'\\') => (0, 0),
            Some(_) => return Ok(()),
        };
        is_placed |= (in_old, in_new) == (1, 1);
        if line.starts_with(b"+Subproject commit ") && line.ends_with(b"-dirty") {
            return Err(error_at(
                line,
                "lacks the uncommitted edits of a submodule. They belong in its own repository",
            ));
        }
        old = old.saturating_sub(in_old);
        new = new.saturating_sub(in_new);
    }
    if !is_placed {
        // Git would apply it at the end of the file, wherever it belongs.
        return Err(error_at(header, "has no lines of context. Make it with -U3"));
    }
    while lines.next_if(|line| matches!(line.first(), Some(b' ' | b'\\'))).is_some() {}
    // The next header and a mail's signature start with two dashes.
    if lines.peek().is_some_and(|line| matches!(line.first(), Some(b'+' | b'-')) && !line.starts_with(b"--"))
    {
        return Err(error_at(
            header,
            "has more lines in a hunk than its header counts, so some would be lost",
        ));
    }
    Ok(())
}

fn unknown_prefix(line: &[u8]) -> Error {
    error_at(line, "does not show where the prefixes of its paths end")
        .hint("Make it with `git diff --binary --src-prefix=a/ --dst-prefix=b/`, in the repository's root.")
}

fn error_at(line: &[u8], why: &str) -> Error {
    invalid(&format!("{why}. See its line {}", text::quoted(&text::escaped(line))))
}
