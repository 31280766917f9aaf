//! Whether an agent waits for the owner's answer. A waiting process holds a file lock, which the
//! system takes back however that process ends.

use std::fs::File;

use countersign_journal::{Home, Lock};
use countersign_model::{ChangeSetId, Error, Result};

/// Marks the agent as listening until the result is dropped. A failure is only logged, since the agent still
/// gets its answer.
pub fn announce(home: &Home, change_set: ChangeSetId) -> Option<File> {
    // This also creates the probe's file, so that probing writes nothing.
    let listen = || {
        drop(Lock::ListenerProbe.acquire_shared(home)?);
        Lock::Listener(change_set).acquire_shared(home)
    };
    listen().inspect_err(Error::log).ok()
}

pub fn is_listening(home: &Home, change_set: ChangeSetId) -> bool {
    let listener = Lock::Listener(change_set);
    let probe = || -> Result<bool> {
        let _only_probe = Lock::ListenerProbe.acquire(home)?;
        let Some(free) = listener.try_acquire(home)? else { return Ok(true) };
        // A child that another thread is starting has a copy of the file, which would keep the lock.
        free.unlock()?;
        Ok(false)
    };
    listener.exists(home) && probe().unwrap_or(false)
}
