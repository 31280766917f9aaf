//! What a run prints, in a file that others read while it grows.

use std::{
    fs,
    fs::File,
    io::{ErrorKind, Seek, Write},
    path::Path,
};

use countersign_model::{Result, secret};
use countersign_system::os;

/// Past this, the middle goes: the start says what ran, and the end how it went.
const MAX_BYTES: usize = 1024 * 1024;
const START_BYTES: usize = 64 * 1024;
const GAP: &[u8] = b"\n[The output passed 1 MiB, and its middle is left out.]\n";
const LAST_BYTES: usize = 2000;

pub struct Log {
    file: File,
    kept: Vec<u8>,
}

impl Log {
    pub fn create(path: &Path) -> Result<Self> {
        path.parent().into_iter().try_for_each(os::create_private_folder)?;
        Ok(Self { file: File::create(path)?, kept: Vec::new() })
    }

    /// A line of ours.
    pub fn say(&mut self, line: &str) -> Result<()> {
        self.append(format!("{line}\n").as_bytes())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.kept.extend(bytes);
        if self.kept.len() <= MAX_BYTES {
            return Ok(self.file.write_all(bytes)?);
        }
        self.kept.splice(START_BYTES..self.kept.len() - MAX_BYTES / 2, GAP.iter().copied());
        self.file.rewind()?;
        self.file.write_all(&self.kept)?;
        Ok(self.file.set_len(self.kept.len() as u64)?)
    }

    pub fn last_lines(&self) -> String {
        let all = secret::mask(&String::from_utf8_lossy(&self.kept));
        all[all.ceil_char_boundary(all.len().saturating_sub(LAST_BYTES))..].trim_end().to_owned()
    }
}

/// As it stands now, with secrets masked.
pub fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => Ok(secret::mask(&String::from_utf8_lossy(&read?))),
    }
}
