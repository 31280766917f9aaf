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

/// How often the files are read before one that keeps changing is an error.
const ATTEMPTS: usize = 20;

/// What a checkout is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its files are going into the store.
    Store,
    /// Its files are only hashed, and nothing outlasts the reading.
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
    programs: OsString,
    /// The clone was made without some of its history.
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
        let here = folder.path();
        for name in ["objects/info", "objects/pack", "refs", "info", filter::FOLDER] {
            fs::create_dir_all(here.join(name))?;
        }
        fs::write(here.join("HEAD"), "ref: refs/heads/none\n")?;
        let lenders = [checkout.git_dir.join("objects"), home.store_path(repository.id).join("objects")];
        let lenders = lenders.map(|path| path.into_os_string().into_encoded_bytes());
        fs::write(here.join("objects/info/alternates"), lenders.join(&b'\n'))?;

        let mut own = vec!["index".to_owned(), "info/sparse-checkout".to_owned()];
        for entry in fs::read_dir(&checkout.own_git_dir)? {
            own.extend(entry?.file_name().into_string().ok().filter(|name| name.starts_with("sharedindex.")));
        }
        for name in own {
            copy_with_time(&checkout.own_git_dir.join(&name), &here.join(&name))?;
        }
        for name in ["info/exclude", "info/attributes"] {
            copy_with_time(&checkout.git_dir.join(name), &here.join(name))?;
        }

        let writable = [&checkout.root, &checkout.git_dir, &repository.path].map(PathBuf::clone);
        let filters: Vec<_> =
            repository.filters.iter().filter(|pin| !filter::reaches_into(pin, &writable)).collect();
        if !filters.is_empty() {
            filter::lend_keys(&checkout.git_dir, here)?;
        }
        let programs = os::program_folders().into_iter().filter(|folder| !filter::lies_in(folder, &writable));
        let programs = env::join_paths(programs).unwrap_or_default();

        let mut config = checkout.config(repository.xdg_config_home.as_deref())?;
        let settings =
            COPIED_SETTINGS.into_iter().filter_map(|key| Some((key, config.remove(key)?))).collect();
        let partial =
            checkout.git_dir.join("shallow").exists() || config.keys().any(|key| key.ends_with(".promisor"));

        let lfs_store = lfs::ensure_installed().ok().map(|()| match purpose {
            Purpose::Store => home.store_path(repository.id),
            Purpose::Compare => here.to_owned(),
        });
        Ok(Self { folder, checkout, repository, settings, filters, programs, partial, purpose, lfs_store })
    }

    pub fn git(&self) -> Git {
        let git = Git::sealed(self.folder.path())
            .env("GIT_WORK_TREE", &self.checkout.root)
            .env("PATH", &self.programs)
            .cwd(&self.checkout.root)
            // These two locate the owner's global ignore rules.
            .inherit(&["HOME", "XDG_CONFIG_HOME"])
            .config("core.safecrlf", "false")
            .config("core.splitIndex", "false")
            // The copy lasts for a moment, and hashing it would be most of the time that writing it takes.
            .config("index.skipHash", "true");
        let git = with_xdg(git, self.repository.xdg_config_home.as_deref());
        let git = self.lfs_store.iter().fold(git, |git, store| lfs::with_filter(git, store));
        let git = self.filters.iter().fold(git, |git, filter| filter::enable(filter, git));
        self.settings.iter().fold(git, |git, (key, value)| git.config(key, value))
    }

    /// For a walk of history, which ends where a shallow clone's does.
    pub fn walking(&self) -> Git {
        self.git().env("GIT_SHALLOW_FILE", self.checkout.git_dir.join("shallow"))
    }

    pub fn update_index(&self, how: &[&str], entries: &[impl AsRef<[u8]>]) -> Result<()> {
        if !entries.is_empty() {
            let entries: Vec<&[u8]> = entries.iter().map(AsRef::as_ref).collect();
            reading_files(self.git().args(["update-index", "-z"]).args(how).input(entries.join(&0)))?;
        }
        Ok(())
    }

    /// Reads these files into the index. One that has vanished since it was listed is taken as deleted.
    pub fn add_files(&self, names: &[&[u8]]) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let mut said = String::new();
        for _ in 0..ATTEMPTS {
            let git = self.git().args(["update-index", "-z", "--add", "--remove", "--replace"]);
            let git = git.args((self.purpose == Purpose::Compare).then_some("--info-only"));
            let output = git.args(["--stdin"]).input(names.join(&0)).output()?;
            said = String::from_utf8_lossy(&output.stderr).into_owned();
            if output.status.success() {
                return failure::refused_name(&said).map_or(Ok(()), Err);
            }
            if !failure::is_race(&said) {
                break;
            }
        }
        let unreadable = names.iter().find_map(|name| failure::unreadable_file(&self.checkout.root, name));
        Err(unreadable.unwrap_or_else(|| failure::explain(&said)))
    }
}

/// Runs a command that reads the checkout's files, and names the file that it could not take.
pub(super) fn reading_files(git: Git) -> Result<Output> {
    let output = git.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    match failure::refused_name(&said) {
        Some(refusal) => Err(refusal),
        None if output.status.success() => Ok(output),
        None => Err(failure::explain(&said)),
    }
}

/// Git finds an edit of the same size, made in the second of the last `add`, by the index's own time.
fn copy_with_time(from: &Path, to: &Path) -> Result<()> {
    let mut source = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut source, &mut copy)?;
    Ok(copy.set_modified(source.metadata()?.modified()?)?)
}
