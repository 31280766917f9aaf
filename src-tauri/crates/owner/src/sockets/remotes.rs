//! Tells which linked repository an agent's clone is, and fetches from its remotes for it.

use std::{fs::File, path::Path};

use countersign_forge::{
    address::Address,
    connection::{Connection, names},
    provider::Priority,
    remote::Remote,
};
use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    ObjectId, Result,
    repository::{Destination, Repository},
    socket::AgentSocket,
};

use crate::{
    poll::{Depth, poll_remote},
    trigger::Trigger,
};

fn is_address_of(url: &str, destination: &Destination) -> bool {
    let parse = |url: &str| Address::parse(url, Path::new("/")).ok();
    parse(url).is_some_and(|it| {
        names(&it, destination) || parse(&destination.git_url()).is_some_and(|own| own.same_as(&it))
    })
}

/// Returns the socket's repository that a clone with these remotes and commits is of.
pub fn repository_of(
    home: &Home,
    socket: &AgentSocket,
    remotes: &[(String, String)],
    commits: &[ObjectId],
) -> Result<Option<Repository>> {
    let found = socket.repositories.iter().map(|id| home.journal.find::<Repository>(id));
    let mut candidates: Vec<_> = found.filter_map(Result::transpose).collect::<Result<_>>()?;
    let has_remote =
        |repository: &Repository| remotes.iter().any(|(_, url)| is_address_of(url, &repository.destination));
    let shares_history = |repository: &Repository| {
        Store::of(home, repository.id)
            .is_ok_and(|store| commits.iter().any(|commit| store.has_commit(*commit)))
    };
    let related: Vec<_> = (0..candidates.len()).filter(|index| shares_history(&candidates[*index])).collect();
    let index = match related[..] {
        [only] => Some(only),
        _ => candidates.iter().position(has_remote).or(related.first().copied()),
    };
    Ok(index.map(|index| candidates.swap_remove(index)))
}

/// Returns the clone's name for the remote that has the targets.
pub fn target_remote(repository: &Repository, remotes: &[(String, String)]) -> Option<String> {
    let linked = repository.target_remote.as_ref()?;
    if let [(only, _)] = remotes {
        return Some(only.clone());
    }
    let destination = repository.destination.upstream().unwrap_or_else(|| repository.destination.clone());
    let by_address = remotes.iter().find(|(_, url)| is_address_of(url, &destination));
    let found = by_address.or(remotes.iter().find(|(name, _)| name == linked)).or(remotes.first());
    found.map(|(name, _)| name.clone())
}

/// Learns whether a pull request has been merged or added to, so that a proposal does not revise one that has ended.
pub fn look_for_news(home: &Home, repository: &Repository) -> Result<()> {
    if !home.journal.any_published_and_open(repository.id)? {
        return Ok(());
    }
    poll_remote(home, repository, repository.destination.publish_to(), Trigger::Schedule, Depth::TipsFirst)
}

fn with_remote<T>(
    home: &Home,
    repository: &Repository,
    url: &str,
    read: impl FnOnce(&Remote) -> Result<T>,
) -> Result<T> {
    let connection =
        Connection::open_with(home, repository.id, &repository.destination, Priority::Background)?;
    let is_upstream = repository.destination.upstream().is_some_and(|upstream| is_address_of(url, &upstream));
    read(if is_upstream { connection.target_remote() } else { &connection.remote })
}

/// Lists the refs of the repository, or of its upstream if `url` names that. No other address is ever contacted.
pub fn list_refs(home: &Home, repository: &Repository, url: &str) -> Result<String> {
    with_remote(home, repository, url, Remote::list_for_agent)
}

/// Returns a pack of the named refs, without what `haves` reach.
pub fn fetch(
    home: &Home,
    repository: &Repository,
    url: &str,
    names: &[String],
    haves: &[ObjectId],
) -> Result<File> {
    let scratch = home.scratch()?;
    let known = home.journal.target_tip(repository.id)?;
    with_remote(home, repository, url, |remote| remote.pack_for_agent(scratch.path(), names, haves, known))
}
