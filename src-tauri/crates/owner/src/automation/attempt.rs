//! One run, from the queue to the end of its processes.

use std::{fs::File, time::Duration};

use countersign_engine::{reply, run, task};
use countersign_journal::{Home, Journal};
use countersign_model::{
    ChangeSetId, Code, Error, Result,
    change_set::ChangeSet,
    event::Actor,
    run::{Assignment, Role, Run, RunOutcome, RunState, RunStep},
    secret,
    task::Task,
    text,
};
use countersign_sandbox::{Ending, Process, Stdout, Stream, log::Log};

use super::{
    runs::{
        confine,
        confine::Confined,
        outcome, prompt, ready,
        ready::{Ready, Unready},
        result, workplace,
    },
    tasks,
    tasks::TaskRun,
};
use crate::{journal::OwnerJournal, publish::queue_reply};

/// The end of standard output. Clients put their progress on standard error.
const ANSWER_BYTES: usize = 6000;
/// The status with which a shell says that it found no such program.
const NOT_FOUND: i32 = 127;

enum RunWork {
    ChangeSet(Box<Ready>),
    Task(Box<TaskRun>),
}

struct Launch {
    job: RunWork,
    confined: Confined,
    input: File,
    limit: Duration,
}

/// A run on one of a task's change sets waits until that task has been delivered or put aside.
pub fn has_its_turn(journal: &Journal, run: &Run) -> Result<bool> {
    let change_set = run.change_set_id().map(|id| journal.get::<ChangeSet>(&id)).transpose()?;
    let Some(id) = change_set.and_then(|it| it.task_id()) else { return Ok(true) };
    let stage = journal.get::<Task>(&id)?.stage();
    let written = task::runs_under_way(journal, id)?.iter().any(|run| run.role == Role::Implementer);
    Ok(!stage.is_under_way() && !written)
}

/// Whatever goes wrong is the run's outcome. Only the journal's own failures are returned.
pub fn run(home: &Home, queued: &Run) -> Result<()> {
    let Launch { job, confined, input, limit } = match prepare(home, queued) {
        Ok(launch) => launch,
        Err(Unready::Here(why)) => return outcome::fail(home, queued.id, RunState::NotStarted, why, None),
        Err(Unready::PullRequest(id, why)) => return turn_down(home, queued, id, why),
    };
    let claimed = home.journal.write(&Actor::Countersign, |tx| {
        let mut run: Run = tx.get(&queued.id)?;
        if run.state() != RunState::Queued || !has_its_turn(tx, &run)? {
            return Ok(None);
        }
        tx.advance(&mut run, RunStep::Start)?;
        Ok(Some(run))
    })?;
    let Some(run) = claimed else { return workplace::clear(home, queued.id) };

    let (mut printed, mut objection) = (Vec::new(), None);
    let ending = supervise(home, &run, (confined, input), limit, &mut printed, &mut objection);
    let answer = secret::mask(String::from_utf8_lossy(&printed).trim());
    let answer = Some(answer).filter(|answer| !answer.is_empty());
    // Whatever is left could still be writing.
    if !workplace::is_vacated(home, run.id)? {
        return Ok(());
    }
    let failed = |why: String| Code::RunFailed.because(why);
    let (state, why) = match workplace::secure(home, &run).and(ending) {
        Ok(Ending::Exited(status)) if status.success() => {
            let taken = match &job {
                RunWork::ChangeSet(ready) => result::succeed(home, &run, ready, answer.as_deref()),
                RunWork::Task(on) => on.succeed(home, &run, answer.as_deref()),
            };
            match taken {
                Ok(()) => return workplace::clear(home, run.id),
                Err(why) => (RunState::Failed, why),
            }
        }
        Ok(Ending::Exited(status)) if status.code() == Some(NOT_FOUND) => {
            let why = failed(format!("Its command ended with status {NOT_FOUND}: a program was not found."));
            (RunState::Failed, why.hint("A run sees only your PATH and its agent's folders. Name the program's folder for the agent."))
        }
        Ok(Ending::Exited(status)) => {
            let how =
                status.code().map_or("was killed".to_owned(), |code| format!("ended with status {code}"));
            (RunState::Failed, failed(format!("Its command {how}.")))
        }
        Ok(Ending::TimedOut) => (
            RunState::TimedOut,
            failed(format!("Its limit is {}.", text::count(limit.as_secs() as usize, "second"))),
        ),
        Ok(Ending::Stopped) => (RunState::Stopped, objection.unwrap_or_else(outcome::stopped)),
        Err(why) => (RunState::Failed, why),
    };
    outcome::fail(home, run.id, state, why, answer)
}

fn prepare(home: &Home, run: &Run) -> Result<Launch, Unready> {
    let runner = home.journal.runner(&run.agent)?;
    let mut seconds = runner.timeout_seconds;
    let (prompt, work, job) = match &run.assignment {
        Assignment::ChangeSet { change_set_id, posts, .. } => {
            let ready = ready::establish(home, run, *change_set_id, posts)?;
            (
                prompt::compose(home, run, &ready)?,
                workplace::work(home, run.id),
                RunWork::ChangeSet(Box::new(ready)),
            )
        }
        Assignment::Task { task_id, checkpoint, request } => {
            let on = tasks::prepare_run(home, run, *task_id, checkpoint)?;
            if on.task.run_id == Some(run.id) {
                seconds = seconds.min(on.task.budget.seconds.saturating_sub(on.task.spent.seconds));
            }
            (on.prompt(home, run, request)?, on.work.clone(), RunWork::Task(Box::new(on)))
        }
    };
    let confined = confine::prepare(home, run, &runner, &work)?;
    let input = workplace::input(home, run.id, &prompt)?;
    Ok(Launch { job, confined, input, limit: Duration::from_secs(seconds.into()) })
}

/// The words are Countersign's own, and turning routing on was the owner's leave to post them.
fn turn_down(home: &Home, run: &Run, id: ChangeSetId, why: Error) -> Result<()> {
    home.journal.write(&Actor::Countersign, |journal| {
        let change_set: ChangeSet = journal.get(&id)?;
        let notice = format!("No run was started ({}). {}", why.code, why.message);
        let id = queue_reply(journal, &change_set, &run.agent, reply::words(&notice)?)?;
        let outcome = RunOutcome {
            state: RunState::NotStarted,
            failure: Some(why),
            answer: None,
            proposal_id: Some(id),
        };
        outcome::end(journal, run.id, outcome)
    })
}

/// `objection` is set if it is stopped for another cause than the owner's Stop.
fn supervise(
    home: &Home,
    run: &Run,
    (Confined { command, mut login, socket: _socket }, input): (Confined, File),
    limit: Duration,
    answer: &mut Vec<u8>,
    objection: &mut Option<Error>,
) -> Result<Ending> {
    let (journal, mut log, mut seen) = (&home.journal, Log::create(&workplace::log(home, run.id))?, 0);
    let print = |stream, bytes: &[u8]| {
        if stream == Stream::Output {
            answer.extend(bytes);
            answer.drain(..answer.len().saturating_sub(ANSWER_BYTES));
        }
        log.append(bytes)
    };
    let wanted = || {
        login.keep_renewed();
        if std::mem::replace(&mut seen, journal.last_seq()?) == seen {
            return Ok(true);
        }
        *objection = run::ensure_allowed(journal, run).err();
        Ok(objection.is_none() && journal.get::<Run>(&run.id)?.state() == RunState::Running)
    };
    let ending = Process::start(command, input.into(), Stdout::Apart)?.watch(limit, print, wanted);
    login.keep_renewed();
    ending
}
