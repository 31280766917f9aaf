//! The text of the pull request that a card opens, and how the owner's edits to it carry over.

use countersign_git::scan::secrets;
use countersign_model::{
    Result,
    change_set::ChangeSet,
    event::EventKind,
    proposal::Proposal,
    pull_request::{PullRequestText, TEMPLATES},
    repository::{Destination, PublishTo},
    version::Version,
};

use super::Composer;

impl Composer<'_> {
    /// Returns the pull request's text, or `None` if the card opens no pull request. `earlier` is the change
    /// set's newest card.
    pub(super) fn pull_request_text(
        &self,
        change_set: &ChangeSet,
        earlier: Option<&Proposal>,
        version: &Version,
        to: PublishTo,
    ) -> Result<Option<PullRequestText>> {
        let hosted = matches!(self.repository.destination, Destination::Provider { .. });
        if !hosted || to == PublishTo::Clone || change_set.pull_request.is_some() {
            return Ok(None);
        }
        // The first published message names the pull request, even while that is still to be opened.
        if let Some(earlier) = earlier.filter(|_| change_set.published_version.is_some()) {
            return Ok(earlier.as_publication()?.pull_request_text.clone());
        }
        let text = self.default_text(version)?;
        self.with_owners_edits(change_set, version, text).map(Some)
    }

    /// Builds the text from the version's message. The template is read from the base, which the agent did
    /// not write.
    fn default_text(&self, version: &Version) -> Result<PullRequestText> {
        for path in TEMPLATES {
            if let Some(template) = self.store.read_file_ignoring_case(version.base, path)? {
                return Ok(PullRequestText::new(&version.message, Some(&template)));
            }
        }
        Ok(PullRequestText::new(&version.message, None))
    }

    /// Returns `text` with any title or body that the owner has written instead. What they left alone follows
    /// the message.
    fn with_owners_edits(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        text: PullRequestText,
    ) -> Result<PullRequestText> {
        let journal = &self.home.journal;
        let edit = journal
            .events_of(change_set.id, 0)?
            .into_iter()
            .rfind(|event| event.kind == EventKind::Described);
        let Some(id) = edit.and_then(|event| event.proposal_id) else { return Ok(text) };
        let card: Proposal = journal.get(&id)?;
        let edited_version = journal.version_of(&card)?;
        let Some(edited) = card.as_publication()?.pull_request_text.clone() else { return Ok(text) };
        let unedited = self.default_text(&edited_version)?;
        let choose = |edited: String, unedited: String, fresh: String| {
            if edited == unedited {
                fresh
            } else if edited_version.message == version.message {
                edited
            } else {
                // The edit began from the earlier message, and no finding reports that one's secrets any more.
                secrets::masked(&edited_version.findings, "", &edited).into_owned()
            }
        };
        Ok(PullRequestText {
            title: choose(edited.title, unedited.title, text.title),
            body: choose(edited.body, unedited.body, text.body),
        })
    }
}
