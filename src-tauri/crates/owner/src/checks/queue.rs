//! The check queue. A repository runs one check at a time, always at the path that its caches were built for.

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

use super::{attempt::Steps, cache::Cache, evidence, record, run, run::Finished};
use crate::{failure_runs, failure_runs::Failure, journal::OwnerJournal, supervision::while_wanted};

/// The limit across all repositories and processes. Each check may use every core.
const MAX_CONCURRENT_CHECKS: usize = 2;

pub fn is_due(journal: &Journal, repository: RepositoryId) -> Result<bool> {
    Ok(next_due(journal, repository)?.is_some() || evidence::next_due(journal, repository)?.is_some())
}

/// Runs the repository's checks until none is due. Waits if another process is already doing so.
pub fn run_due(home: &Home, repository: RepositoryId) -> Result<()> {
    let _lock = Lock::Checks(repository).acquire(home)?;
    if !is_due(&home.journal, repository)? {
        return Ok(());
    }
    let toolchains = Toolchains::find(home)?;
    let sandbox_error = countersign_sandbox::probe(home, &toolchains, NetworkAccess::Off).err();
    let mut to_cache: Vec<(CheckRule, Steps)> = Vec::new();
    loop {
        if next_due(&home.journal, repository)?.is_none() {
            if let Some((rule, steps)) = to_cache.pop() {
                fill_cache(home, &toolchains, repository, &rule, steps)?;
            } else if let Some((passed, card)) = evidence::next_due(&home.journal, repository)? {
                let _slot = Lock::acquire_any(Lock::CheckSlot, MAX_CONCURRENT_CHECKS, home)?;
                let is_check_due = || Ok(next_due(&home.journal, repository)?.is_some());
                evidence::gather(home, &toolchains, &passed, &card, is_check_due)?;
            } else {
                return Ok(());
            }
            continue;
        }
        let _slot = Lock::acquire_any(Lock::CheckSlot, MAX_CONCURRENT_CHECKS, home)?;
        let claimed = home
            .journal
            .write(&Actor::Countersign, |tx| claim_next(tx, repository, sandbox_error.as_ref()))?;
        if let Some(running) = claimed
            && let Some(steps) = execute(home, &toolchains, &running)?
        {
            to_cache.retain(|(rule, _)| *rule != running.rule);
            to_cache.push((running.rule, steps));
        }
    }
}

/// Starts the next check and returns it, or ends it if it cannot run. `sandbox_error` is why no sandbox
/// works.
fn claim_next(
    tx: &OwnerTx,
    repository: RepositoryId,
    sandbox_error: Option<&Error>,
) -> Result<Option<CheckRun>> {
    let Some(due) = next_due(tx, repository)? else { return Ok(None) };
    // The owner allowed one unconfined run, which does not cover a rerun after a crash.
    let unconfined = sandbox_error.is_some() && due.unconfined && due.state() == CheckState::Queued;
    let mut run = due.queued_again();
    let step = match sandbox_error {
        _ if !is_wanted(tx, &run)? => CheckStep::End(CheckState::Cancelled.into()),
        Some(why) if !unconfined => CheckStep::End(CheckOutcome {
            detail: Some(format!("{} {}", why.message, why.hint)),
            ..CheckState::NoSandbox.into()
        }),
        _ => CheckStep::Start { unconfined },
    };
    record(tx, &mut run, step)?;
    Ok(Some(run).filter(|run| run.state() == CheckState::Running))
}

/// Builds a check's cache on the target. A refresh yields to any check that is due. The first build does not,
/// or a busy agent would never get a cache.
fn fill_cache(
    home: &Home,
    toolchains: &Toolchains,
    repository: RepositoryId,
    rule: &CheckRule,
    steps: Steps,
) -> Result<()> {
    let _slot = Lock::acquire_any(Lock::CheckSlot, MAX_CONCURRENT_CHECKS, home)?;
    let is_first = !Cache::of(home, repository, rule).exists();
    let mut should_continue =
        while_wanted(&home.journal, || Ok(next_due(&home.journal, repository)?.is_none() || is_first));
    run::fill_cache(home, toolchains, repository, rule, steps, &mut should_continue)
}

/// Runs a claimed check and records its outcome. Returns the steps that are worth caching.
fn execute(home: &Home, toolchains: &Toolchains, running: &CheckRun) -> Result<Option<Steps>> {
    // A cancel or a re-run puts another record in its place.
    let is_current =
        |journal: &Journal| Result::<_>::Ok(journal.find(&running.key())?.as_ref() == Some(running));
    let mut should_continue =
        while_wanted(&home.journal, || Ok(is_current(&home.journal)? && is_wanted(&home.journal, running)?));
    let Finished { mut outcome, to_cache } = run::run(home, toolchains, running, &mut should_continue);
    home.journal.write(&Actor::Countersign, |tx| {
        if !is_current(tx)? {
            return Ok(());
        }
        outcome.wants_evidence = outcome.state == CheckState::Passed && evidence::is_possible(tx, running)?;
        let has_failed = running.rule.required && outcome.state.is_failure();
        record(tx, &mut running.clone(), CheckStep::End(outcome))?;
        let card =
            running.proposal_id.filter(|_| has_failed).map(|id| tx.get::<Proposal>(&id)).transpose()?;
        match card.filter(|card| card.is_pending() && card.part_of().is_none()) {
            Some(card) => {
                failure_runs::start(home, tx, &tx.get(&card.change_set_id)?, running.commit, Failure::Check)
            }
            None => Ok(()),
        }
    })?;
    Ok(to_cache)
}

/// Returns the next check to run. For the holder of the lock, a `running` check has lost its process and is
/// due again.
fn next_due(journal: &Journal, repository: RepositoryId) -> Result<Option<CheckRun>> {
    if let Some(asked) = journal.checks_under_way(repository)?.into_iter().next() {
        return Ok(Some(asked));
    }
    let policy = Policy::parse(&journal.get::<Repository>(&repository)?.policy)?;
    let mut rules: Vec<_> = policy.checks().collect();
    rules.sort_by_key(|rule| !rule.required);
    for proposal in journal.unfinished_of(repository)?.iter().rev().filter(|proposal| needs_checks(proposal))
    {
        for rule in &rules {
            let run = context::queued_check(journal, proposal, rule)?;
            // A check that was cancelled with its card is due again if the same commit gets a new card.
            let known = journal.find::<CheckRun>(&run.key())?;
            let is_due = known.is_none_or(|earlier| {
                earlier.state() == CheckState::Cancelled && earlier.proposal_id != run.proposal_id
            });
            // Signing gives the version another commit.
            if is_due && recheck::ensure_commit_style(&context::read(journal, proposal.id)?).is_ok() {
                return Ok(Some(run));
            }
        }
    }
    Ok(None)
}

fn needs_checks(proposal: &Proposal) -> bool {
    proposal.is_pending() && proposal.publication().is_some()
}

/// Returns whether a check is still needed. A card's is not, once the card is decided or replaced, or the
/// command is edited, or a hook's branch is renamed.
fn is_wanted(journal: &Journal, run: &CheckRun) -> Result<bool> {
    let Some(id) = run.proposal_id else { return Ok(true) };
    let policy = Policy::parse(&journal.get::<Repository>(&run.repository_id)?.policy)?;
    let card = journal.get(&id)?;
    for rule in policy.checks().filter(|_| needs_checks(&card)) {
        if context::queued_check(journal, &card, rule)?.key() == run.key() {
            return Ok(true);
        }
    }
    Ok(false)
}
