//! Proposes a card for each repository that a task changed, so that it is checked and signed like any other.

use countersign_engine::{
    compose::{Composed, Composer},
    context,
};
use countersign_journal::{Home, Journal};
use countersign_model::{
    Error, Result,
    change_set::{ChangeSet, ChangeSetState},
    check,
    check::Check,
    event::Actor,
    finding::Level,
    proposal::{Proposal, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    repository::Repository,
    task::Task,
};
use serde_json::json;

use crate::journal::OwnerJournal;

/// The combined status of the parts that are to be pushed.
#[derive(Debug)]
pub enum PartsStatus {
    /// A signature or a required check is still to come.
    Waiting,
    /// A check or the policy fails in a way that the implementer can fix.
    Failing,
    /// There is a problem that only the owner can fix.
    Blocked(Error),
    Passed,
}

/// Proposes a card for each part that has unpublished work and no current card.
pub fn propose_parts(home: &Home, task: &Task) -> Result<()> {
    for part in &task.parts {
        if !home.journal.get::<ChangeSet>(&part.change_set_id)?.has_unpublished_work() {
            continue;
        }
        let repository: Repository = home.journal.get(&part.repository_id)?;
        let composer = Composer::open(home, &repository)?.for_workflow();
        let change_set: ChangeSet = home.journal.get(&part.change_set_id)?;
        let Some(version) = composer.newest_version(&change_set)? else { continue };
        if composer.newest_proposal(&change_set)?.is_some_and(|card| is_part(&card, &change_set)) {
            continue;
        }
        let to = composer.default_destination(&change_set)?;
        let card = composer.publication(&change_set, &version, to, &version.agent)?;
        let arguments = json!({ "task_id": task.id });
        let kept = composer.keep(Composed { change_set, version: None, proposal: Some(card), arguments })?;
        home.journal.write(&Actor::Countersign, |tx| composer.record(tx, kept))?;
    }
    Ok(())
}

fn is_part(card: &Proposal, change_set: &ChangeSet) -> bool {
    card.part_of().is_some()
        && card.version == change_set.version
        && (card.state() == ProposalState::Pending || card.state().is_in_flight())
}

/// Returns the current cards of the task's parts, in the task's order.
pub fn parts(journal: &Journal, task: &Task) -> Result<Vec<ProposalContext>> {
    let mut parts = Vec::new();
    for part in &task.parts {
        let change_set: ChangeSet = journal.get(&part.change_set_id)?;
        let card = journal.newest_proposal(&change_set)?;
        if let Some(card) =
            card.filter(|card| change_set.state() == ChangeSetState::Open && is_part(card, &change_set))
        {
            parts.push(context::read(journal, card.id)?);
        }
    }
    Ok(parts)
}

pub fn status(parts: &[ProposalContext]) -> PartsStatus {
    let checks = || parts.iter().flat_map(|part| &part.checks).filter(|check| check.required);
    if let Some(unsigned) = parts.iter().find(|part| recheck::ensure_commit_style(part).is_err()) {
        return unsigned.proposal.last_refusal.clone().map_or(PartsStatus::Waiting, PartsStatus::Blocked);
    }
    let blocked = parts.iter().flat_map(|part| &part.findings).any(|finding| finding.level == Level::Block);
    if checks().any(|check| check.state.is_under_way()) {
        PartsStatus::Waiting
    } else if blocked || checks().any(Check::has_failed) {
        PartsStatus::Failing
    } else {
        parts
            .iter()
            .try_for_each(|part| check::ensure_passed(&part.checks))
            .map_or_else(PartsStatus::Blocked, |()| PartsStatus::Passed)
    }
}
