//! The app's background threads, which watch the journal and poll the remotes.

use std::{path::Path, thread, time::Duration};

use countersign_journal::{Home, Lock};
use countersign_model::{Error, Result, event::EventKind};
use countersign_owner::{Scheduler, sockets::AppSockets};
use serde::Serialize;
use specta::Type;
use tauri::AppHandle;
use tauri_specta::Event;

use crate::{journal_watcher::JournalWatcher, notification, root, tray};

const RETRY_DELAY: Duration = Duration::from_secs(5);

/// The journal has new events, so anything that the window shows may be out of date.
#[derive(Clone, Serialize, Type, Event)]
pub struct Changed;

/// Starts the threads that hold the app lock, run the scheduler, refresh the UI and show notifications.
pub fn start(app: &AppHandle) {
    let root = root(app);
    // This comes before any work, whose events would otherwise count as already announced. If the journal
    // fails to open, the window reports it.
    if let Err(error) = Home::open(&root).inspect(record_settings).and_then(|home| notification::begin(&home))
    {
        tracing::warn!(%error, "notifications did not begin");
    }
    spawn_with_retry(&root, |home| {
        let _lock = Lock::App.acquire(home)?;
        loop {
            thread::park();
        }
    });
    spawn_with_retry(&root, |home| {
        let watcher = JournalWatcher::of(home)?;
        let mut scheduler = Scheduler::new(home);
        loop {
            record_settings(home);
            let seen = home.journal.last_seq()?;
            // Keep the scheduler after an error, since it knows which jobs are still running.
            let pause = scheduler.tick().inspect_err(Error::log).unwrap_or(RETRY_DELAY);
            watcher.wait(seen, pause)?;
        }
    });
    for work in [refresh_on_change, notification::announce] {
        let app = app.clone();
        spawn_with_retry(&root, move |home| work(&app, home));
    }
}

/// Records any edit of `settings.json` in the journal. An unreadable file is reported on the Settings page.
fn record_settings(home: &Home) {
    if let Err(error) = countersign_owner::read_settings(home) {
        tracing::debug!(%error, "the settings were not recorded");
    }
}

/// Runs `work` on its own thread, and restarts it whenever it fails. The failure may be transient, such as a
/// full disk.
fn spawn_with_retry(root: &Path, work: impl Fn(&Home) -> Result<()> + Send + 'static) {
    let root = root.to_owned();
    thread::spawn(move || {
        while let Err(error) = Home::open(&root).and_then(|home| work(&home)) {
            error.log();
            thread::sleep(RETRY_DELAY);
        }
    });
}

/// Brings the sockets, the window and the tray up to date each time the journal changes.
fn refresh_on_change(app: &AppHandle, home: &Home) -> Result<()> {
    let watcher = JournalWatcher::of(home)?;
    let mut shown = None;
    let mut sockets = AppSockets::default();
    let mut seen = home.journal.last_seq()?;
    loop {
        for event in home.journal.events_after(seen)? {
            seen = event.seq;
            // The command line may have stored the token.
            if event.kind == EventKind::AccountAdded {
                countersign_owner::forget_tokens();
            }
        }
        sockets.follow(home)?;
        if let Err(error) = Changed.emit(app) {
            tracing::warn!(%error, "a change was not shown");
        }
        // Redraw only on a change, because redrawing closes an open menu.
        let contents = tray::Contents::read(home)?;
        if shown.as_ref() != Some(&contents) {
            tray::show(app, &contents);
            shown = Some(contents);
        }
        watcher.wait(seen, Duration::MAX)?;
    }
}
