//! The feedback that an agent is given, and whether it has read it.

pub mod comment;
pub mod post;

use countersign_journal::{Home, Journal};
use countersign_model::{
    ChangeSetId, FeedbackId, ProposalId, Result,
    feedback::{Feedback, FeedbackState, Subject},
    file::Side,
    text,
    text::one_line,
};
use serde::Serialize;
use specta::Type;

/// Feedback as a card has it. A comment has every field, and an amendment of a file has `path`.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Remark {
    pub id: FeedbackId,
    pub kind: RemarkKind,
    pub author: String,
    /// The version that it is about, in which its lines are counted.
    pub version: u32,
    pub path: Option<String>,
    pub side: Option<Side>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub quote: Option<String>,
    pub text: String,
    /// It has not reached the agent before.
    pub unread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    Comment,
    ChangesRequested,
    Rejected,
    RejectionUndone,
    LeftOut,
    PutBack,
    Edited,
    Reworded,
}

impl From<Feedback> for Remark {
    fn from(Feedback { id, version, author, subject, text, state, .. }: Feedback) -> Self {
        let (kind, path, passage) = match subject {
            Subject::Comment(passage) => {
                (RemarkKind::Comment, Some(passage.lines.path.clone()), Some(passage))
            }
            Subject::ChangesRequested => (RemarkKind::ChangesRequested, None, None),
            Subject::Rejected => (RemarkKind::Rejected, None, None),
            Subject::RejectionUndone => (RemarkKind::RejectionUndone, None, None),
            Subject::LeftOut { path } => (RemarkKind::LeftOut, Some(path), None),
            Subject::PutBack { path } => (RemarkKind::PutBack, Some(path), None),
            Subject::Edited { path } => (RemarkKind::Edited, Some(path), None),
            Subject::Reworded => (RemarkKind::Reworded, None, None),
        };
        let lines = passage.as_ref().map(|passage| &passage.lines);
        Self {
            id,
            kind,
            author: author.to_string(),
            version,
            path,
            side: lines.map(|lines| lines.side),
            line: lines.map(|lines| lines.start),
            end_line: lines.map(|lines| lines.end),
            quote: passage.map(|passage| passage.quote),
            text,
            unread: state == FeedbackState::Unread,
        }
    }
}

impl Remark {
    /// Formats the remark for a terminal or a prompt. Quoted code and the author's text each get a line
    /// prefix.
    pub fn describe(&self) -> String {
        let Self { version, .. } = self;
        let author = one_line(&self.author);
        let path = one_line(self.path.as_deref().unwrap_or_default());
        let heading = match self.kind {
            RemarkKind::Comment => {
                let start = self.line.unwrap_or_default();
                let end = self.end_line.unwrap_or_default();
                let lines = if start == end { start.to_string() } else { format!("{start}-{end}") };
                let side = if self.side == Some(Side::Old) { "before" } else { "in" };
                format!("{path}:{lines} {side} version {version}, from {author}")
            }
            RemarkKind::ChangesRequested => format!("Changes are requested to version {version}"),
            RemarkKind::Rejected => format!("Version {version} is rejected"),
            RemarkKind::RejectionUndone => {
                format!("Version {version} is no longer rejected, and waits for the owner again")
            }
            RemarkKind::LeftOut => format!("Left out: {path}"),
            RemarkKind::PutBack => format!("Put back: {path}"),
            RemarkKind::Edited => format!("The owner has edited {path}"),
            RemarkKind::Reworded => "The owner has reworded the message".to_owned(),
        };
        let quote = self.quote.iter().flat_map(|quote| quote.lines()).map(|line| format!("> {line}"));
        let words = self.text.lines().map(|line| format!("│ {line}"));
        let lines: Vec<_> = std::iter::once(heading).chain(quote).chain(words).collect();
        text::visible(&lines.join("\n")).into_owned()
    }
}

/// Returns the feedback given on this card. The change set's newest card also gets whatever is still
/// unanswered.
pub(crate) fn on_card(
    journal: &Journal,
    change_set: ChangeSetId,
    card: Option<ProposalId>,
    newest: bool,
) -> Result<Vec<Remark>> {
    let shown = |feedback: &Feedback| match feedback.state {
        FeedbackState::Draft => false,
        _ if Some(feedback.proposal_id) == card => true,
        FeedbackState::Unread | FeedbackState::Read => newest,
        FeedbackState::Answered => false,
    };
    let mut remarks: Vec<_> =
        journal.feedback_of(change_set)?.into_iter().filter(shown).map(Remark::from).collect();
    // A note comes before the comments that it introduces, although they were drafted first.
    remarks.sort_by_key(|remark| (remark.version, remark.kind == RemarkKind::Comment));
    Ok(remarks)
}

/// Marks feedback as read. If that cannot be journaled, the result still stands and the feedback comes again.
pub fn mark_read(home: &Home, agent: &str, ids: &[FeedbackId]) {
    if !ids.is_empty()
        && let Err(error) = home.journal.write_as_agent(agent, |tx| tx.mark_feedback_read(ids))
    {
        error.log();
    }
}
