//! The task workflow: implement, freeze, check, review, deliver. Each step is one transaction that reads the
//! receipts of the previous step, so a restart resumes at the same point.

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

/// The result of evaluating a task's current stage.
enum Progress {
    Wait,
    /// The task stays in its stage. The text follows the task's title in the event.
    Noted(String),
    Step(TaskStep),
}

/// Advances a task as far as it can go now. Waits if another process is already doing so.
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
            .and_then(|()| apply_step(home, &before, step))
            .inspect_err(Error::log)
            .or_else(|why| apply_step(home, &before, |_, _| Ok(block(why))))?;
        if !moved {
            return Ok(());
        }
    }
}

/// Applies a step in one transaction, and returns whether the task should be evaluated again.
fn apply_step(
    home: &Home,
    before: &Task,
    step: impl FnOnce(&OwnerTx, &mut Task) -> Result<Progress>,
) -> Result<bool> {
    home.journal.write(&Actor::Countersign, |tx| {
        let mut task: Task = tx.get(&before.id)?;
        if task.paused().is_some() {
            return Ok(false);
        }
        // The owner has acted meanwhile, so what was prepared is not for this stage.
        if (task.stage(), &task.instruction) != (before.stage(), &before.instruction) {
            return Ok(true);
        }
        match step(tx, &mut task)? {
            Progress::Wait => return Ok(false),
            Progress::Noted(summary) => {
                tx.append(task.event(EventKind::TaskAdvanced, &summary))?.put(&task)?
            }
            Progress::Step(step) => {
                tx.advance(&mut task, step)?;
            }
        }
        Ok(true)
    })
}

fn step(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    match task.stage() {
        TaskStage::Provisioning => finish_provisioning(task),
        TaskStage::Implementing => implement(tx, task),
        TaskStage::Checking => check(tx, task),
        TaskStage::Reviewing => review(tx, task),
        TaskStage::Delivering => deliver(tx, task),
        TaskStage::Delivered | TaskStage::Idle | TaskStage::Cancelled | TaskStage::Removed => {
            Ok(Progress::Wait)
        }
    }
}

fn enter(to: TaskStage, summary: &str) -> Result<Progress> {
    Ok(Progress::Step(TaskStep::Advance { to, summary: summary.to_owned() }))
}

/// Like [`enter`], but also invalidates the checkpoint.
fn go_back(tx: &OwnerTx, task: &mut Task, to: TaskStage, summary: &str) -> Result<Progress> {
    delivery::invalidate_checkpoint(tx, task)?;
    enter(to, summary)
}

fn block(why: Error) -> Progress {
    Progress::Step(TaskStep::Block(why))
}

fn finish_provisioning(task: &Task) -> Result<Progress> {
    let unready: Vec<_> = task.parts.iter().filter(|part| part.checkout.is_none()).collect();
    let Some(first) = unready.first() else {
        return enter(TaskStage::Implementing, "its checkouts are ready");
    };
    let names: Vec<_> = unready.iter().map(|part| &part.folder).collect();
    let why =
        first.problem.clone().unwrap_or_else(|| Code::TaskPaused.because("Its provisioning was cut short."));
    Ok(block(why.prefixed(&format!("Not ready: {}. ", text::listed(&names)))))
}

/// Returns the stage's run once it has ended. Until then the inner `Err` is the progress: queued, or waiting.
fn poll_stage_run(tx: &OwnerTx, task: &mut Task, role: Role, agent: &str) -> Result<Result<Run, Progress>> {
    if let Some(id) = task.run_id {
        let run: Run = tx.get(&id)?;
        if run.state().is_under_way() {
            return Ok(Err(Progress::Wait));
        }
        task.run_id = None;
        task.spent.seconds += run.duration_ms.unwrap_or_default().div_ceil(1000);
        return Ok(Ok(run));
    }
    let over_budget =
        |what: String| Ok(Err(block(Code::TaskPaused.because(format!("It has used its {what}.")))));
    if task.spent.seconds >= task.budget.seconds {
        return over_budget(text::count(task.budget.seconds.div_ceil(60) as usize, "minute"));
    } else if role == Role::Implementer && task.spent.rounds >= task.budget.rounds {
        return over_budget(text::count(task.budget.rounds as usize, "round"));
    }
    let run = Run::for_task(task.id, agent, role, Checkpoint::of(tx, task)?.digest, &task.instruction);
    tx.append(run.event())?.put(&run)?;
    task.run_id = Some(run.id);
    task.spent.rounds += u32::from(role == Role::Implementer);
    Ok(Err(Progress::Noted(format!("{agent} is started as {role}"))))
}

fn block_on_failed_run(run: &Run) -> Progress {
    let why = run.failure.as_ref().map(|why| why.message.as_str()).unwrap_or_default();
    let message = format!("The run of {} {}. {why}", run.agent, run.state().describe());
    block(
        Code::RunFailed
            .because(message.trim_end())
            .hint("Read its log. Resuming starts another, on the files as they are."),
    )
}

fn implement(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let mut ended = Vec::new();
    for part in &task.parts {
        if tx.get::<ChangeSet>(&part.change_set_id)?.state() != ChangeSetState::Open {
            ended.push(part.repository_id);
        }
    }
    if task.run_id.is_none() && !ended.is_empty() {
        let summary = format!("goes on with {}", text::count(ended.len(), "new change set"));
        parts::add(tx, task.event(EventKind::TaskChanged, &summary), task, &ended)?;
        return enter(TaskStage::Provisioning, "needs new checkouts");
    }
    match poll_stage_run(tx, task, Role::Implementer, &task.implementer.clone())? {
        Ok(run) if run.state() == RunState::Succeeded => enter(TaskStage::Checking, "implemented"),
        Ok(run) => Ok(block_on_failed_run(&run)),
        Err(step) => Ok(step),
    }
}

fn check(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let parts = freeze::parts(tx, task)?;
    if parts.is_empty() {
        return enter(TaskStage::Idle, "has nothing to deliver");
    }
    let digest = Checkpoint::of(tx, task)?.digest;
    match freeze::status(&parts) {
        PartsStatus::Blocked(why) => Ok(block(why)),
        // Signing makes new versions, and so another checkpoint.
        _ if task.checkpoint.as_ref() != Some(&digest) => {
            let summary = format!("frozen at {digest:.12}");
            task.checkpoint = Some(digest);
            Ok(Progress::Noted(summary))
        }
        PartsStatus::Waiting => Ok(Progress::Wait),
        PartsStatus::Failing => {
            go_back(tx, task, TaskStage::Implementing, "a required check or the policy sends it back")
        }
        PartsStatus::Passed if task.reviewer.is_some() => {
            enter(TaskStage::Reviewing, "its checks have passed")
        }
        PartsStatus::Passed => offer(tx, task),
    }
}

fn has_changed_since_checkpoint(tx: &OwnerTx, task: &Task) -> Result<bool> {
    Ok(task.checkpoint != Some(Checkpoint::of(tx, task)?.digest))
}

/// Runs the review stage. Only a `submit_review` call is a verdict, whatever the reviewer printed and however
/// it exited.
fn review(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    if has_changed_since_checkpoint(tx, task)? {
        return go_back(tx, task, TaskStage::Checking, "has changed since the freeze");
    }
    let Some(reviewer) = task.reviewer.clone() else { return offer(tx, task) };
    task::ensure_independent(tx, task, &reviewer)?;
    let run = match poll_stage_run(tx, task, Role::Reviewer, &reviewer)? {
        Ok(run) => run,
        Err(step) => return Ok(step),
    };
    match task.reviews.last().filter(|review| review.run_id == run.id).map(|review| review.verdict) {
        Some(ReviewVerdict::Approve) => offer(tx, task),
        Some(ReviewVerdict::RequestChanges) => {
            go_back(tx, task, TaskStage::Implementing, "goes back to the implementer")
        }
        None if run.state() == RunState::Succeeded => Ok(block(
            Code::RunFailed
                .because(format!("{reviewer} ended without calling submit_review."))
                .hint("Read its log. Resuming starts another review."),
        )),
        None => Ok(block_on_failed_run(&run)),
    }
}

fn offer(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let parts = freeze::parts(tx, task)?;
    let checkpoint = Checkpoint::of(tx, task)?.digest;
    let Some(first) = parts.first() else { return enter(TaskStage::Checking, "its cards have gone") };
    let review = task.review_of(&checkpoint).filter(|_| task.reviewer.is_some()).cloned();
    let delivery = Delivery {
        task_id: task.id,
        checkpoint,
        review,
        parts: parts.iter().map(|part| part.proposal.id).collect(),
    };
    delivery::offer(tx, task, first, delivery)?;
    enter(TaskStage::Delivering, "waits for the owner")
}

fn deliver(tx: &OwnerTx, task: &mut Task) -> Result<Progress> {
    let card: Option<Proposal> = task.delivery_id.map(|id| tx.get(&id)).transpose()?;
    let (state, note) = card.map_or((ProposalState::Withdrawn, None), |card| (card.state(), card.note));
    match state {
        ProposalState::Published => enter(TaskStage::Delivered, "delivered"),
        ProposalState::Pending | ProposalState::Pushed if has_changed_since_checkpoint(tx, task)? => {
            delivery::invalidate_checkpoint(tx, task)?;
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
            go_back(tx, task, TaskStage::Implementing, "the owner sends it back")
        }
        _ => {
            task.parts.iter().try_for_each(|part| parts::withdraw_card(tx, part))?;
            go_back(tx, task, TaskStage::Idle, &format!("its delivery is {state}"))
        }
    }
}
