//! Implement, freeze, check, review, deliver. Each step is one transaction that reads the receipts of the
//! step before, so a restart takes up the same place.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    thread,
};

use countersign_core::{
    Code, Error, Home, Result, TaskId,
    journal::Writer,
    record::{
        Actor, ChangeSet, ChangeSetState, Consignment, EventKind, Proposal, ProposalState, ReviewVerdict,
        Role, Run, RunState, Task, TaskStage,
    },
    task::{
        self, Checkpoint, delivery,
        start::{add_parts, thaw},
    },
    text,
};

use super::{
    checkouts,
    freeze::{self, Standing},
};

/// What a look at a task has done to it.
enum Step {
    Wait,
    /// With the event's words.
    Moved(String),
    Pause(Error),
}

pub(super) fn lock_name(task: TaskId) -> String {
    format!("task-{task}")
}

/// Advances each task on a thread of its own. Only an event can give one something to do.
pub fn start(home: &Home) -> Result<()> {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    let (last, mut all_seen) = (home.journal.last_seq()?, true);
    if SEEN.load(Ordering::Relaxed) == last {
        return Ok(());
    }
    for Task { id, .. } in home.journal.active_tasks()? {
        let Some(lock) = home.try_lock(&lock_name(id))? else {
            all_seen = false;
            continue;
        };
        let root = home.root().to_owned();
        thread::spawn(move || {
            if let Err(why) = Home::open(&root).and_then(|home| advance(&home, id)) {
                tracing::warn!(%why, "a task could not be advanced");
            }
            drop(lock);
        });
    }
    SEEN.store(if all_seen { last } else { 0 }, Ordering::Relaxed);
    Ok(())
}

/// Returns whether any task moved.
pub fn work(home: &Home) -> Result<bool> {
    let mut moved = false;
    for Task { id, .. } in home.journal.active_tasks()? {
        let _lock = home.lock(&lock_name(id))?;
        moved |= advance(home, id)?;
    }
    Ok(moved)
}

fn advance(home: &Home, id: TaskId) -> Result<bool> {
    let first = home.journal.last_seq()?;
    loop {
        let before: Task = home.journal.get(&id)?;
        let prepared = match before.stage {
            TaskStage::Provisioning if before.is_owned() => checkouts::provision(home, &before),
            TaskStage::Checking if before.is_owned() => freeze::propose_parts(home, &before),
            _ => Ok(()),
        };
        // A step that fails is rolled back, and the pause is a transaction of its own.
        let moved = prepared
            .and_then(|()| take(home, &before, step))
            .or_else(|why| take(home, &before, |_, _| Ok(Step::Pause(why))))?;
        if !moved {
            return Ok(home.journal.last_seq()? != first);
        }
    }
}

/// Takes a step in one transaction, and returns whether the task wants another look.
fn take(home: &Home, before: &Task, step: impl FnOnce(&Writer, &mut Task) -> Result<Step>) -> Result<bool> {
    home.journal.write(&Actor::Countersign, |journal| {
        let mut task: Task = journal.get(&before.id)?;
        if task.paused.is_some() {
            return Ok(false);
        }
        // The owner has acted meanwhile, so what was prepared is not for this stage.
        if (task.stage, &task.instruction) != (before.stage, &before.instruction) {
            return Ok(true);
        }
        let event = match step(journal, &mut task)? {
            Step::Wait => return Ok(false),
            Step::Moved(did) => task.event(EventKind::TaskAdvanced, &did),
            Step::Pause(why) => {
                let event = task.event(EventKind::TaskPaused, why.message.trim_end_matches('.'));
                task.paused = Some(why);
                event
            }
        };
        journal.append(event)?.put(&task).map(|()| true)
    })
}

fn step(journal: &Writer, task: &mut Task) -> Result<Step> {
    match task.stage {
        TaskStage::Provisioning => provisioned(task),
        TaskStage::Implementing => implement(journal, task),
        TaskStage::Checking => check(journal, task),
        TaskStage::Reviewing => review(journal, task),
        TaskStage::Delivering => deliver(journal, task),
        TaskStage::Delivered | TaskStage::Idle | TaskStage::Cancelled | TaskStage::Removed => Ok(Step::Wait),
    }
}

fn enter(task: &mut Task, stage: TaskStage, did: &str) -> Result<Step> {
    task.stage = stage;
    Ok(Step::Moved(did.to_owned()))
}

fn provisioned(task: &mut Task) -> Result<Step> {
    let unready: Vec<_> = task.parts.iter().filter(|part| part.checkout.is_none()).collect();
    let Some(first) = unready.first() else {
        return enter(task, TaskStage::Implementing, "its checkouts are ready");
    };
    let names: Vec<_> = unready.iter().map(|part| &part.folder).collect();
    let why =
        first.problem.clone().unwrap_or_else(|| Code::TaskPaused.because("Its provisioning was cut short."));
    Ok(Step::Pause(Error { message: format!("Not ready: {}. {}", text::listed(&names), why.message), ..why }))
}

/// The stage's run, once it has ended. Until then the step is returned: queueing it, or waiting for it.
fn outcome_of(journal: &Writer, task: &mut Task, role: Role, agent: &str) -> Result<Result<Run, Step>> {
    if let Some(id) = task.run_id {
        let run: Run = journal.get(&id)?;
        if run.state.is_under_way() {
            return Ok(Err(Step::Wait));
        }
        task.run_id = None;
        task.spent.seconds += run.duration_ms.unwrap_or_default().div_ceil(1000);
        return Ok(Ok(run));
    }
    let spent =
        |what: String| Ok(Err(Step::Pause(Code::TaskPaused.because(format!("It has used its {what}.")))));
    if task.spent.seconds >= task.budget.seconds {
        return spent(text::count(task.budget.seconds.div_ceil(60) as usize, "minute"));
    } else if role == Role::Implementer && task.spent.rounds >= task.budget.rounds {
        return spent(text::count(task.budget.rounds as usize, "round"));
    }
    let run = Run::for_task(task.id, agent, role, Checkpoint::of(journal, task)?.digest, &task.instruction);
    journal.append(run.event())?.put(&run)?;
    task.run_id = Some(run.id);
    task.spent.rounds += u32::from(role == Role::Implementer);
    Ok(Err(Step::Moved(format!("{agent} is started as {role}"))))
}

fn unfinished(run: &Run) -> Step {
    let why = run.failure.as_ref().map(|why| why.message.as_str()).unwrap_or_default();
    let said = format!("The run of {} {}. {why}", run.agent, run.state.in_words());
    Step::Pause(
        Code::RunFailed
            .because(said.trim_end())
            .hint("Read its log. Resuming starts another, on the files as they are."),
    )
}

fn implement(journal: &Writer, task: &mut Task) -> Result<Step> {
    let mut ended = Vec::new();
    for part in &task.parts {
        if journal.get::<ChangeSet>(&part.change_set_id)?.state != ChangeSetState::Open {
            ended.push(part.repository_id);
        }
    }
    if task.run_id.is_none() && !ended.is_empty() {
        let summary = format!("goes on with {}", text::count(ended.len(), "new change set"));
        add_parts(journal, task.event(EventKind::TaskChanged, &summary), task, &ended)?;
        return enter(task, TaskStage::Provisioning, "needs new checkouts");
    }
    match outcome_of(journal, task, Role::Implementer, &task.implementer.clone())? {
        Ok(run) if run.state == RunState::Succeeded => enter(task, TaskStage::Checking, "implemented"),
        Ok(run) => Ok(unfinished(&run)),
        Err(step) => Ok(step),
    }
}

fn check(journal: &Writer, task: &mut Task) -> Result<Step> {
    let parts = freeze::parts(journal, task)?;
    if parts.is_empty() {
        return enter(task, TaskStage::Idle, "has nothing to deliver");
    }
    let now = Checkpoint::of(journal, task)?.digest;
    match freeze::standing(&parts) {
        Standing::Stuck(why) => Ok(Step::Pause(why)),
        // Signing makes new versions, and so another checkpoint.
        _ if task.checkpoint.as_ref() != Some(&now) => {
            let did = format!("frozen at {now:.12}");
            task.checkpoint = Some(now);
            Ok(Step::Moved(did))
        }
        Standing::Waiting => Ok(Step::Wait),
        Standing::Failing => {
            thaw(journal, task, TaskStage::Implementing)?;
            Ok(Step::Moved("a required check or the policy sends it back".to_owned()))
        }
        Standing::Sound if task.reviewer.is_some() => {
            enter(task, TaskStage::Reviewing, "its checks have passed")
        }
        Standing::Sound => offer(journal, task),
    }
}

fn is_thawed(journal: &Writer, task: &Task) -> Result<bool> {
    Ok(task.checkpoint != Some(Checkpoint::of(journal, task)?.digest))
}

/// Only the tool call counts, whatever the reviewer printed and however it exited.
fn review(journal: &Writer, task: &mut Task) -> Result<Step> {
    if is_thawed(journal, task)? {
        thaw(journal, task, TaskStage::Checking)?;
        return Ok(Step::Moved("has changed since the freeze".to_owned()));
    }
    let Some(reviewer) = task.reviewer.clone() else { return offer(journal, task) };
    task::require_independent(journal, task, &reviewer)?;
    let run = match outcome_of(journal, task, Role::Reviewer, &reviewer)? {
        Ok(run) => run,
        Err(step) => return Ok(step),
    };
    match task.reviews.last().filter(|review| review.run_id == run.id).map(|review| review.verdict) {
        Some(ReviewVerdict::Approve) => offer(journal, task),
        Some(ReviewVerdict::RequestChanges) => {
            thaw(journal, task, TaskStage::Implementing)?;
            Ok(Step::Moved("goes back to the implementer".to_owned()))
        }
        None if run.state == RunState::Succeeded => Ok(Step::Pause(
            Code::RunFailed
                .because(format!("{reviewer} ended without calling submit_review."))
                .hint("Read its log. Resuming starts another review."),
        )),
        None => Ok(unfinished(&run)),
    }
}

fn offer(journal: &Writer, task: &mut Task) -> Result<Step> {
    let (parts, checkpoint) = (freeze::parts(journal, task)?, Checkpoint::of(journal, task)?.digest);
    let Some(first) = parts.first() else { return enter(task, TaskStage::Checking, "its cards have gone") };
    let review = task.review_of(&checkpoint).filter(|_| task.reviewer.is_some()).cloned();
    let consignment = Consignment {
        task_id: task.id,
        checkpoint,
        review,
        parts: parts.iter().map(|it| it.proposal.id).collect(),
    };
    delivery::propose(journal, task, &first.proposal, consignment)?;
    enter(task, TaskStage::Delivering, "waits for the owner")
}

fn deliver(journal: &Writer, task: &mut Task) -> Result<Step> {
    let card: Option<Proposal> = task.delivery_id.map(|id| journal.get(&id)).transpose()?;
    let (state, note) = card.map_or((ProposalState::Withdrawn, None), |card| (card.state, card.note));
    match state {
        ProposalState::Published => enter(task, TaskStage::Delivered, "delivered"),
        ProposalState::Pending | ProposalState::Pushed if is_thawed(journal, task)? => {
            thaw(journal, task, TaskStage::Checking)?;
            Ok(Step::Pause(
                Code::TaskPaused.because("It was edited after its checkpoint, which voids its review."),
            ))
        }
        ProposalState::Pending
        | ProposalState::Pushed
        | ProposalState::Publishing
        | ProposalState::Uncertain => Ok(Step::Wait),
        ProposalState::ChangesRequested => {
            thaw(journal, task, TaskStage::Implementing)?;
            let note = note.as_deref().unwrap_or("Address the comments.");
            task.add_to_instruction(&format!("The owner has read the result, and asks: {note}"));
            task.spent = Default::default();
            Ok(Step::Moved("the owner sends it back".to_owned()))
        }
        _ => {
            thaw(journal, task, TaskStage::Idle)?;
            task.parts.iter().try_for_each(|part| super::withdraw_card(journal, part))?;
            Ok(Step::Moved(format!("its delivery is {state}")))
        }
    }
}
