//! Tasks: one change across the repositories of a workspace.

mod review;
mod step;

use serde::{Deserialize, Serialize};
use specta::Type;

pub use self::{
    review::{Review, ReviewFinding, ReviewVerdict},
    step::TaskStep,
};
use crate::{
    ChangeSetId, Error, ProposalId, RepositoryId, RunId, TaskId, Time,
    change_set::{ChangeSet, ChangeSetSource},
    event::{Event, EventData, EventKind},
    record::record,
    repository::Repository,
    run::Start,
    text,
};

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
    /// What the task was started for, which becomes its commits' message.
    pub goal: String,
    /// What the implementer is to do now: the goal or a follow-up, with whatever has been added to it.
    pub instruction: String,
    pub implementer: String,
    pub reviewer: Option<String>,
    /// Whether an agent started it and the owner has not intervened. Only then can an agent change its
    /// settings.
    #[serde(default)]
    pub set_by_agent: bool,
    pub parts: Vec<Part>,
    stage: TaskStage,
    paused: Option<Error>,
    pub budget: Budget,
    /// The budget used since the owner last started or resumed it.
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
    /// The pull requests that have been cross-linked.
    pub linked: Vec<String>,
    pub created_at: Time,
}

record!(Task, "tasks", "task", |task| -> TaskId { task.id });

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Budget {
    /// The number of runs of the implementer.
    pub rounds: u32,
    /// The duration of all runs together.
    pub seconds: u32,
}

/// One repository's share of a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub repository_id: RepositoryId,
    pub change_set_id: ChangeSetId,
    /// Its name in a run's working folder.
    pub folder: String,
    pub checkout: Option<Start>,
    /// Whether a run may have left edits in its folder that no version holds.
    pub edited: bool,
    /// Whether such edits were moved aside, to make room for a newer checkout.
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
    /// Whether a task whose delivery was rejected has been neither started again nor ended.
    pub fn can_be_offered_again(self) -> bool {
        matches!(self, Self::Delivering | Self::Idle)
    }

    /// Whether the workflow still has something to do, or waits for the owner's decision on its delivery.
    pub fn is_under_way(self) -> bool {
        self.is_at_work() || self == Self::Delivering
    }

    /// Whether the task is being provisioned, implemented, checked or reviewed.
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::Provisioning | Self::Implementing | Self::Checking | Self::Reviewing)
    }
}

/// The part of an event's data that names its task.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TaskChange {
    pub task_id: TaskId,
}

impl EventData for TaskChange {
    const KINDS: &[EventKind] = &[
        EventKind::TaskCreated,
        EventKind::TaskStarted,
        EventKind::TaskChanged,
        EventKind::TaskAdvanced,
        EventKind::TaskPaused,
        EventKind::Reviewed,
        EventKind::RunQueued,
        EventKind::RunStarted,
        EventKind::RunStopping,
        EventKind::RunEnded,
    ];
}

/// The stored result of a request for a task, which makes repeating its id idempotent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRequest {
    pub id: String,
    pub input_digest: String,
    pub task_id: TaskId,
}

record!(TaskRequest, "task_requests", "request", |request| -> String { request.id.clone() });

impl Task {
    /// Creates an idle task with no repositories yet.
    pub fn new(workspace: &str, goal: &str, implementer: &str, budget: Budget) -> Self {
        Self {
            id: TaskId::random(),
            workspace: workspace.to_owned(),
            goal: goal.to_owned(),
            instruction: goal.to_owned(),
            implementer: implementer.to_owned(),
            reviewer: None,
            set_by_agent: false,
            parts: Vec::new(),
            stage: TaskStage::Idle,
            paused: None,
            budget,
            spent: Budget::default(),
            run_id: None,
            checkpoint: None,
            reviews: Vec::new(),
            delivery_id: None,
            turned_down: None,
            linked: Vec::new(),
            created_at: Time::now(),
        }
    }

    pub fn stage(&self) -> TaskStage {
        self.stage
    }

    /// Returns why the task waits for the owner, if it is paused.
    pub fn paused(&self) -> Option<&Error> {
        self.paused.as_ref()
    }

    /// Gives the repository a new change set in this task, in place of any that it had. The caller stores both.
    pub fn add_part(&mut self, repository: &Repository) -> ChangeSet {
        let change_set = ChangeSet::new(repository, ChangeSetSource::Task { task_id: self.id });
        if let Some(part) = self.parts.iter_mut().find(|part| part.repository_id == repository.id) {
            part.change_set_id = change_set.id;
            part.checkout = None;
        } else {
            self.parts.push(Part {
                repository_id: repository.id,
                change_set_id: change_set.id,
                folder: self.unused_folder_name(repository),
                checkout: None,
                edited: false,
                set_aside: false,
                problem: None,
            });
        }
        change_set
    }

    fn unused_folder_name(&self, repository: &Repository) -> String {
        let name = repository.name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let is_taken = self.parts.iter().any(|part| part.folder.to_lowercase() == name.to_lowercase());
        if is_taken || name.is_empty() { format!("{name}-{:.8}", repository.id.to_string()) } else { name }
    }

    pub fn title(&self) -> &str {
        self.goal.lines().next().unwrap_or_default().trim_end()
    }

    /// Adds a paragraph to the instruction. The title stays.
    pub fn add_to_instruction(&mut self, paragraph: &str) {
        self.instruction = format!("{}\n\n{paragraph}", self.instruction);
    }

    /// Whether the task is at work and not paused. If so, only the workflow can change it, apart from the
    /// owner pausing, revising, resuming or cancelling it.
    pub fn is_active(&self) -> bool {
        self.stage.is_at_work() && self.paused.is_none()
    }

    /// Returns the newest review, if it is of this checkpoint.
    pub fn review_of(&self, checkpoint: &str) -> Option<&Review> {
        self.reviews.last().filter(|review| review.checkpoint == checkpoint)
    }

    pub fn event(&self, kind: EventKind, summary: &str) -> Event {
        let data =
            serde_json::json!({ "task_id": self.id, "stage": self.stage, "checkpoint": self.checkpoint });
        Event::new(kind, format!("{}: {summary}", text::shortened(self.title(), 60))).with(data)
    }
}
