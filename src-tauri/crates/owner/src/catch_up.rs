//! The owner's Catch up, which works from any folder and first looks at the remote.

use countersign_engine::{catch_up::CaughtUp, clone};
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::Proposal,
};

use crate::{journal::OwnerJournal, sync};

/// Brings the checkout of a merged card to the target. If the remote does not answer, it uses what was last seen.
pub fn catch_up(home: &Home, id: ProposalId) -> Result<CaughtUp> {
    if let Err(unreached) = sync::refresh(home, id) {
        unreached.log();
    }
    let change_set: ChangeSet = home.journal.get(&home.journal.get::<Proposal>(&id)?.change_set_id)?;
    let checkout = clone::checkout_of(&home.journal.get(&change_set.repository_id)?, &change_set)?
        .ok_or_else(|| {
            Code::NotFound
                .because("This change set has no checkout, or its worktree is gone.")
                .hint("There is nothing to catch up.")
        })?;
    let done = countersign_engine::catch_up::catch_up(home, &change_set, &checkout)?;
    let summary =
        format!("Brought {} to {}. It is saved as it was in {}", done.checkout, done.target, done.way_back);
    home.journal.write(&Actor::Owner, |tx| {
        tx.append(Event::new(EventKind::CaughtUp, summary).about(&change_set)).map(drop)
    })?;
    Ok(done)
}
