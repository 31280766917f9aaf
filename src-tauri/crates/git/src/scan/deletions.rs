//! A version that deletes many files, much of a small repository, or more than its counts say.

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule},
    text,
    version::Version,
};

use crate::{diff::LARGE_BYTES, store::Store};

const MANY: usize = 20;
/// Fewer are never a mass, however small the repository is.
const SEVERAL: usize = 4;

pub fn finding(store: &Store, version: &Version) -> Result<Option<Finding>> {
    let deleted: Vec<_> = version.files.iter().filter(|it| it.new.is_none()).map(|it| &it.path).collect();
    let count = deleted.len();
    let mass = count >= MANY || (count >= SEVERAL && !has_more_files(store, version.base, 2 * count)?);
    Ok(mass.then(|| {
        let said = format!("This deletes {count} files: {}.", text::listed(&deleted));
        Finding::new(Rule::MassDeletion, "", Some(version.tree), said)
    }))
}

/// A file that was too large to compare, and is deleted or cut down. Its lines are in no count, so it
/// would pass for a small change. One that is still large has a finding for that.
pub fn uncounted(store: &Store, file: &FileChange) -> Result<Option<Finding>> {
    let is_large = |side: Option<Entry>| match side {
        Some(entry) if entry.mode != Mode::Submodule => store.size(entry.id).map(|bytes| bytes > LARGE_BYTES),
        _ => Ok(false),
    };
    let said = "This file was too large to compare, so what it loses is in no count of lines.";
    Ok((is_large(file.old)? && !is_large(file.new)?).then(|| Finding::in_file(Rule::Unscanned, file, said)))
}

fn has_more_files(store: &Store, commit: ObjectId, than: usize) -> Result<bool> {
    let (mut folders, mut files) = (vec![commit], 0);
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
