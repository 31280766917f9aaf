//! The owner's commands for a task.

use countersign_engine::{
    task,
    task::{start, start::TaskOrder, view::TaskView},
};
use countersign_journal::{Home, Lock, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result, TaskId,
    event::{Actor, EventKind},
    message::Message,
    task::{Task, TaskStep},
};
use countersign_system::os;

use super::{delivery, parts, workspace};
use crate::{automation::runs, journal::OwnerJournal};

pub fn start_task(home: &Home, order: &TaskOrder) -> Result<TaskView> {
    let id = home.journal.write(&Actor::Owner, |tx| {
        start::start(tx, order, |_| Ok(()), |task| delivery::invalidate_checkpoint(tx, task))
    })?;
    TaskView::read(&home.journal, id)
}

/// Applies one step for the owner, in one transaction. `prepare` makes any other changes and returns the
/// step.
fn apply_step(
    home: &Home,
    id: TaskId,
    prepare: impl FnOnce(&OwnerTx, &mut Task) -> Result<TaskStep>,
) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut task = task::get(tx, id)?;
        task.set_by_agent = false;
        let step = prepare(tx, &mut task)?;
        tx.advance(&mut task, step).map(drop)
    })
}

/// Keeps any further stage from starting. A run that is under way goes on.
pub fn pause_task(home: &Home, id: TaskId) -> Result<TaskView> {
    apply_step(home, id, |_, _| Ok(TaskStep::Pause))?;
    TaskView::read(&home.journal, id)
}

/// Resumes the task with its full budget of rounds and time, and with another implementer or reviewer if one
/// is named.
pub fn resume_task(
    home: &Home,
    id: TaskId,
    implementer: Option<&str>,
    reviewer: Option<&str>,
) -> Result<TaskView> {
    apply_step(home, id, |tx, task| {
        if let Some(name) = implementer {
            task.implementer = tx.runner(name)?.agent;
        }
        if let Some(name) = reviewer {
            task.reviewer = Some(tx.runner(name)?.agent);
        }
        if let Some(reviewer) = &task.reviewer {
            task::ensure_independent(tx, task, reviewer)?;
        }
        Ok(TaskStep::Resume)
    })?;
    TaskView::read(&home.journal, id)
}

/// Adds a paragraph to the instruction of a task that is under way. Its title stays.
pub fn revise_task(home: &Home, id: TaskId, addition: &str) -> Result<TaskView> {
    let addition = Message::new(addition)?;
    restart(home, id, |task| task.add_to_instruction(addition.as_str()))
}

/// Replaces the instruction of a task that is under way. If it was the first instruction, the title changes
/// too.
pub fn replace_task_instruction(home: &Home, id: TaskId, instruction: &str) -> Result<TaskView> {
    let instruction = Message::new(instruction)?.as_str().to_owned();
    restart(home, id, |task| {
        if task.instruction.starts_with(&task.goal) {
            task.goal.clone_from(&instruction);
        }
        task.instruction = instruction;
    })
}

/// Stops the current run, and restarts the implementer on the revised instruction with the files as they are.
fn restart(home: &Home, id: TaskId, revise: impl FnOnce(&mut Task)) -> Result<TaskView> {
    apply_step(home, id, |tx, task| {
        if let Some(run) = task.run_id {
            runs::stop(tx, run)?;
        }
        delivery::invalidate_checkpoint(tx, task)?;
        revise(task);
        Ok(TaskStep::Revise)
    })?;
    TaskView::read(&home.journal, id)
}

/// Cancels the task: stops its runs and withdraws its cards. Its checkouts and versions are kept for a
/// follow-up.
pub fn cancel_task(home: &Home, id: TaskId) -> Result<TaskView> {
    apply_step(home, id, |tx, task| {
        for run in task::runs_under_way(tx, id)? {
            runs::stop(tx, run.id)?;
        }
        delivery::invalidate_checkpoint(tx, task)?;
        task.parts.iter().try_for_each(|part| parts::withdraw_card(tx, part))?;
        Ok(TaskStep::Cancel { summary: "cancelled".to_owned() })
    })?;
    TaskView::read(&home.journal, id)
}

/// Changes the task's repositories, which invalidates its review. Once resumed, it is checked and reviewed
/// again.
pub fn set_task_repositories(home: &Home, id: TaskId, wanted: &[RepositoryId]) -> Result<TaskView> {
    let wanted = workspace::distinct(wanted)?;
    apply_step(home, id, |tx, task| {
        task::ensure_not_at_work(tx, task)?;
        let leaving: Vec<_> =
            task.parts.extract_if(.., |part| !wanted.contains(&part.repository_id)).collect();
        parts::ensure_nothing_is_lost(tx, &leaving, "Deliver that work first, or keep the repository.")?;
        leaving.iter().try_for_each(|part| parts::release(tx, part))?;

        let mut joining = wanted;
        joining.retain(|id| task.parts.iter().all(|part| part.repository_id != *id));
        parts::add(tx, task.event(EventKind::TaskChanged, "its repositories change"), task, &joining)?;
        if task.stage().is_under_way() {
            delivery::invalidate_checkpoint(tx, task)?;
        }
        Ok(TaskStep::ChangeRepositories { summary: format!("has {} repositories", task.parts.len()) })
    })?;
    TaskView::read(&home.journal, id)
}

/// Removes the task and its checkouts. Its branches and pull requests are kept, and are still polled.
pub fn remove_task(home: &Home, id: TaskId, discard: bool) -> Result<()> {
    let _no_provisioning = Lock::Task(id)
        .try_acquire(home)?
        .ok_or_else(|| Code::Busy.because("The task is at work.").hint("Cancel it first."))?;
    apply_step(home, id, |tx, task| {
        if task.is_active() || !task::runs_under_way(tx, id)?.is_empty() {
            return Err(Code::Busy
                .because("The task is at work, or has a run under way.")
                .hint("Cancel it, and wait for the run's end."));
        }
        if !discard {
            let hint = "Deliver it first, or remove the task with its work discarded.";
            parts::ensure_nothing_is_lost(tx, &task.parts, hint)?;
        }
        delivery::invalidate_checkpoint(tx, task)?;
        task.parts.iter().try_for_each(|part| parts::release(tx, part))?;
        Ok(TaskStep::Remove { summary: "removed".to_owned() })
    })?;
    Ok(os::remove_tree(&home.task_folder(id))?)
}
