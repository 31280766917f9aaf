//! The agent clients that Countersign can start, and where each keeps its login.

use std::path::{Path, PathBuf};

use countersign_model::Result;
use countersign_sandbox::Toolchains;

use super::{login, login::ClientLogin};

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum AgentClient {
    Codex,
    Claude,
    Gemini,
    Opencode,
}

impl AgentClient {
    pub(crate) const WITH_OWN_MODELS: [Self; 3] = [Self::Codex, Self::Claude, Self::Gemini];

    /// Returns the clients that a command starts, recognised by program name or npm package.
    pub fn named_in(command: &str) -> Vec<Self> {
        let words = command.split(|c: char| c.is_whitespace() || "\"'();|&".contains(c));
        let names: Vec<_> = words.filter_map(|word| word.rsplit('/').next()?.split('@').next()).collect();
        let all = Self::WITH_OWN_MODELS.into_iter().chain([Self::Opencode]);
        all.filter(|client| client.programs().iter().any(|program| names.contains(program))).collect()
    }

    fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["codex"],
            Self::Claude => &["claude", "claude-code"],
            Self::Gemini => &["gemini", "gemini-cli"],
            Self::Opencode => &["opencode", "opencode-ai"],
        }
    }

    /// Whether an environment variable holds the client's model or key.
    pub(crate) fn owns_variable(self, variable: &str) -> bool {
        let prefixes: &[&str] = match self {
            Self::Codex => &["OPENAI_", "CODEX_"],
            Self::Claude => &["ANTHROPIC_", "CLAUDE_"],
            Self::Gemini => &["GEMINI_", "GOOGLE_GEMINI_"],
            Self::Opencode => &["OPENCODE_", "OPENROUTER_", "ANTHROPIC_", "OPENAI_", "GEMINI_"],
        };
        prefixes.iter().any(|prefix| variable.starts_with(prefix))
    }

    /// The variable that moves the client's folder. In a sandbox, that folder is at its default path.
    pub(crate) fn home_variable(self) -> &'static str {
        match self {
            Self::Codex => "CODEX_HOME",
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Gemini => "GEMINI_CLI_HOME",
            Self::Opencode => "OPENCODE_CONFIG_DIR",
        }
    }

    /// Returns where the owner has a file that is by default at `file` below their home.
    pub(crate) fn owners_file(self, toolchains: &Toolchains, file: &str) -> PathBuf {
        let moved: &[(&str, &str)] = match self {
            Self::Codex => &[("CODEX_HOME", ".codex/")],
            Self::Claude => &[("CLAUDE_CONFIG_DIR", ".claude/"), ("CLAUDE_CONFIG_DIR", "")],
            Self::Gemini => &[("GEMINI_CLI_HOME", "")],
            Self::Opencode => &[("XDG_CONFIG_HOME", ".config/"), ("XDG_DATA_HOME", ".local/share/")],
        };
        let elsewhere = moved.iter().find_map(|(variable, usual)| {
            Some(Path::new(toolchains.variable(variable)?).join(file.strip_prefix(usual)?))
        });
        elsewhere.unwrap_or_else(|| toolchains.user_home.join(file))
    }

    /// Returns the file that holds the client's login, below the home.
    pub(crate) fn login_file(self) -> &'static str {
        match self {
            Self::Codex => ".codex/auth.json",
            Self::Claude => ".claude/.credentials.json",
            Self::Gemini => ".gemini/oauth_creds.json",
            Self::Opencode => ".local/share/opencode/auth.json",
        }
    }

    /// Copies the owner's login into a sandbox's home.
    pub(crate) fn lend_login(
        self,
        toolchains: &Toolchains,
        home: &Path,
        login: &mut ClientLogin,
    ) -> Result<()> {
        let original = self.owners_file(toolchains, self.login_file());
        let mut lend = |fixed: &[&str], renewed: &[&str]| {
            login.lend(&original, &home.join(self.login_file()), fixed, renewed)
        };
        match self {
            Self::Codex => lend(&["auth_mode", "OPENAI_API_KEY"], &["tokens", "last_refresh"]),
            Self::Claude => lend(&[], &["claudeAiOauth"]),
            Self::Gemini => lend(
                &["access_token", "refresh_token", "id_token", "token_type", "scope", "expiry_date"],
                &[],
            ),
            Self::Opencode => {
                let providers = login::read(&original)?;
                let (renewed, fixed): (Vec<_>, Vec<_>) = providers
                    .keys()
                    .map(String::as_str)
                    .partition(|name| providers[*name]["type"] == "oauth");
                lend(&fixed, &renewed)
            }
        }
    }
}
