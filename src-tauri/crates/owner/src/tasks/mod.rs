//! What the owner does with a task. The workflow does the rest.

mod checkouts;
mod freeze;
mod workflow;
mod workspace;

use countersign_core::{
    Code, Error, Home, RepositoryId, Result, TaskId,
    journal::Writer,
    message::Message,
    os,
    record::{
        Actor, Budget, ChangeSet, ChangeSetState, Event, EventKind, Part, Proposal, ProposalState, Task,
        TaskStage,
    },
    task::{
        self,
        start::{self, TaskOrder, add_parts, thaw},
        view::TaskView,
    },
    text,
};

pub use self::workspace::{
    RepositoryReadiness, readiness, remove_workspace, set_workspace, set_workspace_access,
};
pub(crate) use self::{
    checkouts::{folder, folders_of, freshen, note_composed, root, start_of},
    workflow::{start as start_workflows, work},
};
use crate::{runs, survey};

pub fn start_task(home: &Home, order: &TaskOrder) -> Result<TaskView> {
    TaskView::read(&home.journal, start::start(&home.journal, &Actor::Owner, order, |_| Ok(()))?)
}

/// `edit` returns the event's words.
fn change(home: &Home, id: TaskId, edit: impl FnOnce(&Writer, &mut Task) -> Result<String>) -> Result<Task> {
    home.journal.write(&Actor::Owner, |journal| {
        let mut task = task::get(journal, id)?;
        task.set_by_agent = false;
        let did = edit(journal, &mut task)?;
        journal.append(task.event(EventKind::TaskChanged, &did))?.put(&task)?;
        Ok(task)
    })
}

fn view(home: &Home, task: Result<Task>) -> Result<TaskView> {
    TaskView::read(&home.journal, task?.id)
}

fn not_at_work(task: &Task) -> Error {
    Code::InvalidArgument
        .because(format!("The task is {}.", task.stage))
        .hint("Give it a follow-up to set it to work.")
}

fn by_the_owner(why: &str) -> Option<Error> {
    Some(Code::TaskPaused.because(why))
}

/// No further stage starts. A run that is under way goes on.
pub fn pause_task(home: &Home, id: TaskId) -> Result<TaskView> {
    let paused = change(home, id, |_, task| {
        if !task.stage.is_at_work() {
            return Err(not_at_work(task));
        }
        task.paused = task.paused.take().or(by_the_owner("You paused it."));
        Ok("paused".to_owned())
    });
    view(home, paused)
}

/// With all its rounds and time again, and with another implementer or reviewer if one is named.
pub fn resume_task(
    home: &Home,
    id: TaskId,
    implementer: Option<&str>,
    reviewer: Option<&str>,
) -> Result<TaskView> {
    let resumed = change(home, id, |journal, task| {
        if task.paused.take().is_none() {
            return Err(Code::InvalidArgument
                .because("The task is not paused.")
                .hint("Pause it first, or give it a follow-up."));
        }
        let named = |name: Option<&str>| name.map(|name| journal.runner(name).map(|it| it.agent)).transpose();
        task.implementer = named(implementer)?.unwrap_or(task.implementer.clone());
        task.reviewer = named(reviewer)?.or(task.reviewer.clone());
        task.reviewer.iter().try_for_each(|reviewer| task::require_independent(journal, task, reviewer))?;
        task.spent = Budget::default();
        Ok("resumed".to_owned())
    });
    view(home, resumed)
}

/// Adds a paragraph to the instruction of a task that is under way. Its title stays.
pub fn revise_task(home: &Home, id: TaskId, addition: &str) -> Result<TaskView> {
    let addition = Message::new(addition)?;
    restart(home, id, |task| task.add_to_instruction(addition.as_str()))
}

/// Replaces the instruction of a task that is under way. If that was its first, the title follows.
pub fn replace_task_instruction(home: &Home, id: TaskId, instruction: &str) -> Result<TaskView> {
    let instruction = Message::new(instruction)?.as_str().to_owned();
    restart(home, id, |task| {
        if task.instruction.starts_with(&task.goal) {
            task.goal.clone_from(&instruction);
        }
        task.instruction = instruction;
    })
}

/// Stops the run at work, and starts the implementer on the revised instruction with the files as they are.
fn restart(home: &Home, id: TaskId, revise: impl FnOnce(&mut Task)) -> Result<TaskView> {
    let revised = change(home, id, |journal, task| {
        if !task.stage.is_at_work() {
            return Err(not_at_work(task));
        }
        task.run_id.iter().try_for_each(|run| runs::stop(journal, *run).map(drop))?;
        thaw(journal, task, TaskStage::Provisioning)?;
        revise(task);
        task.spent = Budget::default();
        task.paused = None;
        Ok("its instruction is revised".to_owned())
    });
    view(home, revised)
}

/// Its checkouts and its versions stay, and a follow-up goes on from them.
pub fn cancel_task(home: &Home, id: TaskId) -> Result<TaskView> {
    let cancelled = change(home, id, |journal, task| {
        task::runs_under_way(journal, id)?
            .iter()
            .try_for_each(|run| runs::stop(journal, run.id).map(drop))?;
        thaw(journal, task, TaskStage::Cancelled)?;
        task.paused = None;
        task.parts.iter().try_for_each(|part| withdraw_card(journal, part))?;
        Ok("cancelled".to_owned())
    });
    view(home, cancelled)
}

/// Voids its review. It waits to be resumed, and is then checked and reviewed again.
pub fn set_task_repositories(home: &Home, id: TaskId, wanted: &[RepositoryId]) -> Result<TaskView> {
    let wanted = workspace::distinct(wanted)?;
    let changed = change(home, id, |journal, task| {
        task::require_unowned(journal, task)?;
        let leaving: Vec<_> =
            task.parts.extract_if(.., |part| !wanted.contains(&part.repository_id)).collect();
        refuse_to_lose(journal, &leaving, "Deliver that work first, or keep the repository.")?;
        leaving.iter().try_for_each(|part| let_go(journal, part))?;
        let joining: Vec<_> = wanted
            .iter()
            .copied()
            .filter(|id| task.parts.iter().all(|part| part.repository_id != *id))
            .collect();
        add_parts(journal, task.event(EventKind::TaskChanged, "its repositories change"), task, &joining)?;
        void_review(journal, task)?;
        Ok(format!("has {} repositories", task.parts.len()))
    });
    view(home, changed)
}

/// Pauses a task whose repositories have changed. It is checked and reviewed again once it is resumed.
pub(crate) fn void_review(journal: &Writer, task: &mut Task) -> Result<()> {
    if task.stage.is_at_work() || task.stage == TaskStage::Delivering {
        let stage = if task.checkpoint.is_some() { TaskStage::Checking } else { task.stage };
        thaw(journal, task, stage)?;
        task.paused = by_the_owner("Its repositories have changed, which voids its review.");
    }
    Ok(())
}

/// Its branches and pull requests stay, and are still followed.
pub fn remove_task(home: &Home, id: TaskId, discard: bool) -> Result<()> {
    let _no_provisioning = home
        .try_lock(&workflow::lock_name(id))?
        .ok_or_else(|| Code::Busy.because("The task is at work.").hint("Cancel it first."))?;
    change(home, id, |journal, task| {
        if task.is_owned() || !task::runs_under_way(journal, id)?.is_empty() {
            return Err(Code::Busy
                .because("The task is at work, or has a run under way.")
                .hint("Cancel it, and wait for the run's end."));
        }
        if !discard {
            refuse_to_lose(
                journal,
                &task.parts,
                "Deliver it first, or remove the task with its work discarded.",
            )?;
        }
        thaw(journal, task, TaskStage::Removed)?;
        task.parts.iter().try_for_each(|part| let_go(journal, part))?;
        Ok("removed".to_owned())
    })?;
    Ok(os::remove_tree(&checkouts::root(home, id))?)
}

/// For a repository in which a run has undone all of the task's work. No version can be empty, so it gets a new change set.
pub(crate) fn start_afresh(journal: &Writer, id: TaskId, part: &Part) -> Result<()> {
    let mut task = task::get(journal, id)?;
    let_go(journal, part)?;
    let event = task.event(EventKind::TaskAdvanced, &format!("no longer changes {}", part.folder));
    add_parts(journal, event, &mut task, &[part.repository_id])?;
    journal.renew(&task)
}

fn refuse_to_lose(journal: &Writer, parts: &[Part], hint: &str) -> Result<()> {
    let mut named = Vec::new();
    for part in parts {
        if part.has_unpublished_work(&journal.get(&part.change_set_id)?) {
            named.push(part.folder.as_str());
        }
    }
    if named.is_empty() {
        return Ok(());
    }
    Err(Code::UnpublishedWork
        .because(format!("There is unpublished work in {}.", named.join(", ")))
        .hint(hint))
}

fn withdraw_card(journal: &Writer, part: &Part) -> Result<()> {
    let card = journal
        .get::<ChangeSet>(&part.change_set_id)?
        .proposal_id
        .map(|id| journal.get::<Proposal>(&id))
        .transpose()?;
    let Some(card) = card.filter(|card| card.state == ProposalState::Pending && card.part_of.is_some())
    else {
        return Ok(());
    };
    let event =
        Event::new(EventKind::Withdrawn, format!("The proposal of version {} is withdrawn", card.version));
    journal.append(event.of_proposal(&card))?.put(&Proposal { state: ProposalState::Withdrawn, ..card })
}

/// A change set that has a branch goes on without its task.
fn let_go(journal: &Writer, part: &Part) -> Result<()> {
    withdraw_card(journal, part)?;
    let change_set: ChangeSet = journal.get(&part.change_set_id)?;
    if change_set.state == ChangeSetState::Open && change_set.published_version.is_none() {
        return survey::end(journal, change_set, ChangeSetState::Abandoned, None);
    }
    let event =
        Event::new(EventKind::TaskChanged, format!("{} has left its task", text::one_line(&part.folder)));
    journal.append(event.of_change_set(&change_set))?.put(&change_set.without_task())
}
