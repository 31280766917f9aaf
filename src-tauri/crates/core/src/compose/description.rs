//! The text of the pull request that a card opens, and how the owner's edits of it last.

use super::Composer;
use crate::{
    Result,
    finding::secrets,
    pull_request_text::PullRequestText,
    record::{ChangeSet, Destination, Effect, EventKind, Proposal, Version},
};

impl Composer<'_> {
    /// `None` if the card opens no pull request. `earlier` is the change set's newest card.
    pub(super) fn pull_request_text(
        &self,
        change_set: &ChangeSet,
        earlier: Option<Proposal>,
        version: &Version,
        effect: Effect,
    ) -> Result<Option<PullRequestText>> {
        let hosted = matches!(self.repository.destination, Destination::Provider { .. });
        if !hosted || effect == Effect::NativePublication || change_set.pull_request.is_some() {
            return Ok(None);
        }
        // The first published message names the pull request, even while that is still owed.
        if let Some(earlier) = earlier.filter(|_| change_set.published_version.is_some()) {
            return Ok(earlier.pull_request_text);
        }
        let text = PullRequestText::compose(&self.store, version.base, &version.message)?;
        self.with_owners_edits(change_set, version, text).map(Some)
    }

    /// `text`, with the title or the body that the owner has written instead. What they left alone follows the message.
    fn with_owners_edits(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        text: PullRequestText,
    ) -> Result<PullRequestText> {
        let journal = &self.home.journal;
        let edit =
            journal.events_of(change_set.id, 0)?.into_iter().rfind(|it| it.kind == EventKind::Described);
        let Some(id) = edit.and_then(|event| event.proposal_id) else { return Ok(text) };
        let card: Proposal = journal.get(&id)?;
        let then = journal.version_of(&card)?;
        let Some(edited) = card.pull_request_text else { return Ok(text) };
        let unedited = PullRequestText::compose(&self.store, then.base, &then.message)?;
        let choose = |edited: String, unedited: String, fresh: String| {
            if edited == unedited {
                fresh
            } else if then.message == version.message {
                edited
            } else {
                // The edit began from the earlier message, and no finding reports that one's secrets any more.
                secrets::masked(&then.findings, "", &edited).into_owned()
            }
        };
        Ok(PullRequestText {
            title: choose(edited.title, unedited.title, text.title),
            body: choose(edited.body, unedited.body, text.body),
        })
    }
}
