//! A repository's upkeep: removing what dead processes and old checks and runs left, and packing its store.

use std::{fs, time::Duration};

use countersign_journal::{Home, Lock};
use countersign_model::{RepositoryId, Result};
use countersign_system::{home_folder::ABANDONED_AFTER, os};

use crate::{automation::runs, checks, store};

const LOGS_KEPT: Duration = ABANDONED_AFTER.saturating_mul(30);

/// Folders of a store, and how the names of unfinished files in them begin.
const IN_A_STORE: [(&str, &str); 5] = [
    ("", ".tmp"),
    ("", "packed-refs."),
    ("refs/fetching", ""),
    ("objects", "tmp_"),
    ("objects/pack", "tmp_"),
];

fn sweep(home: &Home, repository: RepositoryId) {
    let store = home.store_path(repository);
    let places = IN_A_STORE.map(|(folder, prefix)| (store.join(folder), prefix, ABANDONED_AFTER));
    let shared = [
        (home.scratch_folder(), "", ABANDONED_AFTER),
        (checks::log_folder(home), "", LOGS_KEPT),
        (runs::folder(home), "", LOGS_KEPT),
    ];
    for (folder, prefix, age) in places.into_iter().chain(shared) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)) {
            if let Err(error) = os::remove_if_older(&entry.path(), age) {
                tracing::debug!(%error, "a leftover stays until the next sweep");
            }
        }
    }
}

/// Sweeps leftovers, deletes expired work from the store, and packs it. It can take minutes.
pub fn run(home: &Home, repository: RepositoryId) -> Result<()> {
    let _lock = Lock::Pack(repository).acquire(home)?;
    sweep(home, repository);
    store::maintain(home, repository)
}
