//! A version that deletes many files, much of a small repository, or more than its counts say.

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule},
    text,
    version::Version,
};

use crate::{diff::LARGE_BYTES, store::Store};

/// This many deletions are always a mass deletion.
const ALWAYS_MASS: usize = 20;
/// Fewer deletions are never a mass deletion, however small the repository is.
const MIN_MASS: usize = 4;

pub fn finding(store: &Store, version: &Version) -> Result<Option<Finding>> {
    let deleted: Vec<_> = version.files.iter().filter(|it| it.new.is_none()).map(|it| &it.path).collect();
    let count = deleted.len();
    let is_mass =
        count >= ALWAYS_MASS || (count >= MIN_MASS && !has_more_files(store, version.base, 2 * count)?);
    Ok(is_mass.then(|| {
        let message = format!("This deletes {count} files: {}.", text::listed(&deleted));
        Finding::new(Rule::MassDeletion, "", Some(version.tree), message)
    }))
}

/// Reports a file that was too large to compare, and is deleted or cut down. Its lines are not counted, so it
/// would pass for a small change. A file that is still large has its own finding.
pub fn uncounted(store: &Store, file: &FileChange) -> Result<Option<Finding>> {
    let is_large = |side: Option<Entry>| match side {
        Some(entry) if entry.mode != Mode::Submodule => store.size(entry.id).map(|bytes| bytes > LARGE_BYTES),
        _ => Ok(false),
    };
    let message = "This file was too large to compare, so what it loses is in no count of lines.";
    Ok((is_large(file.old)? && !is_large(file.new)?)
        .then(|| Finding::in_file(Rule::Unscanned, file, message)))
}

fn has_more_files(store: &Store, commit: ObjectId, than: usize) -> Result<bool> {
    let mut folders = vec![commit];
    let mut files = 0;
    while let Some(folder) = folders.pop().filter(|_| files <= than) {
        for (_, entry) in store.entries(folder)? {
            match entry.mode {
                Mode::Folder => folders.push(entry.id),
                _ => files += 1,
            }
        }
    }
    Ok(files > than)
}
