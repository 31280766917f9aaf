//! The agent clients, and where each keeps its files.

use std::path::{Path, PathBuf};

use countersign_model::{Result, session::SessionClient};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{path_from_env, user_home};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    Type,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Client {
    Codex,
    Claude,
    Cursor,
    Vscode,
    Gemini,
    Opencode,
    Copilot,
}

/// Where a client keeps its configuration for every project of one user.
pub(super) struct Places {
    pub folder: PathBuf,
    /// The file that lists the MCP servers.
    pub servers_file: PathBuf,
}

impl Client {
    /// Returns the display name, which is also the agent's name on cards.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini",
            Self::Opencode => "OpenCode",
            Self::Copilot => "Copilot",
        }
    }

    /// Returns the client as its sessions name it, if its hooks report them.
    pub fn with_sessions(self) -> Option<SessionClient> {
        match self {
            Self::Codex => Some(SessionClient::Codex),
            Self::Claude => Some(SessionClient::Claude),
            Self::Gemini => Some(SessionClient::Gemini),
            Self::Cursor | Self::Vscode | Self::Opencode | Self::Copilot => None,
        }
    }

    /// Whether the client is an editor. An editor may start its user-wide servers anywhere, so it has to name
    /// the open folder.
    pub(super) fn is_editor(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    /// Returns this user's places, as the environment moves them.
    pub(super) fn places(self) -> Result<Places> {
        Ok(self.places_in(&user_home()?, path_from_env))
    }

    pub(super) fn places_in(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> Places {
        let moved = |name: &str, default: &str| variable(name).unwrap_or_else(|| home.join(default));
        let folder = match self {
            Self::Codex => moved("CODEX_HOME", ".codex"),
            Self::Claude => moved("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Cursor => home.join(".cursor"),
            Self::Vscode if cfg!(target_os = "macos") => home.join("Library/Application Support/Code/User"),
            Self::Vscode => moved("XDG_CONFIG_HOME", ".config").join("Code/User"),
            Self::Gemini => moved("GEMINI_CLI_HOME", "").join(".gemini"),
            Self::Opencode => moved("XDG_CONFIG_HOME", ".config").join("opencode"),
            Self::Copilot => moved("COPILOT_HOME", ".copilot"),
        };
        let servers_file = match self {
            Self::Codex => folder.join("config.toml"),
            Self::Claude => moved("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            Self::Cursor | Self::Vscode => folder.join("mcp.json"),
            Self::Gemini => folder.join("settings.json"),
            // OpenCode reads either name.
            Self::Opencode => ["opencode.json", "opencode.jsonc"]
                .into_iter()
                .map(|name| folder.join(name))
                .find(|file| file.exists())
                .unwrap_or_else(|| folder.join("opencode.json")),
            Self::Copilot => folder.join("mcp-config.json"),
        };
        Places { folder, servers_file }
    }

    /// Returns the name of the instructions file in the client's folder. The editors have none: they read a
    /// repository's own AGENTS.md, which is not ours to change.
    pub(super) fn instructions_file(self) -> Option<&'static str> {
        match self {
            Self::Codex | Self::Opencode => Some("AGENTS.md"),
            Self::Claude => Some("CLAUDE.md"),
            Self::Gemini => Some("GEMINI.md"),
            Self::Copilot => Some("copilot-instructions.md"),
            Self::Cursor | Self::Vscode => None,
        }
    }

    /// Returns what the client still asks of the owner once it is connected.
    pub(super) fn first_start(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some(
                "Codex asks you once to trust the hooks, or lists them in /hooks. Feedback cannot wake it until you do.",
            ),
            Self::Gemini => Some("Gemini starts the server only in folders that you have trusted."),
            Self::Copilot => Some(
                "Copilot asks before it calls a tool, unless you start it with --allow-tool countersign.",
            ),
            Self::Claude | Self::Cursor | Self::Vscode | Self::Opencode => None,
        }
    }

    /// Whether the client can be told to refuse a push. Cursor's rules match only the program, and VS Code's
    /// only prompt.
    pub(super) fn can_deny_push(self) -> bool {
        !self.is_editor()
    }
}
