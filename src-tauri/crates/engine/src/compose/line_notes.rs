//! The agent's notes on lines. They are only shown: no finding, fold or order depends on them.

use countersign_git::{delta::file_at, diff};
use countersign_model::{
    Code, ObjectId, Result, file,
    path::RepoPath,
    secret, text,
    version::{LineNote, Version},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Composer;

const MAX_NOTES: usize = 20;
const MAX_NOTE_CHARACTERS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub path: String,
    pub line: u32,
    pub text: String,
}

impl Composer<'_> {
    /// Validates the notes that an agent gives on the lines of `source`, and returns them on the lines of `version`.
    pub fn place_notes(&self, notes: &[Note], source: ObjectId, version: &Version) -> Result<Vec<LineNote>> {
        if notes.len() > MAX_NOTES {
            return Err(Code::LimitExceeded
                .because(format!("There are {} notes, and the limit is {MAX_NOTES}.", notes.len()))
                .hint("Keep those that a reviewer needs most."));
        }
        let mut checked = Vec::new();
        for Note { path, line, text } in notes {
            let path: RepoPath = path.parse()?;
            let path = path.as_str();
            let invalid = |why: String, hint: &str| {
                Code::InvalidArgument.because(format!("The note on {} {why}.", text::quoted(path))).hint(hint)
            };
            let content = self.store.text(file_at(&self.store, source, path)?)?.unwrap_or_default();
            let line_count = content.split_inclusive(|byte| *byte == b'\n').count();
            if !(1..=line_count).contains(&(*line as usize)) {
                let why =
                    format!("is on line {line}, and that has {} of text", text::count(line_count, "line"));
                return Err(invalid(
                    why,
                    "Give a path from the repository's root, and a line counted from 1.",
                ));
            } else if !(1..=MAX_NOTE_CHARACTERS).contains(&text.trim().chars().count()) {
                let why = format!("is empty, or longer than {MAX_NOTE_CHARACTERS} characters");
                return Err(invalid(why, "Say it in a sentence or two."));
            } else if version.file(path).is_err()
                && file_at(&self.store, source, path)? == file_at(&self.store, version.tree, path)?
            {
                return Err(invalid("is on an unchanged file".to_owned(), "Say it in the message instead."));
            }
            checked.push(LineNote { path: path.to_owned(), line: *line, text: secret::mask(text.trim()) });
        }
        self.follow_notes(checked, source, version)
    }

    /// Moves notes from the lines of `source` to the same lines of `version`. One whose line is gone is left behind.
    pub(super) fn follow_notes(
        &self,
        notes: Vec<LineNote>,
        source: ObjectId,
        version: &Version,
    ) -> Result<Vec<LineNote>> {
        let mut followed = Vec::new();
        for note in notes {
            let Ok(file) = version.file(&note.path) else { continue };
            let before = self.store.text(file_at(&self.store, source, &note.path)?)?;
            let Some((before, now)) = before.zip(self.store.text(file.new)?) else { continue };
            let line = note.line as usize;
            if let (lines, true) = diff::follow(&before, &now, line.saturating_sub(1)..line) {
                followed.push(LineNote { path: file.path.clone(), line: file::count(lines.end), ..note });
            }
        }
        Ok(followed)
    }
}
