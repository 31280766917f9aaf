//! Reverts the versions that a task has made since its last delivery.

use countersign_journal::OwnerTx;
use countersign_model::{
    ChangeSetId, Result,
    change_set::ChangeSet,
    event::{Event, EventKind},
    proposal::{Proposal, ProposalState},
    version::Version,
};

/// Makes the published version the change set's newest again, under the next number, since no version is ever deleted.
/// Its commit is on the branch already, so nothing is left to push.
pub fn return_to_published(tx: &OwnerTx, id: ChangeSetId, published: u32) -> Result<()> {
    let mut change_set: ChangeSet = tx.get(&id)?;
    let cards = tx.publications_of(id)?;
    for card in cards.iter().filter(|card| card.is_pending()) {
        tx.withdraw(card.id)?;
    }

    let on_branch: Version = tx.get(&change_set.version_key(published))?;
    let amendments = tx.get::<Version>(&change_set.newest())?.amendments;
    let was_pushed =
        |card: &&Proposal| matches!(card.state(), ProposalState::Pushed | ProposalState::Published);
    change_set.version += 1;
    change_set.published_version = Some(change_set.version);
    change_set.proposal_id = cards.iter().rfind(was_pushed).map(|card| card.id);

    let summary = format!("Version {} is version {published} again", change_set.version);
    let event = tx.append(Event::new(EventKind::Composed, summary).about(&change_set))?;
    event.put(&change_set)?;
    event.put(&Version { key: change_set.newest(), amendments, seq: event.seq, ..on_branch })?;
    tx.mark_feedback_answered(id)
}
