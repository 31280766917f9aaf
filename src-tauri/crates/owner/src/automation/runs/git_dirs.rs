//! Sanitizes the git directories that a run could write, so that git is safe to use on them outside the
//! sandbox: by Countersign, to read the run's work, and by the owner, in a checkout that is kept.

use std::{fs, path::Path};

use countersign_model::Result;
use countersign_system::os;
use walkdir::WalkDir;

/// The entries that hold only data. Hooks, configuration and pointers to other repositories are removed.
const KEPT: [&str; 10] =
    ["HEAD", "index", "objects", "refs", "packed-refs", "shallow", "logs", "info", "MERGE_HEAD", "MERGE_MSG"];
const CONFIG: &str = "[core]\nrepositoryformatversion = 0\nbare = false\nsparseCheckout = true\n";

/// Cleans every `.git` under `work`. Those of nested repositories count, since `git status` enters them.
pub fn sanitize(work: &Path) -> Result<()> {
    if !work.exists() {
        return Ok(());
    }
    // A folder that was left unreadable would hide what it holds.
    os::program("chmod").args(["-R", "u+rwX"]).arg(work).output()?;
    let mut entries = WalkDir::new(work).into_iter();
    while let Some(entry) = entries.next().transpose().map_err(std::io::Error::from)? {
        if !entry.file_name().eq_ignore_ascii_case(".git") {
            continue;
        }
        if entry.file_type().is_dir() {
            entries.skip_current_dir();
            sanitize_git_dir(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn sanitize_git_dir(git_dir: &Path) -> Result<()> {
    for entry in fs::read_dir(git_dir)? {
        let entry = entry?;
        if !KEPT.iter().any(|name| entry.file_name() == *name) {
            remove(&entry.path())?;
        }
    }
    for entry in WalkDir::new(git_dir) {
        let entry = entry.map_err(std::io::Error::from)?;
        // A link leads outside, and a pipe would hang its reader.
        if !entry.file_type().is_dir() && !entry.file_type().is_file() {
            fs::remove_file(entry.path())?;
        }
    }
    remove(&git_dir.join("objects/info"))?;
    Ok(fs::write(git_dir.join("config"), CONFIG)?)
}

fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => Ok(os::remove_tree(path)?),
        Ok(_) => Ok(fs::remove_file(path)?),
        Err(_) => Ok(()),
    }
}
