//! Repository maintenance: removes what dead processes, old checks and old runs left, and packs the store.

use std::{fs, time::Duration};

use countersign_journal::{Home, Lock};
use countersign_model::{RepositoryId, Result};
use countersign_system::{home_folder::ABANDONED_AFTER, os};

use crate::{automation::runs, checks, store};

const LOG_RETENTION: Duration = ABANDONED_AFTER.saturating_mul(30);

/// A store's folders, each with the name prefix of its temporary files.
const STORE_TEMP_FILES: [(&str, &str); 5] = [
    ("", ".tmp"),
    ("", "packed-refs."),
    ("refs/fetching", ""),
    ("objects", "tmp_"),
    ("objects/pack", "tmp_"),
];

fn sweep(home: &Home, repository: RepositoryId) {
    let store = home.store_path(repository);
    let places = STORE_TEMP_FILES.map(|(folder, prefix)| (store.join(folder), prefix, ABANDONED_AFTER));
    let shared = [
        (home.scratch_folder(), "", ABANDONED_AFTER),
        (checks::log_folder(home), "", LOG_RETENTION),
        (runs::folder(home), "", LOG_RETENTION),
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
