//! The agent clients that Countersign knows: their commands, their logins and their own sandboxes.
//!
//! A client needs its login and the network, but the commands that its model runs must not have both. So the
//! client's own sandbox stays on inside ours, and hides the login from them. Only an implementer's commands
//! get the network, to install what the tests need. On macOS, sandboxes cannot be nested.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use countersign_model::{Code, Result, run::Role};
use countersign_sandbox::Toolchains;
use countersign_system::os;
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;

use super::{login, login::ClientLogin};

const SANDBOXES_NEST: bool = cfg!(target_os = "linux");

/// A ready command for a client.
#[derive(Clone, Copy, Debug, Serialize, Type)]
pub struct Preset {
    pub name: &'static str,
    /// As `connect` names it, so that one row of access and one grant serve both.
    pub agent: &'static str,
    pub command: &'static str,
}

const CODEX: &str =
    r#"codex exec --ephemeral --skip-git-repo-check --config "mcp_servers=$COUNTERSIGN_MCP_TOML""#;
const CLAUDE: &str =
    r#"claude -p --no-session-persistence --strict-mcp-config --mcp-config "$COUNTERSIGN_MCP_CONFIG""#;

impl Preset {
    pub const ALL: [Self; 2] = [
        Self { name: "codex", agent: "Codex", command: CODEX },
        Self { name: "claude", agent: "Claude Code", command: CLAUDE },
    ];
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunClient {
    Codex,
    Claude,
    Gemini,
}

impl RunClient {
    const ALL: [Self; 3] = [Self::Codex, Self::Claude, Self::Gemini];

    /// Returns the clients that a command starts, recognised by program name or npm package.
    pub fn named_in(command: &str) -> Vec<Self> {
        let words = command.split(|c: char| c.is_whitespace() || "\"'();|&".contains(c));
        let names: Vec<_> = words.filter_map(|word| word.rsplit('/').next()?.split('@').next()).collect();
        Self::ALL
            .into_iter()
            .filter(|client| client.programs().iter().any(|program| names.contains(program)))
            .collect()
    }

    fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["codex"],
            Self::Claude => &["claude", "claude-code"],
            Self::Gemini => &["gemini", "gemini-cli"],
        }
    }

    /// The prefixes of the environment variables that hold the client's model and key.
    fn variable_prefixes(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["OPENAI_", "CODEX_"],
            Self::Claude => &["ANTHROPIC_", "CLAUDE_"],
            Self::Gemini => &["GEMINI_"],
        }
    }

    /// The variable that overrides the client's folder. In a run, that folder is at its default path.
    fn home_variable(self) -> &'static str {
        match self {
            Self::Codex => "CODEX_HOME",
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Gemini => "GEMINI_CLI_HOME",
        }
    }

    fn owns_variable(self, variable: &str) -> bool {
        self.variable_prefixes().iter().any(|prefix| variable.starts_with(prefix))
    }

    /// Returns the owner's environment variables for these clients. A command that names no client gets those
    /// of all, since it may start any.
    pub fn variables(named: &[Self], toolchains: &Toolchains) -> Vec<(String, OsString)> {
        let wanted = |name: &str| match named {
            [] => Self::ALL.iter().any(|client| client.owns_variable(name)),
            named => named.iter().any(|client| client.owns_variable(name) && name != client.home_variable()),
        };
        toolchains.variables(wanted).collect()
    }

    /// Fails if the client could not execute commands, since it would still exit with success.
    pub fn ensure_can_start(self, toolchains: &Toolchains) -> Result<()> {
        let has_socat =
            || env::split_paths(&toolchains.search_path()).any(|folder| folder.join("socat").is_file());
        if self == Self::Claude && SANDBOXES_NEST && !has_socat() {
            return Err(Code::NoSandbox
                .because("Claude Code needs socat to run commands, and it is not installed.")
                .hint("Install socat, and start the run again."));
        }
        Ok(())
    }

    /// Writes the client's login and settings into a run's empty home.
    pub fn set_up(
        self,
        toolchains: &Toolchains,
        home: &Path,
        role: Role,
        login: &mut ClientLogin,
    ) -> Result<()> {
        let custom_home = toolchains.variable(self.home_variable()).map(PathBuf::from);
        let config_folder =
            |folder: &str| custom_home.clone().unwrap_or_else(|| toolchains.user_home.join(folder));
        let writes = role == Role::Implementer;
        match self {
            Self::Codex => {
                let fixed = ["auth_mode", "OPENAI_API_KEY"];
                let renewed = ["tokens", "last_refresh"];
                login.lend(
                    &config_folder(".codex").join("auth.json"),
                    &home.join(".codex/auth.json"),
                    &fixed,
                    &renewed,
                )?;
                fs::create_dir_all(home.join(".codex"))?;
                Ok(fs::write(home.join(".codex/config.toml"), codex_config(writes))?)
            }
            Self::Claude => {
                let credentials = config_folder(".claude").join(".credentials.json");
                login.lend(&credentials, &home.join(".claude/.credentials.json"), &[], &["claudeAiOauth"])?;
                let account = ["primaryApiKey", "oauthAccount"];
                login.lend(
                    &config_folder("").join(".claude.json"),
                    &home.join(".claude.json"),
                    &account,
                    &[],
                )?;
                let owner_config = login::read_fields(
                    &config_folder(".claude").join("settings.json"),
                    &["apiKeyHelper", "env"],
                )?;
                login::write(
                    &home.join(".claude/settings.json"),
                    &claude_settings(toolchains, owner_config, writes),
                )
            }
            Self::Gemini => {
                let owner_config = config_folder("").join(".gemini");
                let run_config = home.join(".gemini");
                let tokens =
                    ["access_token", "refresh_token", "id_token", "token_type", "scope", "expiry_date"];
                login.lend(
                    &owner_config.join("oauth_creds.json"),
                    &run_config.join("oauth_creds.json"),
                    &tokens,
                    &[],
                )?;
                login.lend(
                    &owner_config.join("settings.json"),
                    &run_config.join("settings.json"),
                    &["security"],
                    &[],
                )
            }
        }
    }
}

fn codex_config(writes: bool) -> String {
    let profile = if SANDBOXES_NEST { "run" } else { ":danger-full-access" };
    let extends = if writes { ":workspace" } else { ":read-only" };
    format!(
        r#"default_permissions = "{profile}"

[features]
apps = false
plugins = false

[shell_environment_policy]
exclude = ["OPENAI_*", "CODEX_*KEY*", "CODEX_*TOKEN*"]

[permissions.run]
extends = "{extends}"
network.enabled = {writes}

[permissions.run.filesystem]
"~/.cache" = "write"
"~/.codex/auth.json" = "deny"
"#
    )
}

/// Builds Claude Code's settings for a run. `settings` holds the owner's `apiKeyHelper` and `env`; only the
/// client's own variables are kept from `env`.
fn claude_settings(toolchains: &Toolchains, mut settings: login::Fields, writes: bool) -> login::Fields {
    let mut variables: Vec<_> =
        toolchains.variables(|name| RunClient::Claude.owns_variable(name)).map(|(name, _)| name).collect();
    if let Some(Value::Object(env)) = settings.get_mut("env") {
        env.retain(|name, _| RunClient::Claude.owns_variable(name));
        variables.extend(env.keys().cloned());
    }
    let hidden: Vec<_> = variables.iter().map(|name| json!({ "name": name, "mode": "deny" })).collect();
    let files =
        ["~/.claude/.credentials.json", "~/.claude/settings.json", "~/.claude.json", "~/.claude/backups"];
    let sandbox = json!({
        "enabled": SANDBOXES_NEST,
        "failIfUnavailable": SANDBOXES_NEST,
        "allowUnsandboxedCommands": false,
        // Root's /proc is partly read-only in our sandbox, and the kernel then mounts no other inside it.
        "enableWeakerNestedSandbox": os::is_root(),
        "autoAllowBashIfSandboxed": true,
        "filesystem": { "allowWrite": ["~/.cache"], "denyRead": files },
        "credentials": { "envVars": hidden },
        "network": { "allowedDomains": if writes { vec!["*"] } else { vec![] } },
    });
    let permissions = json!({ "defaultMode": "acceptEdits", "allow": ["mcp__countersign", "Bash"] });
    settings.extend([("sandbox".into(), sandbox), ("permissions".into(), permissions)]);
    settings.insert("disableAllHooks".into(), true.into());
    settings
}
