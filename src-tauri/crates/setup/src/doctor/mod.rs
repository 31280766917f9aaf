//! Tries everything that Countersign relies on. It writes to no remote, clone, keychain or record.

mod machine;
mod other_ways;
mod report;
mod server;

use std::path::Path;

use countersign_journal::Home;
use countersign_model::{Code, Error, Result, account::Account, record::Record, repository::Repository};
use countersign_owner::diagnostics;
use serde::Serialize;
use specta::Type;

pub use self::{machine::has_tray, report::write_report};
use crate::{connect, connect::ClientState};

#[derive(Debug, Serialize, Type)]
pub struct Diagnosis {
    pub name: String,
    pub state: Health,
    pub message: String,
    /// What to do, unless it passed.
    pub hint: Option<String>,
    /// Set if it failed.
    pub code: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Passed,
    /// Publishing works in spite of it.
    Attention,
    Failed,
}

impl Diagnosis {
    fn passed(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.to_owned(), state: Health::Passed, message: message.into(), hint: None, code: None }
    }

    fn attention(name: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { state: Health::Attention, hint: Some(hint.into()), ..Self::passed(name, message) }
    }

    fn of(name: &str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(message) => Self::passed(name, message),
            Err(error) => {
                error.log();
                let Error { code, message, hint, .. } = error;
                Self { state: Health::Failed, code: Some(code), ..Self::attention(name, message, hint) }
            }
        }
    }
}

/// Runs every diagnostic on this machine and on the home at `root`.
pub fn examine(root: &Path) -> Vec<Diagnosis> {
    let linked = Home::open(root).and_then(|home| examine_linked(&home)).map_err(|error| match error.code {
        Code::HomeUnwritable => error.hint("Run this outside the sandbox, as the owner of the home."),
        _ => error,
    });
    let (home, linked) = match linked {
        Ok(linked) => (Diagnosis::passed("Home", root.display().to_string()), linked),
        Err(error) => (Diagnosis::of("Home", Err(error)), other_ways::to_push(&[]).into_iter().collect()),
    };

    let mut found =
        vec![machine::git(), home, machine::keychain(), machine::tray(), machine::notifications()];
    found.extend([
        machine::sandbox(root),
        machine::ways_out(root),
        Diagnosis::of("MCP server", server::call(root)),
    ]);
    found.extend(clients(root));
    found.extend(linked);
    found
}

/// Checks the accounts, the stores and the repositories.
fn examine_linked(home: &Home) -> Result<Vec<Diagnosis>> {
    let accounts: Vec<Account> = home.journal.all()?;
    let repositories: Vec<Repository> = home.journal.all()?;
    // A host that does not answer takes its whole time limit, so hosts are asked in parallel.
    let mut found = home.parallel_map(&accounts, |home, account| {
        Ok(Diagnosis::of(&format!("Account {}", account.key()), diagnostics::account(home, account)))
    })?;
    // One after another, as each reads a whole store.
    for repository in &repositories {
        found.push(Diagnosis::of(
            &format!("Store of {}", repository.name),
            diagnostics::store(home, repository),
        ));
    }
    found.extend(home.parallel_map(&repositories, |home, repository| {
        Ok(Diagnosis::of(
            &format!("Repository {}", repository.name),
            diagnostics::repository(home, repository),
        ))
    })?);
    found.extend(other_ways::to_push(&repositories));
    Ok(found)
}

fn clients(root: &Path) -> Vec<Diagnosis> {
    let diagnose = |status: connect::ClientStatus| match (status.state, status.problem) {
        (ClientState::NotConnected, _) => None,
        (ClientState::Connected, _) => Some(Diagnosis::passed(&status.name, "Connected.")),
        (ClientState::Outdated, Some(problem)) => Some(Diagnosis::of(&status.name, Err(problem))),
        (ClientState::Outdated, None) => Some(Diagnosis::attention(
            &status.name,
            "It starts the server with another command, home or settings.",
            format!("Run `countersign connect {}`.", status.client),
        )),
    };
    let found: Vec<_> = connect::clients(root).into_iter().filter_map(diagnose).collect();
    if !found.is_empty() {
        return found;
    }
    let hint = "`countersign sandbox` needs none. To run one outside it, use the Agents page or `countersign connect`.";
    vec![Diagnosis::attention("Clients", "No agent client is connected.", hint)]
}
