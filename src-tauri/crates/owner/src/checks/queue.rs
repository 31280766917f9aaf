//! Which check runs next. A repository runs one at a time, at one path, for which its caches were built.

use countersign_engine::context;
use countersign_journal::{Home, Journal, Lock, OwnerTx};
use countersign_model::{
    Error, RepositoryId, Result,
    check::{CheckOutcome, CheckRun, CheckState, CheckStep},
    event::Actor,
    policy::{CheckRule, Policy},
    proposal::Proposal,
    recheck,
    record::Record,
    repository::Repository,
};
use countersign_sandbox::{NetworkAccess, Toolchains};

use super::{
    cache::Cache,
    record, run,
    run::{Finished, Steps},
};
use crate::journal::OwnerJournal;

/// Across all repositories and processes. Each may use every core.
const AT_ONCE: usize = 2;

pub fn is_due(journal: &Journal, repository: RepositoryId) -> Result<bool> {
    Ok(next(journal, repository)?.is_some())
}

/// Runs the repository's checks until none is due. It waits for another process that is doing so.
pub fn run_due(home: &Home, repository: RepositoryId) -> Result<()> {
    let _lock = Lock::Checks(repository).acquire(home)?;
    if !is_due(&home.journal, repository)? {
        return Ok(());
    }
    let toolchains = Toolchains::find(home)?;
    let obstacle = countersign_sandbox::probe(home, &toolchains, NetworkAccess::Off).err();
    let mut to_cache: Vec<(CheckRule, Steps)> = Vec::new();
    loop {
        if next(&home.journal, repository)?.is_none() {
            let Some((rule, steps)) = to_cache.pop() else { return Ok(()) };
            fill_cache(home, &toolchains, repository, &rule, steps)?;
            continue;
        }
        let _slot = Lock::acquire_any(Lock::CheckSlot, AT_ONCE, home)?;
        let claimed =
            home.journal.write(&Actor::Countersign, |tx| claim_next(tx, repository, obstacle.as_ref()))?;
        if let Some(running) = claimed
            && let Some(steps) = finish(home, &toolchains, &running)?
        {
            to_cache.retain(|(rule, _)| *rule != running.rule);
            to_cache.push((running.rule, steps));
        }
    }
}

/// Starts the next check and returns it, or ends it if it cannot run. `obstacle` is why no sandbox works.
fn claim_next(tx: &OwnerTx, repository: RepositoryId, obstacle: Option<&Error>) -> Result<Option<CheckRun>> {
    let Some(due) = next(tx, repository)? else { return Ok(None) };
    // The owner's click was for one run, and not for another after a crash.
    let unconfined = obstacle.is_some() && due.unconfined && due.state() == CheckState::Queued;
    let mut run = CheckRun::queued(due.repository_id, due.commit, due.rule, due.proposal_id);
    let step = match obstacle {
        _ if !is_wanted(tx, &run)? => CheckStep::End(CheckState::Cancelled.into()),
        Some(why) if !unconfined => CheckStep::End(CheckOutcome {
            state: CheckState::NoSandbox,
            detail: Some(format!("{} {}", why.message, why.hint)),
            output: None,
        }),
        _ => CheckStep::Start { unconfined },
    };
    record(tx, &mut run, step)?;
    Ok(Some(run).filter(|run| run.state() == CheckState::Running))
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
    let _slot = Lock::acquire_any(Lock::CheckSlot, AT_ONCE, home)?;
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
    let Finished { outcome, to_cache } = run::run(home, toolchains, running, &mut || {
        let before = std::mem::replace(&mut seen, home.journal.last_seq()?);
        Ok(seen == before || (is_current(&home.journal)? && is_wanted(&home.journal, running)?))
    });
    home.journal.write(&Actor::Countersign, |journal| {
        if is_current(journal)? {
            record(journal, &mut running.clone(), CheckStep::End(outcome))
        } else {
            Ok(())
        }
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
            let open = known
                .is_none_or(|it| it.state() == CheckState::Cancelled && it.proposal_id != run.proposal_id);
            // Signing gives the version another commit.
            if open && recheck::ensure_commit_style(&context::read(journal, proposal.id)?).is_ok() {
                return Ok(Some(run));
            }
        }
    }
    Ok(None)
}

fn needs_checks(proposal: &Proposal) -> bool {
    proposal.is_pending() && proposal.publication().is_some()
}

/// A card's run is not, once the card is decided or replaced, or its command edited.
fn is_wanted(journal: &Journal, run: &CheckRun) -> Result<bool> {
    let Some(id) = run.proposal_id else { return Ok(true) };
    let policy = Policy::parse(&journal.get::<Repository>(&run.repository_id)?.policy)?;
    Ok(needs_checks(&journal.get(&id)?)
        && policy.checks().any(|rule| rule.key(run.repository_id, run.commit) == run.key()))
}
