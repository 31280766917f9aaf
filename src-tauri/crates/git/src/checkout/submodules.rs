//! Edits inside submodules, which a commit of the outer repository cannot hold.
//!
//! `git status` would find them by running git under each submodule's own configuration, filters
//! included. So each submodule is read through a temporary git directory of its own.

use std::fs;

use countersign_model::{Result, path, repository::Repository};
use countersign_system::{home_folder::HomeFolder, os};

use super::{
    Checkout,
    index::SpecialEntries,
    omissions::{Omission, Reason},
    temp_git_dir::{Purpose, TempGitDir},
};
use crate::command;

/// Returns an omission for each submodule at `names`, or nested in one, that differs from its commit.
pub(super) fn omissions(
    home: &HomeFolder,
    repository: &Repository,
    outer: &Checkout,
    names: impl IntoIterator<Item = Vec<u8>>,
) -> Vec<Omission> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = names.into_iter().collect();
    while let Some(name) = pending.pop() {
        let folder = outer.root.join(os::path_from_bytes(&name));
        let is_folder = folder.symlink_metadata().is_ok_and(|it| it.is_dir());
        if !is_folder || fs::read_dir(&folder).is_ok_and(|mut inside| inside.next().is_none()) {
            continue;
        }
        // Its `.git` file could name any repository on the machine, whose files the card would then list.
        let belongs_to_outer = |inner: &Checkout| {
            inner.root == folder
                && [&outer.root, &outer.git_dir].iter().any(|it| inner.git_dir.starts_with(it))
        };
        let inner = Checkout::around(&folder).ok().flatten().filter(belongs_to_outer);
        match inner.and_then(|inner| status(home, repository, &inner).ok().flatten()) {
            Some(Status { edits, submodules }) => {
                pending.extend(submodules.iter().map(|inner| [&name[..], b"/", inner].concat()));
                found.extend(edits.map(|reason| Omission { name, reason }));
            }
            None => found.push(Omission { name, reason: Reason::UnreadableSubmodule }),
        }
    }
    found
}

struct Status {
    edits: Option<Reason>,
    submodules: Vec<Vec<u8>>,
}

/// Reads a submodule's uncommitted changes and nested submodules. Returns `None` if it has no commit.
fn status(home: &HomeFolder, repository: &Repository, submodule: &Checkout) -> Result<Option<Status>> {
    let Some(head) = submodule.commit("HEAD")? else { return Ok(None) };
    let temp_git_dir = TempGitDir::new(home, repository, submodule, Purpose::Compare)?;
    fs::write(temp_git_dir.folder.path().join("HEAD"), format!("{head}\n"))?;
    let args = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
    let listed = temp_git_dir.git().args(args).run()?;
    let changes: Vec<_> = command::entries(&listed).filter_map(|entry| entry.split_at_checked(3)).collect();
    let edits = (!changes.is_empty()).then(|| Reason::SubmoduleEdits {
        files: changes.iter().map(|(_, name)| path::escape(name)).collect(),
        tracked: changes.iter().any(|(state, _)| *state != b"?? "),
    });
    Ok(Some(Status { edits, submodules: SpecialEntries::read(&temp_git_dir)?.submodules }))
}
