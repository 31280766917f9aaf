//! The owner's own words for a pull request.

use countersign_core::{
    Code, Home, ProposalId, Result,
    card::Card,
    dossier::Dossier,
    pull_request_text::{MAX_TITLE_CHARACTERS, PullRequestText},
    record::{Actor, Event, EventKind, ProposalState},
    secret::{self, Certainty},
};

/// Under GitHub's limit, which is the lowest.
const MAX_BODY_CHARACTERS: usize = 65_000;

/// The text is sent as it is given, and the card gets a new digest.
pub fn describe(home: &Home, id: ProposalId, text: &PullRequestText) -> Result<Card> {
    home.journal.write(&Actor::Owner, |journal| {
        let Dossier { mut proposal, change_set, repository, .. } = Dossier::read(journal, id)?;
        if proposal.state != ProposalState::Pending {
            return Err(proposal.state.not_pending());
        }
        let account = repository
            .destination
            .account()
            .filter(|_| proposal.pull_request_text.is_some() && change_set.pull_request.is_none());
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
        if body.chars().count() > MAX_BODY_CHARACTERS {
            return Err(Code::InvalidArgument.because("The body is longer than 65,000 characters."));
        }
        if let Some(hit) = secret::hits(format!("{title}\n{body}").as_bytes(), Certainty::Sure).first() {
            return Err(Code::InvalidArgument
                .because(format!("The pull request's text holds {}.", hit.name))
                .hint("Take it out, and save again."));
        }
        proposal.pull_request_text = Some(PullRequestText { title: title.to_owned(), body });
        journal
            .append(
                Event::new(EventKind::Described, "Edited the pull request's text").of_proposal(&proposal),
            )?
            .put(&proposal)
    })?;
    Card::read(home, id)
}
