//! Agent runs: how the owner defines, starts and stops them.

pub(super) mod confine;
mod foreign;
mod git_dirs;
pub(super) mod outcome;
mod presets;
pub(super) mod prompt;
pub(super) mod ready;
pub(super) mod result;
pub(super) mod workplace;

use std::time::Duration;

use countersign_engine::card::Card;
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    ChangeSetId, Code, ProposalId, Result, RunId, agent_name,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    run::{Assignment, Run, RunState, RunStep, Runner},
};
use countersign_sandbox::{Toolchains, log};
use serde_json::json;

pub use self::presets::Preset;
pub(crate) use self::workplace::folder;
use crate::{confine::folders, journal::OwnerJournal};

const MAX_COMMAND_BYTES: usize = 16 * 1024;
const DEFAULT_TIME_LIMIT: Duration = Duration::from_mins(30);
const MAX_TIME_LIMIT: Duration = Duration::from_hours(8);

/// A change to an agent's settings. Fields that are `None` keep their value.
pub struct RunnerChange {
    pub command: Option<String>,
    pub limit: Option<Duration>,
    pub read: Option<Vec<String>>,
    pub write: Option<Vec<String>>,
}

/// Creates or updates the command that starts an agent, with its time limit and extra folders.
pub fn set_runner(home: &Home, name: &str, change: RunnerChange) -> Result<Runner> {
    let existing = match home.journal.runner(name) {
        Err(why) if why.code == Code::NotFound && change.command.is_some() => {
            Runner { timeout_seconds: DEFAULT_TIME_LIMIT.as_secs() as u32, ..Runner::default() }
        }
        existing => existing?,
    };
    let command = change.command.unwrap_or(existing.command);
    let limit = change.limit.unwrap_or(Duration::from_secs(existing.timeout_seconds.into()));
    let invalid = |why: &str| Err(Code::InvalidArgument.because(format!("The agent was not saved: {why}.")));
    if !name.contains(char::is_alphanumeric) {
        return invalid("it needs a name");
    } else if command.trim().is_empty() || command.len() > MAX_COMMAND_BYTES || command.contains('\0') {
        return invalid("it needs a command of at most 16 KiB");
    } else if limit.as_secs() == 0 || limit > MAX_TIME_LIMIT {
        return invalid("its time limit must be from a second to 8 hours");
    }
    let command = command.replace("\r\n", "\n").trim().to_owned();
    let runner = Runner {
        agent: agent_name::normalize(name),
        command,
        timeout_seconds: limit.as_secs() as u32,
        read: change.read.map_or(existing.read, folders::trim_paths),
        write: change.write.map_or(existing.write, folders::trim_paths),
    };
    if !runner.read.is_empty() || !runner.write.is_empty() {
        folders::resolve(home, &Toolchains::find(home)?, (&runner.read, &runner.write), &runner.agent)?;
    }
    home.journal.write(&Actor::Owner, |tx| {
        let event = Event::new(EventKind::RunnerSet, format!("Set how {} is started", runner.agent));
        tx.append(event.with(json!({ "agent": runner.agent, "read": runner.read, "write": runner.write })))?
            .put(&runner)
    })?;
    Ok(runner)
}

/// Removes the command that starts an agent. A run that is under way continues.
pub fn remove_runner(home: &Home, name: &str) -> Result<Runner> {
    home.journal.write(&Actor::Owner, |tx| {
        let runner = tx.runner(name)?;
        let event =
            Event::new(EventKind::RunnerSet, format!("Removed the command that starts {}", runner.agent));
        tx.append(event)?.delete::<Runner>(&runner.agent.to_lowercase())?;
        Ok(runner)
    })
}

/// Queues a run that is given the card's feedback.
pub fn start_run(home: &Home, id: ProposalId, agent: &str) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let card: Proposal = tx.get(&id)?;
        card.ensure_decided_alone()?;
        card.as_publication()?;
        enqueue(tx, card.change_set_id, agent, Vec::new())
    })?;
    Card::read(home, id)
}

/// Queues another run for the same request. Runs are never retried automatically.
pub fn retry_run(home: &Home, id: RunId) -> Result<Run> {
    home.journal.write(&Actor::Owner, |tx| {
        let run: Run = tx.get(&id)?;
        if run.state() == RunState::Succeeded {
            return Err(Code::InvalidArgument
                .because("This run has done its work.")
                .hint("Ask for further changes instead."));
        }
        match run.assignment {
            Assignment::ChangeSet { change_set_id, posts, .. } => {
                enqueue(tx, change_set_id, &run.agent, posts)
            }
            Assignment::Task { .. } => Err(Code::InvalidArgument
                .because("This run is a task's.")
                .hint("Resume the task, or give it a follow-up.")),
        }
    })
}

fn enqueue(tx: &OwnerTx, id: ChangeSetId, agent: &str, posts: Vec<String>) -> Result<Run> {
    let change_set: ChangeSet = tx.get(&id)?;
    change_set.ensure_open()?;
    if tx.runs_under_way()?.iter().any(|run| run.change_set_id() == Some(id)) {
        return Err(Code::Busy
            .because("This change set has a run already.")
            .hint("Wait for its end, or stop it."));
    }
    let run = Run::queued(&change_set, &tx.runner(agent)?.agent, posts);
    tx.append(run.event())?.put(&run)?;
    Ok(run)
}

/// Stops a run, which is `stopping` until its processes have exited. A run that has ended keeps its outcome.
pub fn stop_run(home: &Home, id: RunId) -> Result<Run> {
    home.journal.write(&Actor::Owner, |tx| stop(tx, id))
}

pub(crate) fn stop(tx: &OwnerTx, id: RunId) -> Result<Run> {
    let mut run: Run = tx.get(&id)?;
    if matches!(run.state(), RunState::Queued | RunState::Running) {
        tx.advance(&mut run, RunStep::Stop)?;
    }
    Ok(run)
}

/// Returns what the run has printed so far.
pub fn run_output(home: &Home, id: RunId) -> Result<String> {
    log::read(&workplace::log_path(home, home.journal.get::<Run>(&id)?.id))
}
