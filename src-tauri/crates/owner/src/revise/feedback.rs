//! Tells the agent of the owner's amendments, and of conflicts.

use countersign_engine::{
    card::Card,
    compose::{Amendment, Composer},
};
use countersign_git::delta::Delta;
use countersign_journal::{Home, OwnerTx};
use countersign_model::{
    Code, ProposalId, Result,
    event::{Actor, Event, EventKind},
    feedback::{Feedback, Subject},
    message::Message,
    proposal::{Proposal, ProposalState, ProposalStep},
    pull_request::SetbackKind,
    text,
    version::Version,
};

use crate::{journal::OwnerJournal, review};

/// Sends the conflict that is on a card to its agent, with the lines and the steps.
pub fn send_conflict_back(home: &Home, id: ProposalId) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut card: Proposal = tx.get(&id)?;
        let conflict =
            card.last_refusal.clone().filter(|why| why.code == Code::Conflict).ok_or_else(|| {
                Code::InvalidArgument
                    .because("This card has no conflict.")
                    .hint("To send it back with a note, request changes.")
            })?;
        if card.note.as_ref() == Some(&conflict.message) {
            return Ok(());
        }
        let steps = format!("{} The change set is {}.", Code::Conflict.because("").hint, card.change_set_id);
        let words =
            format!("{} {steps}\n\n{}", conflict.message, conflict.excerpt.as_deref().unwrap_or_default());
        let event = tx.advance(&mut card, ProposalStep::ReportConflict(conflict.hint(steps)))?;
        review::mark_handled(tx, &event, &card, |kind| kind == SetbackKind::Conflict)?;
        event.put(&Feedback::new(&card, &Actor::Owner, Subject::ChangesRequested, words.trim_end()))
    })?;
    Card::read(home, id)
}

/// What the journal and the agent are told of an amendment.
pub struct Report {
    pub summary: String,
    feedback: Vec<(Subject, String)>,
}

impl Report {
    /// Describes the amendment that made `next` of `last`.
    pub fn of(composer: &Composer, amendment: &Amendment, last: &Version, next: &Version) -> Result<Self> {
        const STAYS_OUT: &str = "These lines stay out of your next versions, although your copy keeps them. Edits elsewhere in the file go through.";
        const IS_BACK: &str = "It is part of this change set again.";
        const STAYS_IN: &str = "This edit stays in your next versions, whether or not your copy has it. Make it there too before you change these lines.";
        const IS_UNDONE: &str =
            "The owner has taken an earlier edit back. If your copy has that edit, take it back there too.";
        let for_each_path = |paths: &[String], subject: fn(String) -> Subject, words: &str| {
            paths.iter().map(|path| (subject(path.clone()), words.to_owned())).collect()
        };
        let with_lines = |verb: &str, path: &str, subject: fn(String) -> Subject, words: &str| -> Result<_> {
            let path = path.strip_prefix("./").unwrap_or(path);
            let mut findings = last.findings.iter().chain(&next.findings);
            let lines = match findings.any(|finding| finding.rule.is_about_secrets() && finding.path == path)
            {
                true => "The lines are not quoted, since the file may hold a secret.".to_owned(),
                false => text::excerpt(&composer.lines_of(Delta { from: last.tree, to: next.tree }, path)?),
            };
            let feedback = vec![(subject(path.to_owned()), format!("{words}\n\n{lines}"))];
            Ok((format!("{verb} {}", text::one_line(path)), feedback))
        };
        let (summary, feedback) = match amendment {
            Amendment::LeaveOut { paths } => (
                format!("Left out {}", text::listed(paths)),
                for_each_path(paths, |path| Subject::LeftOut { path }, STAYS_OUT),
            ),
            Amendment::PutBack { paths } => (
                format!("Put back {}", text::listed(paths)),
                for_each_path(paths, |path| Subject::PutBack { path }, IS_BACK),
            ),
            Amendment::DropHunk { path, .. } => {
                let words = format!("The owner has dropped one hunk, with the diff below. {STAYS_OUT}");
                with_lines("Dropped a hunk of", path, |path| Subject::LeftOut { path }, &words)?
            }
            Amendment::EditLines { path, .. } | Amendment::EditFile { path, .. } => {
                with_lines("Edited", path, |path| Subject::Edited { path }, STAYS_IN)?
            }
            Amendment::UndoEdit { version } => {
                let edit = last.amendments.edits.iter().find(|edit| edit.version == *version);
                let path = edit.map_or("", |edit| &edit.path);
                with_lines("Undid an edit of", path, |path| Subject::Edited { path }, IS_UNDONE)?
            }
            Amendment::Reword { message } => {
                let message = Message::new(message)?.as_str().to_owned();
                ("Reworded the message".to_owned(), vec![(Subject::Reworded, message)])
            }
        };
        Ok(Self { summary, feedback })
    }

    /// Journals it on the card that was amended, which must still wait.
    pub fn record(self, tx: &OwnerTx, id: ProposalId) -> Result<()> {
        let card: Proposal = tx.get(&id)?;
        if card.state() != ProposalState::Pending {
            return Err(card.state().not_pending());
        }
        let event = tx.append(Event::new(EventKind::Amended, self.summary).about(&card))?;
        self.feedback
            .into_iter()
            .try_for_each(|(subject, words)| event.put(&Feedback::new(&card, &Actor::Owner, subject, words)))
    }
}
