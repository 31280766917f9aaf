//! Required checks: the owner's commands, and the queue that runs them.

mod attempt;
mod cache;
mod copy;
mod evidence;
mod hook;
mod queue;
mod registries;
mod run;
mod sandbox_failure;
mod suggest;

use std::path::PathBuf;

use countersign_engine::{context, git_config};
use countersign_git::store::Store;
use countersign_journal::{Home, Journal, Lock, OwnerTx};
use countersign_model::{
    Code, ProposalId, RepositoryId, Result,
    check::{Check, CheckRun, CheckState, CheckStep, Waiver},
    event::Actor,
    policy::{CheckRule, Policy},
    proposal::Proposal,
    record::{Lifecycle, Record},
    repository::{Observation, Repository},
    text,
};
use countersign_sandbox::log;
use countersign_system::os;
use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) use self::queue::{is_due, run_due};
use crate::{grants, journal::OwnerJournal, policy};

const MAX_REASON_CHARACTERS: usize = 200;

/// A check, and the commit that it is to be run on.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "on", rename_all = "snake_case")]
pub enum CheckSubject {
    Card {
        proposal_id: ProposalId,
        name: String,
    },
    /// A trial, which shows whether a command can pass before cards depend on it.
    Target {
        repository_id: RepositoryId,
        rule: CheckRule,
    },
}

/// A check that a repository has or might have, and how it last did on today's target.
#[derive(Clone, Debug, Serialize, Type)]
pub struct CheckTrial {
    pub rule: CheckRule,
    /// It is not in the policy.
    pub suggested: bool,
    pub trial: Option<Check>,
}

/// Returns the repository's configured and suggested checks, each with its result on the current target.
pub fn check_trials(home: &Home, id: RepositoryId) -> Result<Vec<CheckTrial>> {
    let repository: Repository = home.journal.get(&id)?;
    let policy = Policy::parse(&repository.policy)?;
    let target = home.journal.target_tip(id)?;
    let mut suggested =
        suggest::rules(&Store::of(home, id)?, target, &git_config::hooks(home, &repository)?)?;
    let is_same = |rule: &CheckRule, new: &CheckRule| {
        if new.hook.is_some() { rule.hook == new.hook } else { rule.run == new.run }
    };
    suggested.retain(|new| !policy.checks().any(|rule| rule.is_named(&new.name) || is_same(rule, new)));
    let rules = policy
        .checks()
        .map(|rule| (rule.clone(), false))
        .chain(suggested.into_iter().map(|rule| (rule, true)));
    rules
        .map(|(rule, suggested)| {
            let trial =
                home.journal.find(&rule.key(id, target, None))?.map(|run| Check::of(&rule, run, None));
            Ok(CheckTrial { rule, suggested, trial })
        })
        .collect()
}

/// Adds a required check for each of the clone's hooks that has none.
pub fn require_hooks(home: &Home, id: RepositoryId) -> Result<()> {
    let trials =
        check_trials(home, id)?.into_iter().filter(|trial| !trial.suggested || trial.rule.hook.is_some());
    policy::set_checks(home, id, &trials.map(|trial| trial.rule).collect::<Vec<_>>())
}

/// Queues a check, replacing its last result. `unconfined` applies only where no sandbox works.
pub fn run_check(home: &Home, subject: &CheckSubject, unconfined: bool) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut run = subject.queued(tx)?;
        if let Some(id) = run.proposal_id {
            tx.get::<Proposal>(&id)?.ensure_pending()?;
        }
        record(tx, &mut run, CheckStep::Queue { unconfined })
    })
}

/// Cancels a check. One that has already ended keeps its result.
pub fn cancel_check(home: &Home, subject: &CheckSubject) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let asked = subject.queued(tx)?;
        let mut run: CheckRun = tx.find(&asked.key())?.unwrap_or(asked);
        if !run.state().is_under_way() {
            return Ok(());
        }
        record(tx, &mut run, CheckStep::End(CheckState::Cancelled.into()))
    })
}

/// Lets a card go out although this check has failed on it. That still takes a click, so an approval that
/// waits for the checks is revoked.
pub fn waive_check(home: &Home, proposal_id: ProposalId, name: &str, reason: &str) -> Result<()> {
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    if reason.is_empty() || reason.chars().count() > MAX_REASON_CHARACTERS {
        return Err(Code::InvalidArgument
            .because(format!("A waiver needs a reason of 1 to {MAX_REASON_CHARACTERS} characters."))
            .hint("Say why this version may go out. The reason goes in the receipt."));
    }
    home.journal.write(&Actor::Owner, |tx| {
        let card: Proposal = tx.get(&proposal_id)?;
        card.ensure_pending()?;
        let asked = CheckSubject::Card { proposal_id, name: name.to_owned() }.queued(tx)?;
        let is_required = asked.rule.required;
        let mut run: CheckRun = tx.find(&asked.key())?.unwrap_or(asked);
        if !is_required || !run.state().is_failure() {
            let how = if is_required { run.state().describe() } else { "is not required" };
            return Err(Code::InvalidArgument
                .because(format!("The check {} {how}.", text::quoted(name)))
                .hint("Only a required check that has failed can be waived."));
        }
        grants::revoke_approvals_of(tx, &card)?;
        run.proposal_id = Some(proposal_id);
        record(tx, &mut run, CheckStep::Waive(Waiver { proposal_id, reason }))
    })
}

pub fn check_output(home: &Home, subject: &CheckSubject) -> Result<String> {
    let key = subject.queued(&home.journal)?.key();
    let started = home.journal.find::<CheckRun>(&key)?.is_some_and(|run| run.started_at.is_some());
    if started { log::read(&log_folder(home).join(key)) } else { Ok(String::new()) }
}

pub(crate) fn log_folder(home: &Home) -> PathBuf {
    home.root().join("checks/logs")
}

/// Deletes the repository's check caches: set-up downloads and the target's build output.
pub fn clear_check_cache(home: &Home, id: RepositoryId) -> Result<()> {
    let Some(_lock) = Lock::Checks(id).try_acquire(home)? else {
        return Err(Code::Busy.because("A check is running.").hint("Cancel it, or wait for its end."));
    };
    Ok(os::remove_tree(&home.check_folder(id))?)
}

impl CheckSubject {
    fn queued(&self, journal: &Journal) -> Result<CheckRun> {
        match self {
            Self::Card { proposal_id, name } => {
                let proposal: Proposal = journal.get(proposal_id)?;
                let policy = Policy::parse(&journal.get::<Repository>(&proposal.repository_id)?.policy)?;
                let rule =
                    policy.checks().find(|rule| rule.is_named(name) && proposal.publication().is_some());
                let rule = rule.ok_or_else(|| {
                    Code::NotFound.because(format!("This card has no check called {}.", text::quoted(name)))
                })?;
                context::queued_check(journal, &proposal, rule)
            }
            Self::Target { repository_id, rule } => {
                if let Some(why) = rule.mistake() {
                    return Err(Code::InvalidArgument.because(format!("It cannot be tried: {why}.")));
                }
                let target = journal.get::<Observation>(repository_id)?.target_tip;
                Ok(CheckRun::queued(*repository_id, target, rule.clone(), None))
            }
        }
    }
}

/// Applies a step of a check's lifecycle, with an event that names the card.
fn record(tx: &OwnerTx, run: &mut CheckRun, step: CheckStep) -> Result<()> {
    let mut event = run.apply(step)?;
    let mut proposal = run.proposal_id.map(|id| tx.get::<Proposal>(&id)).transpose()?;
    let subject =
        proposal.as_ref().map_or("the target".to_owned(), |proposal| format!("version {}", proposal.version));
    event.summary = format!("On {subject}, {}", event.summary);
    if let Some(proposal) = &proposal {
        event = event.about(proposal);
    }
    let event = tx.append(event)?;
    // Clear the stale refusal: the gate shows the checks' current state.
    if let Some(proposal) = &mut proposal
        && proposal.last_refusal.take_if(|why| why.code == Code::ChecksNotPassed).is_some()
    {
        event.put(proposal)?;
    }
    event.put(run)
}
