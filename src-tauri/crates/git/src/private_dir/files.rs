//! Files in a folder that a sandbox can change at any moment. No link leads out of it, and no pipe blocks.

use std::{
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions, OpenOptionsExt},
};
use countersign_model::{Code, Result};
use rustix::fs::OFlags;

/// Above the size of any index or list of refs.
const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

pub struct Untrusted(Dir);

impl Untrusted {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(Dir::open_ambient_dir(path, ambient_authority())?))
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self(self.0.try_clone()?))
    }

    pub fn has(&self, name: &Path) -> bool {
        self.0.symlink_metadata(name).is_ok()
    }

    /// Reads a regular file. Anything else counts as missing.
    pub fn read(&self, name: &Path) -> Result<Option<Vec<u8>>> {
        let Ok(file) = self.open_for_reading(name) else {
            return Ok(None);
        };
        let metadata = file.metadata()?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Code::LimitExceeded.because("A file of its git directory is larger than 512 MiB."));
        } else if !metadata.is_file() {
            return Ok(None);
        }
        let mut content = Vec::new();
        file.take(MAX_FILE_BYTES).read_to_end(&mut content)?;
        Ok(Some(content))
    }

    pub fn read_text(&self, name: &Path) -> Result<Option<String>> {
        Ok(self.read(name)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = self.0.read_dir(folder).into_iter().flatten().flatten();
        entries.take(MAX_ENTRIES).filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// Lists the regular files below a folder.
    pub fn files_below(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            for entry in self.0.read_dir(&folder).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                if files.len() + pending.len() > MAX_ENTRIES || path.components().count() > MAX_DEPTH {
                    return Err(Code::LimitExceeded.because("Its git directory holds too many files."));
                }
                match entry.file_type() {
                    Ok(kind) if kind.is_dir() => pending.push(path),
                    Ok(kind) if kind.is_file() => files.push(path),
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    /// Replaces or deletes a file under git's lock for it.
    pub fn replace(&self, name: &Path, content: Option<&[u8]>) -> Result<()> {
        self.update(name, |_| Ok(content.map(<[u8]>::to_vec)))
    }

    /// Like [`Self::replace`], with content that depends on what is there once the lock is held.
    pub fn update(
        &self,
        name: &Path,
        new: impl FnOnce(Option<Vec<u8>>) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let lock = name.with_added_extension("lock");
        self.0.create_dir_all(name.parent().filter(|it| *it != "").unwrap_or(Path::new(".")))?;
        let mut file = self.0.open_with(&lock, OpenOptions::new().write(true).create_new(true))?;
        let written = self.read(name).and_then(new).and_then(|content| match content {
            Some(content) => {
                Ok(file.write_all(&content).and_then(|()| self.0.rename(&lock, &self.0, name))?)
            }
            None => self.remove(name).and_then(|()| self.remove(&lock)),
        });
        written.or_else(|error| self.remove(&lock).and(Err(error)))
    }

    pub fn set_modified(&self, name: &Path, time: std::time::SystemTime) -> Result<()> {
        Ok(self.open_for_reading(name)?.into_std().set_modified(time)?)
    }

    fn open_for_reading(&self, name: &Path) -> std::io::Result<cap_std::fs::File> {
        let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits() as i32;
        self.0.open_with(name, OpenOptions::new().read(true).custom_flags(flags))
    }

    pub fn remove(&self, name: &Path) -> Result<()> {
        let is_folder = self.0.symlink_metadata(name).is_ok_and(|found| found.is_dir());
        match if is_folder { self.0.remove_dir_all(name) } else { self.0.remove_file(name) } {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Removes the locks that killed processes have left.
    pub fn remove_locks(&self) -> Result<()> {
        let files = self.files_below(Path::new(".")).unwrap_or_default();
        files
            .iter()
            .filter(|file| file.extension().is_some_and(|it| it == "lock"))
            .try_for_each(|it| self.remove(it))
    }

    /// Gives each regular file below `folder` a second name, at the same place in `other`.
    pub fn link_files(&self, folder: &Path, other: &Self, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
        for file in self.files_below(folder)?.iter().filter(|file| is_wanted(file)) {
            other.0.create_dir_all(file.parent().unwrap_or(folder))?;
            // It may have been deleted, or replaced by a link, since it was listed.
            if self.0.hard_link(file, &other.0, file).is_ok() && !other.0.symlink_metadata(file)?.is_file() {
                other.remove(file)?;
            }
        }
        Ok(())
    }
}
