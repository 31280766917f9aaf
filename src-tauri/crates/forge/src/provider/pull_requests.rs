//! What Countersign asks of a provider once a pull request exists.

use countersign_model::{
    Result, Time,
    file::Side,
    pull_request::{Post, PostKind},
    repository::Hosted,
    text,
};

use super::Pull;

/// The length that a post is truncated to. It leaves room for the longest reply of ours with its marker. The
/// rest of a longer post is on the provider's page.
const MAX_POST_CHARACTERS: usize = 100_000;

/// The operations on existing pull requests. `on` is the repository that the pull request leads into.
pub trait PullRequestApi {
    /// Lists the pull requests that have changed since a time, in any state and newest first. Some older ones follow.
    fn updated_pulls(&self, on: &Hosted, since: Time) -> Result<Vec<Pull>>;
    /// Lists comments, submitted reviews and their line comments, but nothing that is still pending.
    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>>;
    /// Returns whether the author has write access. An error means that it could not be established.
    fn can_write(&self, on: &Hosted, number: u32, author: &Author) -> Result<bool>;
    /// Posts a comment, and returns its id.
    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String>;
    /// Answers a comment in its thread, and returns the answer's id. Returns `None`, with nothing posted, if the
    /// provider has no thread for it.
    fn reply_in_thread(
        &self,
        _on: &Hosted,
        _number: u32,
        _post: &str,
        _body: &str,
    ) -> Result<Option<String>> {
        Ok(None)
    }
    /// Asks users, and teams given as `organisation/team`, for a review. Asking again changes nothing.
    fn request_reviews(&self, on: &Hosted, number: u32, reviewers: &[String]) -> Result<()>;
    fn add_labels(&self, on: &Hosted, number: u32, labels: &[String]) -> Result<()>;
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

    /// Makes it a comment on a line, counted on one side of the diff of the pull request at `commit`.
    pub(super) fn on_line(
        mut self,
        path: String,
        (side, line): (Side, Option<u32>),
        commit: Option<String>,
    ) -> Self {
        self.post.side = Some(side);
        self.post.commit = commit.and_then(|hex| hex.parse().ok());
        self.post.kind = PostKind::LineComment;
        self.post.path = Some(path);
        self.post.line = line.filter(|line| *line > 0);
        self
    }
}

/// Returns the body of a request for reviews, which has the same form on GitHub and Gitea.
pub(super) fn review_request(reviewers: &[String]) -> serde_json::Value {
    let users: Vec<_> = reviewers.iter().filter(|name| !name.contains('/')).collect();
    let teams: Vec<_> = reviewers.iter().filter_map(|name| Some(name.split_once('/')?.1)).collect();
    serde_json::json!({ "reviewers": users, "team_reviewers": teams })
}

/// Returns the title without the mark by which this provider knows a draft. `marks` are in lower case.
pub(super) fn ready_title<'a>(title: &'a str, marks: &[&str]) -> &'a str {
    let marked = marks
        .iter()
        .find(|mark| title.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)));
    marked.map_or(title, |mark| ready_title(title[mark.len()..].trim_start(), marks))
}
