//! Tasks: their checkpoints, and who has contributed to them.

pub mod delivery;
pub mod start;
pub mod view;

use countersign_journal::{AgentTx, Journal};
use countersign_model::{
    Code, ObjectId, RepositoryId, Result, TaskId, digest,
    proposal::{Proposal, ProposalState},
    run::{Role, Run},
    task::{Part, Task, TaskStage},
};
use serde::Serialize;
use serde_json::json;
use specta::Type;

/// Each repository's version and commit, and a digest over them.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Checkpoint {
    pub digest: String,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Pin {
    pub repository_id: RepositoryId,
    /// 0 while nothing has changed there.
    pub version: u32,
    pub composition_oid: Option<ObjectId>,
}

impl Checkpoint {
    /// Computes the task's current checkpoint.
    pub fn of(journal: &Journal, task: &Task) -> Result<Self> {
        let pin = |part: &Part| {
            let (version, composition_oid) = journal.newest_commit(part.change_set_id)?;
            Ok(Pin { repository_id: part.repository_id, version, composition_oid })
        };
        let pins: Vec<_> = journal.read(|| task.parts.iter().map(pin).collect())?;
        Ok(Self { digest: digest(json!([task.id, pins]).to_string()), pins })
    }
}

/// Returns the task. A removed task counts as not found.
pub fn get(journal: &Journal, id: TaskId) -> Result<Task> {
    let found = journal.find::<Task>(&id)?.filter(|task| task.stage() != TaskStage::Removed);
    found.ok_or_else(|| Code::NotFound.because(format!("There is no task {id}.")))
}

/// Returns the task's unfinished runs, oldest first.
pub fn runs_under_way(journal: &Journal, id: TaskId) -> Result<Vec<Run>> {
    let mut runs = journal.runs_under_way()?;
    runs.retain(|run| run.task_id() == Some(id));
    Ok(runs)
}

/// Fails if the reviewer has written anything for the task, or has ever been started as its implementer.
pub fn ensure_independent(journal: &Journal, task: &Task, reviewer: &str) -> Result<()> {
    let mut contributors = vec![task.implementer.clone()];
    let runs = journal.runs_of_task(task.id, u32::MAX)?.into_iter();
    contributors.extend(runs.filter(|run| run.role == Role::Implementer).map(|run| run.agent));
    for part in &task.parts {
        contributors.extend(journal.authors_of(part.change_set_id)?);
    }
    if contributors.iter().any(|contributor| contributor.to_lowercase() == reviewer.to_lowercase()) {
        return Err(Code::ReviewerNotIndependent
            .because(format!("{reviewer} has a hand in this task, and cannot review it.")));
    }
    Ok(())
}

/// Fails while the workflow or an implementer's run is working on the task, when nobody else may change it.
pub fn ensure_not_at_work(journal: &Journal, task: &Task) -> Result<()> {
    if task.is_active() {
        return Err(Code::Busy
            .because(format!("The task is {}, and its workflow owns it.", task.stage()))
            .hint("The owner can pause it, revise its instruction or cancel it."));
    }
    if runs_under_way(journal, task.id)?.iter().any(|run| run.role == Role::Implementer) {
        return Err(Code::Busy
            .because("A run is working on this task.")
            .hint("Wait for its end, or have the owner stop it."));
    }
    Ok(())
}

/// Voids the checkpoint, and with it the review and a delivery card that waits. The caller stores the task.
pub fn invalidate_checkpoint(tx: &AgentTx, task: &mut Task) -> Result<()> {
    if let Some(id) = task.delivery_id.take() {
        match tx.get::<Proposal>(&id)?.state() {
            state if state.is_in_flight() => return Err(Code::Busy.because("The task is being delivered.")),
            ProposalState::Pending | ProposalState::Pushed => tx.withdraw(id)?,
            _ => {}
        }
    }
    task.run_id = None;
    task.checkpoint = None;
    Ok(())
}
