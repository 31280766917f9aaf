//! The records of following pull requests.

use serde::{Deserialize, Serialize};

use super::{Ci, Setback};
use crate::{ChangeSetId, Error, ObjectId, RepositoryId, Time, record::record};

/// The result of the last poll of a published change set's pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullRequestPoll {
    pub change_set_id: ChangeSetId,
    /// The version that was published then.
    pub version: u32,
    pub ci: Ci,
    /// Why its posts could not be read.
    pub fetch_error: Option<Error>,
    /// When CI was last read.
    pub at: Time,
    pub posts_at: Time,
    /// When a poll last found something new.
    pub changed_at: Time,
    pub trial_merge: Option<TrialMerge>,
    pub setbacks: Vec<Setback>,
}

record!(PullRequestPoll, "followed", "pull request", |followed| -> ChangeSetId { followed.change_set_id });

/// The result of merging a pull request's branch into its base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialMerge {
    pub head: ObjectId,
    pub base: ObjectId,
    pub conflicts: Vec<String>,
}

/// How far a repository's list of pull requests has been read. One request for it shows which have changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullRequestWatch {
    pub repository_id: RepositoryId,
    /// The start of the last poll that read every change.
    pub read_at: Time,
    /// The time of the newest change that it found, by the provider's clock.
    pub newest_update: Option<Time>,
    /// The time of the last poll, whether or not it succeeded.
    pub tried_at: Option<Time>,
    /// Why that poll failed.
    pub fetch_error: Option<Error>,
}

record!(PullRequestWatch, "watches", "list of pull requests", |watch| -> RepositoryId {
    watch.repository_id
});

/// A repository in which comments and failures start runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routing {
    pub repository_id: RepositoryId,
    /// When the owner turned it on. What was written before asks nothing of the agent.
    pub since: Time,
}

record!(Routing, "routings", "routing", |routing| -> RepositoryId { routing.repository_id });
