//! Whether an agent waits for the owner's answer. A waiting process holds a file lock, which the
//! system takes back however that process ends.

use std::fs::File;

use crate::{ChangeSetId, Home, Result};

/// Held while asking: two who ask at once would take each other for a listener.
const ASKING: &str = "listening";

fn lock_name(change_set: ChangeSetId) -> String {
    format!("listening-{change_set}")
}

/// The agent listens until this is dropped. One that cannot say so still gets its answer.
pub fn announce(home: &Home, change_set: ChangeSetId) -> Option<File> {
    // This also makes the askers' file, so that asking writes nothing.
    home.shared_lock(ASKING)
        .map(drop)
        .and_then(|()| home.shared_lock(&lock_name(change_set)))
        .inspect_err(|error| tracing::warn!(%error, "listening unseen"))
        .ok()
}

pub fn is_listening(home: &Home, change_set: ChangeSetId) -> bool {
    let probe = || -> Result<bool> {
        let _only_asker = home.lock(ASKING)?;
        let Some(free) = home.try_lock(&lock_name(change_set))? else { return Ok(true) };
        // A child that another thread is starting has a copy of the file, which would keep the lock.
        free.unlock()?;
        Ok(false)
    };
    home.has_lock_file(&lock_name(change_set)) && probe().unwrap_or(false)
}
