//! A reviewing agent's verdict on a task.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::RunId;

/// A reviewer's tool call, tied by its run to one checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Review {
    pub run_id: RunId,
    pub agent: String,
    pub checkpoint: String,
    pub verdict: ReviewVerdict,
    pub findings: Vec<ReviewFinding>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, schemars::JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReviewVerdict {
    Approve,
    RequestChanges,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewFinding {
    /// Its folder's name, or its id.
    pub repository: Option<String>,
    /// Within that repository.
    pub path: Option<String>,
    /// In the new file, from 1.
    pub line: Option<u32>,
    /// At most 2,000 characters.
    pub text: String,
}
