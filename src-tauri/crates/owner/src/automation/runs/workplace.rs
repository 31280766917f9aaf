//! A run's folder: its checkout, its home, its prompt and its log.

use std::{
    fs,
    fs::{File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use countersign_git::{checkout::Checkout, export, export::Extras, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result, RunId,
    run::{Role, Run, Start},
};
use countersign_system::os;

use super::git_dirs;

/// Where clients look for hooks and servers. These stay in the version, and off the run's disk.
const CLIENT_FILES: [&str; 6] =
    [".mcp.json", ".codex", ".claude", ".cursor", ".gemini", "**/.vscode/mcp.json"];
/// Enough for `git log` and `git blame` to be of use, and quick to copy in any repository.
const COMMITS: u32 = 100;
/// Killed processes are gone long before this.
const DYING: Duration = Duration::from_secs(5);

pub fn folder(home: &Home) -> PathBuf {
    home.root().join("runs")
}

pub fn of(home: &Home, id: RunId) -> PathBuf {
    folder(home).join(id.to_string())
}

fn part(home: &Home, id: RunId, name: &str) -> PathBuf {
    of(home, id).join(name)
}

/// Where a run that has no task's checkouts works.
pub fn work(home: &Home, id: RunId) -> PathBuf {
    part(home, id, "work")
}

/// Replaces whatever is there.
pub fn check_out(home: &Home, repository: RepositoryId, start: &Start, place: &Path) -> Result<()> {
    os::remove_tree(place)?;
    os::create_private_folder(place)?;
    let extras = Extras { commits: COMMITS, base: Some(start.base), absent: &CLIENT_FILES };
    export::check_out(&Store::of(home, repository)?, start.commit, place, &extras)
}

/// Takes the hooks and servers that an earlier run has left out of a checkout that is used again.
pub fn clear_client_files(checkout: &Checkout) -> Result<()> {
    for file in CLIENT_FILES.map(|name| checkout.root.join(name.trim_start_matches("**/"))) {
        if file.parent().is_some_and(|folder| folder.symlink_metadata().is_ok_and(|it| it.is_dir())) {
            os::remove_tree(&file)?;
        }
    }
    Ok(())
}

pub fn log(home: &Home, id: RunId) -> PathBuf {
    part(home, id, "log")
}

/// Writes the prompt, and opens it as the run's standard input. Every process of the run inherits a lock with that.
pub fn input(home: &Home, id: RunId, prompt: &str) -> Result<File> {
    let path = part(home, id, "prompt");
    fs::write(&path, prompt)?;
    let input = File::open(path)?;
    input.lock()?;
    Ok(input)
}

/// Whether no process of the run is left, after a moment for those that have been killed.
pub fn is_vacated(home: &Home, id: RunId) -> Result<bool> {
    let input = match File::open(part(home, id, "prompt")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        opened => opened?,
    };
    let began = Instant::now();
    loop {
        match input.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) if began.elapsed() < DYING => thread::sleep(DYING / 250),
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}

/// The run could have pointed its `.git` at another repository, whose files would then be proposed.
pub fn checkout(within: &Path, name: &str) -> Result<Checkout> {
    let work = within.canonicalize()?.join(name);
    let is_as_made = |found: &Checkout| found.root == work && found.git_dir == work.join(".git");
    Checkout::around(&work)?
        .filter(is_as_made)
        .ok_or_else(|| Code::RunFailed.because("It has removed or replaced its checkout's .git."))
}

/// Leaves nothing that is a danger to keep: the copy of the client's login goes, and git is given no program
/// to run in the checkout. Only once no process of the run is left.
pub fn secure(home: &Home, run: &Run) -> Result<()> {
    ["home", "tmp"].into_iter().try_for_each(|name| os::remove_tree(&part(home, run.id, name)))?;
    if run.role != Role::Implementer {
        return Ok(());
    }
    git_dirs::sanitize(&run.task_id().map_or_else(|| work(home, run.id), |task| home.task_checkouts(task)))
}

/// The log stays.
pub fn clear(home: &Home, id: RunId) -> Result<()> {
    Ok(["work", "home", "tmp"].into_iter().try_for_each(|name| os::remove_tree(&part(home, id, name)))?)
}
