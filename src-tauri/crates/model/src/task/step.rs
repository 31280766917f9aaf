//! A task's transitions: which steps each stage allows, and their events.

use super::{Budget, Task, TaskStage};
use crate::{
    Code, Error, Result,
    event::{Event, EventKind},
    record::Lifecycle,
};

#[derive(Clone, Debug)]
pub enum TaskStep {
    /// Starts the implementer, for the first time or on a follow-up.
    Start,
    /// The workflow moves on. `summary` follows the task's title in the event.
    Advance {
        to: TaskStage,
        summary: String,
    },
    /// The workflow cannot go on without the owner.
    Block(Error),
    /// It was edited after its checkpoint. It is checked and reviewed again once the owner resumes it.
    VoidReview,
    /// Its repositories have changed, which voids its review if it is under way.
    ChangeRepositories {
        summary: String,
    },
    /// The owner has undone the rejection of its delivery.
    OfferAgain,
    Pause,
    Resume,
    /// The owner has changed the instruction, and the implementer starts again.
    Revise,
    Cancel {
        summary: String,
    },
    Remove {
        summary: String,
    },
}

impl Lifecycle for Task {
    type Step = TaskStep;

    fn apply(&mut self, step: TaskStep) -> Result<Event> {
        let is_under_way = self.stage.is_under_way();
        let (kind, summary) = match step {
            TaskStep::Start | TaskStep::Cancel { .. } if self.stage == TaskStage::Removed => {
                return Err(self.wrong_stage());
            }
            TaskStep::Start => {
                self.stage = TaskStage::Provisioning;
                self.paused = None;
                (EventKind::TaskStarted, format!("{} is to implement it", self.implementer))
            }
            TaskStep::Advance { to, summary } if self.paused.is_none() && can_advance(self.stage, to) => {
                self.stage = to;
                (EventKind::TaskAdvanced, summary)
            }
            TaskStep::Block(error) if is_under_way => self.block(error),
            TaskStep::VoidReview if self.stage == TaskStage::Delivering => {
                self.stage = TaskStage::Checking;
                self.block(
                    Code::TaskPaused.because("It was edited after its checkpoint, which voids its review."),
                )
            }
            TaskStep::ChangeRepositories { summary } => {
                if matches!(self.stage, TaskStage::Reviewing | TaskStage::Delivering) {
                    self.stage = TaskStage::Checking;
                }
                if is_under_way {
                    self.paused = Some(
                        Code::TaskPaused.because("Its repositories have changed, which voids its review."),
                    );
                }
                (EventKind::TaskChanged, summary)
            }
            TaskStep::OfferAgain if self.stage.can_be_offered_again() => {
                self.stage = TaskStage::Delivering;
                (EventKind::TaskChanged, "waits for the owner again".to_owned())
            }
            TaskStep::Pause if self.stage.is_at_work() => {
                self.paused.get_or_insert_with(|| Code::TaskPaused.because("You paused it."));
                (EventKind::TaskChanged, "paused".to_owned())
            }
            TaskStep::Resume if self.paused.is_none() => {
                return Err(Code::InvalidArgument
                    .because("The task is not paused.")
                    .hint("Pause it first, or give it a follow-up."));
            }
            TaskStep::Resume => {
                self.paused = None;
                self.spent = Budget::default();
                (EventKind::TaskChanged, "resumed".to_owned())
            }
            TaskStep::Revise if self.stage.is_at_work() => {
                self.stage = TaskStage::Provisioning;
                self.paused = None;
                self.spent = Budget::default();
                (EventKind::TaskChanged, "its instruction is revised".to_owned())
            }
            TaskStep::Cancel { summary } => {
                self.stage = TaskStage::Cancelled;
                self.paused = None;
                (EventKind::TaskChanged, summary)
            }
            TaskStep::Remove { summary } => {
                self.stage = TaskStage::Removed;
                (EventKind::TaskChanged, summary)
            }
            TaskStep::Advance { .. }
            | TaskStep::Block(_)
            | TaskStep::VoidReview
            | TaskStep::OfferAgain
            | TaskStep::Pause
            | TaskStep::Revise => {
                return Err(self.wrong_stage());
            }
        };
        Ok(self.event(kind, &summary))
    }
}

impl Task {
    fn block(&mut self, error: Error) -> (EventKind, String) {
        let summary = error.message.trim_end_matches('.').to_owned();
        self.paused = Some(error);
        (EventKind::TaskPaused, summary)
    }

    fn wrong_stage(&self) -> Error {
        Code::InvalidArgument
            .because(format!("The task is {}.", self.stage))
            .hint("Give it a follow-up to set it to work.")
    }
}

/// Whether the workflow may move a task from one stage to another.
fn can_advance(from: TaskStage, to: TaskStage) -> bool {
    use TaskStage::*;

    match from {
        Provisioning => to == Implementing,
        Implementing => matches!(to, Provisioning | Checking),
        Checking => matches!(to, Implementing | Reviewing | Delivering | Idle),
        Reviewing => matches!(to, Implementing | Checking | Delivering),
        Delivering => matches!(to, Implementing | Delivered | Idle),
        Delivered | Idle | Cancelled | Removed => false,
    }
}
