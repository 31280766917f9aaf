//! The description of a change: its message through later versions, and the text of its pull request.

use countersign_git::scan::secrets;
use countersign_model::{
    Result,
    change_set::ChangeSet,
    event::EventKind,
    feedback::Subject,
    message::Message,
    proposal::Proposal,
    pull_request::{PullRequestText, Template},
    repository::{Destination, PublishTo},
    version::{Amendments, Version},
};

use super::Composer;
use crate::template;

impl Composer<'_> {
    /// Returns the message and amendments of an agent's next version.
    ///
    /// The owner's wording is kept until it is published, and after that for as long as the agent sends the same
    /// message. Once changes have been requested, a message with another title is only a note on the version.
    pub(super) fn inherited(
        &self,
        change_set: &ChangeSet,
        message: Message,
    ) -> Result<(Message, Amendments)> {
        let Some(last) = self.newest_version(change_set)? else {
            return Ok((message, Amendments::default()));
        };
        let feedback = self.home.journal.feedback_of(change_set.id)?;
        let is_unpublished = |subject: Subject| {
            feedback.iter().any(|it| it.subject == subject && Some(it.version) > change_set.published_version)
        };
        let is_answer = change_set.published_version.is_none() && is_unpublished(Subject::ChangesRequested);
        let is_retitled = message.title() != last.message.title();
        let mut amendments = Amendments { note: None, ..last.amendments };

        if last.message == message || amendments.reworded_from.as_ref() == Some(&message) {
            return Ok((last.message, amendments));
        } else if is_answer && is_retitled {
            amendments.note = Some(message);
        } else if is_unpublished(Subject::Reworded) || (is_answer && message.body().is_empty()) {
            amendments.reworded_from = Some(message);
        } else {
            return Ok((message, Amendments { reworded_from: None, ..amendments }));
        }
        Ok((last.message, amendments))
    }

    /// Returns the title and body that a change set was first published with, if it has been.
    pub(super) fn description(&self, change_set: &ChangeSet) -> Result<Option<Message>> {
        if change_set.published_version.is_none() {
            return Ok(None);
        }
        let cards = self.home.journal.publications_of(change_set.id)?;
        let Some(first) = cards.iter().find(|card| card.state().is_pushed()) else { return Ok(None) };
        let message = self.home.journal.version_of(first)?.message;
        Ok(Some(match &first.as_publication()?.pull_request_text {
            Some(sent) if sent.title != PullRequestText::title_of(&message) => {
                message.with_title(&sent.title).unwrap_or(message)
            }
            _ => message,
        }))
    }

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

    /// Returns the template, unless the version's message fills it in. It is read from the target, which the agent
    /// did not write.
    pub(super) fn unfilled_template(&self, version: &Version) -> Result<Option<Template>> {
        let template = template::find(&self.store, self.repository, version.target_base())?;
        Ok(template.filter(|template| !template.is_filled_by(version.message.body())))
    }

    /// Builds the text from the version's message.
    fn default_text(&self, version: &Version) -> Result<PullRequestText> {
        let mut text =
            PullRequestText::new(&version.message, &version.agent, self.unfilled_template(version)?.as_ref());
        // From a fork it goes into the target, where it shows its parent's commits too.
        if let Some(stack) = version.stack.filter(|_| self.repository.destination.upstream().is_some()) {
            let parent: ChangeSet = self.home.journal.get(&stack.parent.change_set_id)?;
            let name = parent
                .pull_request
                .as_ref()
                .map_or(format!("`{}`", parent.branch_name()), |pull| format!("#{}", pull.number));
            let note =
                format!("This builds on {name}. The commits up to {} are from there.", stack.commit.short());
            text.body = format!("{note}\n\n{}", text.body).trim_end().to_owned();
        }
        Ok(text)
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
