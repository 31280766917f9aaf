//! Which deleted and added files are renames.
//!
//! libgit2 says what is alike. It compares each added file with the first 1,000 deleted ones, so in a
//! large move it is first given the likely pairs, one at a time.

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

use super::content::lines;
use crate::{
    libgit2::{InStore, ToGit},
    store::Store,
};

/// Up to this many deleted files, comparing each with every added one is quick.
const FEW: usize = 100;
/// How many of a file's first lines are clues, and the size past which none is read.
const CLUE_LINES: usize = 100;
const CLUE_BYTES: usize = 1 << 20;

/// A deleted or an added file, with its place in the list of changes.
#[derive(Clone, Copy)]
struct Candidate {
    place: usize,
    entry: Entry,
}

/// The deleted and the added files that are alike, by their places in the list.
pub fn renames(store: &Store, files: &[FileChange]) -> Result<Vec<(usize, usize)>> {
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for (place, file) in files.iter().enumerate() {
        match (file.old, file.new) {
            (Some(entry), None) => deleted.push(Candidate { place, entry }),
            (None, Some(entry)) => added.push(Candidate { place, entry }),
            _ => {}
        }
    }
    let (mut found, mut paired) = (Vec::new(), HashSet::new());
    if deleted.len() > FEW && !added.is_empty() {
        for [old, new] in likely_pairs(store, files, [&deleted, &added])? {
            let is_free = !paired.contains(&old.place) && !paired.contains(&new.place);
            if is_free && (old.entry == new.entry || !alike(store, &[old], &[new])?.is_empty()) {
                found.push((old.place, new.place));
                paired.extend([old.place, new.place]);
            }
        }
    }
    for side in [&mut deleted, &mut added] {
        side.retain(|file| !paired.contains(&file.place));
    }
    found.extend(alike(store, &deleted, &added)?);
    Ok(found)
}

/// The pairs that share a clue which no other file has, the likeliest first. A clue is the whole
/// content, a line, or an end of the path without its extension.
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
        for (index, file) in candidates.iter().enumerate() {
            for clue in clues(store, &hasher, &files[file.place].path, file.entry)? {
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
        (old.entry.id != new.entry.id, Reverse(*count), old.place, new.place)
    });
    Ok(pairs.into_iter().map(|(pair, _)| pair).collect())
}

fn clues(store: &Store, hasher: &RandomState, path: &str, entry: Entry) -> Result<HashSet<u64>> {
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
    Ok(clues)
}

/// The renames that libgit2 finds among these files.
fn alike(store: &Store, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    if deleted.is_empty() || added.is_empty() {
        return Ok(Vec::new());
    }
    let index = |files: &[Candidate]| -> Result<Index> {
        let mut index = Index::new().in_store()?;
        files.iter().try_for_each(|file| index.add(&named_by(file.place, file.entry))).in_store()?;
        Ok(index)
    };
    let mut diff = store.git.diff_index_to_index(&index(deleted)?, &index(added)?, None).in_store()?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true))).in_store()?;
    let place = |file: git2::DiffFile| file.path()?.to_str()?.parse::<usize>().ok();
    let renames = diff.deltas().filter(|delta| delta.status() == Delta::Renamed);
    Ok(renames.filter_map(|it| place(it.old_file()).zip(place(it.new_file()))).collect())
}

/// An index refuses some paths that a tree can hold, so a file goes by its place in the list.
fn named_by(place: usize, Entry { id, mode }: Entry) -> IndexEntry {
    IndexEntry {
        path: format!("{place:010}").into_bytes(),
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
