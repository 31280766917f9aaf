//! What a provider's CI says of a commit.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Error, ObjectId,
    event::{EventData, EventKind},
};

/// What the provider's CI says of one commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Ci {
    pub commit_oid: ObjectId,
    pub state: CiState,
    /// The individual results, most severe first.
    pub results: Vec<CiResult>,
    /// Why some results, or all, could not be read.
    #[serde(rename = "unread")]
    pub fetch_error: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CiResult {
    pub name: String,
    pub state: CiState,
    pub url: Option<String>,
    /// What the provider knows this run of the job by, if it may have a log.
    pub job: Option<String>,
    /// The end of a failed job's log, with its secrets masked. The words are somebody else's.
    pub log: Option<String>,
}

impl CiResult {
    pub fn new(name: String, state: CiState) -> Self {
        Self { name, state, url: None, job: None, log: None }
    }
}

/// The state of a CI result. The variants are ordered most severe first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CiState {
    Failed,
    Unknown,
    Running,
    Passed,
    Skipped,
    /// Nothing has reported on the commit.
    None,
}

impl CiState {
    /// Returns the phrase that follows "CI" in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Unknown => "is unknown",
            Self::Running => "is running",
            Self::Passed => "passed",
            Self::Skipped => "was skipped",
            Self::None => "has reported nothing",
        }
    }
}

impl Ci {
    /// Combines results into an overall state. If some could not be fetched, it can be failed but never
    /// passed.
    pub fn new(commit_oid: ObjectId, mut results: Vec<CiResult>, fetch_error: Option<Error>) -> Self {
        results.sort_by(|one, other| (one.state, &one.name).cmp(&(other.state, &other.name)));
        let states =
            results.iter().map(|result| result.state).chain(fetch_error.as_ref().map(|_| CiState::Unknown));
        Self { commit_oid, state: states.min().unwrap_or(CiState::None), results, fetch_error }
    }
}

/// The data of a `ci_changed` event.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CiChange {
    pub state: CiState,
    pub commit_oid: ObjectId,
}

impl EventData for CiChange {
    const KINDS: &[EventKind] = &[EventKind::CiChanged];
}

#[cfg(test)]
mod tests {
    use super::{CiState::*, *};
    use crate::Code;

    #[test]
    fn results_that_are_partly_unread_can_fail_and_cannot_pass() {
        let overall = |states: &[CiState], fetch_error: bool| {
            let results = states.iter().map(|&state| CiResult::new(String::new(), state));
            let fetch_error = fetch_error.then(|| Code::AuthFailed.because(""));
            Ci::new("0".repeat(40).parse().unwrap(), results.collect(), fetch_error).state
        };
        assert_eq!([overall(&[Passed], true), overall(&[], true)], [Unknown, Unknown]);
        assert_eq!([overall(&[Passed, Failed], true), overall(&[Running, Failed], false)], [Failed, Failed]);
        assert_eq!([overall(&[Passed, Skipped], false), overall(&[], false)], [Passed, None]);
    }
}
