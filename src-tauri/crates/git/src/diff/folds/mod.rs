//! Finds the mechanical parts of a change, which the card folds: moved code, repeated replacements, layout and lock
//! files. It reads the files alone, so nothing that an agent says has any part in it.

mod changed_text;
mod definitions;
mod layout;
pub mod lock_file;
mod moves;
mod prose;
mod replacements;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use countersign_model::{
    Result,
    file::{self, FileChange, Mode, Side},
};
use serde::Serialize;
use specta::Type;

use self::{
    changed_text::{ChangedText, FoldKind},
    lock_file::LockChanges,
    moves::{Move, MovedEdit},
    replacements::Replacement,
};
use super::content::{Content, content};
use crate::store::Store;

#[derive(Debug, Serialize, Type)]
pub struct Folds {
    /// One for each file, in the order given.
    pub files: Vec<FileFolds>,
    pub moves: Vec<Move>,
    pub replacements: Vec<Replacement>,
}

#[derive(Debug, Serialize, Type)]
pub struct FileFolds {
    /// The old side's, and then the new side's, each in order.
    pub folds: Vec<Fold>,
    /// How the code that moved here was edited on the way.
    pub edits: Vec<MovedEdit>,
    pub lock: Option<LockChanges>,
    /// How many changed lines are left to read. Each package of a lock file counts as one.
    pub to_read: u32,
}

/// Changed lines of one side, one after the other, counted from 1. `end` is the last of them.
#[derive(Debug, Serialize, Type)]
pub struct Fold {
    pub side: Side,
    pub start: u32,
    pub end: u32,
    pub kind: FoldKind,
}

pub fn folds(store: &Store, files: &[FileChange]) -> Result<Folds> {
    let contents = store.parallel_map(files, |store, file| {
        let is_file = [file.old, file.new]
            .iter()
            .flatten()
            .all(|entry| matches!(entry.mode, Mode::File | Mode::Executable));
        Ok(match content(store, file)? {
            Content::Text { old, new } if is_file => Some([old, new]),
            _ => None,
        })
    })?;
    let texts = files.iter().zip(&contents).map(|(file, content)| {
        let [old, new] = content.as_ref().map_or([&[][..]; 2], |sides| sides.each_ref().map(Vec::as_slice));
        ([file.old_path.as_deref().unwrap_or(&file.path), &file.path], [old, new])
    });
    let mut found = fold_texts(texts);
    for (index, file) in files.iter().enumerate().filter(|(index, _)| contents[*index].is_none()) {
        found.files[index].to_read = file.additions + file.deletions;
    }
    Ok(found)
}

/// Folds files that are given as their old and new path, and their old and new text.
fn fold_texts<'a>(files: impl Iterator<Item = ([&'a str; 2], [&'a [u8]; 2])>) -> Folds {
    let mut locks = Vec::new();
    let mut texts = Vec::new();
    for (paths, sides) in files {
        let lock = lock_file::changes(paths, sides);
        texts.push(ChangedText::new(paths, if lock.is_some() { [&[]; 2] } else { sides }));
        locks.push(lock);
    }
    texts.iter_mut().for_each(layout::fold);
    let replacements = replacements::fold(&mut texts);
    let (moves, edits) = moves::fold(&mut texts);

    let files = texts.iter().zip(locks).zip(edits).map(|((text, lock), edits)| {
        let edited: usize = edits.iter().map(|edit| edit.was.len()).sum();
        let to_read = lock.as_ref().map_or(text.unfolded_count() + edited, LockChanges::row_count);
        FileFolds { folds: folds_of(text), edits, lock, to_read: file::count(to_read) }
    });
    Folds { files: files.collect(), moves, replacements }
}

fn folds_of(text: &ChangedText) -> Vec<Fold> {
    let mut folds = Vec::new();
    for (side, lines) in [(Side::Old, &text.old), (Side::New, &text.new)] {
        let mut start = 1;
        for run in lines.states.chunk_by(PartialEq::eq) {
            let end = start + file::count(run.len());
            folds.extend(run[0].fold().map(|kind| Fold { side, start, end: end - 1, kind: kind.clone() }));
            start = end;
        }
    }
    folds
}
