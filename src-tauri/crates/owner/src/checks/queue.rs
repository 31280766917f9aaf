//! Which check runs next. A repository runs one at a time, at one path, for which its caches were built.

use std::{fs::File, thread};

use countersign_core::{
    Home, RepositoryId, Result, Time,
    check::CheckRule,
    dossier::Dossier,
    journal::Journal,
    policy::Policy,
    recheck,
    record::{Actor, CheckRun, CheckState, EventKind, Proposal, ProposalState, Record, Repository},
};

use super::{
    cache::Cache,
    record,
    run::{self, Finished, Steps},
};
use crate::sandbox::{self, Network, Toolchains};

/// Across all repositories and processes. Each may use every core.
const AT_ONCE: usize = 2;

pub(super) fn lock_name(repository: RepositoryId) -> String {
    format!("checks-{repository}")
}

/// Runs what is due on a thread of its own, unless somebody is doing so.
pub fn start(home: &Home, repository: RepositoryId) -> Result<()> {
    if let Some(lock) = home.try_lock(&lock_name(repository))?
        && next(&home.journal, repository)?.is_some()
    {
        let root = home.root().to_owned();
        thread::spawn(move || {
            if let Err(why) = Home::open(&root).and_then(|home| drain(&home, repository, &lock)) {
                tracing::warn!(%why, "checks could not be run");
            }
        });
    }
    Ok(())
}

/// Returns once nothing is due.
pub fn work(home: &Home, repository: RepositoryId) -> Result<()> {
    if next(&home.journal, repository)?.is_none() {
        return Ok(());
    }
    drain(home, repository, &home.lock(&lock_name(repository))?)
}

fn drain(home: &Home, repository: RepositoryId, _lock: &File) -> Result<()> {
    let toolchains = Toolchains::find(home)?;
    let obstacle = sandbox::probe(home, &toolchains, Network::Off).err();
    let mut to_cache: Vec<(CheckRule, Steps)> = Vec::new();
    loop {
        if next(&home.journal, repository)?.is_none() {
            let Some((rule, steps)) = to_cache.pop() else { return Ok(()) };
            fill_cache(home, &toolchains, repository, &rule, steps)?;
            continue;
        }
        let _slot = sandbox::slot(home, "check", AT_ONCE)?;
        let claimed = home.journal.write(&Actor::Countersign, |journal| {
            let Some(due) = next(journal, repository)? else { return Ok(None) };
            let run = CheckRun::queued(due.repository_id, due.commit, due.rule, due.proposal_id);
            // The owner's click was for one run, and not for another after a crash.
            let unconfined = obstacle.is_some() && due.unconfined && due.state == CheckState::Queued;
            let (state, detail) = match &obstacle {
                _ if !is_wanted(journal, &run)? => (CheckState::Cancelled, None),
                Some(why) if !unconfined => {
                    (CheckState::NoSandbox, Some(format!("{} {}", why.message, why.hint)))
                }
                _ => {
                    let run = CheckRun {
                        state: CheckState::Running,
                        started_at: Some(Time::now()),
                        unconfined,
                        ..run
                    };
                    return record(journal, EventKind::CheckStarted, &run).map(|()| Some(run));
                }
            };
            record(journal, EventKind::CheckEnded, &CheckRun { state, detail, ..run }).map(|()| None)
        })?;
        if let Some(running) = claimed
            && let Some(steps) = finish(home, &toolchains, &running)?
        {
            to_cache.retain(|(rule, _)| *rule != running.rule);
            to_cache.push((running.rule, steps));
        }
    }
}

/// Renewing a cache gives way to a check that is due. Making the first one does not, or a busy agent
/// would never get one.
fn fill_cache(
    home: &Home,
    toolchains: &Toolchains,
    repository: RepositoryId,
    rule: &CheckRule,
    steps: Steps,
) -> Result<()> {
    let _slot = sandbox::slot(home, "check", AT_ONCE)?;
    let is_first = !Cache::of(home, repository, rule).exists();
    let mut seen = 0;
    run::fill_cache(home, toolchains, repository, rule, steps, &mut || {
        let before = std::mem::replace(&mut seen, home.journal.last_seq()?);
        Ok(seen == before || next(&home.journal, repository)?.is_none() || is_first)
    })
}

/// Returns the steps that are worth caching.
fn finish(home: &Home, toolchains: &Toolchains, running: &CheckRun) -> Result<Option<Steps>> {
    // A cancel or a re-run puts another record in its place.
    let is_current =
        |journal: &Journal| Result::<_>::Ok(journal.find(&running.key())?.as_ref() == Some(running));
    let mut seen = 0;
    let Finished { run: ended, to_cache } = run::run(home, toolchains, running, &mut || {
        let before = std::mem::replace(&mut seen, home.journal.last_seq()?);
        Ok(seen == before || (is_current(&home.journal)? && is_wanted(&home.journal, running)?))
    });
    home.journal.write(&Actor::Countersign, |journal| {
        if is_current(journal)? { record(journal, EventKind::CheckEnded, &ended) } else { Ok(()) }
    })?;
    Ok(to_cache)
}

/// To the holder of the lock, a run that is `running` has lost its process and is due again.
fn next(journal: &Journal, repository: RepositoryId) -> Result<Option<CheckRun>> {
    if let Some(asked) = journal.checks_under_way(repository)?.into_iter().next() {
        return Ok(Some(asked));
    }
    let policy = Policy::parse(&journal.get::<Repository>(&repository)?.policy)?;
    let mut rules: Vec<_> = policy.checks().collect();
    rules.sort_by_key(|rule| !rule.required);
    for proposal in journal.unfinished_of(repository)?.iter().rev().filter(|it| needs_checks(it)) {
        for rule in &rules {
            let run = CheckRun::queued(repository, proposal.composition, (*rule).clone(), Some(proposal.id));
            // One that was stopped with its card is due again, if the same commit has a card again.
            let known = journal.find::<CheckRun>(&run.key())?;
            let open =
                known.is_none_or(|it| it.state == CheckState::Cancelled && it.proposal_id != run.proposal_id);
            // Signing gives the version another commit.
            if open && recheck::styled(&Dossier::read(journal, proposal.id)?).is_ok() {
                return Ok(Some(run));
            }
        }
    }
    Ok(None)
}

fn needs_checks(proposal: &Proposal) -> bool {
    proposal.state == ProposalState::Pending && proposal.effect.is_publication()
}

/// A card's run is not, once the card is decided or replaced, or its command edited.
fn is_wanted(journal: &Journal, run: &CheckRun) -> Result<bool> {
    let Some(id) = run.proposal_id else { return Ok(true) };
    let policy = Policy::parse(&journal.get::<Repository>(&run.repository_id)?.policy)?;
    Ok(needs_checks(&journal.get(&id)?)
        && policy.checks().any(|rule| rule.key(run.repository_id, run.commit) == run.key()))
}
