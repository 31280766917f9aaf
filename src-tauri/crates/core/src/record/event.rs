use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::{ChangeSet, Proposal};
use crate::{ChangeSetId, Error, ProposalId, RepositoryId, Time};

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Event {
    /// Rises by one with each event. The journal assigns it.
    pub seq: u32,
    pub at: Time,
    pub kind: EventKind,
    /// `owner`, `countersign`, or `agent:` and a name.
    pub actor: String,
    /// What happened, in a sentence.
    pub summary: String,
    pub repository_id: Option<RepositoryId>,
    pub change_set_id: Option<ChangeSetId>,
    pub proposal_id: Option<ProposalId>,
    /// The call's redacted arguments, or the outcome's particulars.
    #[specta(skip)]
    pub data: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    AccountAdded,
    AccountRemoved,
    HostSet,
    /// A setting that affects safety was changed, in the app or in its file.
    SettingChanged,
    LinkRequested,
    LinkDismissed,
    RepositoryLinked,
    RepositoryUnlinked,
    StoreRebuilt,
    /// The files of versions were deleted from the store, as their retention period was over.
    Expired,
    RenameFollowed,
    CommitStyleSet,
    PolicySet,
    AccessSet,
    GrantMade,
    GrantRevoked,
    GrantsPaused,
    GrantsResumed,
    /// The destination, the target or a branch was seen to have changed.
    Observed,
    Composed,
    Proposed,
    /// A call under a new idempotency key was answered with what already existed.
    Repeated,
    Applied,
    Superseded,
    Withdrawn,
    Rejected,
    ChangesRequested,
    /// The owner wrote, edited or deleted a comment that is not sent yet.
    Drafted,
    /// The owner left files out, put them back or reworded the message.
    Amended,
    FeedbackRead,
    /// The owner edited the pull request's title or body.
    Described,
    CheckQueued,
    CheckStarted,
    CheckEnded,
    Refused,
    /// The intent to push.
    Approved,
    Uncertain,
    Pushed,
    PullRequestOwed,
    PullRequestOpened,
    Published,
    MarkedReady,
    CiChanged,
    /// Somebody commented on a pull request, or reviewed it.
    Posted,
    /// A reply that was approved with a version, or that says why no run started.
    ReplyOwed,
    Replied,
    RunnerSet,
    RunQueued,
    RunStarted,
    RunReplied,
    RunStopping,
    RunEnded,
    WorkspaceSet,
    TaskCreated,
    TaskStarted,
    /// The owner paused, resumed, revised, cancelled or removed it, or changed its repositories.
    TaskChanged,
    TaskAdvanced,
    /// The workflow cannot go on without the owner.
    TaskPaused,
    Reviewed,
    PartlyDelivered,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    Owner,
    /// Background work on the owner's side.
    Countersign,
    Agent(String),
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner => f.write_str("owner"),
            Self::Countersign => f.write_str("countersign"),
            Self::Agent(name) => write!(f, "agent:{name}"),
        }
    }
}

impl Event {
    pub fn new(kind: EventKind, summary: impl Into<String>) -> Self {
        Self {
            seq: 0,
            at: Time::now(),
            kind,
            actor: String::new(),
            summary: summary.into(),
            repository_id: None,
            change_set_id: None,
            proposal_id: None,
            data: Value::Null,
        }
    }

    /// Keeps the typed failure with the event.
    pub fn failure(kind: EventKind, why: &Error) -> Self {
        Self::new(kind, why.message.trim_end_matches('.')).with(why.to_json())
    }

    pub fn in_repository(self, id: RepositoryId) -> Self {
        Self { repository_id: Some(id), ..self }
    }

    pub fn of_change_set(self, change_set: &ChangeSet) -> Self {
        Self { change_set_id: Some(change_set.id), ..self.in_repository(change_set.repository_id) }
    }

    pub fn of_proposal(self, proposal: &Proposal) -> Self {
        Self {
            change_set_id: Some(proposal.change_set_id),
            proposal_id: Some(proposal.id),
            ..self.in_repository(proposal.repository_id)
        }
    }

    pub fn with(self, data: Value) -> Self {
        Self { data, ..self }
    }
}
