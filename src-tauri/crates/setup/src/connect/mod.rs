//! Registers the MCP server with an agent client. The change is planned, shown, and then applied.

mod client;
mod edit;
mod file;

use std::{fs, path::Path};

use countersign_model::{Code, Error, Result, digest, text};
use countersign_system::program;
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use strum::VariantArray;

pub use self::{client::Client, file::FileEdit};
use self::{client::Denial, edit::Launch};

const INSTRUCTION: &str = "To push or open a pull request, call Countersign's `publish_changes` tool \
                           instead of `git push` or `gh pr create`. The owner approves it in Countersign.";

/// What the owner may ask for besides the server.
#[derive(Clone, Copy, Debug, Default, Deserialize, Type)]
pub struct Extras {
    /// A line in the client's AGENTS.md, or its like.
    pub instructions: bool,
    /// Rules that deny `git push` and `gh pr create`.
    pub deny_push: bool,
}

#[derive(Debug, Serialize, Type)]
pub struct Plan {
    pub client: Client,
    /// The files that change. None, if all is in place.
    pub files: Vec<FileEdit>,
    /// What was asked for and is left to the owner.
    pub notes: Vec<String>,
    /// A hash of what is shown.
    pub digest: String,
}

#[derive(Debug, Serialize, Type)]
pub struct ClientStatus {
    pub client: Client,
    pub name: String,
    pub state: ClientState,
    pub problem: Option<Error>,
    pub instructions_file: Option<String>,
    pub can_deny_push: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ClientState {
    Connected,
    /// It has the server, under another command or home.
    Outdated,
    NotConnected,
}

impl Plan {
    /// Works out the edits that connect `client`, without writing anything.
    pub fn new(home: &Path, client: Client, extras: Extras) -> Result<Self> {
        let launch = launch(home, client)?;
        let folder = client.folder()?;
        let name = client.name();
        let mut files = vec![FileEdit::plan(client.servers_file()?, |text| match client {
            Client::Codex => edit::toml_server(text, &launch),
            Client::Vscode => edit::json_server(text, "servers", &launch),
            Client::Claude | Client::Cursor | Client::Gemini => {
                edit::json_server(text, "mcpServers", &launch)
            }
        })?];
        let mut notes = Vec::new();
        match client.instructions_file() {
            _ if !extras.instructions => {}
            Some(file) => {
                files.push(FileEdit::plan(folder.join(file), |text| edit::paragraph(text, INSTRUCTION))?)
            }
            None => notes.push(format!("For {name}, add this to each repository's AGENTS.md: {INSTRUCTION}")),
        }
        match client.denial() {
            _ if !extras.deny_push => {}
            Some((file, denial)) => files.push(FileEdit::plan(folder.join(file), |text| match denial {
                Denial::Rules(rules) => edit::paragraph(text, rules),
                Denial::Permissions(rules) => edit::json_denials(text, rules),
            })?),
            None => {
                notes.push(format!("{name} has no rule that denies one git command, so none is written."))
            }
        }
        files.retain(|file| !file.lines.is_empty());
        Ok(Self { client, digest: digest(json!(files).to_string()), files, notes })
    }

    /// Refuses unless this is the plan that the owner saw.
    pub fn ensure_unchanged(self, digest: &str) -> Result<Self> {
        if self.digest == digest {
            return Ok(self);
        }
        Err(Code::StaleFile
            .because(format!("The configuration of {} has changed since this was shown.", self.client.name()))
            .hint("Read the change again, then apply it. Nothing was written."))
    }

    pub fn apply(&self) -> Result<()> {
        self.files.iter().try_for_each(FileEdit::ensure_writable)?;
        self.files.iter().try_for_each(FileEdit::save)
    }
}

/// Returns the connection status of every supported client.
pub fn clients(home: &Path) -> Vec<ClientStatus> {
    let status = |client: &Client| {
        let plan = Plan::new(home, *client, Extras::default());
        let state = match &plan {
            Ok(plan) if plan.files.is_empty() => ClientState::Connected,
            _ if mentions_server(*client) => ClientState::Outdated,
            _ => ClientState::NotConnected,
        };
        ClientStatus {
            client: *client,
            name: client.name().to_owned(),
            state,
            problem: plan.err(),
            instructions_file: client.instructions_file().map(str::to_owned),
            can_deny_push: client.denial().is_some(),
        }
    };
    Client::VARIANTS.iter().map(status).collect()
}

/// Whether the client's configuration mentions the server. This is a text search, so that a file which no
/// longer parses counts too.
fn mentions_server(client: Client) -> bool {
    let saved = client.servers_file().ok().and_then(|file| fs::read_to_string(file).ok());
    saved.is_some_and(|text| text.contains("mcp_servers.countersign") || text.contains("\"countersign\":"))
}

/// Builds the command that starts the server. Clients drop the variables that locate the home, so the
/// arguments name it.
fn launch(home: &Path, client: Client) -> Result<Launch> {
    let utf8_path = |path: &Path| {
        path.to_str().map(str::to_owned).ok_or_else(|| {
            Code::InvalidArgument
                .because(format!("The path {} is not UTF-8.", text::quoted(&path.to_string_lossy())))
                .hint("A client's configuration cannot name it. Use another folder.")
        })
    };
    let mut args = ["mcp", "--home", &utf8_path(home)?, "--agent", client.name()].map(str::to_owned).to_vec();
    if client.is_editor() {
        args.extend(["--folder", "${workspaceFolder}"].map(str::to_owned));
    }
    Ok(Launch { command: utf8_path(&program::path()?)?, args })
}
