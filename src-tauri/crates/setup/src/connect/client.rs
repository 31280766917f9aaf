//! What is particular to each agent client: its files, and what goes into them.

use std::path::PathBuf;

use countersign_model::Result;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{folder_in, user_home};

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
    /// A file of rules that is Countersign's alone.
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
    /// Also the agent's name on cards.
    pub fn name(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini",
        }
    }

    /// An editor may start its user-wide servers anywhere, so it has to name the open folder.
    pub(super) fn is_editor(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    pub(super) fn folder(self) -> Result<PathBuf> {
        let home = user_home()?;
        Ok(match self {
            Self::Codex => folder_in("CODEX_HOME").unwrap_or(home.join(".codex")),
            Self::Claude => folder_in("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            Self::Cursor => home.join(".cursor"),
            Self::Vscode => dirs::config_dir().unwrap_or(home).join("Code/User"),
            Self::Gemini => folder_in("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
        })
    }

    /// Where its MCP servers are listed, for every project of this user.
    pub(super) fn servers_file(self) -> Result<PathBuf> {
        Ok(match self {
            Self::Codex => self.folder()?.join("config.toml"),
            Self::Claude => folder_in("CLAUDE_CONFIG_DIR").unwrap_or(user_home()?).join(".claude.json"),
            Self::Cursor | Self::Vscode => self.folder()?.join("mcp.json"),
            Self::Gemini => self.folder()?.join("settings.json"),
        })
    }

    /// In its folder. The editors read a repository's own AGENTS.md, which is not ours to change.
    pub(super) fn instructions_file(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some("AGENTS.md"),
            Self::Claude => Some("CLAUDE.md"),
            Self::Gemini => Some("GEMINI.md"),
            Self::Cursor | Self::Vscode => None,
        }
    }

    /// With its file, in its folder. Cursor's rules go by the program alone, and VS Code's only ask.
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
