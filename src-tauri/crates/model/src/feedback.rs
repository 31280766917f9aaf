//! What an agent is told about a version.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ChangeSetId, FeedbackId, ObjectId, ProposalId, event::Actor, file::Side, proposal::Proposal,
    record::record,
};

/// One thing that the agent is told about a version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub id: FeedbackId,
    pub change_set_id: ChangeSetId,
    /// The card that it was given on.
    pub proposal_id: ProposalId,
    /// The version that its line numbers refer to.
    pub version: u32,
    pub author: Actor,
    pub subject: Subject,
    pub text: String,
    pub state: FeedbackState,
}

record!(Feedback, "feedback", "comment", |feedback| -> FeedbackId { feedback.id });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    Comment(Passage),
    ChangesRequested,
    Rejected,
    RejectionUndone,
    LeftOut { path: String },
    PutBack { path: String },
    Edited { path: String },
    Reworded,
}

/// The lines that a comment is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub lines: Lines,
    /// The blob that the line numbers refer to.
    pub blob: ObjectId,
    pub quote: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Lines {
    /// The file's path as the card lists it, on either side of a rename.
    pub path: String,
    pub side: Side,
    /// The first line, counted from 1.
    pub start: u32,
    /// The last line, which may be the first.
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FeedbackState {
    /// Not sent yet, and visible only to the owner.
    Draft,
    Unread,
    Read,
    /// The agent has proposed again since it read this.
    Answered,
}

impl Feedback {
    /// Creates unread feedback, ready for the agent.
    pub fn new(card: &Proposal, author: &Actor, subject: Subject, text: impl Into<String>) -> Self {
        Self {
            id: FeedbackId::random(),
            change_set_id: card.change_set_id,
            proposal_id: card.id,
            version: card.version,
            author: author.clone(),
            subject,
            text: text.into(),
            state: FeedbackState::Unread,
        }
    }
}
