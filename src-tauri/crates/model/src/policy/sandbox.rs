//! What the owner lets into `countersign sandbox`, besides the checkout and the toolchains.

use serde::{Deserialize, Serialize};

use crate::text;

/// Variables that would undo the sandbox, or that it sets itself.
const RESERVED: [&str; 4] = ["HOME", "PATH", "TMPDIR", "COUNTERSIGN_SOCKET"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxRule {
    pub read: Vec<String>,
    pub write: Vec<String>,
    /// The names of the owner's environment variables to pass on.
    pub variables: Vec<String>,
}

impl SandboxRule {
    pub(super) fn mistake(&self) -> Option<String> {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_absolute = |path: &&String| path.starts_with('/') || path.starts_with("~/");
        if let Some(path) = self.read.iter().chain(&self.write).find(|path| !is_absolute(path)) {
            Some(format!("{} must start with / or ~/", text::quoted(path)))
        } else if self.variables.iter().any(|name| !is_name(name)) {
            Some("variables takes names alone, and their values come from your shell".to_owned())
        } else {
            let reserved = self.variables.iter().find(|name| RESERVED.contains(&name.as_str()))?;
            Some(format!("the sandbox sets {reserved} itself"))
        }
    }
}
