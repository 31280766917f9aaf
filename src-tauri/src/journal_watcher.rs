//! Waiting for the journal's next event, whichever process appends it.

use std::{
    sync::{mpsc, mpsc::Receiver},
    thread,
    time::{Duration, Instant},
};

use countersign_journal::Home;
use countersign_model::Result;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Events that follow each other closely are dealt with together.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// A writer can die between its commit and its notification.
const POLL_INTERVAL: Duration = Duration::from_secs(10);

pub struct JournalWatcher<'a> {
    home: &'a Home,
    notifications: Receiver<()>,
    /// A system can run out of watches. Waiting then ends after each debounce.
    _watcher: Option<RecommendedWatcher>,
}

impl<'a> JournalWatcher<'a> {
    pub fn of(home: &'a Home) -> Result<Self> {
        let (file, (sender, notifications)) = (home.journal.notify()?, mpsc::sync_channel(1));
        let watcher = notify::recommended_watcher(move |_: notify::Result<Event>| {
            let _ = sender.try_send(());
        })
        .and_then(|mut watcher| watcher.watch(file, RecursiveMode::NonRecursive).map(|()| watcher))
        .inspect_err(|error| tracing::warn!(%error, "the journal is polled, as it cannot be watched"));
        Ok(Self { home, notifications, _watcher: watcher.ok() })
    }

    /// Returns once the journal has an event after `seen`, or `at_most` has passed.
    pub fn wait(&self, seen: u32, at_most: Duration) -> Result<()> {
        let began = Instant::now();
        thread::sleep(DEBOUNCE);
        while self.home.journal.last_seq()? <= seen && began.elapsed() < at_most {
            let left = at_most.saturating_sub(began.elapsed()).min(POLL_INTERVAL);
            if self.notifications.recv_timeout(left) == Err(mpsc::RecvTimeoutError::Disconnected) {
                thread::sleep(DEBOUNCE);
            }
        }
        Ok(())
    }
}
