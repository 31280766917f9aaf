//! Which deleted and added files are renames.
//!
//! libgit2 decides what is similar. It compares each added file with only the first 1,000 deleted ones, so in
//! a large move it is first given the likely pairs, one at a time.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use countersign_model::{
    Result,
    file::{Entry, FileChange, Mode},
};
use git2::{Delta, DiffFindOptions, Index, IndexEntry, IndexTime};

use crate::{
    libgit2::{InStore, ToGit},
    lines::lines,
    store::Store,
};

/// Up to this many deleted files, comparing each with every added one is quick.
const MAX_EXHAUSTIVE: usize = 100;
/// How many of a file's first lines are used as clues, and the file size above which none is read.
const CLUE_LINES: usize = 100;
const CLUE_BYTES: usize = 1 << 20;

/// A deleted or an added file, with its index in the list of changes.
#[derive(Clone, Copy)]
struct Candidate {
    position: usize,
    entry: Entry,
}

/// Returns each rename as the indexes in `files` of the deleted and the added file.
pub fn renames(store: &Store, files: &[FileChange]) -> Result<Vec<(usize, usize)>> {
    let mut deleted = Vec::new();
    let mut added = Vec::new();
    for (position, file) in files.iter().enumerate() {
        match (file.old, file.new) {
            (Some(entry), None) => deleted.push(Candidate { position, entry }),
            (None, Some(entry)) => added.push(Candidate { position, entry }),
            _ => {}
        }
    }
    let mut found = Vec::new();
    let mut paired = HashSet::new();
    if deleted.len() > MAX_EXHAUSTIVE && !added.is_empty() {
        let pairs = likely_pairs(store, files, [&deleted, &added])?;
        let verdicts = store.parallel_map(&pairs, |store, &[old, new]| {
            Ok(old.entry == new.entry || !find_similar(store, &[old], &[new])?.is_empty())
        })?;
        for ([old, new], is_similar) in pairs.into_iter().zip(verdicts) {
            if is_similar && !paired.contains(&old.position) && !paired.contains(&new.position) {
                found.push((old.position, new.position));
                paired.extend([old.position, new.position]);
            }
        }
    }
    for side in [&mut deleted, &mut added] {
        side.retain(|file| !paired.contains(&file.position));
    }
    found.extend(find_similar(store, &deleted, &added)?);
    Ok(found)
}

/// Returns the pairs that share a clue which no other file has, the likeliest first. A clue is the whole
/// content, a line, or a suffix of the path without its extension.
fn likely_pairs(
    store: &Store,
    files: &[FileChange],
    sides: [&[Candidate]; 2],
) -> Result<Vec<[Candidate; 2]>> {
    #[derive(Clone, Copy, Default)]
    enum Holder {
        #[default]
        None,
        One(usize),
        Many,
    }

    let hasher = RandomState::new();
    let mut holders = HashMap::<u64, [Holder; 2]>::new();
    for (side, candidates) in sides.into_iter().enumerate() {
        let read =
            |store: &Store, file: &Candidate| clues(store, &hasher, &files[file.position].path, file.entry);
        for (index, clues) in store.parallel_map(candidates, read)?.into_iter().enumerate() {
            for clue in clues {
                let holder = &mut holders.entry(clue).or_default()[side];
                *holder = if matches!(holder, Holder::None) { Holder::One(index) } else { Holder::Many };
            }
        }
    }
    let mut shared = HashMap::<_, usize>::new();
    for holders in holders.into_values() {
        if let [Holder::One(old), Holder::One(new)] = holders {
            *shared.entry((old, new)).or_default() += 1;
        }
    }
    let mut pairs: Vec<_> =
        shared.into_iter().map(|((old, new), count)| ([sides[0][old], sides[1][new]], count)).collect();
    pairs.sort_by_key(|([old, new], count)| {
        (old.entry.id != new.entry.id, Reverse(*count), old.position, new.position)
    });
    Ok(pairs.into_iter().map(|(pair, _)| pair).collect())
}

fn clues(store: &Store, hasher: &RandomState, path: &str, entry: Entry) -> Result<Vec<u64>> {
    let stem = path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(path, |(stem, _)| stem);
    let ends = stem.match_indices('/').map(|(slash, _)| &stem[slash + 1..]).chain([stem]);
    let mut clues: HashSet<_> = ends.map(|end| hasher.hash_one(("path", end))).collect();
    clues.insert(hasher.hash_one(("content", entry.id.to_git())));
    if entry.mode != Mode::Submodule && store.size(entry.id)? <= CLUE_BYTES {
        let content = store.blob(entry.id)?;
        clues.extend(
            lines(&content).iter().take(CLUE_LINES).map(|line| hasher.hash_one(("line", line.trim_ascii()))),
        );
    }
    Ok(clues.into_iter().collect())
}

/// Returns the renames that libgit2 finds among these files.
fn find_similar(store: &Store, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    if deleted.is_empty() || added.is_empty() {
        return Ok(Vec::new());
    }
    let index = |files: &[Candidate]| -> Result<Index> {
        let mut index = Index::new().in_store()?;
        files.iter().try_for_each(|file| index.add(&index_entry(file.position, file.entry))).in_store()?;
        Ok(index)
    };
    let mut diff = store.git.diff_index_to_index(&index(deleted)?, &index(added)?, None).in_store()?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true))).in_store()?;
    let position = |file: git2::DiffFile| file.path()?.to_str()?.parse::<usize>().ok();
    let renames = diff.deltas().filter(|delta| delta.status() == Delta::Renamed);
    Ok(renames.filter_map(|it| position(it.old_file()).zip(position(it.new_file()))).collect())
}

/// Builds an index entry named after the file's position in the list, because an index refuses some paths
/// that a tree can hold.
fn index_entry(position: usize, Entry { id, mode }: Entry) -> IndexEntry {
    IndexEntry {
        path: format!("{position:010}").into_bytes(),
        id: id.to_git(),
        mode: mode.bits() as u32,
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        uid: 0,
        gid: 0,
        file_size: 0,
        flags: 0,
        flags_extended: 0,
    }
}
