//! A task as the window, the CLI and MCP all show it.

use countersign_journal::Journal;
use countersign_model::{
    ChangeSetId, Error, ObjectId, ProposalId, RepositoryId, Result, TaskId, Time,
    change_set::ChangeSet,
    proposal::{Proposal, ProposalState},
    pull_request::PullRequest,
    run::{Role, Run},
    secret,
    task::{Budget, Review, Task, TaskStage},
};
use serde::Serialize;
use specta::Type;

use super::Checkpoint;

const RUNS_LISTED: u32 = 10;

/// The summary of a task that lists show.
#[derive(Clone, Debug, Serialize, Type)]
pub struct TaskLine {
    pub task_id: TaskId,
    pub title: String,
    pub workspace: String,
    pub stage: TaskStage,
    /// Why it waits for the owner.
    pub paused: Option<Error>,
    pub created_at: Time,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TaskView {
    #[serde(flatten)]
    pub line: TaskLine,
    pub instruction: String,
    pub implementer: String,
    pub reviewer: Option<String>,
    pub budget: Budget,
    pub spent: Budget,
    /// How many of its repositories have a checkout.
    pub provisioned: u32,
    /// The digest of the task's current checkpoint.
    pub checkpoint: String,
    /// The newest review. It counts only if it is of this checkpoint.
    pub review: Option<Review>,
    /// What an implementer or an inspection said last.
    pub answer: Option<String>,
    /// Newest first.
    pub runs: Vec<Run>,
    /// Its delivery card.
    pub proposal_id: Option<ProposalId>,
    pub delivery_state: Option<ProposalState>,
    /// The delivery that the owner turned down, until the next delivery card is offered. It overrules the
    /// review.
    pub turned_down: Option<TurnedDown>,
    pub repositories: Vec<PartView>,
}

/// A delivery that the owner rejected or sent back.
#[derive(Clone, Debug, Serialize, Type)]
pub struct TurnedDown {
    pub proposal_id: ProposalId,
    /// `rejected` or `changes_requested`.
    pub state: ProposalState,
    pub note: Option<String>,
}

impl TurnedDown {
    pub fn of(journal: &Journal, task: &Task) -> Result<Option<Self>> {
        let Some(id) = task.turned_down else { return Ok(None) };
        let card: Proposal = journal.get(&id)?;
        Ok(Some(Self { proposal_id: id, state: card.state(), note: card.note.as_deref().map(secret::mask) }))
    }

    /// Returns what the owner did to it, as a verb in the past tense.
    pub fn verb(&self) -> &'static str {
        if self.state == ProposalState::Rejected { "rejected" } else { "sent back" }
    }
}

/// One repository of a task.
#[derive(Clone, Debug, Serialize, Type)]
pub struct PartView {
    pub repository_id: RepositoryId,
    pub folder: String,
    pub target: String,
    pub change_set_id: ChangeSetId,
    /// 0 while nothing has changed there.
    pub version: u32,
    pub composition_oid: Option<ObjectId>,
    /// Its newest version has not been pushed, or a run has left edits that no version holds.
    pub unpublished: bool,
    /// Such edits were moved to the task's folder `earlier`.
    pub set_aside: bool,
    pub proposal_id: Option<ProposalId>,
    pub pull_request: Option<PullRequest>,
    pub problem: Option<Error>,
}

impl From<&Task> for TaskLine {
    fn from(task: &Task) -> Self {
        Self {
            task_id: task.id,
            title: secret::mask(task.title()),
            workspace: task.workspace.clone(),
            stage: task.stage(),
            paused: task.paused().cloned(),
            created_at: task.created_at,
        }
    }
}

impl TaskView {
    pub fn read(journal: &Journal, id: TaskId) -> Result<Self> {
        journal.read(|| {
            let task = super::get(journal, id)?;
            let checkpoint = Checkpoint::of(journal, &task)?;
            let runs = journal.runs_of_task(id, RUNS_LISTED)?;
            let mut repositories = Vec::new();
            for (part, pin) in task.parts.iter().zip(&checkpoint.pins) {
                let change_set: ChangeSet = journal.get(&part.change_set_id)?;
                repositories.push(PartView {
                    repository_id: part.repository_id,
                    folder: part.folder.clone(),
                    target: journal.get::<ChangeSet>(&part.change_set_id)?.target,
                    change_set_id: change_set.id,
                    version: pin.version,
                    composition_oid: pin.composition_oid,
                    unpublished: part.has_unpublished_work(&change_set),
                    set_aside: part.set_aside,
                    proposal_id: change_set.proposal_id,
                    pull_request: change_set.pull_request,
                    problem: part.problem.clone(),
                });
            }
            let delivery = task.delivery_id.map(|id| journal.get::<Proposal>(&id)).transpose()?;
            Ok(Self {
                line: TaskLine::from(&task),
                provisioned: task.parts.iter().filter(|part| part.checkout.is_some()).count() as u32,
                checkpoint: checkpoint.digest,
                review: task.reviews.last().cloned(),
                answer: runs
                    .iter()
                    .filter(|run| run.role != Role::Reviewer)
                    .find_map(|run| run.answer.clone()),
                runs,
                proposal_id: task.delivery_id,
                delivery_state: delivery.map(|card| card.state()),
                turned_down: TurnedDown::of(journal, &task)?,
                repositories,
                instruction: secret::mask(&task.instruction),
                implementer: task.implementer,
                reviewer: task.reviewer,
                budget: task.budget,
                spent: task.spent,
            })
        })
    }
}
