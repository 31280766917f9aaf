//! File locks between processes. The operating system releases a lock however its holder exits.

use std::{
    fs::{File, TryLockError},
    path::PathBuf,
    thread,
    time::Duration,
};

use countersign_model::{
    ChangeSetId, CheckoutId, RepositoryId, Result, SocketId, TaskId, digest, repository::Destination,
    run::RunQueue,
};
use countersign_system::home_folder::{HomeFolder, unwritable};

const SLOT_POLL_INTERVAL: Duration = Duration::from_millis(200);
const PROBE_RETRIES: usize = 5;
const PROBE_PAUSE: Duration = Duration::from_millis(20);

/// A named lock in the Countersign home.
#[derive(Clone, Debug)]
pub enum Lock<'a> {
    /// The app holds this for as long as it runs.
    App,
    /// The app holds this while its window is open.
    Window,
    Migration,
    /// Held while linking or unlinking a repository.
    Link,
    Sample,
    /// Held by the process that listens on a socket.
    Socket(SocketId),
    /// Held by the sandbox that uses a checkout's private folder of this number.
    Sandbox(CheckoutId, usize),
    /// Held from reading or writing `settings.json` until its event is journaled, so that it has the right actor.
    Settings,
    Compose(RepositoryId),
    /// Held while making a version for the owner. Two signers at once would ask for the passphrase twice.
    Revise(RepositoryId),
    /// Held while packing, pruning, rebuilding or removing a store.
    Pack(RepositoryId),
    Checks(RepositoryId),
    /// Held while reading a repository's pull requests.
    Follow(RepositoryId),
    /// Held from the recheck until the pull request is opened. It is keyed by the destination, which two
    /// clones can share.
    Publish(&'a Destination),
    Deliver(TaskId),
    /// Held while advancing a task's workflow.
    Task(TaskId),
    Runs(RunQueue),
    /// Shared by the agents that wait for an answer on a change set.
    Listener(ChangeSetId),
    /// Held while probing for a listener, since two concurrent probes would mistake each other for one.
    ListenerProbe,
    /// Held by the one hook that waits for a session's feedback. It takes the session's key.
    SessionWaiter(&'a str),
    /// Held by a client that Countersign has started for a session.
    SessionResumed(&'a str),
    CheckSlot(usize),
    RunSlot(usize),
}

impl Lock<'_> {
    fn path(&self, home: &HomeFolder) -> PathBuf {
        home.locks().join(match self {
            Self::App => "app".to_owned(),
            Self::Window => "window".to_owned(),
            Self::Migration => "migration".to_owned(),
            Self::Link => "link".to_owned(),
            Self::Sample => "sample".to_owned(),
            Self::Socket(id) => format!("socket-{id}"),
            Self::Sandbox(id, number) => format!("sandbox-{id}-{number}"),
            Self::Settings => "settings".to_owned(),
            Self::Compose(id) => format!("compose-{id}"),
            Self::Revise(id) => format!("revise-{id}"),
            Self::Pack(id) => format!("pack-{id}"),
            Self::Checks(id) => format!("checks-{id}"),
            Self::Follow(id) => format!("follow-{id}"),
            Self::Publish(destination) => format!("publish-{:.32}", digest(destination.pin())),
            Self::Deliver(id) => format!("deliver-{id}"),
            Self::Task(id) => format!("task-{id}"),
            Self::Runs(RunQueue::ChangeSet(id)) => format!("runs-{id}"),
            Self::Runs(RunQueue::Task(id)) => format!("runs-{id}"),
            Self::Listener(id) => format!("listening-{id}"),
            Self::ListenerProbe => "listening".to_owned(),
            Self::SessionWaiter(key) => format!("session-{:.32}", digest(key)),
            Self::SessionResumed(key) => format!("resumed-{:.32}", digest(key)),
            Self::CheckSlot(number) => format!("check-slot-{number}"),
            Self::RunSlot(number) => format!("run-slot-{number}"),
        })
    }

    fn open(&self, home: &HomeFolder) -> Result<File> {
        File::options().read(true).append(true).create(true).open(self.path(home)).map_err(unwritable)
    }

    /// Waits for the lock. It lasts until every copy of the file is closed.
    pub fn acquire(&self, home: &HomeFolder) -> Result<File> {
        let file = self.open(home)?;
        if file.try_lock().is_err() {
            tracing::info!(lock = ?self.path(home).file_name().unwrap_or_default(), "waiting for a lock");
            file.lock()?;
        }
        Ok(file)
    }

    /// Like [`Self::acquire`], for a lock that many hold at once.
    pub fn acquire_shared(&self, home: &HomeFolder) -> Result<File> {
        let file = self.open(home)?;
        file.lock_shared()?;
        Ok(file)
    }

    /// Takes the lock only if nobody holds it.
    pub fn try_acquire(&self, home: &HomeFolder) -> Result<Option<File>> {
        let file = self.open(home)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Like [`Self::try_acquire`], but outlasts another process's [`Self::is_held`].
    pub fn try_acquire_past_probes(&self, home: &HomeFolder) -> Result<Option<File>> {
        for _ in 0..PROBE_RETRIES {
            if let Some(file) = self.try_acquire(home)? {
                return Ok(Some(file));
            }
            thread::sleep(PROBE_PAUSE);
        }
        Ok(None)
    }

    /// Waits for any one of `count` numbered locks.
    pub fn acquire_any(slot: fn(usize) -> Self, count: usize, home: &HomeFolder) -> Result<File> {
        loop {
            for number in 0..count {
                if let Some(file) = slot(number).try_acquire(home)? {
                    return Ok(file);
                }
            }
            thread::sleep(SLOT_POLL_INTERVAL);
        }
    }

    /// Whether the lock has ever been taken. Unlike [`Self::try_acquire`], this creates no file.
    pub fn exists(&self, home: &HomeFolder) -> bool {
        self.path(home).exists()
    }

    /// Whether a process holds the lock exclusively. This creates no file.
    pub fn is_held(&self, home: &HomeFolder) -> bool {
        File::open(self.path(home))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}
