//! Adds change sets to a task, and removes them from it.

use countersign_engine::task;
use countersign_journal::OwnerTx;
use countersign_model::{
    Code, RepositoryId, Result, TaskId,
    change_set::{ChangeSet, ChangeSetEnd, ChangeSetSource},
    event::{Event, EventKind},
    task::{Part, Task},
    text,
};

use crate::change_set;

/// Gives each of these repositories a new change set in the task, under one event. The caller stores the task.
pub fn add(tx: &OwnerTx, event: Event, task: &mut Task, repositories: &[RepositoryId]) -> Result<()> {
    let event = tx.append(event)?;
    repositories.iter().try_for_each(|id| event.put(&task.add_part(&tx.get(id)?)))
}

/// Replaces the change set of a repository in which a run has undone all of the task's work, as no version can be empty.
pub fn replace_change_set(tx: &OwnerTx, id: TaskId, part: &Part) -> Result<()> {
    let mut task = task::get(tx, id)?;
    release(tx, part)?;
    let event = task.event(EventKind::TaskAdvanced, &format!("no longer changes {}", part.folder));
    add(tx, event, &mut task, &[part.repository_id])?;
    tx.put_without_event(&task)
}

/// Withdraws the part's card, if it waits for a delivery.
pub fn withdraw_card(tx: &OwnerTx, part: &Part) -> Result<()> {
    match tx.newest_proposal(&tx.get(&part.change_set_id)?)? {
        Some(card) if card.is_pending() && card.part_of().is_some() => tx.withdraw(card.id),
        _ => Ok(()),
    }
}

/// Takes a change set out of its task. It goes on alone if it has a branch, and is abandoned otherwise.
pub fn release(tx: &OwnerTx, part: &Part) -> Result<()> {
    withdraw_card(tx, part)?;
    let mut change_set: ChangeSet = tx.get(&part.change_set_id)?;
    if change_set.is_open() && change_set.published_version.is_none() {
        return change_set::end(tx, change_set, ChangeSetEnd::Abandoned);
    }
    change_set.source = ChangeSetSource::Import;
    let event =
        Event::new(EventKind::TaskChanged, format!("{} has left its task", text::one_line(&part.folder)));
    tx.append(event.about(&change_set))?.put(&change_set)
}

/// Fails if one of these parts has unpublished work.
pub fn ensure_nothing_is_lost(tx: &OwnerTx, parts: &[Part], hint: &str) -> Result<()> {
    let mut folders = Vec::new();
    for part in parts {
        if part.has_unpublished_work(&tx.get(&part.change_set_id)?) {
            folders.push(part.folder.as_str());
        }
    }
    if folders.is_empty() {
        return Ok(());
    }
    Err(Code::UnpublishedWork
        .because(format!("There is unpublished work in {}.", folders.join(", ")))
        .hint(hint))
}
