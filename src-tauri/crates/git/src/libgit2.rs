//! Conversions between libgit2's types and Countersign's.

use countersign_model::{
    Code, Error, ObjectId, Result,
    file::{Entry, Mode},
};
use git2::{ErrorClass, FileMode, Oid};

use crate::failure;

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
