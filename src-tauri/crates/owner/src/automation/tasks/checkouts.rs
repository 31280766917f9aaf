//! A task's own checkouts: one folder for each repository, side by side.

use std::{fs, path::PathBuf};

use countersign_engine::compose::Composer;
use countersign_forge::connection::Connection;
use countersign_journal::Home;
use countersign_model::{
    Result, RunId, TaskId,
    change_set::ChangeSet,
    event::{Actor, EventKind},
    repository::Repository,
    run::{Role, Start},
    task::{Part, Task, TaskStage},
};
use countersign_system::os;

use super::workspace;
use crate::{automation::runs::workplace, journal::OwnerJournal, remote_state::RemoteState};

/// Returns the folders of a part's checkout and of its earlier checkouts that were set aside.
pub fn folders_of(home: &Home, task: TaskId, part: &Part) -> Vec<PathBuf> {
    let belongs_to_part = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(&part.folder)?.strip_prefix('-'));
        suffix.is_some_and(|id| id.parse::<RunId>().is_ok())
    };
    let set_aside = fs::read_dir(home.task_folder(task).join("earlier")).into_iter().flatten().flatten();
    set_aside
        .filter(belongs_to_part)
        .map(|entry| entry.path())
        .chain([home.task_checkouts(task).join(&part.folder)])
        .collect()
}

/// Creates the task's missing checkouts. Each outcome is recorded separately, so an interruption loses only
/// those in progress.
pub(super) fn provision(home: &Home, task: &Task) -> Result<()> {
    let missing: Vec<_> = task.parts.iter().filter(|part| part.checkout.is_none()).collect();
    home.parallel_map(&missing, |home, part| {
        let current: Task = home.journal.get(&task.id)?;
        if current.stage() != TaskStage::Provisioning || !current.is_active() {
            return Ok(());
        }
        let result = fetch(home, part)
            .and_then(|()| recreate_checkout(home, task.id, part, start_of(home, part, Role::Implementer)?));
        update_part(home, task.id, part, |part| {
            part.checkout = result.clone().ok();
            part.problem = result.err();
        })
    })
    .map(drop)
}

fn fetch(home: &Home, part: &Part) -> Result<()> {
    let repository: Repository = home.journal.get(&part.repository_id)?;
    workspace::ensure_locally_ready(home, &repository)?;
    let remote_state = RemoteState::fetch(
        home,
        &repository,
        &Connection::open(home, repository.id, &repository.destination),
        Vec::new(),
        &[],
    )?;
    remote_state.record(home, &repository)?;
    let target = home.journal.get::<ChangeSet>(&part.change_set_id)?.target;
    remote_state.permission.clone().and(remote_state.tip_of(&repository, &target)).map(drop)
}

/// Returns the state that a run in this role starts from in the part's repository.
pub fn start_of(home: &Home, part: &Part, role: Role) -> Result<Start> {
    let repository: Repository = home.journal.get(&part.repository_id)?;
    Composer::open(home, &repository)?.start_of_run(&home.journal.get(&part.change_set_id)?, role)
}

/// Makes the part's checkout from scratch, since git must never update a folder that an agent could write.
/// Unfinished edits are set aside first.
fn recreate_checkout(home: &Home, task: TaskId, part: &Part, start: Start) -> Result<Start> {
    let path = home.task_checkouts(task).join(&part.folder);
    if part.edited && path.exists() {
        let name = format!("{}-{}", part.folder, RunId::random());
        os::create_private_folder(&home.task_folder(task).join("earlier"))?;
        home.journal.write(&Actor::Countersign, |tx| {
            let mut current: Task = tx.get(&task)?;
            for stored in current.parts.iter_mut().filter(|stored| stored.folder == part.folder) {
                stored.edited = false;
                stored.set_aside = true;
            }
            let summary = format!("what a run left unfinished is moved to earlier/{name}");
            tx.append(current.event(EventKind::TaskAdvanced, &summary))?.put(&current)?;
            Ok(fs::rename(&path, home.task_folder(task).join("earlier").join(&name))?)
        })?;
    }
    workplace::check_out(home, part.repository_id, &start, &path).map(|()| start)
}

/// Prepares the task's checkouts for an implementer. The last run's edits are kept unless a version has been
/// made since. Everything else that it left is removed.
pub fn prepare_for_implementer(home: &Home, task: &Task) -> Result<Vec<Start>> {
    let work = home.task_checkouts(task.id);
    let starts = home.parallel_map(&task.parts, |home, part| {
        let current = start_of(home, part, Role::Implementer)?;
        let kept = part
            .checkout
            .clone()
            .filter(|start| *start == current || (part.edited && start.version == current.version));
        match (kept, workplace::open_checkout(&work, &part.folder)) {
            (Some(kept), Ok(checkout)) => workplace::clear_client_files(&checkout).map(|()| kept),
            _ => recreate_checkout(home, task.id, part, current),
        }
    })?;
    for entry in fs::read_dir(&work)? {
        let entry = entry?;
        if task.parts.iter().all(|part| entry.file_name() != *part.folder) {
            os::remove_tree(&entry.path())?;
        }
    }
    home.journal.write(&Actor::Countersign, |tx| {
        let mut current: Task = tx.get(&task.id)?;
        for (part, start) in current.parts.iter_mut().zip(&starts) {
            part.checkout = Some(start.clone());
            part.edited = true;
        }
        tx.put_without_event(&current)
    })?;
    Ok(starts)
}

/// Records that all edits in the part's checkout are now in a version.
pub fn mark_composed(home: &Home, task: TaskId, part: &Part) -> Result<()> {
    update_part(home, task, part, |part| part.edited = false)
}

/// Updates a part without an event, since the change concerns only this machine's disk.
fn update_part(home: &Home, task: TaskId, part: &Part, edit: impl FnOnce(&mut Part)) -> Result<()> {
    home.journal.write(&Actor::Countersign, |tx| {
        let mut task: Task = tx.get(&task)?;
        if let Some(part) = task.parts.iter_mut().find(|stored| stored.folder == part.folder) {
            edit(part);
        }
        tx.put_without_event(&task)
    })
}
