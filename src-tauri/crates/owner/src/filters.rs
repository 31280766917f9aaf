//! The clean filters that the owner lets run on a repository's checkouts.

use countersign_git::checkout::{Checkout, filter};
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result,
    event::{Actor, Event, EventKind},
    repository::{Filter, Repository},
    text,
};
use serde::Serialize;
use serde_json::json;
use specta::Type;

use crate::journal::OwnerJournal;

#[derive(Debug, Serialize, Type)]
pub struct FilterStatus {
    pub name: String,
    /// The clone's command today, if it still has one.
    pub command: Option<String>,
    /// The command that runs.
    pub pinned: Option<String>,
}

/// Lists the filters that the clone configures or the owner has pinned.
pub fn filters(home: &Home, id: RepositoryId) -> Result<Vec<FilterStatus>> {
    let repository: Repository = home.journal.get(&id)?;
    let configured = clone_of(&repository)?.filters(repository.xdg_config_home.as_deref())?;
    let mut names: Vec<_> = configured.iter().chain(&repository.filters).map(|filter| &filter.name).collect();
    names.sort();
    names.dedup();
    let standing = |name: &String| {
        let command =
            |filters: &[Filter]| Some(filters.iter().find(|filter| filter.name == *name)?.command.clone());
        FilterStatus {
            name: name.clone(),
            command: command(&configured),
            pinned: command(&repository.filters),
        }
    };
    Ok(names.into_iter().map(standing).collect())
}

/// Pins a filter's current command. `shown` is the command that the owner read, if they were shown one.
pub fn pin_filter(home: &Home, id: RepositoryId, name: &str, shown: Option<&str>) -> Result<()> {
    let repository: Repository = home.journal.get(&id)?;
    let clone = clone_of(&repository)?;
    let quoted = text::quoted(name);
    let found =
        clone.filters(repository.xdg_config_home.as_deref())?.into_iter().find(|filter| filter.name == name);
    let filter = found.ok_or_else(|| {
        Code::NotFound
            .because(format!("The clone has no clean filter {quoted} to pin."))
            .hint("Set it up in the clone first, as git-crypt unlock does. Git LFS needs no pin.")
    })?;
    if shown.is_some_and(|shown| shown != filter.command) {
        return Err(Code::InvalidArgument
            .because(format!("The command of {quoted} has changed since it was shown."))
            .hint("Read it again, and pin it if you trust it."));
    }
    if filter::points_into(&filter, &clone)? {
        return Err(Code::InvalidArgument
            .because(format!(
                "The filter {quoted} points into the worktree, where an agent can rewrite it: {}",
                text::quoted(&filter.command)
            ))
            .hint("Install its program outside the clone, set the filter to that, and pin it again."));
    }
    set_pinned(home, id, name, Some(filter))
}

pub fn unpin_filter(home: &Home, id: RepositoryId, name: &str) -> Result<()> {
    if home.journal.get::<Repository>(&id)?.filters.iter().all(|filter| filter.name != name) {
        return Err(Code::NotFound.because(format!("No filter {} is pinned.", text::quoted(name))));
    }
    set_pinned(home, id, name, None)
}

fn set_pinned(home: &Home, id: RepositoryId, name: &str, filter: Option<Filter>) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut repository: Repository = tx.get(&id)?;
        let verb = if filter.is_some() { "Pinned" } else { "Unpinned" };
        let summary = format!("{verb} the filter {} in {}", text::quoted(name), repository.name);
        // A command can hold a key, and agents read events.
        let event =
            Event::new(EventKind::PolicySet, summary).in_repository(id).with(json!({ "filter": name }));
        repository.filters.retain(|known| known.name != name);
        repository.filters.extend(filter);
        tx.append(event)?.put(&repository)
    })
}

fn clone_of(repository: &Repository) -> Result<Checkout> {
    Checkout::of(repository)?.ok_or_else(|| {
        Code::NotFound
            .because("The clone is no longer where it was linked.")
            .hint("Put it back, or link it again.")
    })
}
