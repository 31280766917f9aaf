//! A task's own checkouts: one folder for each repository, side by side.

use std::{fs, path::PathBuf};

use countersign_engine::compose::Composer;
use countersign_forge::connection::Connection;
use countersign_journal::Home;
use countersign_model::{
    Result, RunId, TaskId,
    event::{Actor, EventKind},
    repository::Repository,
    run::{Role, Start},
    task::{Part, Task, TaskStage},
};
use countersign_system::os;

use super::workspace;
use crate::{automation::runs::workplace, journal::OwnerJournal, remote_state::RemoteState};

/// A part's checkout, and those that were set aside.
pub fn folders_of(home: &Home, task: TaskId, part: &Part) -> Vec<PathBuf> {
    let is_its_own = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(&part.folder)?.strip_prefix('-'));
        suffix.is_some_and(|id| id.parse::<RunId>().is_ok())
    };
    let set_aside = fs::read_dir(home.task_folder(task).join("earlier")).into_iter().flatten().flatten();
    set_aside
        .filter(is_its_own)
        .map(|entry| entry.path())
        .chain([home.task_checkouts(task).join(&part.folder)])
        .collect()
}

/// Each repository's outcome is journaled by itself, so an interruption loses only those that were under way.
pub(super) fn provision(home: &Home, task: &Task) -> Result<()> {
    let lacking: Vec<_> = task.parts.iter().filter(|part| part.checkout.is_none()).collect();
    home.parallel_map(&lacking, |home, part| {
        let now: Task = home.journal.get(&task.id)?;
        if now.stage() != TaskStage::Provisioning || !now.is_active() {
            return Ok(());
        }
        let made = fetch(home, part)
            .and_then(|()| lay_out(home, task.id, part, start_of(home, part, Role::Implementer)?));
        note(home, task.id, part, |part| (part.checkout, part.problem) = (made.clone().ok(), made.err()))
    })
    .map(drop)
}

fn fetch(home: &Home, part: &Part) -> Result<()> {
    let repository: Repository = home.journal.get(&part.repository_id)?;
    workspace::on_this_machine(home, &repository)?;
    let remote_state = RemoteState::take(
        home,
        &repository,
        &Connection::open(home, repository.id, &repository.destination),
        Vec::new(),
    )?;
    remote_state.record(home, &repository)?;
    remote_state.permission.and(remote_state.target).map(drop)
}

pub fn start_of(home: &Home, part: &Part, role: Role) -> Result<Start> {
    let repository: Repository = home.journal.get(&part.repository_id)?;
    Composer::open(home, &repository)?.start_of_run(&home.journal.get(&part.change_set_id)?, role)
}

/// Git never updates a folder that an agent has had, so the checkout is made anew.
fn lay_out(home: &Home, task: TaskId, part: &Part, start: Start) -> Result<Start> {
    let place = home.task_checkouts(task).join(&part.folder);
    if part.edited && place.exists() {
        let name = format!("{}-{}", part.folder, RunId::random());
        os::create_private_folder(&home.task_folder(task).join("earlier"))?;
        home.journal.write(&Actor::Countersign, |journal| {
            let mut now: Task = journal.get(&task)?;
            for it in now.parts.iter_mut().filter(|it| it.folder == part.folder) {
                (it.edited, it.set_aside) = (false, true);
            }
            let did = format!("what a run left unfinished is moved to earlier/{name}");
            journal.append(now.event(EventKind::TaskAdvanced, &did))?.put(&now)?;
            Ok(fs::rename(&place, home.task_folder(task).join("earlier").join(&name))?)
        })?;
    }
    workplace::check_out(home, part.repository_id, &start, &place).map(|()| start)
}

/// Before an implementer starts. It finds the edits that the last run left, unless a version has been
/// made since, and nothing else of that run's.
pub fn freshen(home: &Home, task: &Task) -> Result<Vec<Start>> {
    let work = home.task_checkouts(task.id);
    let starts = home.parallel_map(&task.parts, |home, part| {
        let now = start_of(home, part, Role::Implementer)?;
        let kept =
            part.checkout.clone().filter(|it| *it == now || (part.edited && it.version == now.version));
        match (kept, workplace::checkout(&work, &part.folder)) {
            (Some(kept), Ok(checkout)) => workplace::clear_client_files(&checkout).map(|()| kept),
            _ => lay_out(home, task.id, part, now),
        }
    })?;
    for entry in fs::read_dir(&work)? {
        let entry = entry?;
        if task.parts.iter().all(|part| entry.file_name() != *part.folder) {
            os::remove_tree(&entry.path())?;
        }
    }
    home.journal.write(&Actor::Countersign, |journal| {
        let mut now: Task = journal.get(&task.id)?;
        for (part, start) in now.parts.iter_mut().zip(&starts) {
            (part.checkout, part.edited) = (Some(start.clone()), true);
        }
        journal.put_without_event(&now)
    })?;
    Ok(starts)
}

/// Whatever its checkout holds is in a version now.
pub fn note_composed(home: &Home, task: TaskId, part: &Part) -> Result<()> {
    note(home, task, part, |part| part.edited = false)
}

/// It is about this machine's disk, and no event.
fn note(home: &Home, task: TaskId, part: &Part, edit: impl FnOnce(&mut Part)) -> Result<()> {
    home.journal.write(&Actor::Countersign, |journal| {
        let mut task: Task = journal.get(&task)?;
        if let Some(part) = task.parts.iter_mut().find(|it| it.folder == part.folder) {
            edit(part);
        }
        journal.put_without_event(&task)
    })
}
