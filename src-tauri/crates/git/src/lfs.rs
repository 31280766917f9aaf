//! Files in Git LFS: the commit holds a pointer, and the store holds the content beside its objects.

use std::{
    fs,
    fs::File,
    io,
    io::Read,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use countersign_model::{
    Code, ObjectId, Result,
    file::{FileChange, Mode},
    finding::{Finding, Level, Rule},
    regexes,
};
use countersign_system::os;
use regex::bytes::Regex;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::{command::Git, store::Store};

/// The format's own limit.
pub(crate) const MAX_POINTER_BYTES: usize = 1024;

/// A Git LFS pointer file in a change.
pub struct Pointer {
    pub path: String,
    blob: ObjectId,
    /// The content's SHA-256, in hexadecimal.
    pub oid: String,
    pub size: u64,
}

impl Pointer {
    /// Returns the path of the content in a git directory.
    pub fn object_in(&self, git_dir: &Path) -> PathBuf {
        object_path(git_dir, &self.oid)
    }

    /// Whether a git directory has its content, unaltered.
    pub fn is_intact_in(&self, git_dir: &Path) -> bool {
        File::open(self.object_in(git_dir)).and_then(sha256).is_ok_and(|hash| hash == self.oid)
    }

    /// Copies the content from one git directory to another. Returns whether the second now has it.
    pub fn copy(&self, from: &Path, to: &Path) -> Result<bool> {
        let (source, object) = (self.object_in(from), self.object_in(to));
        if object.is_file() {
            return Ok(true);
        }
        if !source.metadata().is_ok_and(|found| found.is_file() && found.len() == self.size) {
            return Ok(false);
        }
        copy_verified(&source, &object, &self.oid)
    }
}

fn object_path(git_dir: &Path, oid: &str) -> PathBuf {
    git_dir.join("lfs/objects").join(&oid[..2]).join(&oid[2..4]).join(oid)
}

/// Like [`Pointer::object_in`], for a hash that may be malformed.
pub(crate) fn checked_object_path(git_dir: &Path, oid: &str) -> Option<PathBuf> {
    (oid.len() == 64 && oid.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| object_path(git_dir, oid))
}

/// Copies one object between git directories, if its content is what its name says.
pub(crate) fn copy_object(from: &Path, to: &Path, oid: &str) -> Result<bool> {
    let Some(source) = checked_object_path(from, oid) else { return Ok(false) };
    copy_verified(&source, &object_path(to, oid), oid)
}

fn copy_verified(source: &Path, object: &Path, oid: &str) -> Result<bool> {
    let folder = object.parent().unwrap_or(object);
    fs::create_dir_all(folder)?;
    let mut copy = NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open(source)?, &mut copy)?;
    // An agent can write the clone, so the name of a file there proves nothing.
    if sha256(copy.reopen()?)? != oid {
        return Ok(false);
    }
    copy.persist(object).map_err(|failed| failed.error)?.sync_all()?;
    Ok(true)
}

/// Returns the path of the content in the store, if `blob` is a pointer and the store has its content.
pub fn stored_content(store: &Store, blob: &[u8]) -> Option<PathBuf> {
    parse_pointer(blob).map(|(oid, _)| object_path(store.path(), &oid)).filter(|object| object.is_file())
}

fn sha256(mut file: File) -> io::Result<String> {
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finalize())),
            read => hash.update(&buffer[..read]),
        }
    }
}

/// Parses a pointer file into the hash and the size of its content.
pub fn parse_pointer(content: &[u8]) -> Option<(String, u64)> {
    static POINTER: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile_bytes(
            r"\Aversion https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,19})\b",
        )
    });
    if content.len() > MAX_POINTER_BYTES || !content.starts_with(b"version ") {
        return None;
    }
    let found = POINTER.captures(content)?;
    let [oid, size] = [1, 2].map(|group| String::from_utf8_lossy(&found[group]).into_owned());
    Some((oid, size.parse().unwrap_or_default()))
}

/// Returns the pointers among `files` that neither the base nor the branch at `lease` has published already.
pub fn outgoing(store: &Store, files: &[FileChange], lease: Option<ObjectId>) -> Result<Vec<Pointer>> {
    let mut pointers = Vec::new();
    for file in files {
        let Some(new) = file.new.filter(|new| matches!(new.mode, Mode::File | Mode::Executable)) else {
            continue;
        };
        if store.size(new.id)? > MAX_POINTER_BYTES {
            continue;
        }
        let Some((oid, size)) = parse_pointer(&store.blob(new.id)?) else { continue };
        let on_branch = lease.map(|tip| store.entry(tip, &file.path)).transpose()?.flatten();
        if !files.iter().map(|other| other.old).chain([on_branch]).flatten().any(|old| old.id == new.id) {
            pointers.push(Pointer { path: file.path.clone(), blob: new.id, oid, size });
        }
    }
    Ok(pointers)
}

/// Copies each pointer's content from the clone into the store, and returns a finding for each. Missing
/// content blocks the version.
pub fn import_content(store: &Store, clone_git_dir: &Path, pointers: &[Pointer]) -> Result<Vec<Finding>> {
    let finding = |pointer: &Pointer| {
        let (level, message) = if pointer.copy(clone_git_dir, store.path())? {
            (
                Level::Info,
                format!(
                    "Stored in Git LFS. The card shows its pointer, and {} bytes go with it.",
                    pointer.size
                ),
            )
        } else {
            (
                Level::Block,
                "This is a Git LFS pointer, and the clone lacks the content that it points to.".to_owned(),
            )
        };
        Ok(Finding { level, ..Finding::new(Rule::Lfs, &pointer.path, Some(pointer.blob), message) })
    };
    pointers.iter().map(finding).collect()
}

/// Lists the LFS objects in a git directory. Each is named by its SHA-256.
pub fn objects_in(git_dir: &Path) -> Vec<PathBuf> {
    let inside = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    inside(git_dir.join("lfs/objects")).flat_map(inside).flat_map(inside).collect()
}

/// Lets `git` turn a checkout's LFS files into pointers, with their content going to the store.
pub fn with_filter(git: Git, store: &Path) -> Git {
    git.config("filter.lfs.process", "git-lfs filter-process")
        .config("filter.lfs.required", "true")
        .config("lfs.storage", store.join("lfs"))
}

pub fn ensure_installed() -> Result<()> {
    if os::find_program("git-lfs").is_some() {
        return Ok(());
    }
    Err(Code::GitFailed
        .because("This change has files in Git LFS, and git-lfs is not installed.")
        .hint("Install git-lfs, then try again."))
}
