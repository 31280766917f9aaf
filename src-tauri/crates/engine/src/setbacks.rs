//! Who has to act on a published card.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    change_set::ChangeSet,
    feedback::{Feedback, FeedbackState, Subject},
    proposal::{Proposal, ProposalState},
    pull_request::{PullRequestPoll, Setback},
};

#[derive(Default)]
pub struct Standing {
    /// What waits for the owner. Nothing does while a run is at work on it.
    pub setbacks: Vec<Setback>,
    /// Whether the owner has sent it back, or a run is at work on it.
    pub with_agent: bool,
}

impl Standing {
    /// Reads a card's standing. Only an open change set's newest card has one, once it is published.
    pub fn of(journal: &Journal, card: &Proposal, change_set: &ChangeSet) -> Result<Self> {
        if card.state() != ProposalState::Published
            || change_set.proposal_id != Some(card.id)
            || !change_set.is_open()
        {
            return Ok(Self::default());
        }
        if journal.latest_runs(Some(change_set.id), 1)?.iter().any(|run| run.state().is_under_way()) {
            return Ok(Self { setbacks: Vec::new(), with_agent: true });
        }
        let poll =
            journal.find::<PullRequestPoll>(&change_set.id)?.filter(|poll| poll.version == card.version);
        let is_unanswered = |feedback: &Feedback| {
            feedback.proposal_id == card.id
                && feedback.subject == Subject::ChangesRequested
                && feedback.state != FeedbackState::Answered
        };
        Ok(Self {
            setbacks: poll
                .into_iter()
                .flat_map(|poll| poll.setbacks)
                .filter(|setback| !setback.handled)
                .collect(),
            with_agent: journal.feedback_of(change_set.id)?.iter().any(is_unanswered),
        })
    }
}
