//! A look at a destination through git alone.

use std::collections::HashMap;

use countersign_forge::connection::{Connection, ensure_clone_matches};
use countersign_journal::Home;
use countersign_model::{
    Result,
    event::Actor,
    repository::{Observation, Repository},
};

use super::BranchQuery;
use crate::journal::OwnerJournal;

/// Returns whether the targets and these branches all stand where they were last seen, and if so records the time.
pub fn confirm_unmoved(
    home: &Home,
    repository: &Repository,
    connection: &Connection,
    queries: &[BranchQuery],
) -> Result<bool> {
    let began = home.clock.now();
    let observation: Observation = home.journal.get(&repository.id)?;
    let mut targets = home.journal.open_targets(repository.id)?;
    targets.push(repository.target.clone());
    let targets: Vec<_> = targets.iter().map(String::as_str).collect();
    let branches: Vec<_> = queries.iter().map(|query| query.change_set.branch_name()).collect();
    let known_targets = targets.iter().map(|name| observation.tip_of(repository, name));
    let known_tips = known_targets.chain(queries.iter().map(|query| query.change_set.branch_tip));
    let known: HashMap<_, _> = targets
        .iter()
        .chain(&branches)
        .zip(known_tips)
        .filter_map(|(name, tip)| Some(((*name).to_owned(), tip?)))
        .collect();

    if connection.tips(&targets, &branches, Some(observation.target_tip)) != Ok(known)
        || ensure_clone_matches(repository).is_err()
    {
        return Ok(false);
    }
    home.journal.write(&Actor::Countersign, |tx| {
        tx.put_without_event(&Observation { target_at: began, ..tx.get(&repository.id)? })
    })?;
    Ok(true)
}
