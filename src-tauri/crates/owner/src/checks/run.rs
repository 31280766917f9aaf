//! The three things that a check is run for: its result, evidence, and its cache.

use countersign_journal::Home;
use countersign_model::{
    RepositoryId, Result,
    check::{CheckOutcome, CheckRun, CheckState, Evidence},
    policy::CheckRule,
    record::Record,
};
use countersign_sandbox::{Toolchains, log::Log};
use countersign_system::os;

use super::{
    attempt::{Attempt, Failure, ShouldContinue, Steps},
    cache,
    cache::Cache,
    log_folder,
};

pub struct Finished {
    pub outcome: CheckOutcome,
    /// The steps that would have been quicker with a better cache.
    pub to_cache: Option<Steps>,
}

pub fn run(
    home: &Home,
    toolchains: &Toolchains,
    running: &CheckRun,
    should_continue: ShouldContinue,
) -> Finished {
    let mut to_cache = None;
    let (outcome, output) = match Log::create(&log_folder(home).join(running.key())) {
        Ok(mut log) => {
            let attempt =
                Attempt::new(home, toolchains, running, &mut log, should_continue).map_err(Failure::from);
            let outcome = attempt.and_then(|attempt| match running.proposal_id {
                // No cache is made or used without a sandbox.
                _ if running.unconfined => attempt.without_cache(),
                Some(_) => attempt.on_version(&mut to_cache),
                None => attempt.on_target(Steps::SetUpAndCommand),
            });
            (outcome, Some(log.last_lines()))
        }
        Err(why) => (Err(why.into()), None),
    };
    let outcome = match outcome {
        Ok(()) => CheckState::Passed.into(),
        Err(Failure(state, detail)) => CheckOutcome { detail: Some(detail), output, ..state.into() },
    };
    Finished { outcome, to_cache }
}

/// Runs a check on a commit that has only a version's tests. Returns nothing if it was stopped.
pub fn for_evidence(
    home: &Home,
    toolchains: &Toolchains,
    run: &CheckRun,
    should_continue: ShouldContinue,
) -> Result<Option<Evidence>> {
    let folder = home.check_folder(run.repository_id);
    os::create_private_folder(&folder)?;
    let mut log = Log::create(&folder.join("evidence.log"))?;
    let attempt = Attempt::new(home, toolchains, run, &mut log, should_continue).map_err(Failure::from);
    Ok(match attempt.and_then(Attempt::verdict) {
        Ok(true) => Some(Evidence::Pass),
        Ok(false) => Some(Evidence::Fail { output: log.last_lines() }),
        Err(Failure(CheckState::Cancelled, _)) => None,
        Err(_) => Some(Evidence::Unknown),
    })
}

/// Runs these steps on the target to fill the cache, unless it is fresh. No result is recorded.
pub fn fill_cache(
    home: &Home,
    toolchains: &Toolchains,
    repository: RepositoryId,
    rule: &CheckRule,
    steps: Steps,
    should_continue: ShouldContinue,
) -> Result<()> {
    let target = home.journal.target_tip(repository)?;
    if Cache::of(home, repository, rule).is_fresh(&cache::dependencies(home, repository, target)?) {
        return Ok(());
    }
    let run = CheckRun::queued(repository, target, rule.clone(), None);
    let mut log = Log::create(&home.check_folder(repository).join("cache.log"))?;
    if let Err(Failure(_, why)) =
        Attempt::new(home, toolchains, &run, &mut log, should_continue)?.on_target(steps)
    {
        tracing::info!(check = rule.name, why, "a check did not pass on the target");
    }
    Ok(())
}
