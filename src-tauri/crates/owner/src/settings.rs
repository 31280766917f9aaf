//! Records each change of a setting that affects safety, whether the app made it or somebody edited the file.

use countersign_core::{
    Home, Result,
    record::{Actor, Event, EventKind, SafetySettings},
    settings::{FILE, Settings},
};
use serde_json::json;

/// Held from reading or writing the file until its event is in the journal, so that each change has the right actor.
const LOCK: &str = "settings";

/// Reads the settings, and first records what has changed in the file.
pub fn read_settings(home: &Home) -> Result<Settings> {
    let _lock = home.lock(LOCK)?;
    record_changes(home, &Actor::Countersign)
}

/// Records what `save` changes in the file as the owner's doing.
pub fn change_settings(home: &Home, save: impl FnOnce() -> Result<()>) -> Result<()> {
    let _lock = home.lock(LOCK)?;
    // A journal that cannot be written must not keep the owner from turning terminal approvals off.
    let earlier_edits = record_changes(home, &Actor::Countersign);
    save()?;
    earlier_edits.and_then(|_| record_changes(home, &Actor::Owner)).map(drop)
}

fn record_changes(home: &Home, actor: &Actor) -> Result<Settings> {
    let settings = Settings::read(home.root())?;
    let new = SafetySettings::from(&settings);
    let old = home.journal.find(&SafetySettings::KEY)?.unwrap_or(SafetySettings::from(&Settings::default()));
    if old == new {
        return Ok(settings);
    }
    let switches = [
        ("terminal_approvals", "terminal approvals", old.terminal_approvals, new.terminal_approvals),
        ("notifications", "notifications", old.notifications, new.notifications),
    ];
    home.journal.write(actor, |journal| {
        for (key, name, _, is_on) in switches.into_iter().filter(|(_, _, was_on, is_on)| was_on != is_on) {
            let state = if is_on { "on" } else { "off" };
            let summary = match actor {
                Actor::Owner => format!("Turned {name} {state}"),
                _ => format!("Found {name} turned {state} in {FILE}"),
            };
            let event = Event::new(EventKind::SettingChanged, summary);
            journal.append(event.with(json!({ "setting": key, "value": is_on })))?.put(&new)?;
        }
        Ok(settings)
    })
}
