//! A card for each repository that has changed, so that its checks run and its commit is signed as any other's.

use countersign_core::{
    Error, Home, Result,
    check::{self, Check},
    compose::{Composed, Composer},
    dossier::Dossier,
    journal::Journal,
    policy::Level,
    recheck,
    record::{Actor, ChangeSet, ChangeSetState, Proposal, ProposalState, Repository, Task},
};
use serde_json::json;

/// How the parts that are to be pushed stand.
#[derive(Debug)]
pub enum Standing {
    /// A signature or a required check is still to come.
    Waiting,
    /// The implementer can mend this.
    Failing,
    /// Only the owner can.
    Stuck(Error),
    Sound,
}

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
        let card =
            composer.proposal(&change_set, &version, composer.usual_effect(&change_set)?, &version.agent)?;
        let arguments = json!({ "task_id": task.id });
        composer.record(
            &Actor::Countersign,
            Composed { change_set, version: None, proposal: Some(card), arguments, keyed: None },
        )?;
    }
    Ok(())
}

fn is_part(card: &Proposal, change_set: &ChangeSet) -> bool {
    card.part_of.is_some()
        && card.version == change_set.version
        && (card.state == ProposalState::Pending || card.state.is_in_flight())
}

/// In the task's order.
pub fn parts(journal: &Journal, task: &Task) -> Result<Vec<Dossier>> {
    let mut parts = Vec::new();
    for part in &task.parts {
        let change_set: ChangeSet = journal.get(&part.change_set_id)?;
        let card = change_set.proposal_id.map(|id| journal.get::<Proposal>(&id)).transpose()?;
        if let Some(card) =
            card.filter(|card| change_set.state == ChangeSetState::Open && is_part(card, &change_set))
        {
            parts.push(Dossier::read(journal, card.id)?);
        }
    }
    Ok(parts)
}

pub fn standing(parts: &[Dossier]) -> Standing {
    let checks = || parts.iter().flat_map(|part| &part.checks).filter(|check| check.required);
    if let Some(unsigned) = parts.iter().find(|part| recheck::styled(part).is_err()) {
        return unsigned.proposal.last_refusal.clone().map_or(Standing::Waiting, Standing::Stuck);
    }
    let blocked = parts.iter().flat_map(|part| &part.findings).any(|finding| finding.level == Level::Block);
    if checks().any(|check| check.state.is_under_way()) {
        Standing::Waiting
    } else if blocked || checks().any(Check::has_failed) {
        Standing::Failing
    } else {
        parts
            .iter()
            .try_for_each(|part| check::passed(&part.checks))
            .map_or_else(Standing::Stuck, |()| Standing::Sound)
    }
}
