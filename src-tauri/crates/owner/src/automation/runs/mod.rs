//! Agent runs: how the owner defines, starts and stops them.

mod clients;
pub(super) mod confine;
mod folders;
mod foreign;
mod git_dirs;
mod login;
pub(super) mod outcome;
pub(super) mod prompt;
pub(super) mod ready;
pub(super) mod result;
mod socket;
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

pub use self::clients::Preset;
pub(crate) use self::workplace::folder;
use crate::journal::OwnerJournal;

const MAX_COMMAND_BYTES: usize = 16 * 1024;
const USUAL: Duration = Duration::from_mins(30);
const LONGEST: Duration = Duration::from_hours(8);

/// New settings of an agent. What is left out stays as it is.
pub struct RunnerChange {
    pub command: Option<String>,
    pub limit: Option<Duration>,
    pub read: Option<Vec<String>>,
    pub write: Option<Vec<String>>,
}

pub fn set_runner(home: &Home, name: &str, change: RunnerChange) -> Result<Runner> {
    let known = match home.journal.runner(name) {
        Err(why) if why.code == Code::NotFound && change.command.is_some() => {
            Runner { timeout_seconds: USUAL.as_secs() as u32, ..Runner::default() }
        }
        known => known?,
    };
    let command = change.command.unwrap_or(known.command);
    let limit = change.limit.unwrap_or(Duration::from_secs(known.timeout_seconds.into()));
    let invalid = |why: &str| Err(Code::InvalidArgument.because(format!("The agent was not saved: {why}.")));
    if !name.contains(char::is_alphanumeric) {
        return invalid("it needs a name");
    } else if command.trim().is_empty() || command.len() > MAX_COMMAND_BYTES || command.contains('\0') {
        return invalid("it needs a command of at most 16 KiB");
    } else if limit.as_secs() == 0 || limit > LONGEST {
        return invalid("its time limit must be from a second to 8 hours");
    }
    let command = command.replace("\r\n", "\n").trim().to_owned();
    let runner = Runner {
        agent: agent_name::normalize(name),
        command,
        timeout_seconds: limit.as_secs() as u32,
        read: change.read.map_or(known.read, folders::tidied),
        write: change.write.map_or(known.write, folders::tidied),
    };
    if !runner.read.is_empty() || !runner.write.is_empty() {
        folders::resolve(home, &Toolchains::find(home)?, &runner)?;
    }
    home.journal.write(&Actor::Owner, |journal| {
        let event = Event::new(EventKind::RunnerSet, format!("Set how {} is started", runner.agent));
        journal
            .append(event.with(json!({ "agent": runner.agent, "read": runner.read, "write": runner.write })))?
            .put(&runner)
    })?;
    Ok(runner)
}

/// A run that is under way goes on.
pub fn remove_runner(home: &Home, name: &str) -> Result<Runner> {
    home.journal.write(&Actor::Owner, |journal| {
        let runner = journal.runner(name)?;
        let event =
            Event::new(EventKind::RunnerSet, format!("Removed the command that starts {}", runner.agent));
        journal.append(event)?.delete::<Runner>(&runner.agent.to_lowercase())?;
        Ok(runner)
    })
}

/// Queues a run that is given the card's feedback.
pub fn start_run(home: &Home, id: ProposalId, agent: &str) -> Result<Card> {
    home.journal.write(&Actor::Owner, |journal| {
        let card: Proposal = journal.get(&id)?;
        card.ensure_decided_alone()?;
        card.as_publication()?;
        enqueue(journal, card.change_set_id, agent, Vec::new())
    })?;
    Card::read(home, id)
}

/// Queues another run for the same request. Nothing does this but the owner.
pub fn retry_run(home: &Home, id: RunId) -> Result<Run> {
    home.journal.write(&Actor::Owner, |journal| {
        let run: Run = journal.get(&id)?;
        if run.state() == RunState::Succeeded {
            return Err(Code::InvalidArgument
                .because("This run has done its work.")
                .hint("Ask for further changes instead."));
        }
        match run.assignment {
            Assignment::ChangeSet { change_set_id, posts, .. } => {
                enqueue(journal, change_set_id, &run.agent, posts)
            }
            Assignment::Task { .. } => Err(Code::InvalidArgument
                .because("This run is a task's.")
                .hint("Resume the task, or give it a follow-up.")),
        }
    })
}

fn enqueue(journal: &OwnerTx, id: ChangeSetId, agent: &str, posts: Vec<String>) -> Result<Run> {
    let change_set: ChangeSet = journal.get(&id)?;
    change_set.ensure_open()?;
    if journal.runs_under_way()?.iter().any(|run| run.change_set_id() == Some(id)) {
        return Err(Code::Busy
            .because("This change set has a run already.")
            .hint("Wait for its end, or stop it."));
    }
    let run = Run::queued(&change_set, &journal.runner(agent)?.agent, posts);
    journal.append(run.event())?.put(&run)?;
    Ok(run)
}

/// It is `stopping` until its processes are gone. One that has ended keeps its outcome.
pub fn stop_run(home: &Home, id: RunId) -> Result<Run> {
    home.journal.write(&Actor::Owner, |journal| stop(journal, id))
}

pub(crate) fn stop(journal: &OwnerTx, id: RunId) -> Result<Run> {
    let mut run: Run = journal.get(&id)?;
    if matches!(run.state(), RunState::Queued | RunState::Running) {
        journal.advance(&mut run, RunStep::Stop)?;
    }
    Ok(run)
}

/// What it has printed so far.
pub fn run_output(home: &Home, id: RunId) -> Result<String> {
    log::read(&workplace::log(home, home.journal.get::<Run>(&id)?.id))
}
