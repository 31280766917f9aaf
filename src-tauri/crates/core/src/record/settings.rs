use serde::{Deserialize, Serialize};

use super::record;
use crate::settings::Settings;

/// The settings that affect safety, as the journal last saw them. `settings.json` alone decides what they are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SafetySettings {
    pub terminal_approvals: bool,
    /// They are how the owner hears of what a grant has published.
    pub notifications: bool,
}

impl SafetySettings {
    pub const KEY: &str = "safety";
}

impl From<&Settings> for SafetySettings {
    fn from(settings: &Settings) -> Self {
        Self { terminal_approvals: settings.terminal_approvals, notifications: settings.notifications }
    }
}

record!(SafetySettings, "settings", "settings", |_settings| -> &'static str { SafetySettings::KEY });
