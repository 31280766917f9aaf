//! Which run goes next. A change set or a task has one at a time.

use std::thread;

use countersign_core::{
    Code, Home, Result,
    record::{Run, RunState},
};

use super::{attempt, outcome, workplace};
use crate::sandbox;

/// Across all repositories and processes. Each spends the owner's model quota.
const AT_ONCE: usize = 2;

/// Runs what is queued on threads of their own.
pub fn start(home: &Home) -> Result<()> {
    for id in waiting(home)? {
        let Some(lock) = home.try_lock(&lock_name(&id))? else { continue };
        let root = home.root().to_owned();
        thread::spawn(move || {
            if let Err(why) = Home::open(&root).and_then(|home| drain(&home, &id)) {
                tracing::warn!(%why, "runs could not be started");
            }
            drop(lock);
        });
    }
    Ok(())
}

/// Returns once nothing is queued, and says whether anything was.
pub fn work(home: &Home) -> Result<bool> {
    let mut worked = false;
    for id in waiting(home)? {
        let _lock = home.lock(&lock_name(&id))?;
        worked |= drain(home, &id)?;
    }
    Ok(worked)
}

fn waiting(home: &Home) -> Result<Vec<String>> {
    Ok(home.journal.runs_under_way()?.iter().map(Run::queue).collect())
}

fn lock_name(queue: &str) -> String {
    format!("runs-{queue}")
}

/// To the holder of the lock, a run that has started has lost the process that watched it.
fn drain(home: &Home, queue: &str) -> Result<bool> {
    let mut worked = false;
    while let Some(run) = home.journal.runs_under_way()?.into_iter().find(|run| run.queue() == queue) {
        if run.state == RunState::Queued {
            if !attempt::has_its_turn(&home.journal, &run)? {
                break;
            }
            let _slot = sandbox::slot(home, "run", AT_ONCE)?;
            attempt::run(home, &run)?;
        } else if workplace::is_vacated(home, run.id)? {
            interrupt(home, &run)?;
        } else {
            break;
        }
        worked = true;
    }
    Ok(worked)
}

fn interrupt(home: &Home, run: &Run) -> Result<()> {
    workplace::secure(home, run)?;
    let why = Code::RunFailed.because("Countersign stopped while it ran, and nothing was made of its work.");
    outcome::fail(home, run.id, RunState::Interrupted, why, None)
}
