//! Findings: what in a version deserves a look, or must not leave the machine.

mod rule;

use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

pub use self::rule::{Level, Rule};
use crate::{ObjectId, digest, file, file::FileChange, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Finding {
    pub id: String,
    pub rule: Rule,
    pub level: Level,
    /// The file's path. Empty if the finding is about the message, or about the version as a whole.
    pub path: String,
    /// The line in the new file, or in the message if there is no path. Counted from 1.
    pub line: Option<u32>,
    pub message: String,
    /// Identifies a suspected secret in its file, across versions. Only a finding that has one can be marked
    /// as not a secret.
    pub fingerprint: Option<String>,
    /// The lines that it is about, where the diff may not show them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

impl Finding {
    /// Creates a finding at the rule's default level. The id covers the blob, so a confirmation does not
    /// outlive the content that it was given for.
    pub fn new(rule: Rule, path: &str, blob: Option<ObjectId>, message: impl Into<String>) -> Self {
        let message = message.into();
        let id = short_digest(json!([rule, path, blob, message]));
        Self {
            id,
            rule,
            level: rule.default_level(),
            path: path.into(),
            line: None,
            message,
            fingerprint: None,
            excerpt: None,
        }
    }

    pub fn in_file(rule: Rule, file: &FileChange, message: impl Into<String>) -> Self {
        Self::new(rule, &file.path, file.new.map(|new| new.id), message)
    }

    /// Attaches lines, with their secrets masked. The id covers them.
    #[must_use]
    pub fn with_excerpt(self, lines: &str) -> Self {
        Self { id: short_digest(json!([self.id, lines])), excerpt: Some(text::excerpt(lines)), ..self }
    }

    #[must_use]
    pub fn on_line(self, line: usize) -> Self {
        Self { id: short_digest(json!([self.id, line])), line: Some(file::count(line)), ..self }
    }

    /// Describes the finding's location, for use in a sentence.
    pub fn place(&self) -> String {
        match (self.path.as_str(), self.line) {
            ("", None) => "this version".to_owned(),
            ("", Some(line)) => format!("line {line} of the message"),
            (path, None) => path.to_owned(),
            (path, Some(line)) => format!("{path}:{line}"),
        }
    }
}

/// Returns a short hash of a value, as used for the ids and fingerprints of findings.
pub fn short_digest(value: serde_json::Value) -> String {
    format!("{:.16}", digest(value.to_string()))
}
