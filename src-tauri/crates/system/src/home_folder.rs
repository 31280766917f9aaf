//! The folders of the Countersign home.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    time::Duration,
};

use countersign_model::{Code, Error, RepositoryId, Result, TaskId, digest, io_error_without_path};
use tempfile::TempDir;

use crate::os;

/// The age at which a temporary file counts as abandoned. It is far longer than any git command may run.
pub const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// The layout of the home folder. It gives no access to the journal.
#[derive(Clone, Debug)]
pub struct HomeFolder {
    root: PathBuf,
}

impl HomeFolder {
    /// Returns the folder that `--home` or `COUNTERSIGN_HOME` gave, else the platform's data folder.
    pub fn locate(given: Option<PathBuf>) -> Result<PathBuf> {
        let root = given.or_else(|| Some(dirs::data_dir()?.join("countersign"))).ok_or_else(|| {
            Code::InvalidArgument.because("This user has no data folder.").hint("Pass --home with a folder.")
        })?;
        Ok(std::path::absolute(root)?)
    }

    /// Makes the home and its folders where they are missing.
    pub fn create(root: &Path) -> Result<Self> {
        let home = Self { root: root.to_owned() };
        for folder in [home.root.clone(), home.stores(), home.locks(), home.scratch_folder()] {
            os::create_private_folder(&folder).map_err(unwritable)?;
        }
        Ok(home)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn stores(&self) -> PathBuf {
        self.root.join("stores")
    }

    pub fn store_path(&self, repository: RepositoryId) -> PathBuf {
        self.stores().join(format!("{repository}.git"))
    }

    pub fn locks(&self) -> PathBuf {
        self.root.join("locks")
    }

    /// Returns where a repository's checks run and keep their caches. On macOS they see that path itself, where the
    /// space in "Application Support" breaks native builds, and a long path leaves no room for a socket's name.
    pub fn check_folder(&self, repository: RepositoryId) -> PathBuf {
        match dirs::cache_dir().filter(|_| cfg!(target_os = "macos")) {
            Some(caches) => caches.join("countersign").join(format!("{:.8}", repository.to_string())),
            None => self.root.join("checks").join(repository.to_string()),
        }
    }

    /// Returns where `countersign sandbox` keeps its homes and git directories. On macOS that is a plain, short path,
    /// as for [`Self::check_folder`], but not a cache, since it can hold the only copy of a commit.
    pub fn sandboxes(&self) -> PathBuf {
        match dirs::home_dir().filter(|_| cfg!(target_os = "macos")) {
            Some(user) => {
                user.join(".countersign-sandboxes").join(&digest(self.root.to_string_lossy().as_bytes())[..8])
            }
            None => self.root.join("sandboxes"),
        }
    }

    pub fn task_folder(&self, task: TaskId) -> PathBuf {
        self.root.join("tasks").join(task.to_string())
    }

    /// Returns an implementer's working folder, with a checkout of each of the task's repositories.
    pub fn task_checkouts(&self, task: TaskId) -> PathBuf {
        self.task_folder(task).join("work")
    }

    pub fn scratch_folder(&self) -> PathBuf {
        self.root.join("scratch")
    }

    /// Creates a temporary folder that is removed when it is dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        TempDir::new_in(self.scratch_folder()).map_err(unwritable)
    }
}

/// Returns the error for a failure to create something in the home.
pub fn unwritable(error: std::io::Error) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Code::HomeUnwritable
            .because(format!("The Countersign home cannot be written: {}.", io_error_without_path(&error))),
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => Code::InvalidArgument
            .because("The Countersign home is a file, not a folder.")
            .hint("Give --home or COUNTERSIGN_HOME a folder."),
        _ => error.into(),
    }
}
