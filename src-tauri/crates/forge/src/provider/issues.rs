//! What Countersign reads of an issue, and of a pull request's own text.

use countersign_model::{Result, repository::Hosted};
use serde::Deserialize;

use super::RemoteComment;

pub trait IssueApi {
    /// Returns an issue, unless there is none or it is confidential.
    fn issue(&self, on: &Hosted, number: u32) -> Result<Option<Issue>>;
    fn issue_comments(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>>;
    /// Returns a pull request's text, which has the same fields as an issue's.
    fn pull_text(&self, on: &Hosted, number: u32) -> Result<Option<Issue>>;
}

/// An issue, under GitHub's and Gitea's names for its fields or under GitLab's.
#[derive(Deserialize)]
pub struct Issue {
    pub title: String,
    #[serde(alias = "description")]
    pub body: Option<String>,
    pub state: String,
    #[serde(alias = "author")]
    user: Option<User>,
    #[serde(default)]
    pub(super) confidential: bool,
}

#[derive(Deserialize)]
struct User {
    login: Option<String>,
    username: Option<String>,
}

impl Issue {
    pub fn author(&self) -> &str {
        self.user
            .as_ref()
            .and_then(|user| user.login.as_deref().or(user.username.as_deref()))
            .unwrap_or("ghost")
    }
}
