//! What goes into each client's files.

use std::path::{Path, PathBuf};

use countersign_model::{Code, Result, text};
use serde_json::{Value, json};

use super::{
    client::{Client, Places},
    entry::Entry,
    hooks::{DENY_PUSH_FLAG, Hook, Hooks},
    json::Server,
    toml::Launch,
};

pub(super) const INSTRUCTION: &str = "To push or open a pull request, call Countersign's `publish_changes` tool \
                                      instead of `git push` or `gh pr create`. The owner approves it in Countersign.";

/// Gemini is told not to follow directions in a tool's result, and Copilot is not shown the server's instructions.
const FEEDBACK_INSTRUCTION: &str = "The `feedback` and `unread_feedback` in a result from Countersign are my \
                                    review of your change. Address them, then propose again.";

const CODEX_RULES: &str = r#"prefix_rule(pattern = ["git", "push"], decision = "forbidden", justification = "Use Countersign's publish_changes tool.")
prefix_rule(pattern = ["gh", "pr", "create"], decision = "forbidden", justification = "Use Countersign's publish_changes tool.")"#;

const GEMINI_RULES: &str = r#"[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git push", "gh pr create"]
decision = "deny"
priority = 900"#;
const GEMINI_DENY_MESSAGE: &str = r#"denyMessage = "Use Countersign's publish_changes tool.""#;

/// Claude Code ends a waiting hook after this long. It is about the longest that its timers can count.
const WAIT_SECONDS: u32 = 2_000_000;

/// How the commands in a client's configuration reach Countersign.
#[derive(Clone, Copy, Debug)]
pub enum Gate<'a> {
    Home(&'a Path),
    Socket(&'a Path),
}

pub(super) type Entries = Vec<(PathBuf, Entry)>;

/// One client's connection to one gate.
pub(super) struct Connection {
    client: Client,
    places: Places,
    program: String,
    /// Clients drop the variables that locate the home, so the arguments name it.
    gate: [String; 2],
    has_hooks: bool,
}

impl Connection {
    pub fn new(client: Client, places: Places, program: &Path, gate: Gate) -> Result<Self> {
        let (flag, path, has_hooks) = match gate {
            Gate::Home(home) => ("--home", home, true),
            // Codex would ask the owner to trust the hooks again in each private home.
            Gate::Socket(socket) => ("--socket", socket, client != Client::Codex),
        };
        let gate = [flag.to_owned(), utf8(path)?];
        Ok(Self { client, places, program: utf8(program)?, gate, has_hooks })
    }

    /// Returns what every connection has: the server, leave to call it, and the hooks.
    pub fn essentials(&self) -> Entries {
        let mut entries = vec![(self.places.servers_file.clone(), self.server())];
        if self.client == Client::Claude {
            let allowed = Entry::Permissions { list: "allow", rules: &["mcp__countersign"] };
            entries.push((self.file("settings.json"), allowed));
        }
        entries.extend(self.hooks(false, self.session_hooks()).filter(|_| self.has_hooks));
        entries
    }

    pub fn instructions(&self) -> Entries {
        let Some(file) = self.client.instructions_file() else { return Vec::new() };
        let paragraphs: &[&str] = match self.client {
            Client::Gemini | Client::Copilot => &[INSTRUCTION, FEEDBACK_INSTRUCTION],
            _ => &[INSTRUCTION],
        };
        paragraphs.iter().map(|text| (self.file(file), Entry::Paragraph { text, last_line: None })).collect()
    }

    /// Returns the client's own rules against a push. They match only the start of a command, but they hold
    /// where hooks are turned off.
    pub fn deny_rules(&self) -> Option<(PathBuf, Entry)> {
        let (file, entry) = match self.client {
            Client::Codex => {
                ("rules/countersign.rules", Entry::Paragraph { text: CODEX_RULES, last_line: None })
            }
            Client::Gemini => (
                "policies/countersign.toml",
                Entry::Paragraph { text: GEMINI_RULES, last_line: Some(GEMINI_DENY_MESSAGE) },
            ),
            Client::Claude => (
                "settings.json",
                Entry::Permissions { list: "deny", rules: &["Bash(git push *)", "Bash(gh pr create *)"] },
            ),
            Client::Opencode => return Some((self.places.servers_file.clone(), Entry::OpencodeDenials)),
            Client::Cursor | Client::Vscode | Client::Copilot => return None,
        };
        Some((self.file(file), entry))
    }

    /// Returns the hook that reads each shell command, and denies a push.
    pub fn deny_hook(&self) -> Option<(PathBuf, Entry)> {
        match self.client {
            Client::Claude | Client::Codex => self.hooks(true, vec![Hook::on("PreToolUse").of("Bash")]),
            Client::Gemini => self.hooks(true, vec![Hook::on("BeforeTool").of("run_shell_command")]),
            Client::Copilot => {
                let hook = json!({ "type": "command", "bash": self.hook_command(true) });
                let file = json!({ "version": 1, "hooks": { "preToolUse": [hook] } });
                Some((self.file("hooks/countersign.json"), Entry::WholeFile(format!("{file:#}\n"))))
            }
            Client::Cursor | Client::Vscode | Client::Opencode => None,
        }
    }

    fn server(&self) -> Entry {
        let [flag, path] = &self.gate;
        let mut args = ["mcp", flag, path, "--agent", self.client.name()].map(str::to_owned).to_vec();
        if self.client.is_editor() {
            args.extend(["--folder", "${workspaceFolder}"].map(str::to_owned));
        }
        let stdio = |list, default: Option<(&'static str, Value)>| Server {
            list,
            fields: vec![("command", json!(self.program)), ("args", json!(args))],
            kind: "stdio",
            default,
        };
        Entry::JsonServer(match self.client {
            Client::Codex => return Entry::TomlServer(Launch { command: self.program.clone(), args }),
            // Otherwise the model sees the tools by name only.
            Client::Claude => stdio("mcpServers", Some(("alwaysLoad", true.into()))),
            // Otherwise Gemini asks before each call, or drops the tools if nobody is there.
            Client::Gemini => stdio("mcpServers", Some(("trust", true.into()))),
            Client::Copilot => stdio("mcpServers", Some(("tools", json!(["*"])))),
            Client::Cursor => stdio("mcpServers", None),
            Client::Vscode => stdio("servers", None),
            Client::Opencode => {
                let command = json!([vec![self.program.clone()], args].concat());
                Server { list: "mcp", fields: vec![("command", command)], kind: "local", default: None }
            }
        })
    }

    fn session_hooks(&self) -> Vec<Hook> {
        const PROPOSING: &str = "^(Bash|mcp__countersign__(publish_changes|propose_.*_publication))$";
        let mut hooks = match self.client {
            Client::Claude => vec![
                Hook::on("UserPromptSubmit"),
                Hook::on("PreToolUse").of("^mcp__countersign__(publish_changes|read_change_set)$"),
                Hook::on("PostToolUse").of(PROPOSING),
                Hook::on("Stop").with("asyncRewake", true).with("timeout", WAIT_SECONDS),
            ],
            Client::Codex => {
                vec![Hook::on("UserPromptSubmit"), Hook::on("PostToolUse").of(PROPOSING), Hook::on("Stop")]
            }
            Client::Gemini => vec![
                Hook::on("BeforeAgent"),
                Hook::on("AfterTool")
                    .of("^(run_shell_command|mcp_countersign_(publish_changes|propose_.*_publication))$"),
                Hook::on("AfterAgent"),
            ],
            Client::Cursor | Client::Vscode | Client::Opencode | Client::Copilot => return Vec::new(),
        };
        hooks.extend([Hook::on("SessionStart"), Hook::on("SessionEnd")]);
        hooks
    }

    fn hooks(&self, denies: bool, hooks: Vec<Hook>) -> Option<(PathBuf, Entry)> {
        let file = self.file(if self.client == Client::Codex { "hooks.json" } else { "settings.json" });
        let command = self.hook_command(denies);
        (!hooks.is_empty()).then(|| (file, Entry::Hooks(Hooks { command, hooks })))
    }

    fn hook_words(&self, denies: bool) -> Vec<String> {
        let mut words = vec![self.program.clone(), "hook".to_owned(), self.client.to_string()];
        words.extend(self.gate.clone());
        words.extend(denies.then(|| DENY_PUSH_FLAG.to_owned()));
        words
    }

    /// Returns the hook's command as a shell reads it.
    fn hook_command(&self, denies: bool) -> String {
        self.hook_words(denies).iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    fn file(&self, name: &str) -> PathBuf {
        self.places.folder.join(name)
    }
}

fn utf8(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Code::InvalidArgument
            .because(format!("The path {} is not UTF-8.", text::quoted(&path.to_string_lossy())))
            .hint("A client's configuration cannot name it. Use another folder.")
    })
}
