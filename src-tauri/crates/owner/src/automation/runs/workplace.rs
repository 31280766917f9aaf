//! A run's folder: its checkout, its home, its prompt and its log.

use std::{
    fs,
    fs::{File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use countersign_git::{checkout::Checkout, export, export::ExportOptions, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result, RunId,
    run::{Role, Run, Start},
};
use countersign_system::os;

use super::git_dirs;

/// The files in which clients look for hooks and MCP servers. They stay in the version, but are not checked
/// out.
const CLIENT_FILES: [&str; 6] =
    [".mcp.json", ".codex", ".claude", ".cursor", ".gemini", "**/.vscode/mcp.json"];
/// The depth of a checkout's history: enough for `git log` and `git blame`, and quick to copy in any
/// repository.
const HISTORY_DEPTH: u32 = 100;
/// How long to wait for killed processes to exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Returns the folder that holds all runs' folders.
pub fn folder(home: &Home) -> PathBuf {
    home.root().join("runs")
}

pub fn run_folder(home: &Home, id: RunId) -> PathBuf {
    folder(home).join(id.to_string())
}

fn path_in_run(home: &Home, id: RunId, name: &str) -> PathBuf {
    run_folder(home, id).join(name)
}

/// Returns the working folder of a run that does not use a task's checkouts.
pub fn work_folder(home: &Home, id: RunId) -> PathBuf {
    path_in_run(home, id, "work")
}

/// Checks out `start` at `path`, replacing whatever is there.
pub fn check_out(home: &Home, repository: RepositoryId, start: &Start, path: &Path) -> Result<()> {
    os::remove_tree(path)?;
    os::create_private_folder(path)?;
    let extras = ExportOptions { commits: HISTORY_DEPTH, base: start.base, absent: &CLIENT_FILES };
    export::check_out(&Store::of(home, repository)?, start.commit, path, &extras)
}

/// Removes the hooks and MCP servers that an earlier run left in a checkout that is reused.
pub fn clear_client_files(checkout: &Checkout) -> Result<()> {
    for file in CLIENT_FILES.map(|name| checkout.root.join(name.trim_start_matches("**/"))) {
        if file
            .parent()
            .is_some_and(|folder| folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()))
        {
            os::remove_tree(&file)?;
        }
    }
    Ok(())
}

pub fn log_path(home: &Home, id: RunId) -> PathBuf {
    path_in_run(home, id, "log")
}

/// Writes the prompt, and opens it as the run's standard input. The file is locked, and every process of the
/// run inherits the lock.
pub fn open_prompt(home: &Home, id: RunId, prompt: &str) -> Result<File> {
    let path = path_in_run(home, id, "prompt");
    fs::write(&path, prompt)?;
    let input = File::open(path)?;
    input.lock()?;
    Ok(input)
}

/// Returns whether all of the run's processes have exited, waiting briefly for those that were killed.
pub fn has_exited(home: &Home, id: RunId) -> Result<bool> {
    let input = match File::open(path_in_run(home, id, "prompt")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        opened => opened?,
    };
    let began = Instant::now();
    loop {
        match input.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) if began.elapsed() < EXIT_TIMEOUT => {
                thread::sleep(EXIT_TIMEOUT / 250)
            }
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}

/// Opens a run's checkout. Fails if the run has pointed its `.git` at another repository, whose files would
/// otherwise be proposed.
pub fn open_checkout(parent: &Path, name: &str) -> Result<Checkout> {
    let work = parent.canonicalize()?.join(name);
    let is_intact = |found: &Checkout| found.root == work && found.git_dir == work.join(".git");
    Checkout::around(&work)?
        .filter(is_intact)
        .ok_or_else(|| Code::RunFailed.because("It has removed or replaced its checkout's .git."))
}

/// Makes a run's folder safe to keep: deletes the copy of the client's login, and anything that would make
/// git run a program in the checkout. Call it only after all of the run's processes have exited.
pub fn secure(home: &Home, run: &Run) -> Result<()> {
    ["home", "tmp"].into_iter().try_for_each(|name| os::remove_tree(&path_in_run(home, run.id, name)))?;
    if run.role != Role::Implementer {
        return Ok(());
    }
    git_dirs::sanitize(
        &run.task_id().map_or_else(|| work_folder(home, run.id), |task| home.task_checkouts(task)),
    )
}

/// Removes a run's checkout, home and temporary files. Its log is kept.
pub fn clear(home: &Home, id: RunId) -> Result<()> {
    Ok(["work", "home", "tmp"]
        .into_iter()
        .try_for_each(|name| os::remove_tree(&path_in_run(home, id, name)))?)
}
