//! Which files differ between two commits of the store, and by how much.

mod content;
mod files;
mod follow;
mod outline;
mod patch;
pub(crate) mod raw;
mod renames;
mod replayed;
mod rows;
mod runs;
mod search;
mod since;
pub mod viewed;
mod words;

use std::{
    collections::{BTreeMap, HashSet},
    sync::OnceLock,
};

use serde::{Deserialize, Serialize};
use similar::DiffTag;
use specta::Type;

use self::content::{Content, content, line_diff};
pub(crate) use self::{content::LARGE_BYTES, files::changed, patch::ESCAPES_NOTE};
pub use self::{
    content::{Sides, is_binary, source},
    follow::follow,
    outline::{Outline, Reading, outlines},
    patch::{patch, without_secrets},
    rows::{Row, page},
    runs::Run,
    search::{Found, Searched, search},
    since::{Since, since},
};
use crate::{
    ObjectId, Result, limits,
    record::Effect,
    store::{Entry, Mode, Store},
};

/// How much of a file's unchanged text a diff shows.
#[derive(Clone, Copy)]
pub enum Context {
    Near,
    Whole,
}

impl Context {
    /// An import is asked about for its text, so its card has all of it.
    pub fn of(effect: Effect) -> Self {
        if effect == Effect::Import { Self::Whole } else { Self::Near }
    }

    fn lines(self) -> usize {
        match self {
            Self::Near => 3,
            Self::Whole => content::LARGE_BYTES,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: String,
    pub status: Status,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    pub additions: u32,
    pub deletions: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Summary {
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
}

impl FileChange {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }

    pub fn sides(&self) -> Sides {
        Sides { old: self.old, new: self.new }
    }
}

impl Summary {
    pub fn of(files: &[FileChange]) -> Self {
        Self {
            files: number(files.len()),
            additions: files.iter().map(|file| file.additions).sum(),
            deletions: files.iter().map(|file| file.deletions).sum(),
        }
    }
}

/// Reads blobs directly, so no attribute in the change can hide a file's content.
pub fn changes(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<FileChange>> {
    let listed = files::changed(store, from, to)?;
    // Finding the renames takes as long as all the counts, so it is the first of the jobs that threads share.
    let (jobs, renames): (Vec<_>, _) =
        ([None].into_iter().chain(listed.iter().map(Some)).collect(), OnceLock::new());
    let done = store.in_parallel(&jobs, |store, job| match job {
        Some(file) => counted(store, file).map(Some),
        None => renames::renames(store, &listed).map(|found| renames.set(found)).map(|_| None),
    })?;
    let mut files: BTreeMap<_, _> = done.into_iter().flatten().enumerate().collect();
    let renames = renames.into_inner().unwrap_or_default();
    let renamed = store.in_parallel(&renames, |store, &(from, to)| {
        let (old_path, old) = (Some(listed[from].path.clone()), listed[from].old);
        counted(store, &FileChange { status: Status::Renamed, old_path, old, ..listed[to].clone() })
    })?;
    for ((from, to), file) in renames.into_iter().zip(renamed) {
        files.remove(&from);
        files.insert(to, file);
    }
    Ok(files.into_values().collect())
}

fn counted(store: &Store, file: &FileChange) -> Result<FileChange> {
    let mut file = file.clone();
    if let Content::Text { old, new } = content(store, &file)? {
        for op in line_diff(&old, &new).ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
            file.deletions += number(op.old_range().len());
            file.additions += number(op.new_range().len());
        }
    }
    Ok(file)
}

pub fn changed_paths(store: &Store, from: ObjectId, to: ObjectId) -> Result<HashSet<String>> {
    Ok(files::changed(store, from, to)?.into_iter().map(|file| file.path).collect())
}

/// Refuses a change that is too large, before any content is read. Returns each file's size.
pub fn require_within_limits(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<(String, u64)>> {
    let weigh = |file: FileChange| {
        let new = file.new.filter(|new| new.mode != Mode::Submodule);
        Ok((file.path, new.map_or(Ok(0), |new| store.size(new.id))? as u64))
    };
    let sizes = files::changed(store, from, to)?.into_iter().map(weigh).collect::<Result<Vec<_>>>()?;
    limits::require(sizes.iter().map(|(path, bytes)| (path, *bytes)))?;
    Ok(sizes)
}

/// Counts travel to the window as 32 bits.
pub(crate) fn number(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}
