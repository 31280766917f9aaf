//! Removes what a process that died was still working on and what old checks and runs left, and packs stores.

use std::{fs, io, path::Path, thread, time::Duration};

use countersign_core::{Home, RepositoryId, Result, os};

use crate::{Pace, checks, runs, store};

/// Far longer than any git command may run, so nothing this old is in use.
pub const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

const LOGS_KEPT: Duration = ABANDONED_AFTER.saturating_mul(30);

/// Folders of a store, and how the names of unfinished files in them begin.
const IN_A_STORE: [(&str, &str); 5] = [
    ("", ".tmp"),
    ("", "packed-refs."),
    ("refs/fetching", ""),
    ("objects", "tmp_"),
    ("objects/pack", "tmp_"),
];

pub fn sweep(home: &Home, repository: RepositoryId) {
    let store = home.store_path(repository);
    let places = IN_A_STORE.map(|(folder, prefix)| (store.join(folder), prefix, ABANDONED_AFTER));
    let shared = [
        (home.root().join("scratch"), "", ABANDONED_AFTER),
        (checks::log_folder(home), "", LOGS_KEPT),
        (runs::folder(home), "", LOGS_KEPT),
    ];
    for (folder, prefix, age) in places.into_iter().chain(shared) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)) {
            if let Err(error) = remove_if_older(&entry.path(), age) {
                tracing::debug!(%error, "a leftover stays until the next sweep");
            }
        }
    }
}

/// Deletes expired work from the store, and packs it. It can take minutes, which the app does not wait for.
pub fn pack(home: &Home, repository: RepositoryId, pace: Pace) -> Result<()> {
    let Some(lock) = home.try_lock(&store::pack_lock_name(repository))? else { return Ok(()) };
    let root = home.root().to_owned();
    let pack = move || {
        if let Err(why) = Home::open(&root).and_then(|home| store::maintain(&home, repository)) {
            tracing::warn!(%why, "a store was not packed");
        }
        drop(lock);
    };
    match pace {
        Pace::Now => pack(),
        Pace::Due => drop(thread::spawn(pack)),
    }
    Ok(())
}

pub fn remove_if_older(path: &Path, age: Duration) -> io::Result<()> {
    let found = fs::symlink_metadata(path)?;
    if found.modified()?.elapsed().unwrap_or_default() < age {
        return Ok(());
    }
    if found.is_dir() { os::remove_tree(path) } else { fs::remove_file(path) }
}
