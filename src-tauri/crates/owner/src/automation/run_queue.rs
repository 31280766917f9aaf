//! The run queue. A change set or a task has one run at a time.

use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, Result,
    run::{Run, RunQueue, RunState},
};

use super::{
    attempt,
    runs::{outcome, workplace},
};

/// The limit across all repositories and processes. Each run spends the owner's model quota.
const MAX_CONCURRENT_RUNS: usize = 2;

/// Executes the queued runs in order. Waits if another process is already doing so.
pub fn run_queued(home: &Home, queue: RunQueue) -> Result<()> {
    let _lock = Lock::Runs(queue).acquire(home)?;
    while let Some(run) = home.journal.runs_under_way()?.into_iter().find(|run| run.queue() == queue) {
        let _span = tracing::error_span!("run", id = %run.id).entered();
        if run.state() == RunState::Queued {
            if !attempt::can_start(&home.journal, &run)? {
                break;
            }
            let _slot = Lock::acquire_any(Lock::RunSlot, MAX_CONCURRENT_RUNS, home)?;
            attempt::run(home, &run)?;
        } else if workplace::has_exited(home, run.id)? {
            // It has started, and the lock was free, so the process that watched it has died.
            interrupt(home, &run)?;
        } else {
            break;
        }
    }
    Ok(())
}

fn interrupt(home: &Home, run: &Run) -> Result<()> {
    workplace::secure(home, run)?;
    let why = Code::RunFailed.because("Countersign stopped while it ran, and nothing was made of its work.");
    outcome::fail(home, run.id, RunState::Interrupted, why, None)
}
