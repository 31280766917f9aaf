//! Starting a task, or giving one further work. The owner and agents do this alike: it journals, and decides nothing.

use countersign_journal::{AgentTx, Journal};
use countersign_model::{
    Code, RepositoryId, Result, TaskId,
    change_set::{ChangeSet, ChangeSetState},
    digest,
    event::Actor,
    message::Message,
    run::{Role, Run, RunState},
    task::{Budget, Task, TaskRequest, TaskStage, Workspace},
    text,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

use super::{Checkpoint, delivery, ensure_independent, ensure_not_at_work};

/// The default budget of a task.
pub const DEFAULT_BUDGET: Budget = Budget { rounds: 4, seconds: 2 * 60 * 60 };
const MAX_BUDGET: Budget = Budget { rounds: 20, seconds: 24 * 60 * 60 };
/// The most tasks that may be active at once. It is more than an owner can follow, so reaching it suggests a
/// loop.
const MAX_ACTIVE_TASKS: usize = 20;
const MAX_WAITING_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskMode {
    Inspect,
    Implement,
    ImplementAndReview,
}

/// A request to start a task, or to give one a follow-up.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TaskOrder {
    pub workspace: String,
    /// An existing task to go on with.
    pub task_id: Option<TaskId>,
    pub instruction: String,
    pub mode: TaskMode,
    /// The agent that implements, or inspects.
    pub implementer: String,
    pub reviewer: Option<String>,
    pub budget: Budget,
    pub request_id: Option<String>,
}

pub fn workspace(journal: &Journal, name: &str) -> Result<Workspace> {
    journal.find(&name.trim().to_lowercase())?.ok_or_else(|| {
        Code::NotFound
            .because(format!("There is no workspace {}.", text::quoted(name)))
            .hint("The owner makes one on the Tasks page.")
    })
}

/// Starts a task, or gives one a follow-up.
///
/// `allowed` is asked of each of its repositories. `invalidate` voids its checkpoint, as far as the caller may.
pub fn start(
    tx: &AgentTx,
    order: &TaskOrder,
    allowed: impl Fn(RepositoryId) -> Result<()>,
    invalidate: impl FnOnce(&mut Task) -> Result<()>,
) -> Result<TaskId> {
    let instruction = Message::new(&order.instruction)?.as_str().to_owned();
    let invalid = |reason: &str| Err(Code::InvalidArgument.because(reason));
    if order.reviewer.is_some() != (order.mode == TaskMode::ImplementAndReview) {
        return invalid("A task has a reviewer exactly when its mode is implement_and_review.");
    } else if !(1..=MAX_BUDGET.rounds).contains(&order.budget.rounds)
        || !(1..=MAX_BUDGET.seconds).contains(&order.budget.seconds)
    {
        return invalid("A task has 1 to 20 rounds, and at most 24 hours.");
    } else if order.request_id.as_ref().is_some_and(|id| !(8..=128).contains(&id.chars().count())) {
        return invalid("A request id has 8 to 128 characters.");
    }
    let input_digest = digest(json!(order).to_string());
    let ensure_allowed = |task: &Task| task.parts.iter().try_for_each(|part| allowed(part.repository_id));
    if let Some(id) = &order.request_id
        && let Some(first) = tx.find::<TaskRequest>(id)?
    {
        if first.input_digest != input_digest {
            return Err(Code::IdempotencyConflict
                .because("This request id was used with other input.")
                .hint("Use a new one for a new request."));
        }
        ensure_allowed(&super::get(tx, first.task_id)?)?;
        return Ok(first.task_id);
    }

    let agent = tx.runner(&order.implementer)?.agent;
    let mut task = match order.task_id {
        Some(id) => super::get(tx, id)?,
        None => {
            let workspace = workspace(tx, &order.workspace)?;
            let mut task = Task::new(&workspace.name, &instruction, &agent, order.budget);
            task.set_by_agent = *tx.actor() != Actor::Owner;
            tx.create_task(&mut task, &workspace.repositories)?;
            task
        }
    };
    ensure_allowed(&task)?;
    if !task.workspace.eq_ignore_ascii_case(order.workspace.trim()) {
        return invalid(&format!("That task is in the workspace {}.", text::quoted(&task.workspace)));
    }
    match order.mode {
        TaskMode::Inspect => inspect(tx, &task, &agent, &instruction)?,
        TaskMode::Implement | TaskMode::ImplementAndReview => {
            let reviewer = order.reviewer.as_ref().map(|name| tx.runner(name)).transpose()?;
            let reviewer = reviewer.map(|runner| runner.agent);
            let settings = TaskSettings { implementer: agent, reviewer, budget: order.budget };
            assign(tx, tx.actor(), &mut task, settings, &instruction)?;
            ensure_can_start(tx, &task)?;
            invalidate(&mut task)?;
            tx.start_task(&mut task)?;
        }
    }
    if let Some(id) = order.request_id.clone() {
        tx.remember_task_request(&TaskRequest { id, input_digest, task_id: task.id })?;
    }
    Ok(task.id)
}

/// Queues a run that answers a question. The task's stage, checkpoint and approval stay as they are.
fn inspect(tx: &AgentTx, task: &Task, agent: &str, question: &str) -> Result<()> {
    if super::runs_under_way(tx, task.id)?.len() >= MAX_WAITING_RUNS {
        return Err(Code::LimitExceeded
            .because("This task has 5 runs waiting.")
            .hint("Wait for their answers."));
    }
    tx.inspect_task(task, agent, Checkpoint::of(tx, task)?.digest, question)
}

/// Who is to work on a task, and for how long.
struct TaskSettings {
    implementer: String,
    reviewer: Option<String>,
    budget: Budget,
}

/// Gives the task its instruction and settings. An agent only adds to the instruction of a task of the owner's,
/// and gets what is left of its rounds and time.
fn assign(
    journal: &Journal,
    actor: &Actor,
    task: &mut Task,
    settings: TaskSettings,
    instruction: &str,
) -> Result<()> {
    if *actor == Actor::Owner {
        task.set_by_agent = false;
    } else {
        ensure_open_to_agents(journal, task, &settings)?;
    }
    let is_new_work = starts_new_work(journal, task)?;
    if is_new_work {
        task.goal = instruction.to_owned();
    }
    match actor {
        Actor::Agent(name) if !task.set_by_agent && !is_new_work => {
            task.add_to_instruction(&format!(
                "A follow-up from the agent {name}:\n{}",
                quoted_lines(instruction)
            ));
        }
        _ => task.instruction = instruction.to_owned(),
    }
    if *actor == Actor::Owner || task.set_by_agent {
        task.implementer = settings.implementer;
        task.reviewer = settings.reviewer;
        task.budget = settings.budget;
        task.spent = Budget::default();
    }
    Ok(())
}

/// Puts a mark before each line, so that an agent's words cannot pass for the owner's.
fn quoted_lines(words: &str) -> String {
    words.lines().map(|line| format!("│ {line}")).collect::<Vec<_>>().join("\n")
}

/// Refuses an agent's follow-up that would undo something which the owner has set or decided.
fn ensure_open_to_agents(journal: &Journal, task: &Task, wanted: &TaskSettings) -> Result<()> {
    let refused = |reason: &str, hint: &str| Err(Code::AgentNotAllowed.because(reason).hint(hint));
    if task.paused().is_some() || task.stage() == TaskStage::Cancelled {
        return refused("The task is paused or cancelled.", "Only the owner can set it to work again.");
    }
    delivery::ensure_not_approved(journal, task)?;
    if task.reviewer.is_some() && wanted.reviewer.is_none() {
        return refused(
            "This task has a reviewer, and only the owner can go on without one.",
            "Use implement_and_review.",
        );
    }
    // Runners are found by their names in any letter case.
    let agents = |implementer: &str, reviewer: &Option<String>| {
        (implementer.to_lowercase(), reviewer.as_deref().map(str::to_lowercase))
    };
    if !task.set_by_agent
        && agents(&wanted.implementer, &wanted.reviewer) != agents(&task.implementer, &task.reviewer)
    {
        let reviewer = task.reviewer.as_deref().unwrap_or("nobody");
        return refused(
            &format!("The owner has {} implement this task, and {reviewer} review it.", task.implementer),
            "Name the same agents, or start a new task.",
        );
    }
    Ok(())
}

fn ensure_can_start(journal: &Journal, task: &Task) -> Result<()> {
    if let Some(stored) = journal.find::<Task>(&task.id)? {
        ensure_not_at_work(journal, &stored)?;
    }
    if journal.active_tasks()?.iter().filter(|other| other.is_active()).count() >= MAX_ACTIVE_TASKS {
        return Err(Code::LimitExceeded
            .because("20 tasks are at work, which is the limit.")
            .hint("Wait for one, or cancel it."));
    }
    task.reviewer.iter().try_for_each(|reviewer| ensure_independent(journal, task, reviewer))?;
    let writes = |run: &Run| {
        run.state() != RunState::Queued
            && task.parts.iter().any(|part| run.change_set_id() == Some(part.change_set_id))
    };
    if journal.runs_under_way()?.iter().any(writes) {
        return Err(Code::Busy
            .because("A run is working on one of this task's pull requests.")
            .hint("Wait for its end, or have the owner stop it."));
    }
    Ok(())
}

/// Returns whether the task starts new work: it has only been inspected, or all its work has been merged or
/// closed. Its old goal would then be the wrong title.
fn starts_new_work(journal: &Journal, task: &Task) -> Result<bool> {
    let change_sets = task.parts.iter().map(|part| journal.get::<ChangeSet>(&part.change_set_id));
    let mut worked_on = change_sets.collect::<Result<Vec<_>>>()?;
    worked_on.retain(|change_set| change_set.version > 0);
    if worked_on.is_empty() {
        return Ok(journal.runs_of_task(task.id, u32::MAX)?.iter().all(|run| run.role != Role::Implementer));
    }
    Ok(worked_on.iter().all(|change_set| change_set.state() != ChangeSetState::Open))
}
