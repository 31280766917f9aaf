//! The owner's path patterns. They read as in `.gitignore`, but ignore letter case, since `Deploy/`
//! and `deploy/` are one folder on many machines.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{Code, Result, path, text};

/// The characters that a backslash may escape in a pattern. Before anything else it is a Windows separator.
const GLOB_SYNTAX: [char; 8] = ['[', ']', '?', '!', '#', ' ', '{', '}'];

pub struct Patterns(Gitignore);

impl Patterns {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let build = || {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false).case_insensitive(true)?;
            for pattern in patterns {
                builder.add_line(None, pattern.as_ref())?;
            }
            builder.build()
        };
        build().map(Self).map_err(|error| Code::InvalidPolicy.because(error.to_string()))
    }

    /// Returns the pattern that matches this path, as it was written.
    pub fn matching(&self, path: &str) -> Option<&str> {
        let found = self.0.matched_path_or_any_parents(OsStr::from_bytes(&path::unescape(path)), false);
        found.inner().filter(|_| found.is_ignore()).map(|glob| glob.original())
    }

    /// Validates a pattern, and describes what is wrong with it, if anything.
    pub fn validation_error(pattern: &str) -> Option<String> {
        if pattern.trim().is_empty() || pattern.starts_with(['#', ' ']) || pattern.starts_with("./") {
            return Some(format!("the pattern {} can match no path", text::quoted(pattern)));
        }
        if pattern.replace("\\\\", "/").split('\\').skip(1).any(|rest| !rest.starts_with(GLOB_SYNTAX)) {
            return Some("separate folders with / in a pattern, not with \\".to_owned());
        }
        Self::new([pattern]).err().map(|error| error.message)
    }
}
