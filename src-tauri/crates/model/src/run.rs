//! Agent runs: how an agent is started unattended, and what becomes of each start.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ChangeSetId, Code, Error, ObjectId, ProposalId, RepositoryId, Result, RunId, TaskId, Time,
    change_set::ChangeSet,
    event::{Event, EventData, EventKind},
    record::{Lifecycle, record},
};

/// The owner's configuration for starting an agent unattended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Runner {
    pub agent: String,
    /// A command for `sh`.
    pub command: String,
    pub timeout_seconds: u32,
    /// Additional files and folders that its runs can read. Each starts with `/` or `~/`.
    pub read: Vec<String>,
    /// Additional files and folders that its runs can change.
    pub write: Vec<String>,
}

record!(Runner, "runners", "agent", |runner| -> String { runner.agent.to_lowercase() });

/// One unattended start of an agent, bound to one change set or task, and one role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "AgentRun")]
pub struct Run {
    pub id: RunId,
    #[serde(flatten)]
    pub assignment: Assignment,
    pub agent: String,
    pub role: Role,
    state: RunState,

    pub created_at: Time,
    pub started_at: Option<Time>,
    pub duration_ms: Option<u32>,

    /// The agent's final output.
    pub answer: Option<String>,
    pub failure: Option<Error>,
    /// The cards that the run produced, oldest first.
    pub proposal_ids: Vec<ProposalId>,
}

record!(Run, "runs", "run", |run| -> RunId { run.id });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "on", rename_all = "snake_case")]
pub enum Assignment {
    ChangeSet {
        repository_id: RepositoryId,
        change_set_id: ChangeSetId,
        /// The ids of the posts that asked for it. With none, a failure did, or else the owner.
        posts: Vec<String>,
        /// The commit whose failed CI or check started it.
        failed_commit: Option<ObjectId>,
    },
    Task {
        task_id: TaskId,
        /// The task's checkpoint when the run was queued.
        checkpoint: String,
        /// The instruction, or the question.
        request: String,
    },
}

/// What a run's checkout is made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub commit: ObjectId,
    /// The commit of the target that it builds on.
    pub base: ObjectId,
    /// The change set's version at the time.
    pub version: u32,
    /// The files in which a merge with the target is left to the run.
    pub conflicts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Its checkout becomes the next version.
    Implementer,
    /// It can read a change and reply.
    Reader,
    /// It can read a task's checkpoint and give a verdict.
    Reviewer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    /// It is no longer wanted, and its processes are not gone yet.
    Stopping,
    Succeeded,
    Failed,
    TimedOut,
    Stopped,
    /// Its command never ran.
    NotStarted,
    /// Countersign stopped while it ran, so its outcome is unknown.
    Interrupted,
}

impl RunState {
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Stopping)
    }

    /// Whether it ended without doing its work, and nobody asked for that.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut | Self::NotStarted | Self::Interrupted)
    }

    /// Returns the phrase that follows "The run" in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Queued => "is queued",
            Self::Running => "is under way",
            Self::Stopping => "is being stopped",
            Self::Succeeded => "has finished",
            Self::Failed => "failed",
            Self::TimedOut => "ran out of time",
            Self::Stopped => "was stopped",
            Self::NotStarted => "did not start",
            Self::Interrupted => "was interrupted",
        }
    }
}

#[derive(Clone, Debug)]
pub enum RunStep {
    Start,
    /// The owner no longer wants it. One that is running stays `stopping` until its processes are gone.
    Stop,
    End(RunOutcome),
}

/// How a run ended.
#[derive(Clone, Debug)]
pub struct RunOutcome {
    /// Any state that is not under way.
    pub state: RunState,
    pub failure: Option<Error>,
    pub answer: Option<String>,
    /// The card that it ends with.
    pub proposal_id: Option<ProposalId>,
}

/// The data of a run's events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunChange {
    pub run_id: RunId,
    pub task_id: Option<TaskId>,
    pub role: Role,
    pub state: RunState,
    pub error: Option<Error>,
}

impl EventData for RunChange {
    const KINDS: &[EventKind] =
        &[EventKind::RunQueued, EventKind::RunStarted, EventKind::RunStopping, EventKind::RunEnded];
}

/// What a run works on. Runs in one queue take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunQueue {
    ChangeSet(ChangeSetId),
    Task(TaskId),
}

impl Lifecycle for Run {
    type Step = RunStep;

    fn apply(&mut self, step: RunStep) -> Result<Event> {
        match (self.state, step) {
            (RunState::Queued, RunStep::Start) => {
                self.state = RunState::Running;
                self.started_at = Some(Time::now());
            }
            (RunState::Queued, RunStep::Stop) => self.state = RunState::Stopped,
            (RunState::Running, RunStep::Stop) => self.state = RunState::Stopping,
            (state, RunStep::End(outcome)) if state.is_under_way() && !outcome.state.is_under_way() => {
                self.state = if state == RunState::Stopping { RunState::Stopped } else { outcome.state };
                let end_is_known = outcome.state != RunState::Interrupted;
                self.duration_ms = self.started_at.filter(|_| end_is_known).map(Time::elapsed_ms);
                self.failure = outcome.failure;
                self.answer = outcome.answer;
                self.proposal_ids.extend(outcome.proposal_id);
            }
            (state, _) => return Err(Code::InvalidArgument.because(format!("The run {}.", state.describe()))),
        }
        Ok(self.event())
    }
}

impl Run {
    pub fn state(&self) -> RunState {
        self.state
    }

    /// Creates a queued run for a change set. The role follows from whose change it is, so no caller can
    /// choose it.
    pub fn queued(change_set: &ChangeSet, agent: &str, posts: Vec<String>) -> Self {
        let ChangeSet { repository_id, id: change_set_id, .. } = *change_set;
        let role = if change_set.is_foreign() { Role::Reader } else { Role::Implementer };
        Self::new(
            Assignment::ChangeSet { repository_id, change_set_id, posts, failed_commit: None },
            agent,
            role,
        )
    }

    /// Creates a queued run that is to mend a commit's failed CI or check.
    pub fn for_failure(change_set: &ChangeSet, agent: &str, commit: ObjectId) -> Self {
        let assignment = Assignment::ChangeSet {
            repository_id: change_set.repository_id,
            change_set_id: change_set.id,
            posts: Vec::new(),
            failed_commit: Some(commit),
        };
        Self::new(assignment, agent, Role::Implementer)
    }

    pub fn failed_commit(&self) -> Option<ObjectId> {
        match self.assignment {
            Assignment::ChangeSet { failed_commit, .. } => failed_commit,
            Assignment::Task { .. } => None,
        }
    }

    pub fn for_task(task_id: TaskId, agent: &str, role: Role, checkpoint: String, request: &str) -> Self {
        Self::new(Assignment::Task { task_id, checkpoint, request: request.to_owned() }, agent, role)
    }

    fn new(assignment: Assignment, agent: &str, role: Role) -> Self {
        Self {
            id: RunId::random(),
            assignment,
            agent: agent.to_owned(),
            role,
            state: RunState::Queued,
            created_at: Time::now(),
            started_at: None,
            duration_ms: None,

            answer: None,
            failure: None,
            proposal_ids: Vec::new(),
        }
    }

    pub fn change_set_id(&self) -> Option<ChangeSetId> {
        match self.assignment {
            Assignment::ChangeSet { change_set_id, .. } => Some(change_set_id),
            Assignment::Task { .. } => None,
        }
    }

    pub fn task_id(&self) -> Option<TaskId> {
        match self.assignment {
            Assignment::Task { task_id, .. } => Some(task_id),
            Assignment::ChangeSet { .. } => None,
        }
    }

    pub fn queue(&self) -> RunQueue {
        match self.assignment {
            Assignment::ChangeSet { change_set_id, .. } => RunQueue::ChangeSet(change_set_id),
            Assignment::Task { task_id, .. } => RunQueue::Task(task_id),
        }
    }

    /// Builds the event that reports the run's current state.
    pub fn event(&self) -> Event {
        let kind = match self.state {
            RunState::Queued => EventKind::RunQueued,
            RunState::Running => EventKind::RunStarted,
            RunState::Stopping => EventKind::RunStopping,
            _ => EventKind::RunEnded,
        };
        let reason = self.failure.as_ref().map(|error| format!(": {}", error.message.trim_end_matches('.')));
        let summary =
            format!("The run of {} {}{}", self.agent, self.state.describe(), reason.unwrap_or_default());
        let mut event = Event::new(kind, summary).with(RunChange {
            run_id: self.id,
            task_id: self.task_id(),
            role: self.role,
            state: self.state,
            error: self.failure.clone(),
        });
        if let Assignment::ChangeSet { repository_id, change_set_id, .. } = self.assignment {
            event.repository_id = Some(repository_id);
            event.change_set_id = Some(change_set_id);
        }
        event
    }
}
