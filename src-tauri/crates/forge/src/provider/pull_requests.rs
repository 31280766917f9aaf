//! What Countersign asks of a provider once a pull request exists.

use countersign_model::{
    Error, ObjectId, Result, Time,
    pull_request::{Ci, CiResult, CiState, Post, PostKind},
    repository::Hosted,
    text,
};

use super::Pull;

/// The length that a post is truncated to. It leaves room for the longest reply of ours with its marker. The
/// rest of a longer post is on the provider's page.
const MAX_POST_CHARACTERS: usize = 100_000;

/// The operations on existing pull requests. `on` is the repository that the pull request leads into.
pub trait PullRequestApi {
    fn open_pulls(&self, on: &Hosted) -> Result<Vec<Pull>>;
    fn ci(&self, on: &Hosted, number: u32, commit: ObjectId) -> Ci;
    /// Lists comments, submitted reviews and their line comments, but nothing that is still pending.
    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>>;
    /// Returns whether the author has write access. An error means that it could not be established.
    fn can_write(&self, on: &Hosted, author: &Author) -> Result<bool>;
    /// Posts a comment, and returns its id.
    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String>;
    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()>;
    /// Returns the ref of a pull request's head, whichever repository its branch is in.
    fn head_ref(&self, number: u32) -> String {
        format!("refs/pull/{number}/head")
    }
}

#[derive(Clone, Debug, Default, serde::Deserialize)]
pub struct Author {
    pub id: i64,

    pub login: String,
}

/// A post as a provider gives it.
#[derive(Clone, Debug)]
pub struct RemoteComment {
    pub post: Post,
    /// `None` once the account is deleted.
    pub author: Option<Author>,
}

impl RemoteComment {
    pub(super) fn new(
        id: String,
        kind: PostKind,
        author: Option<Author>,
        body: Option<String>,
        at: Time,
    ) -> Self {
        let login = author.as_ref().map_or("ghost".to_owned(), |author| author.login.clone());
        let words = text::shortened(&body.unwrap_or_default().replace("\r\n", "\n"), MAX_POST_CHARACTERS);
        Self { post: Post::new(id, kind, login, words, at), author }
    }

    pub(super) fn on_line(mut self, path: String, line: Option<u32>) -> Self {
        self.post.kind = PostKind::LineComment;
        self.post.path = Some(path);
        self.post.line = line.filter(|line| *line > 0);
        self
    }
}

/// Builds a CI result from any provider's status word, as their words do not conflict. An unknown word never
/// counts as a pass.
pub(super) fn ci_result(name: String, status: &str, url: Option<String>) -> CiResult {
    let state = match status {
        "success" => CiState::Passed,
        "failure" | "failed" | "error" | "timed_out" | "cancelled" | "canceled" | "action_required"
        | "startup_failure" => CiState::Failed,
        "pending"
        | "queued"
        | "in_progress"
        | "waiting"
        | "requested"
        | "running"
        | "created"
        | "preparing"
        | "waiting_for_resource"
        | "scheduled"
        | "canceling"
        | "manual" => CiState::Running,
        "skipped" | "neutral" | "warning" => CiState::Skipped,
        _ => CiState::Unknown,
    };
    CiResult { name: text::shortened(&name, 200), state, url: url.filter(|url| url.starts_with("http")) }
}

/// Combines the lists in which a provider keeps CI results, and keeps the last fetch error.
pub(super) fn collect_ci(commit: ObjectId, lists: impl IntoIterator<Item = Result<Vec<CiResult>>>) -> Ci {
    let mut results = Vec::new();
    let mut fetch_error = None::<Error>;
    for list in lists {
        match list {
            Ok(list) => results.extend(list),
            Err(error) => fetch_error = Some(error),
        }
    }
    Ci::new(commit, results, fetch_error)
}

/// Returns the title without the mark by which this provider knows a draft. `marks` are in lower case.
pub(super) fn ready_title<'a>(title: &'a str, marks: &[&str]) -> &'a str {
    let marked = marks
        .iter()
        .find(|mark| title.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)));
    marked.map_or(title, |mark| ready_title(title[mark.len()..].trim_start(), marks))
}
