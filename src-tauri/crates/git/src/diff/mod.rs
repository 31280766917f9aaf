//! Which files differ between two commits of the store, and by how much.

pub(crate) mod content;
mod files;
mod folds;
mod follow;
mod outline;
pub mod raw;
mod renames;
pub mod replayed;
mod rows;
mod runs;
mod search;
mod words;

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use countersign_model::{
    ObjectId, Result, file,
    file::{FileChange, Mode, Status},
    limits,
    proposal::Effect,
};
use similar::DiffTag;

use self::content::Content;
pub use self::{
    content::{LARGE_BYTES, Sides, source},
    files::changed,
    folds::{Folds, folds},
    follow::follow,
    outline::{Outline, Reading, outlines},
    rows::{Row, page},
    runs::RowRun,
    search::{Found, Searched, search},
};
pub(crate) use self::{folds::lock_file, renames::renames};
use crate::{lines::line_diff, store::Store};

/// How much of a file's unchanged text a diff shows.
#[derive(Clone, Copy)]
pub enum DiffContext {
    Near,
    Whole,
}

impl DiffContext {
    /// Returns the context for a card. The owner approves an import for its text, so that card shows all of
    /// it.
    pub fn of(effect: Effect) -> Self {
        match effect {
            Effect::Import => Self::Whole,
            Effect::ProviderPublication | Effect::NativePublication | Effect::Reply | Effect::Delivery => {
                Self::Near
            }
        }
    }

    /// Returns the number of context lines on each side of a change.
    pub fn lines(self) -> usize {
        match self {
            Self::Near => 3,
            Self::Whole => content::LARGE_BYTES,
        }
    }
}

/// Lists the changed files, with renames and line counts. It reads blobs directly, so no attribute in the
/// change can hide a file's content.
pub fn changes(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<FileChange>> {
    let listed = files::changed(store, from, to)?;
    let (modified, one_sided): (Vec<_>, Vec<_>) =
        listed.iter().enumerate().partition(|(_, file)| file.status == Status::Modified);
    // Finding the renames takes as long as all the counts, so it is the first of the jobs that threads share.
    let jobs: Vec<_> = [None].into_iter().chain(modified.into_iter().map(Some)).collect();
    let renames = OnceLock::new();
    let done = store.parallel_map(&jobs, |store, job| match *job {
        Some((index, file)) => Ok(Some((index, with_line_counts(store, file.clone())?))),
        None => renames::renames(store, &listed).map(|found| renames.set(found)).map(|_| None),
    })?;

    let renames = renames.into_inner().unwrap_or_default();
    let sources: HashMap<_, _> = renames.iter().map(|&(from, to)| (to, &listed[from])).collect();
    let moved_away: HashSet<_> = renames.iter().map(|(from, _)| from).collect();
    let rest: Vec<_> = one_sided.into_iter().filter(|(index, _)| !moved_away.contains(index)).collect();
    let mut files = store.parallel_map(&rest, |store, &(index, file)| {
        let mut file = file.clone();
        if let Some(source) = sources.get(&index) {
            file = FileChange {
                status: Status::Renamed,
                old_path: Some(source.path.clone()),
                old: source.old,
                ..file
            };
        }
        Ok((index, with_line_counts(store, file)?))
    })?;
    files.extend(done.into_iter().flatten());
    files.sort_unstable_by_key(|(index, _)| *index);
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

fn with_line_counts(store: &Store, mut file: FileChange) -> Result<FileChange> {
    if let Content::Text { old, new } = content::content(store, &file)? {
        for op in line_diff(&old, &new).ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
            file.deletions += file::count(op.old_range().len());
            file.additions += file::count(op.new_range().len());
        }
    }
    Ok(file)
}

pub fn changed_paths(store: &Store, from: ObjectId, to: ObjectId) -> Result<HashSet<String>> {
    Ok(files::changed(store, from, to)?.into_iter().map(|file| file.path).collect())
}

/// Refuses a change that is too large, before any content is read. Returns each file's size.
pub fn sizes_within_limits(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<(String, u64)>> {
    let size_of_file = |file: FileChange| {
        let new = file.new.filter(|new| new.mode != Mode::Submodule);
        Ok((file.path, new.map_or(Ok(0), |new| store.size(new.id))? as u64))
    };
    let sizes = files::changed(store, from, to)?.into_iter().map(size_of_file).collect::<Result<Vec<_>>>()?;
    limits::ensure_within(sizes.iter().map(|(path, bytes)| (path, *bytes)))?;
    Ok(sizes)
}

/// Fails unless the store has both sides of each file. It reads no content, so it is quick for any change.
pub fn ensure_readable(store: &Store, files: &[FileChange]) -> Result<()> {
    store.parallel_map(files, |store, file| Sides::of(file).sizes(store).map(drop)).map(drop)
}
