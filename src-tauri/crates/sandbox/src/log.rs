//! What a run prints, in a file that others read while it grows.

use std::{
    fs,
    fs::File,
    io::{ErrorKind, Seek, Write},
    path::Path,
};

use countersign_model::{Result, secret, text};
use countersign_system::os;

/// The size past which the middle of the log is dropped: the start says what ran, and the end how it went.
const MAX_BYTES: usize = 1024 * 1024;
const HEAD_BYTES: usize = 64 * 1024;
const TRUNCATION_NOTICE: &[u8] = b"\n[The output passed 1 MiB, and its middle is left out.]\n";
const TAIL_BYTES: usize = 2000;

pub struct Log {
    file: File,
    contents: Vec<u8>,
}

impl Log {
    pub fn create(path: &Path) -> Result<Self> {
        path.parent().into_iter().try_for_each(os::create_private_folder)?;
        Ok(Self { file: File::create(path)?, contents: Vec::new() })
    }

    /// Appends a line from Countersign itself, rather than from the command.
    pub fn say(&mut self, line: &str) -> Result<()> {
        self.append(format!("{line}\n").as_bytes())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.contents.extend(bytes);
        if self.contents.len() <= MAX_BYTES {
            return Ok(self.file.write_all(bytes)?);
        }
        self.contents
            .splice(HEAD_BYTES..self.contents.len() - MAX_BYTES / 2, TRUNCATION_NOTICE.iter().copied());
        self.file.rewind()?;
        self.file.write_all(&self.contents)?;
        Ok(self.file.set_len(self.contents.len() as u64)?)
    }

    /// Returns the end of the log, with secrets masked.
    pub fn last_lines(&self) -> String {
        let masked = shown(&self.contents);
        let start = masked.ceil_char_boundary(masked.len().saturating_sub(TAIL_BYTES));
        masked[start..].trim_end().to_owned()
    }
}

/// Reads a log's current contents, with secrets masked. A missing file reads as empty.
pub fn read(path: &Path) -> Result<String> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => Ok(shown(&read?)),
    }
}

/// Colours go first, since one could split a secret.
fn shown(contents: &[u8]) -> String {
    secret::mask(&text::without_terminal_codes(&String::from_utf8_lossy(contents)))
}
