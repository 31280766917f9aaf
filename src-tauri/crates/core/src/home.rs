//! The folder that holds the journal, the stores, the locks and the log.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{Code, RepositoryId, Result, error::without_path, journal::Journal, os, store::Store};

const APP_LOCK: &str = "app";

/// An open home. Each thread opens its own, since it holds a connection to the journal.
pub struct Home {
    root: PathBuf,
    pub journal: Journal,
}

impl Home {
    /// The folder that `--home` or `COUNTERSIGN_HOME` gave, else the platform's data folder.
    pub fn locate(given: Option<PathBuf>) -> Result<PathBuf> {
        let root = given.or_else(|| Some(dirs::data_dir()?.join("countersign"))).ok_or_else(|| {
            Code::InvalidArgument.because("This user has no data folder.").hint("Pass --home with a folder.")
        })?;
        Ok(std::path::absolute(root)?)
    }

    pub fn open(root: &Path) -> Result<Self> {
        let folders = [root.to_owned(), root.join("stores"), root.join("locks"), root.join("scratch")];
        for folder in &folders {
            os::create_private_folder(folder).map_err(unwritable)?;
        }
        let is_store = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "git");
        let used = fs::read_dir(root.join("stores"))?.flatten().any(is_store);
        let journal = Journal::open(&root.join("journal.db"), used, || lock(root, "migration"))?;
        Ok(Self { root: root.to_owned(), journal })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store_path(&self, repository: RepositoryId) -> PathBuf {
        self.root.join("stores").join(format!("{repository}.git"))
    }

    pub fn store(&self, repository: RepositoryId) -> Result<Store> {
        Store::open(&self.store_path(repository))
    }

    /// A folder that is removed when it is dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        TempDir::new_in(self.root.join("scratch")).map_err(unwritable)
    }

    /// Waits for the lock of this name. It lasts until every copy of the file is closed.
    pub fn lock(&self, name: &str) -> Result<File> {
        lock(&self.root, name)
    }

    /// Like [`Self::lock`], for a lock that many hold at once.
    pub fn shared_lock(&self, name: &str) -> Result<File> {
        let file = lock_file(&self.root, name)?;
        file.lock_shared()?;
        Ok(file)
    }

    /// Takes the lock of this name only if nobody holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = lock_file(&self.root, name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Whether the lock of this name has ever been taken. Asking makes no file, as trying it would.
    pub fn has_lock_file(&self, name: &str) -> bool {
        lock_path(&self.root, name).exists()
    }

    /// The app holds this for as long as it runs.
    pub fn announce_app(&self) -> Result<File> {
        self.lock(APP_LOCK)
    }

    pub fn app_running(&self) -> bool {
        File::open(lock_path(&self.root, APP_LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

fn lock(root: &Path, name: &str) -> Result<File> {
    let file = lock_file(root, name)?;
    file.lock()?;
    Ok(file)
}

fn lock_path(root: &Path, name: &str) -> PathBuf {
    root.join("locks").join(name)
}

fn lock_file(root: &Path, name: &str) -> Result<File> {
    File::options().read(true).append(true).create(true).open(lock_path(root, name)).map_err(unwritable)
}

fn unwritable(error: std::io::Error) -> crate::Error {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Code::HomeUnwritable
            .because(format!("The Countersign home cannot be written: {}.", without_path(&error))),
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => Code::InvalidArgument
            .because("The Countersign home is a file, not a folder.")
            .hint("Give --home or COUNTERSIGN_HOME a folder."),
        _ => error.into(),
    }
}
