//! Sets a pull request's reviewers, labels and draft state, and a repository's defaults for them.

use countersign_engine::{card::Card, context};
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, RepositoryId, Result,
    event::{Actor, Event, EventKind},
    proposal_context::ProposalContext,
    pull_request::PullRequestOptions,
    repository::Repository,
};

use crate::journal::OwnerJournal;

/// Sets the options of the pull request that a card will open. The card gets a new digest.
pub fn set_pull_request_options(home: &Home, id: ProposalId, options: &PullRequestOptions) -> Result<Card> {
    let options = options.normalized()?;
    home.journal.write(&Actor::Owner, |tx| {
        let ProposalContext { mut proposal, change_set, .. } = context::read(tx, id)?;
        proposal.ensure_pending()?;
        let event = Event::new(EventKind::PullRequestOptionsSet, "Set the reviewers, labels and draft state");
        let event = event.about(&proposal).with(&options);
        let publication = proposal.as_publication_mut()?;
        if publication.pull_request_text.is_none() || change_set.pull_request.is_some() {
            return Err(Code::InvalidArgument
                .because("This card opens no pull request.")
                .hint("Edit an open one on the provider."));
        }
        publication.pull_request_options = options;
        tx.append(event)?.put(&proposal)
    })?;
    Card::read(home, id)
}

/// Sets a repository's defaults. Cards that are not approved yet take them, unless the owner has changed theirs.
pub fn set_pull_request_defaults(
    home: &Home,
    id: RepositoryId,
    options: &PullRequestOptions,
) -> Result<Repository> {
    let options = options.normalized()?;
    home.journal.write(&Actor::Owner, |tx| {
        let mut repository: Repository = tx.get(&id)?;
        let summary = format!("Set the default reviewers, labels and draft state of {}", repository.name);
        let event = tx
            .append(Event::new(EventKind::PullRequestOptionsSet, summary).in_repository(id).with(&options))?;
        for change_set in tx.open_change_sets(id)? {
            let Some(mut card) = tx.newest_proposal(&change_set)?.filter(|card| card.approved().is_none())
            else {
                continue;
            };
            let publication = card.as_publication_mut()?;
            if publication.pull_request_text.is_some()
                && publication.pull_request_options == repository.pull_requests
            {
                publication.pull_request_options = options.clone();
                event.put(&card)?;
            }
        }
        repository.pull_requests = options;
        event.put(&repository)?;
        Ok(repository)
    })
}
