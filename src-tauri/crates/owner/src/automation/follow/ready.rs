//! Marking a draft as ready for review.

use countersign_engine::{card::Card, context};
use countersign_forge::connection::Connection;
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal_context::ProposalContext,
};

use crate::journal::OwnerJournal;

/// Marks the card's draft pull request as ready for review, and reads it back to confirm. One that is already
/// ready stays so.
pub fn mark_ready(home: &Home, id: ProposalId) -> Result<Card> {
    let ProposalContext { change_set, repository, .. } = context::read(&home.journal, id)?;
    change_set.ensure_open()?;
    let number = change_set
        .pull_request
        .as_ref()
        .filter(|_| !change_set.is_foreign())
        .map(|pull| pull.number)
        .ok_or_else(|| {
            Code::InvalidArgument
                .because("This change set has no pull request of its own.")
                .hint("Publish it first.")
        })?;
    let connection = Connection::open(home, repository.id, &repository.destination)?;
    let base_repo = connection.base_repo()?;
    let mut pull = base_repo.pull(number)?;
    if pull.request.draft {
        base_repo.provider.mark_ready(base_repo.on, &pull)?;
        pull = base_repo.pull(number)?;
    }
    if pull.request.draft {
        return Err(Code::PullRequestRefused
            .because(format!("#{number} is still a draft."))
            .hint("Mark it ready on its page."));
    }
    home.journal.write(&Actor::Owner, |tx| {
        let updated = tx.get::<ChangeSet>(&change_set.id)?.with_remote_state(None, Some(pull.request));
        let event = Event::new(EventKind::MarkedReady, format!("Marked #{number} as ready for review"));
        tx.append(event.about(&updated))?.put(&updated)
    })?;
    Card::read(home, id)
}
