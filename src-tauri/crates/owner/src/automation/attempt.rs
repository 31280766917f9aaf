//! Executes one run: claims it from the queue, supervises its processes, and records the outcome.

use std::{fs::File, time::Duration};

use countersign_engine::{reply, run, task};
use countersign_journal::{Home, Journal};
use countersign_model::{
    ChangeSetId, Code, Error, Result,
    change_set::ChangeSet,
    event::Actor,
    proposal::Reply,
    run::{Assignment, Role, Run, RunOutcome, RunState, RunStep},
    secret,
    task::Task,
    text,
};
use countersign_sandbox::{Process, ProcessOutcome, Stdout, Stream, log::Log};

use super::{
    runs::{
        confine,
        confine::Confined,
        outcome, prompt, ready,
        ready::{PrepareError, PreparedRun},
        result, workplace,
    },
    tasks,
    tasks::TaskRun,
};
use crate::{journal::OwnerJournal, publish::queue_reply, supervision::while_wanted};

/// How much of the end of standard output is kept as the answer. Clients print progress to standard error.
const ANSWER_BYTES: usize = 6000;
/// The exit status of a shell that did not find the program.
const NOT_FOUND: i32 = 127;

enum RunWork {
    ChangeSet(Box<PreparedRun>),
    Task(Box<TaskRun>),
}

struct Launch {
    job: RunWork,
    confined: Confined,
    input: File,
    limit: Duration,
}

/// Returns whether a queued run may start. One on a task's change set waits until the task is no longer under
/// way.
pub fn can_start(journal: &Journal, run: &Run) -> Result<bool> {
    let change_set = run.change_set_id().map(|id| journal.get::<ChangeSet>(&id)).transpose()?;
    let Some(id) = change_set.and_then(|change_set| change_set.task_id()) else { return Ok(true) };
    let stage = journal.get::<Task>(&id)?.stage();
    let has_implementer = task::runs_under_way(journal, id)?.iter().any(|run| run.role == Role::Implementer);
    Ok(!stage.is_under_way() && !has_implementer)
}

/// Executes a queued run. Failures are recorded as its outcome, and only journal errors are returned.
pub fn run(home: &Home, queued: &Run) -> Result<()> {
    let Launch { job, confined, input, limit } = match prepare(home, queued) {
        Ok(launch) => launch,
        Err(PrepareError::Local(why)) => {
            return outcome::fail(home, queued.id, RunState::NotStarted, why, None);
        }
        Err(PrepareError::PullRequest(id, why)) => return decline_with_reply(home, queued, id, why),
    };
    let claimed = home.journal.write(&Actor::Countersign, |tx| {
        let mut run: Run = tx.get(&queued.id)?;
        if run.state() != RunState::Queued || !can_start(tx, &run)? {
            return Ok(None);
        }
        tx.advance(&mut run, RunStep::Start)?;
        Ok(Some(run))
    })?;
    let Some(run) = claimed else { return workplace::clear(home, queued.id) };

    let mut printed = Vec::new();
    let mut stop_reason = None;
    let ending = supervise(home, &run, (confined, input), limit, &mut printed, &mut stop_reason);
    let answer = secret::mask(String::from_utf8_lossy(&printed).trim());
    let answer = Some(answer).filter(|answer| !answer.is_empty());
    // A process that is still alive could be writing to the checkout.
    if !workplace::has_exited(home, run.id)? {
        return Ok(());
    }
    let failed = |why: String| Code::RunFailed.because(why);
    let (state, why) = match workplace::secure(home, &run).and(ending) {
        Ok(ProcessOutcome::Exited(status)) if status.success() => {
            let recorded = match &job {
                RunWork::ChangeSet(ready) => result::succeed(home, &run, ready, answer.as_deref()),
                RunWork::Task(task_run) => task_run.succeed(home, &run, answer.as_deref()),
            };
            match recorded {
                Ok(()) => return workplace::clear(home, run.id),
                Err(why) => (RunState::Failed, why),
            }
        }
        Ok(ProcessOutcome::Exited(status)) if status.code() == Some(NOT_FOUND) => {
            let why = failed(format!("Its command ended with status {NOT_FOUND}: a program was not found."));
            (RunState::Failed, why.hint("A run sees only your PATH and its agent's folders. Name the program's folder for the agent."))
        }
        Ok(ProcessOutcome::Exited(status)) => {
            let how =
                status.code().map_or("was killed".to_owned(), |code| format!("ended with status {code}"));
            (RunState::Failed, failed(format!("Its command {how}.")))
        }
        Ok(ProcessOutcome::TimedOut) => (
            RunState::TimedOut,
            failed(format!("Its limit is {}.", text::count(limit.as_secs() as usize, "second"))),
        ),
        Ok(ProcessOutcome::Stopped) => {
            (RunState::Stopped, stop_reason.unwrap_or_else(outcome::stopped_error))
        }
        Err(why) => (RunState::Failed, why),
    };
    outcome::fail(home, run.id, state, why, answer)
}

fn prepare(home: &Home, run: &Run) -> Result<Launch, PrepareError> {
    let runner = home.journal.runner(&run.agent)?;
    let mut seconds = runner.timeout_seconds;
    let (prompt, work, job) = match &run.assignment {
        Assignment::ChangeSet { change_set_id, posts, .. } => {
            let ready = ready::prepare(home, run, *change_set_id, posts)?;
            let prompt = prompt::compose(home, run, &ready)?;
            (prompt, workplace::work_folder(home, run.id), RunWork::ChangeSet(Box::new(ready)))
        }
        Assignment::Task { task_id, checkpoint, request } => {
            let task_run = tasks::prepare_run(home, run, *task_id, checkpoint)?;
            if task_run.task.run_id == Some(run.id) {
                seconds =
                    seconds.min(task_run.task.budget.seconds.saturating_sub(task_run.task.spent.seconds));
            }
            (task_run.prompt(home, run, request)?, task_run.work.clone(), RunWork::Task(Box::new(task_run)))
        }
    };
    let confined = confine::prepare(home, run, &runner, &work)?;
    let input = workplace::open_prompt(home, run.id, &prompt)?;
    Ok(Launch { job, confined, input, limit: Duration::from_secs(seconds.into()) })
}

/// Ends the run as not started, and queues a reply that says why. The reply needs no approval: its text is
/// Countersign's own, and the owner allowed it by turning routing on.
fn decline_with_reply(home: &Home, run: &Run, id: ChangeSetId, why: Error) -> Result<()> {
    home.journal.write(&Actor::Countersign, |tx| {
        let change_set: ChangeSet = tx.get(&id)?;
        let notice = format!("No run was started ({}). {}", why.code, why.message);
        let id = queue_reply(tx, &change_set, &run.agent, Reply::of_agent(reply::words(&notice)?))?;
        let outcome = RunOutcome {
            state: RunState::NotStarted,
            failure: Some(why),
            answer: None,
            proposal_id: Some(id),
        };
        outcome::end(tx, run.id, outcome)
    })
}

/// Starts the command and waits for it to end. Sets `stop_reason` if anything but the owner's Stop stops it.
fn supervise(
    home: &Home,
    run: &Run,
    (Confined { command, mut login, socket: _socket }, input): (Confined, File),
    limit: Duration,
    answer: &mut Vec<u8>,
    stop_reason: &mut Option<Error>,
) -> Result<ProcessOutcome> {
    let journal = &home.journal;
    let mut log = Log::create(&workplace::log_path(home, run.id))?;
    let print = |stream, bytes: &[u8]| {
        if stream == Stream::Output {
            answer.extend(bytes);
            answer.drain(..answer.len().saturating_sub(ANSWER_BYTES));
        }
        log.append(bytes)
    };
    let mut is_wanted = while_wanted(journal, || {
        *stop_reason = run::ensure_allowed(journal, run).err();
        Ok(stop_reason.is_none() && journal.get::<Run>(&run.id)?.state() == RunState::Running)
    });
    let should_continue = || {
        login.save_renewed_tokens();
        is_wanted()
    };
    let ending = Process::start(command, input.into(), Stdout::Apart)?.watch(limit, print, should_continue);
    login.save_renewed_tokens();
    ending
}
