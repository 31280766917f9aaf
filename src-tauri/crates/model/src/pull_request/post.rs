//! Comments and reviews on a pull request.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ObjectId, RunId, Time, file::Side, record::record};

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
    /// The side of the diff that `line` is counted in.
    pub side: Option<Side>,
    /// The pull request's head when `line` was counted, if the provider says.
    pub commit: Option<ObjectId>,
    /// The version that was published when the post was first read.
    pub version: Option<u32>,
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
            side: None,
            commit: None,
            version: None,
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
