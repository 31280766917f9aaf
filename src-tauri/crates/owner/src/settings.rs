//! Records each change of a setting that affects safety, whether the app made it or somebody edited the file.

use countersign_journal::{Home, Lock};
use countersign_model::{
    Result,
    event::{Actor, Event, EventKind},
    settings::{SafetySetting, SafetySettings, SettingChange},
};
use countersign_system::settings::{FILE, Settings};

use crate::journal::OwnerJournal;

/// Reads the settings, and first records what has changed in the file.
pub fn read_settings(home: &Home) -> Result<Settings> {
    let _lock = Lock::Settings.acquire(home)?;
    record_changes(home, &Actor::Countersign)
}

/// Runs `save`, and records what it changes in the file as the owner's action.
pub fn change_settings(home: &Home, save: impl FnOnce() -> Result<()>) -> Result<()> {
    let _lock = Lock::Settings.acquire(home)?;
    // A journal that cannot be written must not keep the owner from turning terminal approvals off.
    let earlier_edits = record_changes(home, &Actor::Countersign);
    save()?;
    earlier_edits.and_then(|_| record_changes(home, &Actor::Owner)).map(drop)
}

fn safety_settings(settings: &Settings) -> SafetySettings {
    SafetySettings { terminal_approvals: settings.terminal_approvals, notifications: settings.notifications }
}

fn record_changes(home: &Home, actor: &Actor) -> Result<Settings> {
    let settings = Settings::read(home.root())?;
    let new = safety_settings(&settings);
    let old = home.journal.find(&SafetySettings::KEY)?.unwrap_or(safety_settings(&Settings::default()));
    if old == new {
        return Ok(settings);
    }
    let switches = [
        (
            SafetySetting::TerminalApprovals,
            "terminal approvals",
            old.terminal_approvals,
            new.terminal_approvals,
        ),
        (SafetySetting::Notifications, "notifications", old.notifications, new.notifications),
    ];
    home.journal.write(actor, |tx| {
        for (setting, name, _, is_on) in switches.into_iter().filter(|(_, _, was_on, is_on)| was_on != is_on)
        {
            let state = if is_on { "on" } else { "off" };
            let summary = match actor {
                Actor::Owner => format!("Turned {name} {state}"),
                _ => format!("Found {name} turned {state} in {FILE}"),
            };
            let event = Event::new(EventKind::SettingChanged, summary);
            tx.append(event.with(SettingChange { setting, value: is_on }))?.put(&new)?;
        }
        Ok(settings)
    })
}
