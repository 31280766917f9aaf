//! Applies an import to its change set, where the policy requires approval for that.

use countersign_engine::{
    compose::{Composed, Composer},
    context,
};
use countersign_journal::Home;
use countersign_model::{
    ProposalId, Result,
    event::Actor,
    proposal::{ProposalState, ProposalStep},
    recheck,
    recheck::Approval,
    repository::Repository,
};
use serde_json::json;

use crate::journal::OwnerJournal;

/// Applies an approved import. Does nothing if it is already applied.
pub fn apply(home: &Home, repository: &Repository, id: ProposalId, approval: &Approval) -> Result<()> {
    let composer = Composer::open(home, repository)?;
    let context = context::read(&home.journal, id)?;
    if context.proposal.state() == ProposalState::Applied {
        return Ok(());
    }
    recheck::ensure_import_allowed(&context, approval)?;
    let version = composer.imported(&context)?;
    let step = ProposalStep::Apply { version: version.key.number, confirmed: approval.confirmed.clone() };
    let kept = composer.keep(Composed {
        change_set: context.change_set,
        version: Some(version),
        proposal: None,
        arguments: json!({ "import": id }),
    })?;
    home.journal.write(&Actor::Owner, |tx| {
        let mut current = context::read(tx, id)?;
        recheck::ensure_import_allowed(&current, approval)?;
        tx.advance(&mut current.proposal, step)?;
        composer.record(tx, kept)
    })
}
