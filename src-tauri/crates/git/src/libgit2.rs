//! The set-up of libgit2, and conversions between its types and Countersign's.

use std::{path::Path, sync::Once};

use countersign_model::{
    Code, Error, ObjectId, Result,
    file::{Entry, Mode},
};
use git2::{ErrorClass, FileMode, ObjectType, Oid, Repository, RepositoryInitOptions};

use crate::failure;

/// The largest tree that is cached. The default, 4 KiB, is a folder of about 100 files, and a larger one would be
/// inflated and hashed again for each path that is looked up in it.
const MAX_CACHED_TREE_BYTES: usize = 16 << 20;

pub fn open_bare(path: &Path) -> Result<Repository, git2::Error> {
    set_up();
    Repository::open_bare(path)
}

pub fn init_bare(path: &Path) -> Result<Repository, git2::Error> {
    set_up();
    Repository::init_opts(path, RepositoryInitOptions::new().bare(true).external_template(false))
}

#[expect(unsafe_code, reason = "libgit2 keeps this limit in a global, with no lock")]
fn set_up() {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        // SAFETY: only a repository reads the limit, and none is opened before this has returned.
        if let Err(error) =
            unsafe { git2::opts::set_cache_object_limit(ObjectType::Tree, MAX_CACHED_TREE_BYTES) }
        {
            tracing::warn!(%error, "large folders are not cached");
        }
    });
}

pub trait InStore<T> {
    /// Converts a failure of libgit2, which works on stores alone.
    fn in_store(self) -> Result<T>;
}

impl<T> InStore<T> for Result<T, git2::Error> {
    fn in_store(self) -> Result<T> {
        self.map_err(store_error)
    }
}

pub fn store_error(error: git2::Error) -> Error {
    let failed = failure::from_stderr("Reading or writing the store", error.message());
    let is_unreadable = matches!(error.class(), ErrorClass::Odb | ErrorClass::Zlib);
    if is_unreadable && failed.code == Code::GitFailed {
        return failure::unreadable_object().caused_by(&error);
    }
    failed
}

pub trait ToGit<T> {
    fn to_git(self) -> T;
}

impl ToGit<Oid> for ObjectId {
    #[expect(clippy::expect_used, reason = "it fails only for another length than an `ObjectId` has")]
    fn to_git(self) -> Oid {
        Oid::from_bytes(self.as_bytes()).expect("20 bytes")
    }
}

impl ToGit<FileMode> for Mode {
    fn to_git(self) -> FileMode {
        match self {
            Self::File => FileMode::Blob,
            Self::Executable => FileMode::BlobExecutable,
            Self::Symlink => FileMode::Link,
            Self::Submodule => FileMode::Commit,
            Self::Folder => FileMode::Tree,
        }
    }
}

/// Converts a libgit2 id. Stores use SHA-1, so every id has 20 bytes.
pub fn object_id(oid: Oid) -> ObjectId {
    ObjectId::from_bytes(std::array::from_fn(|index| oid.as_bytes()[index]))
}

pub fn tree_entry(entry: git2::TreeEntry<'_>) -> Entry {
    Entry { id: object_id(entry.id()), mode: Mode::from_bits(entry.filemode()) }
}
