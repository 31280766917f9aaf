//! Waits for the journal's next event, whichever process appends it.

use std::{
    sync::{mpsc, mpsc::Receiver},
    thread,
    time::{Duration, Instant},
};

use countersign_journal::Home;
use countersign_model::Result;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// The delay that lets events in quick succession be handled together.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// How often the journal is polled as a fallback, since a writer can die between its commit and its
/// notification.
const POLL_INTERVAL: Duration = Duration::from_secs(10);

pub struct JournalWatcher<'a> {
    home: &'a Home,
    notifications: Receiver<()>,
    /// The file watcher, or `None` if the system has run out of watches. The journal is then polled after
    /// each debounce.
    _watcher: Option<RecommendedWatcher>,
}

impl<'a> JournalWatcher<'a> {
    pub fn of(home: &'a Home) -> Result<Self> {
        let file = home.journal.notify()?;
        let (sender, notifications) = mpsc::sync_channel(1);
        let watcher = notify::recommended_watcher(move |_: notify::Result<Event>| {
            let _ = sender.try_send(());
        })
        .and_then(|mut watcher| watcher.watch(file, RecursiveMode::NonRecursive).map(|()| watcher))
        .inspect_err(|error| tracing::warn!(%error, "the journal is polled, as it cannot be watched"));
        Ok(Self { home, notifications, _watcher: watcher.ok() })
    }

    /// Returns once the journal has an event after `seen`, or `timeout` has passed.
    pub fn wait(&self, seen: u32, timeout: Duration) -> Result<()> {
        let started = Instant::now();
        thread::sleep(DEBOUNCE);
        while self.home.journal.last_seq()? <= seen && started.elapsed() < timeout {
            let remaining = timeout.saturating_sub(started.elapsed()).min(POLL_INTERVAL);
            if self.notifications.recv_timeout(remaining) == Err(mpsc::RecvTimeoutError::Disconnected) {
                thread::sleep(DEBOUNCE);
            }
        }
        Ok(())
    }
}
