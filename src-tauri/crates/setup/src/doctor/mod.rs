//! Tries everything that Countersign relies on. It writes to no remote, clone, keychain or record.

mod machine;
mod other_ways;
mod server;

use std::{panic, path::Path, thread};

use countersign_core::{
    Code, Error, Home, Result,
    record::{Account, Record, Repository},
};
use countersign_owner::examine;
use serde::Serialize;
use specta::Type;

pub use self::machine::has_tray;
use crate::connect::{self, ClientState};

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
            Err(Error { code, message, hint }) => {
                Self { state: Health::Failed, code: Some(code), ..Self::attention(name, message, hint) }
            }
        }
    }
}

pub fn examine(root: &Path) -> Vec<Diagnosis> {
    let linked = Home::open(root)
        .and_then(|home| Ok((home.journal.all::<Account>()?, home.journal.all::<Repository>()?)))
        .map_err(|error| match error.code {
            Code::HomeUnwritable => error.hint("Run this outside the sandbox, as the owner of the home."),
            _ => error,
        });
    let home = Diagnosis::of("Home", linked.clone().map(|_| root.display().to_string()));
    let (accounts, repositories) = linked.unwrap_or_default();

    let mut found =
        vec![machine::git(), home, machine::keychain(), machine::tray(), machine::notifications()];
    found.extend([machine::sandbox(root), Diagnosis::of("MCP server", server::call(root))]);
    found.extend(clients(root));
    found.extend(at_once(&accounts, |account| {
        let tried = Home::open(root).and_then(|home| examine::account(&home, account));
        Diagnosis::of(&format!("Account {}", account.key()), tried)
    }));
    // One after another, as each reads a whole store.
    found.extend(repositories.iter().map(|repository| {
        let tried = Home::open(root).and_then(|home| examine::store(&home, repository));
        Diagnosis::of(&format!("Store of {}", repository.name), tried)
    }));
    found.extend(at_once(&repositories, |repository| {
        let tried = Home::open(root).and_then(|home| examine::repository(&home, repository));
        Diagnosis::of(&format!("Repository {}", repository.name), tried)
    }));
    found.extend(other_ways::to_push(&repositories));
    found
}

/// A host that does not answer takes its whole time limit, so none waits for another.
fn at_once<T: Sync>(subjects: &[T], examine: impl Fn(&T) -> Diagnosis + Sync) -> Vec<Diagnosis> {
    thread::scope(|scope| {
        let running: Vec<_> = subjects.iter().map(|subject| scope.spawn(|| examine(subject))).collect();
        running
            .into_iter()
            .map(|each| each.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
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
    let hint = "Connect one on the Agents page, or with `countersign connect`.";
    vec![Diagnosis::attention("Clients", "No agent client is connected.", hint)]
}
