//! Following a repository to its new name. The id was pinned, so it is the same repository.

use countersign_forge::connection::Connection;
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result,
    event::{Actor, Event, EventKind},
    proposal::ProposalState,
    repository::{Destination, Observation, Repository},
};

use crate::journal::OwnerJournal;

/// Updates a repository's destination to its new name on the provider.
pub fn follow_rename(home: &Home, id: RepositoryId) -> Result<Repository> {
    let before: Repository = home.journal.get(&id)?;
    let repositories =
        Connection::open(home, id, &before.destination)?.repositories()?.filter(|now| now.renamed.is_some());
    let (Some(now), Some(account)) = (repositories, before.destination.account().cloned()) else {
        return Err(Code::InvalidArgument
            .because(format!("{} has not been renamed.", before.destination.label()))
            .hint("There is nothing to follow."));
    };
    let destination = Destination::Provider {
        account,
        repository: now.repository.hosted,
        upstream: now.upstream.map(|upstream| upstream.hosted),
    };
    home.journal.write(&Actor::Owner, |tx| {
        let linked: Repository = tx.get(&id)?;
        if linked.destination != before.destination {
            return Err(Code::Busy.because("The clone was linked again meanwhile."));
        }
        let summary = format!("Followed {} to {}", before.destination.label(), destination.label());
        let event = tx.append(Event::new(EventKind::RenameFollowed, summary).in_repository(id))?;
        let followed = Repository { destination, ..linked };
        event.put(&followed)?;
        event.put(&Observation { obstacle: None, renamed: false, ..tx.get(&id)? })?;
        for waiting in tx.unfinished_of(id)? {
            let is_resolved =
                waiting.last_refusal.as_ref().is_some_and(|why| why.code == Code::DestinationChanged);
            if waiting.state() == ProposalState::Pending && is_resolved {
                event.put(&waiting.without_refusal())?;
            }
        }
        Ok(followed)
    })
}
