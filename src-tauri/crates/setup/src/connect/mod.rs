//! Connects an agent client, or disconnects it. The change is planned, shown, and then applied.

mod client;
mod connection;
mod entry;
mod file;
mod hooks;
mod json;
mod opencode;
mod toml;

use std::{
    fs,
    path::{Path, PathBuf},
};

use countersign_model::{Code, Error, Result, digest};
use countersign_system::program;
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use strum::VariantArray;

pub use self::{client::Client, connection::Gate, file::FileEdit};
use self::{
    connection::{Connection, INSTRUCTION},
    entry::Entry,
    file::EditResult,
};

/// What is done with an entry, and in which file.
type Step = (PathBuf, Entry, fn(&Entry, &str) -> EditResult);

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
    /// What the client will ask of the owner, besides a restart.
    pub next_step: Option<String>,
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
    /// It has the server, under another command or home, or without the hooks.
    Outdated,
    NotConnected,
}

impl Plan {
    /// Works out the edits that connect `client`, without writing anything.
    pub fn new(home: &Path, client: Client, extras: Extras) -> Result<Self> {
        let connection = Connection::new(client, client.places()?, &program::path()?, Gate::Home(home))?;
        let name = client.name();
        let mut all = steps(connection.essentials(), Entry::add_to);
        let mut notes = Vec::new();
        if extras.instructions {
            all.extend(steps(connection.instructions(), Entry::add_to));
            if client.instructions_file().is_none() {
                notes.push(format!("For {name}, add this to each repository's AGENTS.md: {INSTRUCTION}"));
            }
        }
        if extras.deny_push {
            all.extend(steps(
                connection.deny_rules().into_iter().chain(connection.deny_hook()),
                Entry::add_to,
            ));
            if !client.can_deny_push() {
                notes.push(format!("{name} has no rule that denies one git command, so none is written."));
            }
        } else {
            all.extend(steps(connection.deny_hook(), Entry::update_in));
        }
        let files = edits(&all)?;
        let next_step = client.first_start().filter(|_| !files.is_empty()).map(str::to_owned);
        Ok(Self { client, digest: digest(json!(files).to_string()), files, notes, next_step })
    }

    /// Works out the edits that take out all that [`Self::new`] can put in, without writing anything.
    pub fn to_disconnect(home: &Path, client: Client) -> Result<Self> {
        let connection = Connection::new(client, client.places()?, &program::path()?, Gate::Home(home))?;
        let entries = connection.essentials().into_iter().chain(connection.instructions());
        let entries = entries.chain(connection.deny_rules()).chain(connection.deny_hook());
        let files = edits(&steps(entries, Entry::remove_from))?;
        Ok(Self {
            client,
            digest: digest(json!(files).to_string()),
            files,
            notes: Vec::new(),
            next_step: None,
        })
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
            can_deny_push: client.can_deny_push(),
        }
    };
    Client::VARIANTS.iter().map(status).collect()
}

/// Whether the client's configuration mentions the server. This is a text search, so that a file which no
/// longer parses counts too.
fn mentions_server(client: Client) -> bool {
    let saved = client.places().ok().and_then(|places| fs::read_to_string(places.servers_file).ok());
    saved.is_some_and(|text| text.contains("mcp_servers.countersign") || text.contains("\"countersign\":"))
}

/// Writes a client's server, permissions and hooks into a private user home. No variable moves its files.
///
/// A confined agent may have written that home, so a link in it is refused and never followed.
pub fn install_in(user_home: &Path, client: Client, gate: Gate) -> Result<()> {
    install(&program::path()?, user_home, client, gate)
}

fn install(program: &Path, user_home: &Path, client: Client, gate: Gate) -> Result<()> {
    let connection = Connection::new(client, client.places_in(user_home, |_| None), program, gate)?;
    let entries = connection.essentials();
    // The owner's settings, which that home starts from, may deny the push that there makes a card.
    let denials: Vec<_> = connection.deny_rules().into_iter().chain(connection.deny_hook()).collect();
    for (file, _) in entries.iter().chain(&denials) {
        let is_special = |path: &&Path| path.symlink_metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        if let Some(special) = file.ancestors().take_while(|path| *path != user_home).find(is_special) {
            return Err(Code::InvalidSettings
                .because(format!("{} is a link or a special file.", special.display()))
                .hint("Delete it, and start again."));
        }
    }
    let mut all = steps(denials, Entry::remove_from);
    all.extend(steps(entries, Entry::add_to));
    edits(&all)?.iter().try_for_each(FileEdit::save)
}

fn steps(
    entries: impl IntoIterator<Item = (PathBuf, Entry)>,
    action: fn(&Entry, &str) -> EditResult,
) -> Vec<Step> {
    entries.into_iter().map(|(file, entry)| (file, entry, action)).collect()
}

/// Plans one edit for each file that the steps change.
fn edits(steps: &[Step]) -> Result<Vec<FileEdit>> {
    let mut files: Vec<FileEdit> = Vec::new();
    for (path, ..) in steps {
        if files.iter().all(|file| file.path != *path) {
            let mut in_file = steps.iter().filter(|(file, ..)| file == path);
            files.push(FileEdit::plan(path.clone(), |text| {
                in_file.try_fold(text.to_owned(), |text, (_, entry, action)| action(entry, &text))
            })?);
        }
    }
    files.retain(|file| !file.lines.is_empty());
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn install_for_socket(home: &Path, client: Client) -> Result<()> {
        install(Path::new("/bin/countersign"), home, client, Gate::Socket(Path::new("/run/socket")))
    }

    #[test]
    fn a_private_home_gets_the_server_and_the_hooks_for_a_socket() {
        let home = tempfile::tempdir().unwrap();

        for client in [Client::Claude, Client::Codex] {
            install_for_socket(home.path(), client).unwrap();
        }

        let read = |file| fs::read_to_string(home.path().join(file)).unwrap();
        assert!(read(".claude.json").contains("--socket") && read(".codex/config.toml").contains("--socket"));
        let settings = read(".claude/settings.json");
        assert!(settings.contains("/bin/countersign hook claude --socket /run/socket"), "{settings}");
        assert!(!settings.contains("push") && !home.path().join(".codex/hooks.json").exists());
    }

    #[test]
    fn a_link_in_a_private_home_is_not_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let [home, outside] = ["home", "outside"].map(|name| scratch.path().join(name));
        [&home, &outside].into_iter().try_for_each(fs::create_dir).unwrap();
        symlink(&outside, home.join(".claude")).unwrap();

        let refusal = install_for_socket(&home, Client::Claude).unwrap_err();

        assert_eq!(refusal.code, Code::InvalidSettings);
        assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
    }
}
