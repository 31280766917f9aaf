use serde::{Deserialize, Serialize};
use specta::Type;

use super::{ChangeSet, Event, EventKind, Task, record};
use crate::{
    ChangeSetId, Error, ObjectId, ProposalId, RepositoryId, Result, RunId, TaskId, Time, journal::Journal,
};

/// How the owner starts an agent with nobody at the keyboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Runner {
    pub agent: String,
    /// A command for `sh`.
    pub command: String,
    pub timeout_seconds: u32,
    /// Further files and folders that its runs can read. Each starts with `/` or `~/`.
    pub read: Vec<String>,
    /// Further files and folders that its runs can change.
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
    pub state: RunState,

    pub created_at: Time,
    pub started_at: Option<Time>,
    pub duration_ms: Option<u32>,

    /// What it printed last.
    pub answer: Option<String>,
    pub failure: Option<Error>,
    /// The cards that came of it, oldest first.
    pub proposal_ids: Vec<ProposalId>,
}

record!(Run, "runs", "run", |run| -> RunId { run.id });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "on", rename_all = "snake_case")]
pub enum Assignment {
    ChangeSet {
        repository_id: RepositoryId,
        change_set_id: ChangeSetId,
        /// The ids of the posts that asked for it. With none, the owner did.
        posts: Vec<String>,
    },
    Task {
        task_id: TaskId,
        /// As it was when the run was queued.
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
    /// The change set's, at the time.
    pub version: u32,
    /// The files in which a merge with the target is left to the run.
    pub clashes: Vec<String>,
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

    /// What follows "The run".
    pub fn in_words(self) -> &'static str {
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

impl Run {
    /// The role follows from whose change it is, so no caller can choose it.
    pub fn queued(change_set: &ChangeSet, agent: &str, posts: Vec<String>) -> Self {
        let (repository_id, change_set_id) = (change_set.repository_id, change_set.id);
        let role = if change_set.foreign { Role::Reader } else { Role::Implementer };
        Self::new(Assignment::ChangeSet { repository_id, change_set_id, posts }, agent, role)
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

    /// The id of what it works on. Runs with the same one take turns.
    pub fn queue(&self) -> String {
        match &self.assignment {
            Assignment::ChangeSet { change_set_id, .. } => change_set_id.to_string(),
            Assignment::Task { task_id, .. } => task_id.to_string(),
        }
    }

    /// The repositories and change sets that it is bound to.
    pub fn reach(&self, journal: &Journal) -> Result<Vec<(RepositoryId, ChangeSetId)>> {
        Ok(match self.assignment {
            Assignment::ChangeSet { repository_id, change_set_id, .. } => {
                vec![(repository_id, change_set_id)]
            }
            Assignment::Task { task_id, .. } => journal
                .get::<Task>(&task_id)?
                .parts
                .iter()
                .map(|part| (part.repository_id, part.change_set_id))
                .collect(),
        })
    }

    /// Says that it has come to its present state.
    pub fn event(&self) -> Event {
        let kind = match self.state {
            RunState::Queued => EventKind::RunQueued,
            RunState::Running => EventKind::RunStarted,
            RunState::Stopping => EventKind::RunStopping,
            _ => EventKind::RunEnded,
        };
        let why = self.failure.as_ref().map(|why| format!(": {}", why.message.trim_end_matches('.')));
        let summary =
            format!("The run of {} {}{}", self.agent, self.state.in_words(), why.unwrap_or_default());
        let data = serde_json::json!({ "run_id": self.id, "task_id": self.task_id(), "role": self.role, "state": self.state, "error": self.failure });
        let event = Event::new(kind, summary).with(data);
        match self.assignment {
            Assignment::ChangeSet { repository_id, .. } => {
                Event { change_set_id: self.change_set_id(), ..event }.in_repository(repository_id)
            }
            Assignment::Task { .. } => event,
        }
    }
}
