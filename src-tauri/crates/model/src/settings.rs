//! The journal's copy of the settings that affect safety.

use serde::{Deserialize, Serialize};

use crate::{
    event::{EventData, EventKind},
    record::record,
};

/// The settings that affect safety, as the journal last saw them. `settings.json` alone decides what they are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SafetySettings {
    pub terminal_approvals: bool,
    /// Whether notifications are on. They are how the owner hears of what a grant has published.
    pub notifications: bool,
}

impl SafetySettings {
    pub const KEY: &str = "safety";
}

record!(SafetySettings, "settings", "settings", |_settings| -> &'static str { SafetySettings::KEY });

/// The data of a `setting_changed` event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingChange {
    pub setting: SafetySetting,
    pub value: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SafetySetting {
    TerminalApprovals,
    Notifications,
}

impl EventData for SettingChange {
    const KINDS: &[EventKind] = &[EventKind::SettingChanged];
}
