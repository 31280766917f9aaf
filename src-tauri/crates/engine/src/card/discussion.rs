//! What a card shows of its pull request after the push.

use countersign_journal::Journal;
use countersign_model::{
    Error, Result, Time,
    change_set::ChangeSet,
    pull_request::{Ci, Post, PullRequestPoll},
};
use serde::Serialize;
use specta::Type;

/// A pull request as it was last read.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Discussion {
    /// CI on the published commit. `None` until it has been fetched.
    pub ci: Option<Ci>,
    /// Oldest first.
    pub posts: Vec<Post>,
    /// The error from the last fetch, after which there may be newer posts than these.
    #[serde(rename = "unread")]
    pub fetch_error: Option<Error>,
    pub read_at: Option<Time>,
}

impl Discussion {
    pub(crate) fn read(journal: &Journal, change_set: &ChangeSet) -> Result<Option<Self>> {
        let Some(thread) = change_set.thread(&journal.get(&change_set.repository_id)?) else {
            return Ok(None);
        };
        let followed = journal.find::<PullRequestPoll>(&change_set.id)?;
        Ok(Some(Self {
            posts: journal.posts_in(&thread)?,
            read_at: followed.as_ref().map(|followed| followed.at),
            fetch_error: followed.as_ref().and_then(|followed| followed.fetch_error.clone()),
            ci: followed
                .filter(|followed| Some(followed.version) == change_set.published_version)
                .map(|followed| followed.ci),
        }))
    }
}
