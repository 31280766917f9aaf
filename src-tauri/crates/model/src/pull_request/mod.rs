//! Pull requests: their text, and what has been read from them.

mod text;

use serde::{Deserialize, Serialize};
use specta::Type;

pub use self::text::{MAX_TITLE_CHARACTERS, PullRequestText, TEMPLATES, escape_body};
use crate::{
    ChangeSetId, Error, ObjectId, RepositoryId, RunId, Time,
    event::{EventData, EventKind},
    record::record,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequest {
    pub number: u32,
    pub url: String,
    pub draft: bool,
}

/// A comment or a review on a pull request. The words are somebody else's, unless it is `ours`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Post {
    /// The provider's id for the post, which is also its anchor on the pull request's page.
    pub id: String,
    pub kind: PostKind,
    pub author: String,
    pub text: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub at: Time,
    /// Whether Countersign has a receipt for it. The author cannot show this, as replies are posted as the
    /// owner.
    pub ours: bool,
    pub run_id: Option<RunId>,
    /// Why it started no run, although it asked for one.
    pub passed_over: Option<String>,
}

impl Post {
    pub fn new(id: String, kind: PostKind, author: String, text: String, at: Time) -> Self {
        Self {
            id,
            kind,
            author,
            text,
            path: None,
            line: None,
            at,
            ours: false,
            run_id: None,
            passed_over: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PostKind {
    Comment,
    LineComment,
    Review,
    Approval,
    ChangesRequested,
}

impl PostKind {
    /// Returns the phrase that follows the author's name in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Comment | Self::LineComment => "commented on",
            Self::Review => "reviewed",
            Self::Approval => "approved",
            Self::ChangesRequested => "requested changes to",
        }
    }
}

/// A stored post. It is evaluated in the transaction that first stores it, and so starts at most one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenPost {
    /// The pull request, as [`Destination::thread`](crate::repository::Destination::thread) names it.
    pub thread: String,
    pub post: Post,
}

impl SeenPost {
    pub fn key_for(thread: &str, id: &str) -> String {
        format!("{thread}/{id}")
    }
}

record!(SeenPost, "posts", "post", |seen| -> String { SeenPost::key_for(&seen.thread, &seen.post.id) });

/// The result of the last poll of a published change set's pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullRequestPoll {
    pub change_set_id: ChangeSetId,
    /// The version that was published then.
    pub version: u32,
    pub ci: Ci,
    /// Why its posts could not be read.
    pub fetch_error: Option<Error>,
    pub at: Time,
    /// When a poll last found something new.
    pub changed_at: Time,
}

record!(PullRequestPoll, "followed", "pull request", |followed| -> ChangeSetId { followed.change_set_id });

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

/// A repository in which comments start runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routing {
    pub repository_id: RepositoryId,
    /// When the owner turned it on. What was written before asks nothing of the agent.
    pub since: Time,
    /// The start of the last poll of other people's pull requests that read them all.
    pub read_at: Time,
    /// The time of the last poll, whether or not it succeeded.
    pub tried_at: Option<Time>,
    /// Why that poll failed.
    pub fetch_error: Option<Error>,
}

record!(Routing, "routings", "routing", |routing| -> RepositoryId { routing.repository_id });

#[cfg(test)]
mod tests {
    use super::{CiState::*, *};
    use crate::Code;

    #[test]
    fn results_that_are_partly_unread_can_fail_and_cannot_pass() {
        let overall = |states: &[CiState], fetch_error: bool| {
            let results =
                states.iter().map(|&state| CiResult { name: String::new(), state, url: Option::None });
            let fetch_error = fetch_error.then(|| Code::AuthFailed.because(""));
            Ci::new("0".repeat(40).parse().unwrap(), results.collect(), fetch_error).state
        };
        assert_eq!([overall(&[Passed], true), overall(&[], true)], [Unknown, Unknown]);
        assert_eq!([overall(&[Passed, Failed], true), overall(&[Running, Failed], false)], [Failed, Failed]);
        assert_eq!([overall(&[Passed, Skipped], false), overall(&[], false)], [Passed, None]);
    }
}
