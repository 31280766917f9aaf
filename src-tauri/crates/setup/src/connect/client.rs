//! What is particular to each agent client: its files, and what goes into them.

use std::path::PathBuf;

use countersign_model::Result;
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
}

/// How a client is told to refuse `git push` and `gh pr create`.
pub(super) enum Denial {
    /// A rules file that only Countersign writes.
    Rules(&'static str),
    /// Entries of `permissions.deny` in the client's settings.
    Permissions(&'static [&'static str]),
}

const CODEX_RULES: &str = r#"prefix_rule(pattern = ["git", "push"], decision = "forbidden", justification = "Use Countersign's publish_changes tool.")
prefix_rule(pattern = ["gh", "pr", "create"], decision = "forbidden", justification = "Use Countersign's publish_changes tool.")
"#;

const GEMINI_RULES: &str = r#"[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git push", "gh pr create"]
decision = "deny"
priority = 900
"#;

impl Client {
    /// Returns the display name, which is also the agent's name on cards.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini",
        }
    }

    /// Whether the client is an editor. An editor may start its user-wide servers anywhere, so it has to name
    /// the open folder.
    pub(super) fn is_editor(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    /// Returns the client's configuration folder.
    pub(super) fn folder(self) -> Result<PathBuf> {
        let home = user_home()?;
        Ok(match self {
            Self::Codex => path_from_env("CODEX_HOME").unwrap_or(home.join(".codex")),
            Self::Claude => path_from_env("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            Self::Cursor => home.join(".cursor"),
            Self::Vscode => dirs::config_dir().unwrap_or(home).join("Code/User"),
            Self::Gemini => path_from_env("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
        })
    }

    /// Returns the file that lists the client's MCP servers, for every project of this user.
    pub(super) fn servers_file(self) -> Result<PathBuf> {
        Ok(match self {
            Self::Codex => self.folder()?.join("config.toml"),
            Self::Claude => path_from_env("CLAUDE_CONFIG_DIR").unwrap_or(user_home()?).join(".claude.json"),
            Self::Cursor | Self::Vscode => self.folder()?.join("mcp.json"),
            Self::Gemini => self.folder()?.join("settings.json"),
        })
    }

    /// Returns the name of the instructions file in the client's folder. The editors have none: they read a
    /// repository's own AGENTS.md, which is not ours to change.
    pub(super) fn instructions_file(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some("AGENTS.md"),
            Self::Claude => Some("CLAUDE.md"),
            Self::Gemini => Some("GEMINI.md"),
            Self::Cursor | Self::Vscode => None,
        }
    }

    /// Returns the deny rules and their file in the client's folder. The editors have none: Cursor's rules
    /// match only the program, and VS Code's only prompt.
    pub(super) fn denial(self) -> Option<(&'static str, Denial)> {
        match self {
            Self::Codex => Some(("rules/countersign.rules", Denial::Rules(CODEX_RULES))),
            Self::Gemini => Some(("policies/countersign.toml", Denial::Rules(GEMINI_RULES))),
            Self::Claude => {
                Some(("settings.json", Denial::Permissions(&["Bash(git push *)", "Bash(gh pr create *)"])))
            }
            Self::Cursor | Self::Vscode => None,
        }
    }
}
