//! How a run starts each client: its command, and the settings of its own sandbox.
//!
//! A client needs its login and the network, but the commands that its model runs must not have both. So the
//! client's own sandbox stays on inside ours, and hides the login from them. Only an implementer's commands
//! get the network, to install what the tests need. On macOS, sandboxes cannot be nested.

use std::{env, fs, path::Path};

use countersign_model::{Code, Result, run::Role};
use countersign_sandbox::Toolchains;
use countersign_system::os;
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;

use crate::confine::{AgentClient, login, login::ClientLogin};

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

/// Fails if the client could not execute commands, since it would still exit with success.
pub fn ensure_can_start(client: AgentClient, toolchains: &Toolchains) -> Result<()> {
    let has_socat =
        || env::split_paths(&toolchains.search_path()).any(|folder| folder.join("socat").is_file());
    if client == AgentClient::Claude && SANDBOXES_NEST && !has_socat() {
        return Err(Code::NoSandbox
            .because("Claude Code needs socat to run commands, and it is not installed.")
            .hint("Install socat, and start the run again."));
    }
    Ok(())
}

/// Writes the client's login and settings into a run's empty home.
pub fn set_up(
    client: AgentClient,
    toolchains: &Toolchains,
    home: &Path,
    role: Role,
    login: &mut ClientLogin,
) -> Result<()> {
    client.lend_login(toolchains, home, login)?;
    let writes = role == Role::Implementer;
    let owners = |file: &str| client.owners_file(toolchains, file);
    let mut copy = |file: &str, fields: &[&str]| login.lend(&owners(file), &home.join(file), fields, &[]);
    match client {
        AgentClient::Codex => {
            fs::create_dir_all(home.join(".codex"))?;
            Ok(fs::write(home.join(".codex/config.toml"), codex_config(writes))?)
        }
        AgentClient::Claude => {
            copy(".claude.json", &["primaryApiKey", "oauthAccount"])?;
            let settings = login::read_fields(&owners(".claude/settings.json"), &["apiKeyHelper", "env"])?;
            login::write(&home.join(".claude/settings.json"), &claude_settings(toolchains, settings, writes))
        }
        AgentClient::Gemini => copy(".gemini/settings.json", &["security"]),
        AgentClient::Opencode => Ok(()),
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
        toolchains.variables(|name| AgentClient::Claude.owns_variable(name)).map(|(name, _)| name).collect();
    if let Some(Value::Object(env)) = settings.get_mut("env") {
        env.retain(|name, _| AgentClient::Claude.owns_variable(name));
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
