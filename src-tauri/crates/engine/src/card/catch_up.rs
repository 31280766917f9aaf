//! Compares a checkout with its merged change set, for the card's offer to catch up.

use std::collections::BTreeSet;

use countersign_git::checkout::{Branches, View};
use countersign_journal::Home;
use countersign_model::{ObjectId, Result, path, proposal_context::ProposalContext};
use serde::Serialize;
use specta::Type;

use crate::clone;

/// How to bring a checkout up to date after its change set is merged.
#[derive(Clone, Debug, Serialize, Type)]
pub struct CatchUp {
    pub checkout: String,
    /// The checkout's edited files that are not as they were merged. None means that nothing is lost
    /// by taking the target as it is.
    pub differing: Vec<String>,
    /// The command to run in the checkout.
    pub command: String,
}

impl CatchUp {
    /// Compares the checkout with the merge. Returns `None` unless the change set is merged and its checkout
    /// still lacks the merge.
    pub fn read(
        home: &Home,
        ProposalContext { proposal, change_set, repository, .. }: &ProposalContext,
    ) -> Result<Option<Self>> {
        let Some(merged) = change_set.merged_as() else { return Ok(None) };
        let Some(checkout) = clone::checkout_of(repository, change_set)? else { return Ok(None) };
        if clone::target_of_open_work(home, repository, &checkout, &Branches::read(repository, &checkout)?)?
            != change_set.target
        {
            return Ok(None);
        }
        let repository = repository.targeting(&change_set.target);
        let view = clone::view(home, &repository, &checkout)?;
        let Some(base) = view.merge_base(merged)?.filter(|base| *base != merged) else { return Ok(None) };
        let differing = unmerged(&view, base, view.tree(), merged)?;
        Ok(Some(Self {
            checkout: checkout.name(),
            differing,
            command: format!("countersign catch-up {}", proposal.id),
        }))
    }
}

/// Returns the files that `work` has edited since `base`, and that are not as they were merged.
fn unmerged(view: &View, base: ObjectId, work: ObjectId, merged: ObjectId) -> Result<Vec<String>> {
    let changed_since = |commit| -> Result<BTreeSet<_>> {
        Ok(view.changes(commit, work)?.iter().map(|change| path::escape(&change.path)).collect())
    };
    Ok(changed_since(base)?.intersection(&changed_since(merged)?).cloned().collect())
}
