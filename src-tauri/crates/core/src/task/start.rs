//! Starting a task, or giving one further work. The owner and agents do this alike: it journals, and decides nothing.

use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

use super::{Checkpoint, delivery, require_independent, require_unowned};
use crate::{
    Code, RepositoryId, Result, TaskId, Time, digest,
    journal::{Journal, Writer},
    message::Message,
    record::{
        Actor, Budget, ChangeSet, ChangeSetState, Event, EventKind, Part, Repository, Role, Run, RunState,
        Task, TaskRequest, TaskStage, Workspace,
    },
    text,
};

pub const USUAL: Budget = Budget { rounds: 4, seconds: 2 * 60 * 60 };
const MOST: Budget = Budget { rounds: 20, seconds: 24 * 60 * 60 };
/// More than an owner can follow. An agent that gets here is in a loop.
const MAX_AT_WORK: usize = 20;
const MAX_WAITING_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskMode {
    Inspect,
    Implement,
    ImplementAndReview,
}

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

/// `allowed` is asked of each repository that the task has, inside the transaction.
pub fn start(
    journal: &Journal,
    actor: &Actor,
    order: &TaskOrder,
    allowed: impl Fn(RepositoryId) -> Result<()>,
) -> Result<TaskId> {
    let instruction = Message::new(&order.instruction)?.as_str().to_owned();
    let invalid = |why: &str| Err(Code::InvalidArgument.because(why));
    if order.reviewer.is_some() != (order.mode == TaskMode::ImplementAndReview) {
        return invalid("A task has a reviewer exactly when its mode is implement_and_review.");
    } else if !(1..=MOST.rounds).contains(&order.budget.rounds)
        || !(1..=MOST.seconds).contains(&order.budget.seconds)
    {
        return invalid("A task has 1 to 20 rounds, and at most 24 hours.");
    } else if order.request_id.as_ref().is_some_and(|id| !(8..=128).contains(&id.chars().count())) {
        return invalid("A request id has 8 to 128 characters.");
    }
    let input_digest = digest(json!(order).to_string());
    journal.write(actor, |journal| {
        if let Some(first) =
            order.request_id.as_ref().map(|id| journal.find::<TaskRequest>(id)).transpose()?.flatten()
        {
            if first.input_digest != input_digest {
                return Err(Code::IdempotencyConflict
                    .because("This request id was used with other input.")
                    .hint("Use a new one for a new request."));
            }
            super::get(journal, first.task_id)?
                .parts
                .iter()
                .try_for_each(|part| allowed(part.repository_id))?;
            return Ok(first.task_id);
        }
        let agent = journal.runner(&order.implementer)?.agent;
        let mut task = match order.task_id {
            Some(id) => super::get(journal, id)?,
            None => {
                let task =
                    new(journal, &workspace(journal, &order.workspace)?, &instruction, &agent, order.budget)?;
                Task { set_by_agent: *actor != Actor::Owner, ..task }
            }
        };
        task.parts.iter().try_for_each(|part| allowed(part.repository_id))?;
        if !task.workspace.eq_ignore_ascii_case(order.workspace.trim()) {
            return invalid(&format!("That task is in the workspace {}.", text::quoted(&task.workspace)));
        }
        let event = if order.mode == TaskMode::Inspect {
            inspect(journal, &task, &agent, &instruction)?
        } else {
            let reviewer = order.reviewer.as_ref().map(|name| journal.runner(name)).transpose()?;
            let reviewer = reviewer.map(|runner| runner.agent);
            let settings = Settings { implementer: agent, reviewer, budget: order.budget };
            assign(journal, actor, &mut task, settings, &instruction)?;
            set_to_work(journal, &mut task)?
        };
        let event = journal.append(event)?;
        event.put(&task)?;
        let request = order.request_id.clone().map(|id| TaskRequest {
            id,
            input_digest: input_digest.clone(),
            task_id: task.id,
        });
        request.iter().try_for_each(|request| event.put(request))?;
        Ok(task.id)
    })
}

/// Who is to work on a task, and for how long.
struct Settings {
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
    settings: Settings,
    instruction: &str,
) -> Result<()> {
    if *actor == Actor::Owner {
        task.set_by_agent = false;
    } else {
        ensure_open_to_agents(journal, task, &settings)?;
    }
    let is_new_work = begins_anew(journal, task)?;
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
fn ensure_open_to_agents(journal: &Journal, task: &Task, wanted: &Settings) -> Result<()> {
    let refused = |why: &str, hint: &str| Err(Code::AgentNotAllowed.because(why).hint(hint));
    if task.paused.is_some() || task.stage == TaskStage::Cancelled {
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

fn new(
    journal: &Writer,
    workspace: &Workspace,
    goal: &str,
    implementer: &str,
    budget: Budget,
) -> Result<Task> {
    let mut task = Task {
        id: TaskId::random(),
        workspace: workspace.name.clone(),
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
    };
    let event = task.event(EventKind::TaskCreated, &format!("created in {}", workspace.name));
    add_parts(journal, event, &mut task, &workspace.repositories)?;
    Ok(task)
}

/// Gives each of these repositories a new change set in the task, under one event. The caller stores the task.
pub fn add_parts(
    journal: &Writer,
    event: Event,
    task: &mut Task,
    repositories: &[RepositoryId],
) -> Result<()> {
    let event = journal.append(event)?;
    for id in repositories {
        let repository: Repository = journal.get(id)?;
        let change_set = ChangeSet::of_task(&repository, task.id);
        event.put(&change_set)?;
        if let Some(part) = task.parts.iter_mut().find(|part| part.repository_id == *id) {
            (part.change_set_id, part.checkout) = (change_set.id, None);
            continue;
        }
        let plain: String =
            repository.name.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
        let taken = plain.is_empty()
            || task.parts.iter().any(|part| part.folder.to_lowercase() == plain.to_lowercase());
        let folder = if taken { format!("{plain}-{:.8}", id.to_string()) } else { plain };
        task.parts.push(Part {
            repository_id: *id,
            change_set_id: change_set.id,
            folder,
            checkout: None,
            edited: false,
            set_aside: false,
            problem: None,
        });
    }
    Ok(())
}

/// It leaves the task's stage, checkpoint and approval as they are.
fn inspect(journal: &Writer, task: &Task, agent: &str, question: &str) -> Result<Event> {
    if super::runs_under_way(journal, task.id)?.len() >= MAX_WAITING_RUNS {
        return Err(Code::LimitExceeded
            .because("This task has 5 runs waiting.")
            .hint("Wait for their answers."));
    }
    let run = Run::for_task(task.id, agent, Role::Reader, Checkpoint::of(journal, task)?.digest, question);
    journal.append(run.event())?.put(&run)?;
    Ok(task.event(EventKind::TaskStarted, &format!("{agent} is to inspect it")))
}

fn set_to_work(journal: &Writer, task: &mut Task) -> Result<Event> {
    if let Some(stored) = journal.find::<Task>(&task.id)? {
        require_unowned(journal, &stored)?;
    }
    if journal.active_tasks()?.iter().filter(|other| other.is_owned()).count() >= MAX_AT_WORK {
        return Err(Code::LimitExceeded
            .because("20 tasks are at work, which is the limit.")
            .hint("Wait for one, or cancel it."));
    }
    task.reviewer.iter().try_for_each(|reviewer| require_independent(journal, task, reviewer))?;
    let writes = |run: &Run| {
        run.state != RunState::Queued
            && task.parts.iter().any(|part| run.change_set_id() == Some(part.change_set_id))
    };
    if journal.runs_under_way()?.iter().any(writes) {
        return Err(Code::Busy
            .because("A run is working on one of this task's pull requests.")
            .hint("Wait for its end, or have the owner stop it."));
    }
    thaw(journal, task, TaskStage::Provisioning)?;
    task.paused = None;
    Ok(task.event(EventKind::TaskStarted, &format!("{} is to implement it", task.implementer)))
}

/// It has only been inspected, or all its work has been merged or closed. Its old goal would then title other work.
fn begins_anew(journal: &Journal, task: &Task) -> Result<bool> {
    let change_sets = task.parts.iter().map(|part| journal.get::<ChangeSet>(&part.change_set_id));
    let mut worked_on = change_sets.collect::<Result<Vec<_>>>()?;
    worked_on.retain(|change_set| change_set.version > 0);
    if worked_on.is_empty() {
        return Ok(journal.runs_of_task(task.id, u32::MAX)?.iter().all(|run| run.role != Role::Implementer));
    }
    Ok(worked_on.iter().all(|change_set| change_set.state != ChangeSetState::Open))
}

/// Voids the checkpoint, and with it the review and the delivery card. The caller stores the task.
pub fn thaw(journal: &Writer, task: &mut Task, stage: TaskStage) -> Result<()> {
    delivery::withdraw(journal, task)?;
    (task.stage, task.run_id, task.checkpoint) = (stage, None, None);
    Ok(())
}
