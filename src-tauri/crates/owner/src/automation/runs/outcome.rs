//! Records the outcome of a run in the journal.

use countersign_engine::run;
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Code, Error, ProposalId, Result, RunId,
    change_set::ChangeSet,
    event::Actor,
    message::Message,
    policy::Policy,
    repository::Repository,
    run::{Run, RunOutcome, RunState, RunStep},
    text,
    version::Version,
};

use crate::journal::OwnerJournal;

const TITLE_CHARACTERS: usize = 100;

/// Returns the error of a run that the owner stopped.
pub fn stopped_error() -> Error {
    Code::RunFailed.because("The owner stopped it.")
}

/// Ends a run. One that has ended already keeps its outcome.
pub fn end(tx: &OwnerTx, id: RunId, outcome: RunOutcome) -> Result<()> {
    let mut run: Run = tx.get(&id)?;
    if run.state().is_under_way() {
        tx.advance(&mut run, RunStep::End(outcome))?;
    }
    Ok(())
}

/// Marks the run as failed, in this state. Its checkout is kept for inspection.
pub fn fail(home: &Home, id: RunId, state: RunState, why: Error, answer: Option<String>) -> Result<()> {
    why.log();
    let outcome = RunOutcome { state, failure: Some(why), answer, proposal_id: None };
    home.journal.write(&Actor::Countersign, |tx| end(tx, id, outcome))
}

/// Fails if the run was stopped or its agent has lost access. Call it in the transaction that records the
/// run's work, so that a last-moment change counts.
pub fn ensure_may_write(tx: &OwnerTx, run: &Run) -> Result<()> {
    run::ensure_allowed(tx, run)?;
    if tx.get::<Run>(&run.id)?.state() != RunState::Running {
        return Err(stopped_error());
    }
    Ok(())
}

/// Marks the run as succeeded, provided that it may still write.
pub fn conclude(tx: &OwnerTx, run: &Run, answer: Option<&str>, card: Option<ProposalId>) -> Result<()> {
    ensure_may_write(tx, run)?;
    let answer = answer.map(str::to_owned);
    end(tx, run.id, RunOutcome { state: RunState::Succeeded, failure: None, answer, proposal_id: card })
}

/// Returns the commit message for a run's version. Until the first push it describes the whole change, and
/// afterwards only what is added.
pub fn message(
    repository: &Repository,
    change_set: &ChangeSet,
    version: &Version,
    answer: Option<&str>,
) -> Result<Message> {
    if change_set.published_version != Some(version.key.number) {
        return Ok(version.message.clone());
    }
    let own = title_of(answer).map_or_else(|| Message::new("Address the review"), Ok)?;
    if Policy::parse(&repository.policy)?.title_finding(own.title()).is_some() {
        return Message::new(version.description().title());
    }
    Ok(own)
}

/// Returns the first line of a run's answer as a message, if it can be one.
pub fn title_of(answer: Option<&str>) -> Option<Message> {
    Message::new(&text::shortened(answer?.lines().next()?, TITLE_CHARACTERS)).ok()
}
