//! A git directory that borrows the clone's objects and a copy of its index. The clone's
//! configuration is never in force there, so none of its hooks, monitors or filters run.

use std::{
    env,
    ffi::OsString,
    fs,
    fs::File,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::Output,
};

use countersign_model::{
    Result,
    repository::{Filter, Repository},
};
use countersign_system::{home_folder::HomeFolder, os};
use tempfile::TempDir;

use super::{Checkout, failure, filter, with_xdg};
use crate::{command::Git, lfs};

/// The settings that decide which files git sees and what it stores for them. None runs a program.
const COPIED_SETTINGS: [&str; 15] = [
    "core.attributesfile",
    "core.autocrlf",
    "core.checkroundtripencoding",
    "core.checkstat",
    "core.eol",
    "core.excludesfile",
    "core.filemode",
    "core.ignorecase",
    "core.longpaths",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.sparsecheckoutcone",
    "core.symlinks",
    "core.trustctime",
    "index.sparse",
];

/// How many times the files are read before one that keeps changing is an error.
const MAX_ATTEMPTS: usize = 20;

/// What a checkout is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its files are going into the store.
    Store,
    /// Its files are only hashed, and nothing is kept.
    Compare,
}

pub(super) struct TempGitDir<'a> {
    pub folder: TempDir,
    pub checkout: &'a Checkout,
    repository: &'a Repository,
    settings: Vec<(&'static str, String)>,
    /// The pinned filters that may run in this checkout.
    pub filters: Vec<&'a Filter>,
    /// PATH, without folders of the checkout such as `.venv/bin`.
    search_path: OsString,
    /// Whether the clone is shallow or partial.
    pub partial: bool,
    purpose: Purpose,
    /// Where git-lfs writes, if it is installed.
    lfs_store: Option<PathBuf>,
}

impl<'a> TempGitDir<'a> {
    pub fn new(
        home: &HomeFolder,
        repository: &'a Repository,
        checkout: &'a Checkout,
        purpose: Purpose,
    ) -> Result<Self> {
        let folder = home.scratch()?;
        let git_dir_path = folder.path();
        for name in ["objects/info", "objects/pack", "refs", "info", filter::FOLDER] {
            fs::create_dir_all(git_dir_path.join(name))?;
        }
        fs::write(git_dir_path.join("HEAD"), "ref: refs/heads/none\n")?;
        let alternates = [checkout.git_dir.join("objects"), home.store_path(repository.id).join("objects")];
        let alternates = alternates.map(|path| path.into_os_string().into_encoded_bytes());
        fs::write(git_dir_path.join("objects/info/alternates"), alternates.join(&b'\n'))?;

        let mut worktree_files = vec!["index".to_owned(), "info/sparse-checkout".to_owned()];
        for entry in fs::read_dir(&checkout.own_git_dir)? {
            worktree_files.extend(
                entry?.file_name().into_string().ok().filter(|name| name.starts_with("sharedindex.")),
            );
        }
        for name in worktree_files {
            copy_with_time(&checkout.own_git_dir.join(&name), &git_dir_path.join(&name))?;
        }
        for name in ["info/exclude", "info/attributes"] {
            copy_with_time(&checkout.git_dir.join(name), &git_dir_path.join(name))?;
        }

        let writable = [&checkout.root, &checkout.git_dir, &repository.path].map(PathBuf::clone);
        let filters: Vec<_> =
            repository.filters.iter().filter(|pin| !filter::reaches_into(pin, &writable)).collect();
        if !filters.is_empty() {
            filter::copy_git_crypt_keys(&checkout.git_dir, git_dir_path)?;
        }
        let search_path =
            os::program_folders().into_iter().filter(|folder| !filter::is_inside(folder, &writable));
        let search_path = env::join_paths(search_path).unwrap_or_default();

        let mut config = checkout.config(repository.xdg_config_home.as_deref())?;
        let settings =
            COPIED_SETTINGS.into_iter().filter_map(|key| Some((key, config.remove(key)?))).collect();
        let partial =
            checkout.git_dir.join("shallow").exists() || config.keys().any(|key| key.ends_with(".promisor"));

        let lfs_store = lfs::ensure_installed().ok().map(|()| match purpose {
            Purpose::Store => home.store_path(repository.id),
            Purpose::Compare => git_dir_path.to_owned(),
        });
        Ok(Self { folder, checkout, repository, settings, filters, search_path, partial, purpose, lfs_store })
    }

    /// Returns a git command that uses this directory, with the checkout as its worktree.
    pub fn git(&self) -> Git {
        let git = Git::isolated(self.folder.path())
            .env("GIT_WORK_TREE", &self.checkout.root)
            .env("PATH", &self.search_path)
            .cwd(&self.checkout.root)
            // These two locate the owner's global ignore rules.
            .inherit(&["HOME", "XDG_CONFIG_HOME"])
            .config("core.safecrlf", "false")
            .config("core.splitIndex", "false")
            // The index copy is short-lived, and hashing it would take most of the time spent writing it.
            .config("index.skipHash", "true");
        let git = with_xdg(git, self.repository.xdg_config_home.as_deref());
        let git = self.lfs_store.iter().fold(git, |git, store| lfs::with_filter(git, store));
        let git = self.filters.iter().fold(git, |git, filter| filter::enable(filter, git));
        self.settings.iter().fold(git, |git, (key, value)| git.config(key, value))
    }

    /// Returns a git command for walking history, which stops where a shallow clone's history does.
    pub fn history_git(&self) -> Git {
        self.git().env("GIT_SHALLOW_FILE", self.checkout.git_dir.join("shallow"))
    }

    pub fn update_index(&self, options: &[&str], entries: &[impl AsRef<[u8]>]) -> Result<()> {
        if !entries.is_empty() {
            let entries: Vec<&[u8]> = entries.iter().map(AsRef::as_ref).collect();
            run_on_worktree(self.git().args(["update-index", "-z"]).args(options).input(entries.join(&0)))?;
        }
        Ok(())
    }

    /// Reads these files into the index. One that has vanished since it was listed is taken as deleted.
    pub fn add_files(&self, names: &[&[u8]]) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let mut stderr = String::new();
        for _ in 0..MAX_ATTEMPTS {
            let git = self.git().args(["update-index", "-z", "--add", "--remove", "--replace"]);
            let git = git.args((self.purpose == Purpose::Compare).then_some("--info-only"));
            let output = git.args(["--stdin"]).input(names.join(&0)).output()?;
            stderr = String::from_utf8_lossy(&output.stderr).into_owned();
            if output.status.success() {
                return failure::refused_name(&stderr).map_or(Ok(()), Err);
            }
            if !failure::is_race(&stderr) {
                break;
            }
        }
        let unreadable = names.iter().find_map(|name| failure::unreadable_file(&self.checkout.root, name));
        Err(unreadable.unwrap_or_else(|| failure::explain(&stderr)))
    }
}

/// Runs a command that reads the checkout's files. An error names the file at fault.
pub(super) fn run_on_worktree(git: Git) -> Result<Output> {
    let output = git.output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    match failure::refused_name(&stderr) {
        Some(refusal) => Err(refusal),
        None if output.status.success() => Ok(output),
        None => Err(failure::explain(&stderr)),
    }
}

/// Copies a file, if it exists, with its modification time. Git needs the index's own time to detect an edit
/// of the same size that was made in the same second as the last `add`.
fn copy_with_time(from: &Path, to: &Path) -> Result<()> {
    let mut source = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut source, &mut copy)?;
    Ok(copy.set_modified(source.metadata()?.modified()?)?)
}
