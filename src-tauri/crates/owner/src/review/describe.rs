//! Edits the title and body of a card's pull request.

use countersign_engine::{card::Card, context};
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, Result,
    event::{Actor, Event, EventKind},
    finding::Rule,
    policy::RuleLevel,
    proposal::ProposalState,
    proposal_context::ProposalContext,
    pull_request::{MAX_TITLE_CHARACTERS, PullRequestText},
    secret,
    secret::Certainty,
};

use crate::journal::OwnerJournal;

/// A little under GitHub's limit, which is the lowest of the providers'.
const MAX_BODY_CHARACTERS: usize = 65_000;

/// Sets the pull request's text, which is sent as given. The card gets a new digest.
pub fn describe(home: &Home, id: ProposalId, text: &PullRequestText) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let ProposalContext { mut proposal, change_set, repository, policy, .. } = context::read(tx, id)?;
        if proposal.state() != ProposalState::Pending {
            return Err(proposal.state().not_pending());
        }
        let account = repository.destination.account().filter(|_| {
            proposal.publication().is_some_and(|publication| publication.pull_request_text.is_some())
                && change_set.pull_request.is_none()
        });
        let account = account.ok_or_else(|| {
            Code::InvalidArgument
                .because("This card opens no pull request.")
                .hint("Edit an open one on the provider.")
        })?;
        // The card shows the title with its draft mark, which is added again when it is sent.
        let title = text.title.trim().trim_start_matches(account.provider.draft_prefix().trim_end()).trim();
        let body = text.body.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim().to_owned();
        if title.is_empty()
            || title.contains(char::is_control)
            || title.chars().count() > MAX_TITLE_CHARACTERS
        {
            return Err(Code::InvalidArgument.because("The title must be one line of 1 to 240 characters."));
        }
        if let Some(finding) =
            policy.title_finding(title).filter(|_| policy.level_of(Rule::Title) == RuleLevel::Block)
        {
            return Err(Code::InvalidArgument.because(finding.message));
        }
        if body.chars().count() > MAX_BODY_CHARACTERS {
            return Err(Code::InvalidArgument.because("The body is longer than 65,000 characters."));
        }
        if let Some(hit) = secret::hits(format!("{title}\n{body}").as_bytes(), Certainty::Sure).first() {
            return Err(Code::InvalidArgument
                .because(format!("The pull request's text holds {}.", hit.name))
                .hint("Take it out, and save again."));
        }
        proposal.as_publication_mut()?.unfilled_template = None;
        proposal.as_publication_mut()?.pull_request_text =
            Some(PullRequestText { title: title.to_owned(), body });
        tx.append(Event::new(EventKind::Described, "Edited the pull request's text").about(&proposal))?
            .put(&proposal)
    })?;
    Card::read(home, id)
}
