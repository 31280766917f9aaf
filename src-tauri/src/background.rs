//! What the app does while nobody clicks: follow the journal, and keep up with the remotes.

use std::{path::Path, thread, time::Duration};

use countersign_journal::{Home, Lock};
use countersign_model::{Error, Result};
use countersign_owner::Scheduler;
use serde::Serialize;
use specta::Type;
use tauri::AppHandle;
use tauri_specta::Event;

use crate::{journal_watcher::JournalWatcher, notification, root, tray};

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

/// The journal has new events, so anything that the window shows may be out of date.
#[derive(Clone, Serialize, Type, Event)]
pub struct Changed;

pub fn start(app: &AppHandle) {
    let root = root(app);
    // Before any work, whose outcome would otherwise count as old. A journal's failure shows in the window.
    if let Err(error) = Home::open(&root).inspect(record_settings).and_then(|home| notification::begin(&home))
    {
        tracing::warn!(%error, "notifications did not begin");
    }
    keep_running(&root, |home| {
        let _held = Lock::App.acquire(home)?;
        loop {
            thread::park();
        }
    });
    keep_running(&root, |home| {
        let watcher = JournalWatcher::of(home)?;
        let mut scheduler = Scheduler::new(home);
        loop {
            record_settings(home);
            let seen = home.journal.last_seq()?;
            // The scheduler stays, since it knows which jobs are still running.
            let pause = scheduler.tick().inspect_err(Error::log).unwrap_or(PAUSE_AFTER_FAILURE);
            watcher.wait(seen, pause)?;
        }
    });
    for work in [follow_journal, notification::announce] {
        let app = app.clone();
        keep_running(&root, move |home| work(&app, home));
    }
}

/// Notices an edit of `settings.json`. A file that cannot be read is reported under Settings.
fn record_settings(home: &Home) {
    if let Err(error) = countersign_owner::read_settings(home) {
        tracing::debug!(%error, "the settings were not recorded");
    }
}

/// Runs `work` on a thread of its own, and again whenever it fails: a full disk may be freed.
fn keep_running(root: &Path, work: impl Fn(&Home) -> Result<()> + Send + 'static) {
    let root = root.to_owned();
    thread::spawn(move || {
        while let Err(error) = Home::open(&root).and_then(|home| work(&home)) {
            error.log();
            thread::sleep(PAUSE_AFTER_FAILURE);
        }
    });
}

fn follow_journal(app: &AppHandle, home: &Home) -> Result<()> {
    let (watcher, mut shown) = (JournalWatcher::of(home)?, None);
    loop {
        let seen = home.journal.last_seq()?;
        if let Err(error) = Changed.emit(app) {
            tracing::warn!(%error, "a change was not shown");
        }
        // Redrawing closes a menu that is open.
        let now = Some(tray::Contents::read(home)?);
        if now != shown {
            now.iter().for_each(|contents| tray::show(app, contents));
            shown = now;
        }
        watcher.wait(seen, Duration::MAX)?;
    }
}
