//! What Countersign asks of a provider once a pull request exists.

use countersign_model::{
    Error, ObjectId, Result, Time,
    pull_request::{Ci, CiResult, CiState, Post, PostKind},
    repository::Hosted,
    text,
};

use super::Pull;

/// Room for the longest reply of ours with its marker. The rest of a longer post is on the provider's page.
const MAX_POST_CHARACTERS: usize = 100_000;

/// `on` is the repository that the pull request leads into.
pub trait PullRequestApi {
    fn open_pulls(&self, on: &Hosted) -> Result<Vec<Pull>>;
    fn ci(&self, on: &Hosted, number: u32, commit: ObjectId) -> Ci;
    /// Comments, submitted reviews and their line comments. Nothing that is still pending.
    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>>;
    /// An error means that it could not be established.
    fn can_write(&self, on: &Hosted, author: &Author) -> Result<bool>;
    /// Returns the new post's id.
    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String>;
    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()>;
    /// Where git finds a pull request's head, whichever repository its branch is in.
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
        (self.post.kind, self.post.path) = (PostKind::LineComment, Some(path));
        self.post.line = line.filter(|line| *line > 0);
        self
    }
}

/// The providers' words for a result do not clash. One that is not known here is never taken for a pass.
pub(super) fn ci_result(name: String, word: &str, url: Option<String>) -> CiResult {
    let state = match word {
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

/// From each of the lists in which a provider keeps results.
pub(super) fn ci_of(commit: ObjectId, lists: impl IntoIterator<Item = Result<Vec<CiResult>>>) -> Ci {
    let (mut results, mut fetch_error) = (Vec::new(), None::<Error>);
    for list in lists {
        match list {
            Ok(list) => results.extend(list),
            Err(why) => fetch_error = Some(why),
        }
    }
    Ci::new(commit, results, fetch_error)
}

/// The title without the mark by which this provider knows a draft. `marks` are in lower case.
pub(super) fn ready_title<'a>(title: &'a str, marks: &[&str]) -> &'a str {
    let marked =
        marks.iter().find(|mark| title.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark)));
    marked.map_or(title, |mark| ready_title(title[mark.len()..].trim_start(), marks))
}
