//! Removes a repository with its records and its store. The clone, the remote and the events stay.

use std::{fs, fs::File, io::ErrorKind, path::PathBuf, thread, time::Duration};

use countersign_journal::{Appended, Home, Journal, Lock, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result,
    event::{Actor, Event, EventKind},
    listing::Listing,
    proposal::{Proposal, ProposalKind, ProposalState},
    record::Record,
    repository::{PublishTo, Repository},
    secret,
    task::{Task, TaskStep, Workspace},
    text,
    version::Version,
};
use countersign_system::os;

use crate::{
    automation::{runs, tasks},
    checks,
    journal::OwnerJournal,
};

/// How often to poll for a running check to end. It soon notices that its record is gone.
const CHECK_END_POLLS: usize = 100;
const CHECK_END_PAUSE: Duration = Duration::from_millis(100);

/// Returns the titles of the work that unlinking would lose. Rejected work does not count.
pub fn unpublished_work(home: &Home, id: RepositoryId) -> Result<Vec<String>> {
    home.journal.read(|| unpublished(&home.journal, id))
}

/// Unlinks a repository. Fails if it has unpublished work other than `discard`, as returned by
/// [`unpublished_work`].
pub fn unlink(home: &Home, id: RepositoryId, discard: &[String]) -> Result<()> {
    let _link_lock = Lock::Link.acquire(home)?;
    let repository: Repository = home.journal.get(&id)?;
    let _publish_locks = [
        lock_out_pushes(home, &repository, PublishTo::Remote)?,
        lock_out_pushes(home, &repository, PublishTo::Clone)?,
    ];
    let _store_locks = [Lock::Pack(id).acquire(home)?, Lock::Compose(id).acquire(home)?];

    let folders = home.journal.write(&Actor::Owner, |tx| {
        ensure_no_active_agent(tx, id)?;
        let work = unpublished(tx, id)?;
        if !work.is_empty() && work != discard {
            let titles: Vec<_> = work.iter().map(|title| text::quoted(title)).collect();
            return Err(Code::UnpublishedWork
                .because(format!("{} has unpublished work: {}.", text::one_line(&repository.name), titles.join(", ")))
                .hint("Publish or reject it first, or unlink the repository with its work discarded (--discard)."));
        }
        let mut folders = vec![home.store_path(id)];
        folders.extend(tx.runs_in(id)?.iter().map(|run| runs::folder(home).join(run.id.to_string())));
        folders.extend(tx.check_runs_in(id)?.iter().map(|run| checks::log_folder(home).join(run.key())));
        for task in tx.all::<Task>()? {
            folders.extend(leave_task(home, tx, task, id)?);
        }
        let summary = format!("Unlinked {} from {}", repository.name, repository.destination.label());
        let event = tx.append(Event::new(EventKind::RepositoryUnlinked, summary).in_repository(id))?;
        leave_workspaces(tx, &event, id)?;
        leave_deliveries(tx, &event, id)?;
        event.delete_repository(id)?;
        Ok(folders)
    })?;

    // What a crash leaves in the scratch folder is swept later.
    let trash = home.scratch()?;
    for (number, folder) in folders.iter().enumerate() {
        match fs::rename(folder, trash.path().join(number.to_string())) {
            Err(error) if error.kind() != ErrorKind::NotFound => os::remove_tree(folder)?,
            _ => {}
        }
    }
    os::remove_tree(trash.path())?;
    remove_check_folder(home, id)
}

fn lock_out_pushes(home: &Home, repository: &Repository, to: PublishTo) -> Result<Option<File>> {
    // A clone that publishes to itself has one destination for both kinds of publication.
    if to == PublishTo::Clone && repository.destination.publish_to() == to {
        return Ok(None);
    }
    let lock = Lock::Publish(&repository.clone().publishing_to(to).destination).try_acquire(home)?;
    lock.map(Some)
        .ok_or_else(|| Code::Busy.because("A push is under way.").hint("Wait for its end, then try again."))
}

fn ensure_no_active_agent(journal: &Journal, id: RepositoryId) -> Result<()> {
    let has_part = |task: &&Task| task.parts.iter().any(|part| part.repository_id == id);
    if let Some(task) = journal.active_tasks()?.iter().filter(has_part).find(|task| task.is_active()) {
        return Err(Code::Busy
            .because(format!("The task {} is at work in this repository.", text::quoted(task.title())))
            .hint("Cancel it first."));
    }
    for run in journal.runs_under_way()? {
        if journal.change_sets_of_run(&run)?.iter().any(|(repository, _)| *repository == id) {
            return Err(Code::Busy
                .because(format!("A run of {} in this repository {}.", run.agent, run.state().describe()))
                .hint("Stop it, or wait for its end."));
        }
    }
    Ok(())
}

fn unpublished(journal: &Journal, id: RepositoryId) -> Result<Vec<String>> {
    let mut titles = Vec::new();
    for change_set in journal
        .change_sets_in(id)?
        .iter()
        .filter(|change_set| change_set.has_unpublished_work() && !change_set.is_foreign())
    {
        let newest: Version = journal.get(&change_set.newest())?;
        let card = journal.newest_proposal(change_set)?;
        let is_rejected = card.is_some_and(|card| {
            card.version == change_set.version && card.state() == ProposalState::Rejected
        });
        if !is_rejected && newest.removed.is_none() {
            titles.push(secret::mask(newest.message.title()));
        }
    }
    // Pending imports and replies, and pushed branches that still need a pull request.
    for card in journal.unfinished_of(id)? {
        let is_lost = match card.kind {
            ProposalKind::Publication(_) => card.state() == ProposalState::Pushed,
            ProposalKind::Import(_) | ProposalKind::Reply(_) => true,
            ProposalKind::Delivery(_) => false,
        };
        if is_lost {
            titles.push(journal.get::<Listing>(&card.id)?.title);
        }
    }
    for task in journal.latest_tasks(u32::MAX)? {
        let has_edits =
            task.parts.iter().any(|part| part.repository_id == id && (part.edited || part.set_aside));
        let title = secret::mask(task.title());
        if has_edits && !titles.contains(&title) {
            titles.push(title);
        }
    }
    Ok(titles)
}

/// Takes the repository out of a task, which is removed if it has no other. Returns the folders to delete.
fn leave_task(home: &Home, tx: &OwnerTx, mut task: Task, id: RepositoryId) -> Result<Vec<PathBuf>> {
    let Some(part) = task.parts.extract_if(.., |part| part.repository_id == id).last() else {
        return Ok(Vec::new());
    };
    let mut folders = tasks::folders_of(home, task.id, &part);
    if task.parts.is_empty() || task.stage().is_under_way() {
        tasks::invalidate_checkpoint(tx, &mut task)?;
    }
    let summary = format!("{} is unlinked, and has left it", text::one_line(&part.folder));
    let step = if task.parts.is_empty() {
        let runs = tx.runs_of_task(task.id, u32::MAX)?;
        folders.extend(runs.iter().map(|run| runs::folder(home).join(run.id.to_string())));
        folders.push(home.task_folder(task.id));
        TaskStep::Remove { summary }
    } else {
        TaskStep::ChangeRepositories { summary }
    };
    tx.advance(&mut task, step)?;
    Ok(folders)
}

fn leave_workspaces(journal: &Journal, event: &Appended, id: RepositoryId) -> Result<()> {
    for mut workspace in
        journal.all::<Workspace>()?.into_iter().filter(|workspace| workspace.repositories.contains(&id))
    {
        workspace.repositories.retain(|other| *other != id);
        match workspace.repositories.is_empty() {
            true => event.delete::<Workspace>(&workspace.key())?,
            false => event.put(&workspace)?,
        }
    }
    Ok(())
}

/// Removes the repository's parts from delivery cards. Each card is then filed under its first remaining
/// part.
fn leave_deliveries(journal: &Journal, event: &Appended, id: RepositoryId) -> Result<()> {
    let own: Vec<_> = journal.proposals_in(id)?.iter().map(|card| card.id).collect();
    for mut card in journal.deliveries()? {
        let ProposalKind::Delivery(delivery) = &mut card.kind else { continue };
        if delivery.parts.extract_if(.., |part| own.contains(part)).count() == 0 {
            continue;
        }
        let Some(first) = delivery.parts.first().map(|id| journal.get::<Proposal>(id)).transpose()? else {
            let mut task: Task = journal.get(&delivery.task_id)?;
            task.delivery_id.take_if(|delivery| *delivery == card.id);
            event.put(&task)?;
            continue;
        };
        card.repository_id = first.repository_id;
        card.change_set_id = first.change_set_id;
        card.version = first.version;
        card.composition = first.composition;
        event.put(&card)?;
    }
    Ok(())
}

fn remove_check_folder(home: &Home, id: RepositoryId) -> Result<()> {
    for _ in 0..CHECK_END_POLLS {
        match checks::clear_check_cache(home, id) {
            Err(why) if why.code == Code::Busy => thread::sleep(CHECK_END_PAUSE),
            removed => return removed,
        }
    }
    Err(Code::Busy
        .because("The repository is unlinked, but one of its checks has not ended.")
        .hint(format!("Once it has, delete {}.", home.check_folder(id).display())))
}
