//! What only the owner sets on a pull request.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Code, Result, text};

/// The most reviewers that GitHub takes. Labels get the same limit.
const MAX_NAMES: usize = 15;
const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PullRequestOptions {
    /// Logins, and teams as `organisation/team`.
    pub reviewers: Vec<String>,
    pub labels: Vec<String>,
    pub draft: bool,
}

impl Default for PullRequestOptions {
    fn default() -> Self {
        Self { reviewers: Vec::new(), labels: Vec::new(), draft: true }
    }
}

impl PullRequestOptions {
    /// Trims the names, drops empty and repeated ones, and fails on one that no provider could have.
    pub fn normalized(&self) -> Result<Self> {
        let reviewers =
            distinct(self.reviewers.iter().map(|name| name.trim().trim_start_matches('@')), "reviewer")?;
        let is_login =
            |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/[]".contains(c));
        if let Some(name) = reviewers.iter().find(|name| !is_login(name)) {
            return Err(Code::InvalidArgument
                .because(format!("{} is not a login.", text::quoted(name)))
                .hint("Give each reviewer's login, or a team as organisation/team."));
        }
        Ok(Self {
            reviewers,
            labels: distinct(self.labels.iter().map(|name| name.trim()), "label")?,
            ..*self
        })
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>, noun: &str) -> Result<Vec<String>> {
    let mut kept: Vec<String> = Vec::new();
    for name in names.filter(|name| !name.is_empty()) {
        if name.chars().count() > MAX_NAME_CHARACTERS || name.contains(|c: char| c.is_control() || c == ',') {
            return Err(Code::InvalidArgument.because(format!(
                "A {noun} has at most {MAX_NAME_CHARACTERS} characters, on one line and with no comma."
            )));
        }
        if !kept.iter().any(|other| other.eq_ignore_ascii_case(name)) {
            kept.push(name.to_owned());
        }
        if kept.len() > MAX_NAMES {
            return Err(Code::InvalidArgument.because(format!("Give at most {MAX_NAMES} {noun}s.")));
        }
    }
    Ok(kept)
}
