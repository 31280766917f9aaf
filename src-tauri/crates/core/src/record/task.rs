use serde::{Deserialize, Serialize};
use specta::Type;

use super::{ChangeSet, Event, EventKind, Start, record};
use crate::{ChangeSetId, Error, ProposalId, RepositoryId, RunId, TaskId, Time};

/// Linked repositories that are worked on together. Each has the target that it was linked with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Workspace {
    pub name: String,
    pub repositories: Vec<RepositoryId>,
}

record!(Workspace, "workspaces", "workspace", |workspace| -> String { workspace.name.to_lowercase() });

/// One change set per repository, moved together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub workspace: String,
    /// What it was started for, which becomes its commits' message.
    pub goal: String,
    /// What the implementer is to do now: the goal or a follow-up, with whatever has been added to it.
    pub instruction: String,
    pub implementer: String,
    pub reviewer: Option<String>,
    /// An agent started it, and the owner has not taken a hand. Only then can an agent change its settings.
    #[serde(default)]
    pub set_by_agent: bool,
    pub parts: Vec<Part>,
    pub stage: TaskStage,
    /// Why it waits for the owner.
    pub paused: Option<Error>,
    pub budget: Budget,
    /// Since the owner last started or resumed it.
    pub spent: Budget,
    /// The run whose end this stage waits for.
    pub run_id: Option<RunId>,
    /// The digest that was frozen for the checks, the review and the delivery.
    pub checkpoint: Option<String>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    pub delivery_id: Option<ProposalId>,
    /// The delivery card that the owner rejected or sent back, until the next is offered.
    #[serde(default)]
    pub turned_down: Option<ProposalId>,
    /// The pull requests that have been told of each other.
    pub linked: Vec<String>,
    pub created_at: Time,
}

record!(Task, "tasks", "task", |task| -> TaskId { task.id });

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Budget {
    /// Runs of the implementer.
    pub rounds: u32,
    /// Of all runs together.
    pub seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub repository_id: RepositoryId,
    pub change_set_id: ChangeSetId,
    /// Its name in a run's working folder.
    pub folder: String,
    pub checkout: Option<Start>,
    /// A run may have left edits in its folder that no version holds.
    pub edited: bool,
    /// Such edits were moved aside, to make room for a newer checkout.
    pub set_aside: bool,
    /// Why it could not be provisioned.
    pub problem: Option<Error>,
}

impl Part {
    pub fn has_unpublished_work(&self, change_set: &ChangeSet) -> bool {
        self.edited || self.set_aside || change_set.has_unpublished_work()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskStage {
    Provisioning,
    Implementing,
    Checking,
    Reviewing,
    /// Its card waits for the owner, or is being pushed.
    Delivering,
    Delivered,
    /// Nothing is to be done until somebody asks.
    Idle,
    Cancelled,
    Removed,
}

impl TaskStage {
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::Provisioning | Self::Implementing | Self::Checking | Self::Reviewing)
    }
}

/// A reviewer's tool call, tied by its run to one checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Review {
    pub run_id: RunId,
    pub agent: String,
    pub checkpoint: String,
    pub verdict: ReviewVerdict,
    pub findings: Vec<ReviewFinding>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, schemars::JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReviewVerdict {
    Approve,
    RequestChanges,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewFinding {
    /// Its folder's name, or its id.
    pub repository: Option<String>,
    /// Within that repository.
    pub path: Option<String>,
    /// In the new file, from 1.
    pub line: Option<u32>,
    /// At most 2,000 characters.
    pub text: String,
}

/// What a delivery card stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consignment {
    pub task_id: TaskId,
    pub checkpoint: String,
    pub review: Option<Review>,
    /// An ordinary publication for each repository that has changed.
    pub parts: Vec<ProposalId>,
}

/// The first answer to a request id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRequest {
    pub id: String,
    pub input_digest: String,
    pub task_id: TaskId,
}

record!(TaskRequest, "task_requests", "request", |request| -> String { request.id.clone() });

impl Task {
    pub fn title(&self) -> &str {
        self.goal.lines().next().unwrap_or_default().trim_end()
    }

    /// Adds a paragraph to the instruction. The title stays.
    pub fn add_to_instruction(&mut self, words: &str) {
        self.instruction = format!("{}\n\n{words}", self.instruction);
    }

    /// Then only the workflow changes it, and the owner's pause, revision, resume and cancel.
    pub fn is_owned(&self) -> bool {
        self.stage.is_at_work() && self.paused.is_none()
    }

    /// The newest review, if it is of this checkpoint.
    pub fn review_of(&self, checkpoint: &str) -> Option<&Review> {
        self.reviews.last().filter(|review| review.checkpoint == checkpoint)
    }

    pub fn event(&self, kind: EventKind, summary: &str) -> Event {
        let data =
            serde_json::json!({ "task_id": self.id, "stage": self.stage, "checkpoint": self.checkpoint });
        Event::new(kind, format!("{}: {summary}", crate::text::shortened(self.title(), 60))).with(data)
    }
}
