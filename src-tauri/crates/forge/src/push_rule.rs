//! A provider's own rules for a push.

use regex::Regex;

pub enum PushRule {
    /// The field must match if `wanted`, and must not otherwise.
    Pattern {
        field: PushField,
        regex: Regex,
        wanted: bool,
    },
    Signed,
    /// The target takes only signed commits, so the push succeeds and the merge does not.
    SignedToMerge,
    SignedOff,
    KnownAuthor,
    /// With the addresses of the account that pushes.
    CommitterAmong(Vec<String>),
    LinearHistory,
    MaxMegabytes(u32),
    NoPush,
    NoCreation,
    NoUpdate,
}

#[derive(Clone, Copy)]
pub enum PushField {
    Message,
    AuthorEmail,
    CommitterEmail,
    Branch,
    Path,
}

impl PushRule {
    /// Builds a pattern rule. Returns `None` for a pattern in a syntax that only the provider knows.
    pub fn pattern(field: PushField, regex: &str, wanted: bool) -> Option<Self> {
        Some(Self::Pattern { field, regex: Regex::new(regex).ok()?, wanted })
    }
}

/// Compiles a provider's pattern for names, in which `*` stops at a slash and `**` does not.
pub fn glob(written: &str) -> Option<Regex> {
    let regex = regex::escape(written)
        .replace(r"\*\*/", "(.*/)?")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]");
    Regex::new(&format!("^{regex}$")).ok()
}

/// Whether a pattern singles out this branch. One for all branches does not.
pub fn singles_out(written: &str, branch: &str) -> bool {
    written.contains(|c| !"*/".contains(c)) && glob(written).is_some_and(|glob| glob.is_match(branch))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stops_at_a_slash() {
        let matches = |written, name| glob(written).unwrap().is_match(name);
        assert!(
            matches("countersign/*", "countersign/change-set-1")
                && matches("**", "a/b")
                && matches("**/*.exe", "a.exe")
        );
        assert!(!matches("*", "a/b") && !matches("a.b", "axb"));
    }
}
