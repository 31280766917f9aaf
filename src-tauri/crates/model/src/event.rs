//! Events: what happened, who did it, and what it was about.

use std::fmt;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use specta::Type;

use crate::{ChangeSetId, Code, Error, ProposalId, RepositoryId, Time, agent_name, secret};

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Event {
    /// The sequence number, which rises by one with each event. The journal assigns it.
    pub seq: u32,
    pub at: Time,
    pub kind: EventKind,
    /// Who caused the event. The journal assigns it.
    #[specta(type = String)]
    pub actor: Actor,
    /// What happened, in a sentence.
    pub summary: String,
    pub repository_id: Option<RepositoryId>,
    pub change_set_id: Option<ChangeSetId>,
    pub proposal_id: Option<ProposalId>,
    /// The call's redacted arguments, or the details of the outcome.
    #[specta(skip)]
    data: Value,
    /// The failure that it reports, for the log.
    #[serde(skip)]
    #[specta(skip)]
    error: Option<Error>,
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
    SocketOpened,
    SocketClosed,
    GrantMade,
    GrantRevoked,
    GrantsPaused,
    GrantsResumed,
    /// The destination, the target or a branch was seen to have changed.
    Observed,
    /// An agent's call asked for a fresh look at the remote.
    PollRequested,
    Composed,
    Proposed,
    /// A call under a new idempotency key was answered with what already existed.
    Repeated,
    Applied,
    Superseded,
    Withdrawn,
    Rejected,
    RejectionUndone,
    ChangesRequested,
    /// The owner wrote, edited or deleted a comment that is not sent yet.
    Drafted,
    /// The owner left files out, put them back or reworded the message.
    Amended,
    FeedbackRead,
    /// The owner had an agent's client started, to wake or resume the session that proposed.
    AgentWoken,
    /// The owner edited the pull request's title or body.
    Described,
    /// The owner set a pull request's reviewers, labels or draft state, or a repository's defaults for them.
    PullRequestOptionsSet,
    BranchRenamed,
    /// The owner edited or dropped an agent's reply.
    ReplyEdited,
    CheckQueued,
    CheckStarted,
    CheckEnded,
    /// The owner let one version go out although a required check failed.
    CheckWaived,
    /// A check ran with a version's tests and without the rest of it.
    CheckedOnBase,
    Refused,
    /// An approval passed the recheck. This records the intent to push.
    Approved,
    Uncertain,
    Pushed,
    PullRequestOwed,
    PullRequestOpened,
    Published,
    MarkedReady,
    CiChanged,
    /// A pull request no longer merges into its base.
    Conflicted,
    /// The owner put a published card's setbacks aside, or took a change set off the inbox.
    Dismissed,
    /// Somebody commented on a pull request, or reviewed it.
    Posted,
    /// A reply is queued: one that was approved with a version, or one that says why no run started.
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
    /// The owner brought a checkout up to the target that merged its work.
    CaughtUp,
    /// A change set whose worktree is gone went to another checkout.
    TakenUp,
    /// One of a repository's background jobs failed, or is taking too long.
    JobFailed,
    JobRecovered,
}

/// Who caused an event. It is written as `owner`, `countersign`, or `agent:` and a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Actor {
    Owner,
    /// Background work on the owner's side.
    Countersign,
    Agent(String),
}

impl Actor {
    /// Returns who is behind the name on a proposal.
    pub fn named(agent: &str) -> Self {
        if agent == agent_name::OWNER { Self::Owner } else { Self::Agent(agent.to_owned()) }
    }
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

impl From<String> for Actor {
    fn from(text: String) -> Self {
        match text.strip_prefix("agent:") {
            Some(name) => Self::Agent(name.to_owned()),
            None if text == "owner" => Self::Owner,
            None => Self::Countersign,
        }
    }
}

impl From<Actor> for String {
    fn from(actor: Actor) -> Self {
        actor.to_string()
    }
}

/// A record that events can be about.
pub trait EventSubject {
    /// Sets the event's ids to those of this record.
    fn identify(&self, event: &mut Event);
}

/// The typed data of some kinds of event. Code that branches on an event reads one of these.
pub trait EventData: Serialize + DeserializeOwned {
    /// The kinds of event that have it.
    const KINDS: &[EventKind];
}

impl Event {
    pub fn new(kind: EventKind, summary: impl Into<String>) -> Self {
        Self {
            seq: 0,
            at: Time::now(),
            kind,
            actor: Actor::Countersign,
            summary: summary.into(),
            repository_id: None,
            change_set_id: None,
            proposal_id: None,
            data: Value::Null,
            error: None,
        }
    }

    /// Creates an event that reports `error`, in its summary and in its data.
    pub fn failure(kind: EventKind, error: &Error) -> Self {
        let event = Self::new(kind, error.message.trim_end_matches('.')).with(error.to_json());
        Self { error: Some(error.clone()), ..event }
    }

    #[must_use]
    pub fn in_repository(self, id: RepositoryId) -> Self {
        Self { repository_id: Some(id), ..self }
    }

    /// Links the event to the record that it is about.
    #[must_use]
    pub fn about(mut self, subject: &impl EventSubject) -> Self {
        subject.identify(&mut self);
        self
    }

    /// Sets the event's data.
    #[must_use]
    pub fn with(self, data: impl Serialize) -> Self {
        Self { data: serde_json::json!(data), ..self }
    }

    /// Returns the event's data, if its kind has data of type `T`.
    pub fn data<T: EventData>(&self) -> Option<T> {
        T::KINDS.contains(&self.kind).then(|| T::deserialize(&self.data).ok())?
    }

    /// Returns the code of the failure that the event reports, if any.
    pub fn failure_code(&self) -> Option<Code> {
        #[derive(Deserialize)]
        struct FailureData {
            error: Error,
        }
        FailureData::deserialize(&self.data).ok().map(|data| data.error.code)
    }

    /// Returns the event as the journal stores it: numbered, attributed, and with its secrets masked.
    #[must_use]
    pub fn finalized(mut self, seq: u32, actor: &Actor) -> Self {
        secret::mask_json(&mut self.data);
        Self { seq, actor: actor.clone(), summary: secret::mask(&self.summary), ..self }
    }

    /// Writes the event to the log, with the cause of the failure that it reports.
    pub fn log(&self) {
        let repository = self.repository_id.map(tracing::field::display);
        let proposal = self.proposal_id.map(tracing::field::display);
        tracing::info!(seq = self.seq, actor = %self.actor, repository, proposal, summary = self.summary, "event {}", self.kind);
        self.error.iter().for_each(Error::log);
    }
}
