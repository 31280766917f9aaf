//! Ending a change set.

use countersign_journal::OwnerTx;
use countersign_model::{
    Result,
    change_set::{ChangeSet, ChangeSetEnd},
    recheck,
};

/// Ends a change set, and records on each of its pending cards why it can no longer be pushed.
pub fn end(tx: &OwnerTx, mut change_set: ChangeSet, end: ChangeSetEnd) -> Result<()> {
    let event = tx.advance(&mut change_set, end)?;
    for mut card in tx.pending_of(change_set.repository_id)? {
        if card.change_set_id == change_set.id {
            card.last_refusal = recheck::ensure_not_ended(change_set.state()).err();
            event.put(&card)?;
        }
    }
    Ok(())
}
