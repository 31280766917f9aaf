//! Implement, freeze, check, review, deliver. Each step is one transaction that reads the receipts of the
//! step before, so a restart takes up the same place.

use countersign_engine::{task, task::Checkpoint};
use countersign_journal::{Home, Lock, OwnerTx};
use countersign_model::{
    Code, Error, Result, TaskId,
    change_set::{ChangeSet, ChangeSetState},
    event::{Actor, EventKind},
    proposal::{Delivery, Proposal, ProposalState},
    run::{Role, Run, RunState},
    task::{Budget, ReviewVerdict, Task, TaskStage, TaskStep},
    text,
};

use super::{checkouts, delivery, freeze, freeze::PartsStatus, parts};
use crate::journal::OwnerJournal;

/// What the workflow makes of a task as it stands.
enum Progress {
    Wait,
    /// It stays in its stage. The words follow the task's title in the event.
    Noted(String),
    Step(TaskStep),
}

/// Moves a task as far as it can go now. It waits for another process that is doing so.
pub fn advance(home: &Home, id: TaskId) -> Result<()> {
    let _lock = Lock::Task(id).acquire(home)?;
    loop {
        let before: Task = home.journal.get(&id)?;
        let prepared = match before.stage() {
            TaskStage::Provisioning if before.is_active() => checkouts::provision(home, &before),
            TaskStage::Checking if before.is_active() => freeze::propose_parts(home, &before),
            _ => Ok(()),
        };
        // A step that fails is rolled back, and the pause is a transaction of its own.
        let moved = prepared
            .and_then(|()| take(home, &before, step))
            .inspect_err(Error::log)
            .or_else(|why| take(home, &before, |_, _| Ok(block(why))))?;
        if !moved {
            return Ok(());
        }
    }
}

/// Takes a step in one transaction, and returns whether the task wants another look.
fn take(
    home: &Home,
    before: &Task,
    step: impl FnOnce(&OwnerTx, &mut Task) -> Result<Progress>,
) -> Result<bool> {
    home.journal.write(&Actor::Countersign, |journal| {
        let mut task: Task = journal.get(&before.id)?;
        if task.paused().is_some() {
            return Ok(false);
        }
        // The owner has acted meanwhile, so what was prepared is not for this stage.
        if (task.stage(), &task.instruction) != (before.stage(), &before.instruction) {
            return Ok(true);
        }
        match step(journal, &mut task)? {
            Progress::Wait => return Ok(false),
            Progress::Noted(summary) => {
                journal.append(task.event(EventKind::TaskAdvanced, &summary))?.put(&task)?
            }
            Progress::Step(step) => {
                journal.advance(&mut task, step)?;
            }
        }
        Ok(true)
    })
}

fn step(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    match task.stage() {
        TaskStage::Provisioning => provisioned(task),
        TaskStage::Implementing => implement(journal, task),
        TaskStage::Checking => check(journal, task),
        TaskStage::Reviewing => review(journal, task),
        TaskStage::Delivering => deliver(journal, task),
        TaskStage::Delivered | TaskStage::Idle | TaskStage::Cancelled | TaskStage::Removed => {
            Ok(Progress::Wait)
        }
    }
}

fn enter(to: TaskStage, summary: &str) -> Result<Progress> {
    Ok(Progress::Step(TaskStep::Advance { to, summary: summary.to_owned() }))
}

/// Like [`enter`], for a move that voids the checkpoint.
fn go_back(tx: &OwnerTx, task: &mut Task, to: TaskStage, summary: &str) -> Result<Progress> {
    delivery::invalidate_checkpoint(tx, task)?;
    enter(to, summary)
}

fn block(why: Error) -> Progress {
    Progress::Step(TaskStep::Block(why))
}

fn provisioned(task: &Task) -> Result<Progress> {
    let unready: Vec<_> = task.parts.iter().filter(|part| part.checkout.is_none()).collect();
    let Some(first) = unready.first() else {
        return enter(TaskStage::Implementing, "its checkouts are ready");
    };
    let names: Vec<_> = unready.iter().map(|part| &part.folder).collect();
    let why =
        first.problem.clone().unwrap_or_else(|| Code::TaskPaused.because("Its provisioning was cut short."));
    Ok(block(why.prefixed(&format!("Not ready: {}. ", text::listed(&names)))))
}

/// The stage's run, once it has ended. Until then the step is returned: queueing it, or waiting for it.
fn outcome_of(journal: &OwnerTx, task: &mut Task, role: Role, agent: &str) -> Result<Result<Run, Progress>> {
    if let Some(id) = task.run_id {
        let run: Run = journal.get(&id)?;
        if run.state().is_under_way() {
            return Ok(Err(Progress::Wait));
        }
        task.run_id = None;
        task.spent.seconds += run.duration_ms.unwrap_or_default().div_ceil(1000);
        return Ok(Ok(run));
    }
    let spent = |what: String| Ok(Err(block(Code::TaskPaused.because(format!("It has used its {what}.")))));
    if task.spent.seconds >= task.budget.seconds {
        return spent(text::count(task.budget.seconds.div_ceil(60) as usize, "minute"));
    } else if role == Role::Implementer && task.spent.rounds >= task.budget.rounds {
        return spent(text::count(task.budget.rounds as usize, "round"));
    }
    let run = Run::for_task(task.id, agent, role, Checkpoint::of(journal, task)?.digest, &task.instruction);
    journal.append(run.event())?.put(&run)?;
    task.run_id = Some(run.id);
    task.spent.rounds += u32::from(role == Role::Implementer);
    Ok(Err(Progress::Noted(format!("{agent} is started as {role}"))))
}

fn unfinished(run: &Run) -> Progress {
    let why = run.failure.as_ref().map(|why| why.message.as_str()).unwrap_or_default();
    let said = format!("The run of {} {}. {why}", run.agent, run.state().describe());
    block(
        Code::RunFailed
            .because(said.trim_end())
            .hint("Read its log. Resuming starts another, on the files as they are."),
    )
}

fn implement(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let mut ended = Vec::new();
    for part in &task.parts {
        if journal.get::<ChangeSet>(&part.change_set_id)?.state() != ChangeSetState::Open {
            ended.push(part.repository_id);
        }
    }
    if task.run_id.is_none() && !ended.is_empty() {
        let summary = format!("goes on with {}", text::count(ended.len(), "new change set"));
        parts::add(journal, task.event(EventKind::TaskChanged, &summary), task, &ended)?;
        return enter(TaskStage::Provisioning, "needs new checkouts");
    }
    match outcome_of(journal, task, Role::Implementer, &task.implementer.clone())? {
        Ok(run) if run.state() == RunState::Succeeded => enter(TaskStage::Checking, "implemented"),
        Ok(run) => Ok(unfinished(&run)),
        Err(step) => Ok(step),
    }
}

fn check(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let parts = freeze::parts(journal, task)?;
    if parts.is_empty() {
        return enter(TaskStage::Idle, "has nothing to deliver");
    }
    let now = Checkpoint::of(journal, task)?.digest;
    match freeze::status(&parts) {
        PartsStatus::Stuck(why) => Ok(block(why)),
        // Signing makes new versions, and so another checkpoint.
        _ if task.checkpoint.as_ref() != Some(&now) => {
            let did = format!("frozen at {now:.12}");
            task.checkpoint = Some(now);
            Ok(Progress::Noted(did))
        }
        PartsStatus::Waiting => Ok(Progress::Wait),
        PartsStatus::Failing => {
            go_back(journal, task, TaskStage::Implementing, "a required check or the policy sends it back")
        }
        PartsStatus::Sound if task.reviewer.is_some() => {
            enter(TaskStage::Reviewing, "its checks have passed")
        }
        PartsStatus::Sound => offer(journal, task),
    }
}

fn has_changed_since_checkpoint(journal: &OwnerTx, task: &Task) -> Result<bool> {
    Ok(task.checkpoint != Some(Checkpoint::of(journal, task)?.digest))
}

/// Only the tool call counts, whatever the reviewer printed and however it exited.
fn review(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    if has_changed_since_checkpoint(journal, task)? {
        return go_back(journal, task, TaskStage::Checking, "has changed since the freeze");
    }
    let Some(reviewer) = task.reviewer.clone() else { return offer(journal, task) };
    task::ensure_independent(journal, task, &reviewer)?;
    let run = match outcome_of(journal, task, Role::Reviewer, &reviewer)? {
        Ok(run) => run,
        Err(step) => return Ok(step),
    };
    match task.reviews.last().filter(|review| review.run_id == run.id).map(|review| review.verdict) {
        Some(ReviewVerdict::Approve) => offer(journal, task),
        Some(ReviewVerdict::RequestChanges) => {
            go_back(journal, task, TaskStage::Implementing, "goes back to the implementer")
        }
        None if run.state() == RunState::Succeeded => Ok(block(
            Code::RunFailed
                .because(format!("{reviewer} ended without calling submit_review."))
                .hint("Read its log. Resuming starts another review."),
        )),
        None => Ok(unfinished(&run)),
    }
}

fn offer(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let (parts, checkpoint) = (freeze::parts(journal, task)?, Checkpoint::of(journal, task)?.digest);
    let Some(first) = parts.first() else { return enter(TaskStage::Checking, "its cards have gone") };
    let review = task.review_of(&checkpoint).filter(|_| task.reviewer.is_some()).cloned();
    let delivery = Delivery {
        task_id: task.id,
        checkpoint,
        review,
        parts: parts.iter().map(|it| it.proposal.id).collect(),
    };
    delivery::offer(journal, task, first, delivery)?;
    enter(TaskStage::Delivering, "waits for the owner")
}

fn deliver(journal: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let card: Option<Proposal> = task.delivery_id.map(|id| journal.get(&id)).transpose()?;
    let (state, note) = card.map_or((ProposalState::Withdrawn, None), |card| (card.state(), card.note));
    match state {
        ProposalState::Published => enter(TaskStage::Delivered, "delivered"),
        ProposalState::Pending | ProposalState::Pushed if has_changed_since_checkpoint(journal, task)? => {
            delivery::invalidate_checkpoint(journal, task)?;
            Ok(Progress::Step(TaskStep::VoidReview))
        }
        ProposalState::Pending
        | ProposalState::Pushed
        | ProposalState::Publishing
        | ProposalState::Uncertain => Ok(Progress::Wait),
        ProposalState::ChangesRequested => {
            let note = note.as_deref().unwrap_or("Address the comments.");
            task.add_to_instruction(&format!("The owner has read the result, and asks: {note}"));
            task.spent = Budget::default();
            go_back(journal, task, TaskStage::Implementing, "the owner sends it back")
        }
        _ => {
            task.parts.iter().try_for_each(|part| parts::withdraw_card(journal, part))?;
            go_back(journal, task, TaskStage::Idle, &format!("its delivery is {state}"))
        }
    }
}
