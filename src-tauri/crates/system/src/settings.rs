//! The owner's preferences, which the app keeps in `settings.json`.

use std::{io::ErrorKind, path::Path};

use countersign_model::{Code, Result};
use serde::{Deserialize, Serialize};
use specta::Type;

pub const FILE: &str = "settings.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(default)]
pub struct Settings {
    pub theme: Theme,
    /// The zoom level, in percent.
    pub zoom: u32,
    /// Whether the diff shows the old and the new side by side.
    pub split_diff: bool,
    pub wrap_lines: bool,
    /// Whether a card lists its files by folder, and not by risk.
    pub order_by_folder: bool,
    /// The commands that open a file and a terminal. Where one is empty, an installed program is looked for.
    pub editor: String,
    pub terminal: String,
    pub notifications: bool,
    /// Whether `countersign owner …` works.
    pub terminal_approvals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            theme: Theme::System,
            zoom: 100,
            split_diff: false,
            wrap_lines: true,
            order_by_folder: false,
            editor: String::new(),
            terminal: String::new(),
            notifications: true,
            terminal_approvals: false,
        }
    }
}

impl Settings {
    pub fn read(home: &Path) -> Result<Self> {
        let invalid =
            |cause: String| Code::InvalidSettings.because(format!("{FILE} cannot be read: {cause}."));
        match std::fs::read_to_string(home.join(FILE)) {
            Ok(json) => serde_json::from_str(json.trim_start_matches('\u{feff}'))
                .map_err(|error| invalid(error.to_string())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(invalid(error.to_string())),
        }
    }
}
