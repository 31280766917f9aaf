//! Comments on lines: what they quote, and where they stand in a later version.

use countersign_git::{diff, scan::secrets, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, FeedbackId, ObjectId, ProposalId, Result,
    feedback::{Feedback, FeedbackState, Lines, Passage, Subject},
    file,
    file::Side,
    file::{FileChange, Mode},
    proposal::Proposal,
    secret::MASK,
    text,
    version::Version,
};
use serde::Serialize;
use specta::Type;

/// The most lines that a comment quotes. It only needs to identify the place, since the agent has the file.
const QUOTED_LINES: usize = 12;
const QUOTED_CHARACTERS: usize = 800;

/// A comment as one card shows it.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Comment {
    pub id: FeedbackId,
    /// The author, as an event names its actor.
    pub author: String,
    /// The version that it is about.
    pub version: u32,
    /// Where it stands on this card. If the card no longer has its file, where it stood.
    #[serde(flatten)]
    pub lines: Lines,
    /// Its lines have changed since, or are gone.
    pub outdated: bool,
    /// The commented lines as they were.
    pub quote: String,
    pub text: String,
    pub draft: bool,
}

impl Comment {
    /// Returns the comments written on this card or on an earlier version, drafts included, oldest first.
    pub fn on_card(home: &Home, id: ProposalId) -> Result<Vec<Self>> {
        let place = |TrackedComment { feedback, quote, now, outdated }| Self {
            id: feedback.id,
            author: feedback.author.to_string(),
            version: feedback.version,
            lines: now.lines,
            outdated,
            quote,
            text: feedback.text,
            draft: feedback.state == FeedbackState::Draft,
        };
        Ok(tracked(home, &home.journal.get(&id)?)?.into_iter().map(place).collect())
    }
}

/// A comment, and its passage in a card's version.
pub struct TrackedComment {
    pub feedback: Feedback,
    quote: String,
    pub now: Passage,
    pub outdated: bool,
}

/// Returns the card's comments, each with its position in the card's version.
pub fn tracked(home: &Home, card: &Proposal) -> Result<Vec<TrackedComment>> {
    let version = home.journal.version_of(card)?;
    let store = Store::of(home, card.repository_id)?;
    let mut comments = Vec::new();
    for feedback in home.journal.feedback_of(card.change_set_id)? {
        let earlier = card.publication().is_some() && feedback.version <= card.version;
        if let Subject::Comment(original) = &feedback.subject
            && (earlier || feedback.proposal_id == card.id)
        {
            let written_on = home.journal.version_of(&home.journal.get(&feedback.proposal_id)?)?;
            let file = match version.removed.or(written_on.removed) {
                Some(_) => None,
                None => file_of(&store, &written_on, &original.lines.path, &version)?,
            };
            let (now, outdated) = match file {
                Some(file) => track_passage(&store, original, file)?,
                None => (original.clone(), true),
            };
            comments.push(TrackedComment { quote: original.quote.clone(), feedback, now, outdated });
        }
    }
    Ok(comments)
}

/// Finds the file of `version` that a comment's file has become, under whatever name.
fn file_of<'a>(
    store: &Store,
    written_on: &Version,
    path: &str,
    version: &'a Version,
) -> Result<Option<&'a FileChange>> {
    let named = |path: &str| version.files.iter().find(|file| file.paths().any(|own| own == path));
    if let Some(file) = named(path) {
        return Ok(Some(file));
    }
    let since = diff::changes(store, written_on.composition, version.composition)?;
    Ok(since.iter().find(|file| file.old_path.as_deref() == Some(path)).and_then(|moved| named(&moved.path)))
}

/// Maps a passage to its position in `file`. Also returns whether it is outdated.
pub(super) fn track_passage(store: &Store, original: &Passage, file: &FileChange) -> Result<(Passage, bool)> {
    let lines = Lines { path: file.path.clone(), ..original.lines.clone() };
    let Some(blob) = blob_of(file, lines.side) else {
        return Ok((Passage { lines, ..original.clone() }, true));
    };
    if blob == original.blob {
        return Ok((Passage { lines, ..original.clone() }, false));
    }
    let before = (lines.start as usize).saturating_sub(1)..lines.end as usize;
    let (place, same) = diff::follow(&store.blob(original.blob)?, &store.blob(blob)?, before);
    // A comment on lines that are gone stands under the line before them.
    let end = file::count(place.end).max(1);
    let lines = Lines { start: file::count(place.start + 1).min(end), end, ..lines };
    Ok((Passage { lines, blob, quote: original.quote.clone() }, !same))
}

pub(super) fn blob_of(file: &FileChange, side: Side) -> Option<ObjectId> {
    let entry = if side == Side::Old { file.old } else { file.new };
    entry.filter(|entry| entry.mode != Mode::Submodule).map(|entry| entry.id)
}

/// Quotes the given lines of a version. Fails if the version's diff does not have them.
pub fn passage(store: &Store, version: &Version, lines: Lines) -> Result<Passage> {
    version.ensure_stored()?;
    let file = version.file(&lines.path)?;
    let invalid = |why: &str, hint: &str| {
        Code::InvalidArgument.because(format!("{} {why}.", text::quoted(&file.path))).hint(hint)
    };
    let side = if lines.side == Side::Old { "old" } else { "new" };
    let found = blob_of(file, lines.side).map(|blob| store.blob(blob).map(|content| (blob, content)));
    let (blob, content) =
        found.transpose()?.filter(|(_, content)| !file::is_binary(content)).ok_or_else(|| {
            invalid(
                &format!("has no text on its {side} side"),
                "Comment on the other side, or say it in the note.",
            )
        })?;
    let lossy = String::from_utf8_lossy(&content);
    let readable = text::readable(&content);
    let all: Vec<_> = lossy.lines().zip(readable.lines()).collect();
    let chosen = (lines.start as usize).checked_sub(1).and_then(|first| all.get(first..lines.end as usize));
    let chosen = chosen.filter(|chosen| !chosen.is_empty()).ok_or_else(|| {
        invalid(
            &format!("has {} on its {side} side", text::count(all.len(), "line")),
            "Give lines that it has, counted from 1, the lower number first.",
        )
    })?;
    // The quote goes to a model, so a line with any part of a reported secret stays out of it.
    let masked = secrets::masked(&version.findings, &file.path, &lossy);
    let shown = chosen
        .iter()
        .take(QUOTED_LINES)
        .map(|&(line, shown)| if masked.lines().any(|kept| kept == line) { shown } else { MASK });
    let quoted: Vec<_> = shown.chain((chosen.len() > QUOTED_LINES).then_some("…")).collect();
    let quote = text::shortened(&quoted.join("\n"), QUOTED_CHARACTERS);
    Ok(Passage { lines: Lines { path: file.path.clone(), ..lines }, blob, quote })
}
