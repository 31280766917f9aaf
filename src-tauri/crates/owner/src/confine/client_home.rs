//! Gives `countersign sandbox` the owner's settings for a client. They are copied in at each start, and never out.
//!
//! Other MCP servers stay behind, since their settings hold other services' tokens.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use countersign_model::{Code, Result};
use countersign_sandbox::{Mount, MountAccess, Toolchains};
use countersign_system::os;
use serde_json::{Value, json};
use toml_edit::DocumentMut;
use walkdir::WalkDir;

use super::{
    AgentClient, login,
    login::{ClientLogin, Fields},
};

pub struct ClientHome<'a> {
    pub client: AgentClient,
    pub toolchains: &'a Toolchains,
    /// The sandbox's own home folder.
    pub home: &'a Path,
    pub checkout: &'a Path,
}

impl ClientHome<'_> {
    /// Writes the login and the settings, and returns what is mounted beside them.
    pub fn set_up(&self, login: &mut ClientLogin) -> Result<Vec<Mount>> {
        os::clear_way(self.home, Path::new(self.client.login_file()))?;
        self.client.lend_login(self.toolchains, self.home, login)?;
        let (folder, shared): (_, &[&str]) = match self.client {
            AgentClient::Claude => {
                self.set_up_claude()?;
                (
                    ".claude",
                    &[
                        "CLAUDE.md",
                        "agents",
                        "commands",
                        "hooks",
                        "keybindings.json",
                        "output-styles",
                        "plugins",
                        "rules",
                        "skills",
                    ],
                )
            }
            AgentClient::Codex => {
                self.set_up_codex()?;
                (".codex", &["AGENTS.md", "prompts", "skills"])
            }
            AgentClient::Gemini => {
                self.set_up_gemini()?;
                (".gemini", &["GEMINI.md", "commands"])
            }
            AgentClient::Opencode => {
                let [plain, commented] =
                    ["json", "jsonc"].map(|kind| format!(".config/opencode/opencode.{kind}"));
                let mut settings = login::read(&self.owners(&plain))?;
                settings.extend(login::read(&self.owners(&commented))?);
                settings.remove("mcp");
                os::remove_tree(&self.private(&commented)?)?;
                login::write(&self.private(&plain)?, &settings)?;
                (".config/opencode", &["AGENTS.md", "agent", "agents", "command", "commands"])
            }
        };
        let shared = shared.iter().map(|name| (format!("{folder}/{name}"), MountAccess::Read));
        let history = self.history().map(|folder| (folder, MountAccess::Write));
        history.iter().try_for_each(|(folder, _)| os::create_private_folder(&self.owners(folder)))?;
        let mount = |(file, access): (String, _)| {
            let from = self.owners(&file).canonicalize().ok()?;
            Some(Mount { from, at: self.toolchains.user_home.join(file), access })
        };
        Ok(shared.chain(history).filter_map(mount).collect())
    }

    /// Returns the owner's folder of conversations in this checkout, for the client that has one.
    fn history(&self) -> Option<String> {
        let name = self.checkout.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        (self.client == AgentClient::Claude).then(|| format!(".claude/projects/{name}"))
    }

    /// Takes the login back, and removes links from the history: the client would write through them when it resumes.
    pub fn clean_up(&self, login: &ClientLogin) -> Result<()> {
        for copy in login.copies().iter().filter_map(|copy| copy.strip_prefix(self.home).ok()) {
            os::clear_way(self.home, copy)?;
            os::remove_tree(&self.home.join(copy))?;
        }
        os::remove_tree(&self.private(".gemini/.env")?)?;
        for (file, field) in [(".claude.json", "primaryApiKey"), (".claude/settings.json", "env")] {
            let mut fields = login::read(&self.private(file)?).unwrap_or_default();
            if fields.remove(field).is_some() {
                login::write(&self.private(file)?, &fields)?;
            }
        }
        let entries =
            self.history().into_iter().flat_map(|folder| WalkDir::new(self.owners(&folder)).min_depth(1));
        let mut special =
            entries.flatten().filter(|entry| !entry.file_type().is_dir() && !entry.file_type().is_file());
        Ok(special.try_for_each(|entry| fs::remove_file(entry.path()))?)
    }

    fn owners(&self, file: &str) -> PathBuf {
        self.client.owners_file(self.toolchains, file)
    }

    /// Returns a path in the sandbox's home that is safe to read and write.
    fn private(&self, file: &str) -> Result<PathBuf> {
        os::clear_way(self.home, Path::new(file))?;
        Ok(self.home.join(file))
    }

    fn set_up_claude(&self) -> Result<()> {
        let mut state = login::read(&self.owners(".claude.json"))?;
        let projects = state.remove("projects").unwrap_or_default();
        let key = self.checkout.to_string_lossy();
        // What was answered in earlier sandboxes, such as whether to trust the folder, is not asked again.
        let mut merged = login::read(&self.private(".claude.json")?).unwrap_or_default();
        let mut project = object(merged.get("projects").map_or(&Value::Null, |all| &all[&*key]));
        project.extend(
            object(&projects[&*key])
                .into_iter()
                .filter(|(name, value)| name != "mcpServers" && *value != false),
        );
        merged.extend(state);
        merged.retain(|name, _| !["mcpServers", "githubRepoPaths"].contains(&name.as_str()));
        merged.insert("projects".into(), json!({ key: project }));
        login::write(&self.private(".claude.json")?, &merged)?;

        let mut settings = login::read(&self.owners(".claude/settings.json"))?;
        if let Some(Value::Object(variables)) = settings.get_mut("env") {
            variables.retain(|name, _| self.client.owns_variable(name) || name.starts_with("DISABLE_"));
        }
        const WARNED: &str = "skipDangerousModePermissionPrompt";
        settings.extend(
            login::read_fields(&self.private(".claude/settings.json")?, &[WARNED]).unwrap_or_default(),
        );
        settings.insert("sandbox".into(), json!({ "enabled": false }));
        login::write(&self.private(".claude/settings.json")?, &settings)
    }

    fn set_up_codex(&self) -> Result<()> {
        let mut config: DocumentMut =
            read_text(&self.owners(".codex/config.toml"))?.parse().map_err(|_| {
                Code::InvalidSettings
                    .because("Codex's config.toml is not valid TOML.")
                    .hint("Mend that file, and start again.")
            })?;
        for key in ["mcp_servers", "default_permissions", "permissions", "shell_environment_policy", "notify"]
        {
            config.remove(key);
        }
        let checkout = self.checkout.to_string_lossy();
        if let Some(projects) = config.get_mut("projects").and_then(toml_edit::Item::as_table_mut) {
            projects.retain(|path, _| path == checkout);
        }
        // Its own sandbox would keep git from committing, and from reaching the socket.
        config["sandbox_mode"] = toml_edit::value("danger-full-access");
        self.write_text(".codex/config.toml", &config.to_string())
    }

    fn set_up_gemini(&self) -> Result<()> {
        let mut settings = login::read(&self.owners(".gemini/settings.json"))?;
        settings.remove("mcpServers");
        if let Some(Value::Object(tools)) = settings.get_mut("tools") {
            tools.remove("sandbox");
        }
        login::write(&self.private(".gemini/settings.json")?, &settings)?;
        let trusted = json!({ self.checkout.to_string_lossy(): "TRUST_FOLDER" });
        self.write_text(".gemini/trustedFolders.json", &trusted.to_string())?;
        let variables = read_text(&self.owners(".gemini/.env"))?;
        let own =
            variables.lines().filter(|line| self.client.owns_variable(line.trim_start_matches("export ")));
        self.write_text(".gemini/.env", &own.flat_map(|line| [line, "\n"]).collect::<String>())
    }

    fn write_text(&self, file: &str, text: &str) -> Result<()> {
        let path = self.private(file)?;
        path.parent().into_iter().try_for_each(fs::create_dir_all)?;
        Ok(fs::write(path, text)?)
    }
}

fn object(value: &Value) -> Fields {
    value.as_object().cloned().unwrap_or_default()
}

fn read_text(file: &Path) -> Result<String> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => Ok(read?.trim_start_matches('\u{feff}').to_owned()),
    }
}
