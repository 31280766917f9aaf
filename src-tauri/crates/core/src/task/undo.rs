//! Taking back the versions that a task has made since its last delivery.

use crate::{
    ChangeSetId, Result, feedback,
    journal::Writer,
    record::{ChangeSet, Event, EventKind, Proposal, ProposalState, Step, Version},
};

/// Makes the published version the change set's newest again, under the next number, since no version is ever deleted.
/// Its commit is on the branch already, so nothing is left to push.
pub fn return_to_published(journal: &Writer, id: ChangeSetId, published: u32) -> Result<()> {
    let mut change_set: ChangeSet = journal.get(&id)?;
    let cards = journal.publications_of(id)?;
    for mut card in cards.iter().filter(|card| card.state == ProposalState::Pending).cloned() {
        card.advance(Step::Withdraw)?;
        let summary = format!("The proposal of version {} is withdrawn", card.version);
        journal.append(Event::new(EventKind::Withdrawn, summary).of_proposal(&card))?.put(&card)?;
    }
    let on_branch: Version = journal.get(&change_set.version_key(published))?;
    let amendments = journal.get::<Version>(&change_set.newest())?.amendments;
    let was_pushed =
        |card: &&Proposal| matches!(card.state, ProposalState::Pushed | ProposalState::Published);
    change_set.version += 1;
    change_set.published_version = Some(change_set.version);
    change_set.proposal_id = cards.iter().rfind(was_pushed).map(|card| card.id);

    let summary = format!("Version {} is version {published} again", change_set.version);
    let event = journal.append(Event::new(EventKind::Composed, summary).of_change_set(&change_set))?;
    event.put(&change_set)?;
    event.put(&Version { key: change_set.newest(), amendments, seq: event.seq, ..on_branch })?;
    feedback::mark_answered(journal, &event, id)
}
