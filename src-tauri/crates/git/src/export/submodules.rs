//! Fills a copy's submodules from the owner's clone. No address in `.gitmodules` is ever contacted.

use std::{
    fs, iter,
    path::{Path, PathBuf},
};

use countersign_model::{ObjectId, Result};

use super::{WorkingCopy, tags};
use crate::command::entries;

/// Checks out each submodule whose commit the clone has, nested ones too. Returns the paths of the others.
pub(super) fn add(copy: &WorkingCopy, clone_git_dir: &Path) -> Result<Vec<String>> {
    let mut empty = Vec::new();
    for Submodule { name, path, commit } in list(copy)? {
        let folder = copy.folder.join(&path);
        // Where letter case is ignored, a link of the same name can stand in the folder's place.
        let is_own_folder = folder.canonicalize().is_ok_and(|real| real == folder);
        let sources = if is_own_folder { git_dirs(clone_git_dir, &name) } else { Vec::new() };
        let Some((inner, source)) = fetch(&folder, commit, sources)? else {
            empty.push(path);
            continue;
        };
        inner.detach_at(commit)?;
        tags::add(&inner, &source, commit)?;
        empty.extend(add(&inner, &source)?.into_iter().map(|nested| format!("{path}/{nested}")));
        copy.set(&format!("submodule.{name}.active"), "true")?;
    }
    Ok(empty)
}

struct Submodule {
    name: String,
    path: String,
    commit: ObjectId,
}

/// Returns the submodules that both `.gitmodules` and the index have.
fn list(copy: &WorkingCopy) -> Result<Vec<Submodule>> {
    if !copy.folder.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let query = ["config", "--blob", "HEAD:.gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"];
    let declared = copy.git().args(query).answer()?.unwrap_or_default();
    let name_of = |path: &str| {
        let (key, _) = declared.split('\0').filter_map(|it| it.split_once('\n')).find(|it| it.1 == path)?;
        Some(key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned())
    };
    let parse = |entry: &[u8]| {
        let (fields, path) = str::from_utf8(entry.strip_prefix(b"160000 ")?).ok()?.split_once('\t')?;
        let commit = fields.split_once(' ')?.0.parse().ok()?;
        Some(Submodule { name: name_of(path)?, path: path.to_owned(), commit })
    };
    Ok(entries(&copy.git().args(["ls-files", "--stage", "-z"]).run()?).filter_map(parse).collect())
}

/// Returns the git directories that a clone and its worktrees keep for a submodule. The version chooses the
/// name, so one that leads anywhere else is not followed.
fn git_dirs(clone_git_dir: &Path, name: &str) -> Vec<PathBuf> {
    let worktrees = fs::read_dir(clone_git_dir.join("worktrees")).into_iter().flatten().flatten();
    let inside = |git_dir: PathBuf| {
        let modules = git_dir.join("modules").canonicalize().ok()?;
        modules.join(name).canonicalize().ok().filter(|found| found.starts_with(&modules))
    };
    iter::once(clone_git_dir.to_owned()).chain(worktrees.map(|it| it.path())).filter_map(inside).collect()
}

/// Makes a repository in `folder` from the first source that has the commit, and returns both.
fn fetch(
    folder: &Path,
    commit: ObjectId,
    sources: Vec<PathBuf>,
) -> Result<Option<(WorkingCopy<'_>, PathBuf)>> {
    for source in sources {
        let copy = WorkingCopy::create(folder)?;
        let fetch = copy.fetch().args(["--update-shallow"]).args([&source]).args([commit.to_string()]);
        if fetch.answer()?.is_some() {
            return Ok(Some((copy, source)));
        }
        fs::remove_dir_all(folder.join(".git"))?;
    }
    Ok(None)
}
