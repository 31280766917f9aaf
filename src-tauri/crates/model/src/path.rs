//! Paths inside a repository: how any of them is written, and which of them an agent may name.

use std::{fmt, str::FromStr};

use unicode_normalization::UnicodeNormalization;

use crate::{Code, Error, Result, text};

const MAX_BYTES: usize = 1024;
/// The longest file name that common file systems can check out.
const MAX_NAME_BYTES: usize = 255;

/// Converts a path to the form that cards, the journal and the store use. Git's names are bytes, so they are
/// [escaped](text::escaped): no two paths are spelt alike, and [`unescape`] gives the name back.
pub fn escape(name: &[u8]) -> String {
    text::escaped(name)
}

pub fn unescape(escaped: &str) -> Vec<u8> {
    text::unescaped(escaped)
}

/// Returns a key that is equal for all names that macOS or Windows treats as one file: those that differ only
/// in letter case, or in whether an accent is a character of its own.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

/// A validated relative path, with no `..` and no component that a file system would treat as `.git`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepoPath(String);

impl RepoPath {
    /// Parses the path of a file or a folder. The root is `None`.
    pub fn scope(path: &str) -> Result<Option<Self>> {
        match path {
            "" | "." | "./" => Ok(None),
            _ => path.strip_suffix('/').unwrap_or(path).parse().map(Some),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is `other`, or a folder that holds it.
    pub fn covers(&self, other: &str) -> bool {
        other.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Returns the error that rejects this path for the given reason.
    pub fn refused(&self, why: &str) -> Error {
        invalid_path(&self.0, why)
    }
}

impl FromStr for RepoPath {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let path = given.strip_prefix("./").unwrap_or(given);
        let any_name = |test: fn(&str) -> bool| path.split('/').any(test);
        let why = if path.starts_with('/') || path.get(1..3) == Some(":/") {
            "is absolute"
        } else if path.len() > MAX_BYTES || any_name(|name| name.len() > MAX_NAME_BYTES) {
            "is longer than 1,024 bytes, or has a name longer than 255"
        } else if path.contains(['\0', '\\']) {
            "holds a backslash or a NUL"
        } else if any_name(|name| name == "..") {
            "climbs out of its folder"
        } else if any_name(|name| name.is_empty() || name == ".") {
            "has an empty name in it"
        } else if any_name(is_git_dir_name) {
            "names .git"
        } else {
            return Ok(Self(path.to_owned()));
        };
        Err(invalid_path(given, why))
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn invalid_path(path: &str, why: &str) -> Error {
    Code::InvalidPath.because(format!("The path {} {why}.", text::quoted(path)))
}

/// Whether a file system could treat `name` as `.git`. HFS+ ignores some invisible characters; NTFS ignores
/// trailing dots, spaces and stream names, and has a short name.
fn is_git_dir_name(name: &str) -> bool {
    let ignorable = |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name = name.replace(ignorable, "").to_lowercase();
    let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
    name == ".git" || name == "git~1"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_leave_the_tree_are_refused() {
        let spellings_of_git =
            [".git/config", "a/.GIT/x", ".git./x", "GIT~1/x", ".g\u{200c}it/x", ".git::$I/x"];
        for path in
            ["/etc/passwd", "C:/x", "a/../../b", "", "a//b", "a/", "a\\b"].iter().chain(&spellings_of_git)
        {
            assert_eq!(path.parse::<RepoPath>().unwrap_err().code, Code::InvalidPath, "{path}");
        }
    }

    #[test]
    fn any_name_is_spelt_so_that_it_reads_back() {
        assert_eq!(escape(b"caf\xe9/a\\b"), r"caf\xE9/a\b");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let name: Vec<u8> = (0..8).map(|_| *random.choice(b"\\\\xx5CE9\xe9\xc3\xa9").unwrap()).collect();
            assert_eq!(unescape(&escape(&name)), name);
        }
    }

    #[test]
    fn ordinary_paths_pass() {
        for path in [".github/ci.yml", ".gitignore", "a b/日本.txt", "-rf", "a..b"] {
            assert_eq!(path.parse::<RepoPath>().unwrap().as_str(), path);
        }
        assert_eq!(RepoPath::scope("./src/").unwrap().unwrap().as_str(), "src");
    }
}
