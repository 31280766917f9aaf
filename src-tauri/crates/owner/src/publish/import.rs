//! Letting an import into its change set, where the policy asks for that.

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

/// Approving one that is applied already changes nothing.
pub fn apply(home: &Home, repository: &Repository, id: ProposalId, approval: &Approval) -> Result<()> {
    let composer = Composer::open(home, repository)?;
    let context = context::read(&home.journal, id)?;
    if context.proposal.state() == ProposalState::Applied {
        return Ok(());
    }
    recheck::import_verdict(&context, approval)?;
    let version = composer.imported(&context)?;
    let step = ProposalStep::Apply { version: version.key.number, confirmed: approval.confirmed.clone() };
    let kept = composer.keep(Composed {
        change_set: context.change_set,
        version: Some(version),
        proposal: None,
        arguments: json!({ "import": id }),
    })?;
    home.journal.write(&Actor::Owner, |tx| {
        let mut now = context::read(tx, id)?;
        recheck::import_verdict(&now, approval)?;
        tx.advance(&mut now.proposal, step)?;
        composer.record(tx, kept)
    })
}
