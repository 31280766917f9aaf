//! Finds a checkout's changes, and checks them against the size limits before any file is stored.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs::Metadata,
    process::Output,
};

use countersign_model::{Code, ObjectId, Result, limits, path, path::RepoPath, text};
use countersign_system::{os, parallel};

use super::{
    attributes, failure,
    mount_points::is_mount_point,
    omissions::{Omission, Reason},
    temp_git_dir::{TempGitDir, run_on_worktree},
};
use crate::{
    command,
    diff::{raw, raw::Change},
    lfs,
};

/// The files that differ from the index. Names are raw bytes.
#[derive(Default)]
pub(super) struct Edits {
    deleted: Vec<Vec<u8>>,
    written: Vec<Vec<u8>>,
    pub omissions: Vec<Omission>,
}

/// Git's lists of changed and untracked files, taken before the index is modified.
pub(super) struct FileLists {
    tracked: Output,
    untracked: Output,
}

impl TempGitDir<'_> {
    /// Lists the changed and the untracked files under `paths`.
    pub fn list(&self, paths: &[RepoPath]) -> Result<FileLists> {
        let args = ["diff-files", "-z", "--name-status", "--ignore-submodules=dirty", "--"];
        let tracked = || run_on_worktree(self.git().args(args).args(paths.iter().map(RepoPath::as_str)));
        let (tracked, untracked) = parallel::join(tracked, || self.untracked(paths));
        Ok(FileLists { tracked: tracked?, untracked: untracked? })
    }

    fn untracked(&self, paths: &[RepoPath]) -> Result<Output> {
        let args = ["ls-files", "-z", "--others", "--exclude-standard", "--"];
        run_on_worktree(self.git().args(args).args(paths.iter().map(RepoPath::as_str)))
    }

    /// Returns the changes that were committed or staged since `base`.
    pub fn staged(&self, base: ObjectId) -> Result<Vec<Change>> {
        let git = self.git().args(["diff-index", "--cached"]).args(raw::FORMAT);
        raw::changes(&git.args([base.to_string()]).run()?)
    }

    /// Brings the index up to date with the files. `hidden` names those that git is told not to look at.
    pub fn add_all(
        &self,
        staged: &[Change],
        listed: FileLists,
        paths: &[RepoPath],
        hidden: &[Vec<u8>],
    ) -> Result<Edits> {
        let sizes = raw::sizes(self.git(), staged)?;
        let mut edits = self.edits(listed, paths)?;
        if self.ensure_within_limits(staged, &sizes, &edits).is_err() {
            // A file that was only touched looks edited. This reads those whose size is unchanged.
            run_on_worktree(self.git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]))?;
            edits = Edits { deleted: edits.deleted, ..self.edits(self.list(paths)?, paths)? };
            self.ensure_within_limits(staged, &sizes, &edits)?;
        }

        // What was committed or staged may have missed its filter, as in a clone that is locked.
        let seen: HashSet<&[u8]> = edits.deleted.iter().chain(&edits.written).map(Vec::as_slice).collect();
        let wanted = |name: &[u8]| paths.is_empty() || paths.iter().any(|it| it.covers(&path::escape(name)));
        let staged_only: Vec<&Change> = staged
            .iter()
            .filter(|it| it.is_file() && !seen.contains(&it.path[..]) && wanted(&it.path))
            .collect();
        let files = edits.written.iter().filter(|name| self.metadata(name).is_some_and(|it| it.is_file()));
        let mut pinned = self.with_pinned_filters(files, true)?;
        pinned.extend(self.with_pinned_filters(staged_only.iter().map(|change| &change.path), false)?);
        let to_refilter: Vec<&Change> = staged_only
            .into_iter()
            .filter(|it| pinned.contains(&path::escape(&it.path)) && !hidden.contains(&it.path))
            .filter(|it| self.metadata(&it.path).is_some())
            .collect();
        // Resetting an entry clears its timestamps, so git reads the file again.
        self.update_index(
            &["--index-info"],
            &to_refilter.iter().map(|it| it.index_info()).collect::<Vec<_>>(),
        )?;

        let written = edits.written.iter().chain(to_refilter.iter().map(|change| &change.path));
        self.add_files(&written.map(Vec::as_slice).collect::<Vec<_>>())?;
        Ok(edits)
    }

    fn edits(&self, FileLists { tracked, mut untracked }: FileLists, paths: &[RepoPath]) -> Result<Edits> {
        let mut deleted = Vec::new();
        let mut written = Vec::new();
        for edit in command::entries(&tracked.stdout).collect::<Vec<_>>().chunks_exact(2) {
            let list = if edit[0] == b"D" { &mut deleted } else { &mut written };
            list.push(edit[1].to_vec());
        }
        // Deletions go first, so that a folder can take the place of a file.
        if !deleted.is_empty() {
            self.update_index(&["--force-remove", "--stdin"], &deleted)?;
            untracked = self.untracked(paths)?;
        }
        let root = &self.checkout.root;
        let mut omissions = Vec::new();
        let mut unreadable: BTreeSet<_> = failure::unopened_folders(&untracked.stderr).collect();
        for name in command::entries(&untracked.stdout) {
            if name.ends_with(b"/") {
                omissions.push(Omission { name: name.to_vec(), reason: Reason::NestedRepository });
            } else if self.metadata(name).is_none() {
                // It has vanished, or its folder can be listed and not entered.
                unreadable.extend(failure::inaccessible_folder(root, name));
            } else if is_mount_point(&root.join(os::path_from_bytes(name))) {
                omissions.push(Omission { name: name.to_vec(), reason: Reason::MountPoint });
            } else {
                written.push(name.to_vec());
            }
        }
        let with_tracked_files: BTreeSet<_> = failure::inaccessible_files(&tracked.stderr)
            .filter_map(|name| failure::inaccessible_folder(root, name))
            .collect();
        omissions.extend(unreadable.union(&with_tracked_files).map(|name| Omission {
            name: name.clone(),
            reason: Reason::UnreadableFolder { tracked: with_tracked_files.contains(name) },
        }));
        Ok(Edits { deleted, written, omissions })
    }

    pub fn ensure_staged_within_limits(&self, staged: &[Change]) -> Result<()> {
        self.ensure_within_limits(staged, &raw::sizes(self.git(), staged)?, &Edits::default())
    }

    fn ensure_within_limits(&self, staged: &[Change], sizes: &[u64], edits: &Edits) -> Result<()> {
        let mut files: BTreeMap<&[u8], u64> =
            staged.iter().map(|it| &it.path[..]).zip(sizes.to_vec()).collect();
        let added: HashSet<&[u8]> = staged.iter().filter(|it| it.added).map(|it| &it.path[..]).collect();
        files.extend(edits.deleted.iter().map(|name| (&name[..], 0)));
        for undone in edits.deleted.iter().filter(|name| added.contains(&name[..])) {
            files.remove(&undone[..]);
        }
        files.extend(
            edits.written.iter().map(|name| (&name[..], self.metadata(name).map_or(0, |it| it.len()))),
        );
        limits::ensure_within(files.into_iter().map(|(name, bytes)| (path::escape(name), bytes)))
    }

    /// Refuses local commits that exceed the size limits. They are copied whole, so a file that a later
    /// commit removes still counts.
    pub fn ensure_commits_within_limits(&self, base: ObjectId, head: ObjectId) -> Result<()> {
        let range = format!("{base}..{head}");
        let objects =
            self.history_git().args(["rev-list", "--objects", "--missing=allow-any", &range]).run()?;
        let git = self.git().args(["cat-file", "--batch-check=%(objecttype) %(objectsize) %(rest)"]);
        let output = git.input(objects).run()?;
        let output = String::from_utf8_lossy(&output);
        let blobs = output.lines().filter_map(|line| {
            let (bytes, name) = line.strip_prefix("blob ")?.split_once(' ')?;
            Some((name, bytes.parse().ok()?))
        });
        limits::ensure_sizes(blobs).map_err(|refusal| {
            refusal.hint(
                "A local commit holds it. Take it out of that commit, or undo the commits with git reset.",
            )
        })
    }

    fn metadata(&self, name: &[u8]) -> Option<Metadata> {
        self.checkout.root.join(os::path_from_bytes(name)).symlink_metadata().ok()
    }

    /// Returns those of `names` that have a pinned filter. Fails on any other filter except LFS, because the
    /// file would be stored raw: as plaintext, where encryption was meant.
    fn with_pinned_filters<'n>(
        &self,
        names: impl Iterator<Item = &'n Vec<u8>>,
        to_be_read: bool,
    ) -> Result<HashSet<String>> {
        let names: Vec<_> = names.map(Vec::as_slice).collect();
        let mut pinned = HashSet::new();
        if names.is_empty() {
            return Ok(pinned);
        }
        let output =
            self.git().args(["check-attr", "-z", "--stdin", "filter"]).input(names.join(&0)).run()?;
        let found = attributes::filters(&output);
        if to_be_read && found.iter().any(|(_, filter)| filter == "lfs") {
            lfs::ensure_installed()?;
        }
        for (name, filter) in found.into_iter().filter(|(_, filter)| filter != "lfs") {
            if self.filters.iter().all(|pin| pin.name != filter) {
                return Err(Code::PolicyBlocked
                    .because(format!(
                        "{} needs the git filter {}, which the owner has not pinned.",
                        text::quoted(&name),
                        text::quoted(&filter)
                    ))
                    .hint("Ask the owner to pin it under Repositories, or propose other paths only."));
            }
            pinned.insert(name);
        }
        Ok(pinned)
    }
}
