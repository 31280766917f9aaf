//! Files in a commit, and how they change between two.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Entry {
    pub id: ObjectId,
    pub mode: Mode,
}

impl Mode {
    /// Converts a mode as git writes it in a tree.
    pub fn from_bits(bits: i32) -> Self {
        match bits {
            0o040_000 => Self::Folder,
            0o100_755 => Self::Executable,
            0o120_000 => Self::Symlink,
            0o160_000 => Self::Submodule,
            _ => Self::File,
        }
    }

    pub fn bits(self) -> i32 {
        match self {
            Self::File => 0o100_644,
            Self::Executable => 0o100_755,
            Self::Symlink => 0o120_000,
            Self::Submodule => 0o160_000,
            Self::Folder => 0o040_000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: String,
    pub status: Status,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    pub additions: u32,
    pub deletions: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Summary {
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
}

impl FileChange {
    /// Returns the file's path, and its old path if it was renamed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }
}

impl Summary {
    pub fn of(files: &[FileChange]) -> Self {
        Self {
            files: count(files.len()),
            additions: files.iter().map(|file| file.additions).sum(),
            deletions: files.iter().map(|file| file.deletions).sum(),
        }
    }
}

/// Converts a count to the 32 bits that the window receives, saturating on overflow.
pub fn count(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

/// Whether the content is binary by git's own test: a NUL in the first 8,000 bytes.
pub fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(8000)].contains(&0)
}

/// One side of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}
