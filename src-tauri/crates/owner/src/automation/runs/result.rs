//! Turns the work of a run on a change set into its next version, or into a reply.

use std::{
    thread,
    time::{Duration, Instant},
};

use countersign_engine::{
    clone,
    compose::{Composed, Composer},
    reply,
};
use countersign_git::checkout::Snapshot;
use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    change_set::ChangeSet,
    event::Actor,
    proposal::{Proposal, ProposalState},
    run::{Role, Run},
    text,
    version::Version,
};
use serde_json::json;

use super::{
    outcome::{conclude, message},
    ready::PreparedRun,
    workplace,
};
use crate::journal::OwnerJournal;

/// How long finished work waits for the previous version's push to end.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// Proposes what a successful run changed or answered, and ends the run.
pub fn succeed(home: &Home, run: &Run, ready: &PreparedRun, answer: Option<&str>) -> Result<()> {
    // Reload the run: replies that it has proposed itself replace its answer.
    let run: Run = home.journal.get(&run.id)?;
    if run.role == Role::Implementer {
        let checkout = workplace::open_checkout(&workplace::run_folder(home, run.id), "work")?;
        let snapshot = clone::snapshot(home, &ready.repository, &checkout, &[])?;
        let began = Instant::now();
        loop {
            match propose_version(home, &run, ready, &snapshot, answer) {
                Err(why) if why.code == Code::Busy && began.elapsed() < BUSY_TIMEOUT => {
                    thread::sleep(BUSY_TIMEOUT / 240)
                }
                Ok(false) => break,
                done => return done.map(drop),
            }
        }
    }
    home.journal.write(&Actor::Agent(run.agent.clone()), |tx| {
        let change_set: ChangeSet = tx.get(&ready.change_set.id)?;
        let words = answer.filter(|_| owes_reply(&run, ready)).map(reply::words).transpose()?;
        let card = words.map(|words| reply::propose(tx, &change_set, &run.agent, words)).transpose()?;
        conclude(tx, &run, answer, card)
    })
}

fn owes_reply(run: &Run, ready: &PreparedRun) -> bool {
    !ready.posts.is_empty() && run.proposal_ids.is_empty()
}

/// Proposes the run's work as the next version. Returns whether the run changed anything.
fn propose_version(
    home: &Home,
    run: &Run,
    ready: &PreparedRun,
    snapshot: &Snapshot,
    answer: Option<&str>,
) -> Result<bool> {
    let composer = Composer::open(home, &ready.repository)?;
    let change_set: ChangeSet = home.journal.get(&ready.change_set.id)?;
    let work = composer.work_of_run(
        &change_set,
        (ready.start.commit, snapshot),
        message(&ready.repository, &ready.change_set, &ready.version, answer)?,
        &run.agent,
    )?;
    let Some(version) = work.map(|work| composer.version(&change_set, work)).transpose()?.flatten() else {
        return Ok(false);
    };
    let to = composer.default_destination(&change_set)?;
    let mut card = composer.publication(&change_set, &version, to, &run.agent)?;
    let earlier = composer.newest_proposal(&change_set)?;
    card.as_publication_mut()?.reply = reply_for(owes_reply(run, ready), earlier, &version, answer)?;
    let id = card.id;
    let arguments = json!({ "run_id": run.id });
    let kept =
        composer.keep(Composed { change_set, version: Some(version), proposal: Some(card), arguments })?;
    home.journal.write(&Actor::Agent(run.agent.clone()), |tx| {
        conclude(tx, run, answer, Some(id))?;
        composer.record(tx, kept)
    })?;
    Ok(true)
}

/// Builds the reply to post with a version. It includes the unsent reply of the card that it replaces.
fn reply_for(
    owes_reply: bool,
    earlier: Option<Proposal>,
    version: &Version,
    answer: Option<&str>,
) -> Result<Option<String>> {
    let unsent = earlier
        .filter(|card| matches!(card.state(), ProposalState::Pending | ProposalState::ChangesRequested));
    let own = owes_reply.then(|| answer.unwrap_or(version.message.title()).to_owned());
    let all: Vec<_> =
        unsent.and_then(|card| card.reply().map(str::to_owned)).into_iter().chain(own).collect();
    let joined = text::shortened(&all.join("\n\n"), reply::MAX_CHARACTERS - 1);
    (!all.is_empty()).then(|| reply::words(&joined)).transpose()
}
