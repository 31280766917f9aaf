//! Reading a file's two sides, and comparing their lines.

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode, is_binary},
};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::replayed;
use crate::store::Store;

/// A larger file is compared only when the owner asks: nobody reads that much, and it is slow.
pub const LARGE_BYTES: usize = 8 << 20;
/// How much of a file is highlighted. A grammar has to read from the top, and takes seconds for more.
const MAX_HIGHLIGHTED_BYTES: usize = 256 << 10;

/// A file before and after. It is all that a diff depends on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Sides {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Sides {
    pub fn of(file: &FileChange) -> Self {
        Self { old: file.old, new: file.new }
    }

    /// Returns the old and new sizes, without reading the content.
    pub fn sizes(self, store: &Store) -> Result<[usize; 2]> {
        let size = |side: Option<Entry>| match side {
            Some(entry) if entry.mode != Mode::Submodule => replayed::size(store, entry.id),
            _ => Ok(0),
        };
        Ok([size(self.old)?, size(self.new)?])
    }

    /// Returns the old and new content. A missing side is empty.
    pub fn read(self, store: &Store) -> Result<[Vec<u8>; 2]> {
        let read = |side: Option<Entry>| match side {
            Some(Entry { id, mode: Mode::Submodule }) => Ok(format!("Subproject commit {id}\n").into_bytes()),
            Some(entry) => replayed::blob(store, entry.id),
            None => Ok(Vec::new()),
        };
        Ok([read(self.old)?, read(self.new)?])
    }
}

/// The two sides of a changed file, or the reason why they are not compared as text.
pub enum Content {
    Text { old: Vec<u8>, new: Vec<u8> },
    Binary,
    Large { bytes: usize },
}

pub fn content(store: &Store, file: &FileChange) -> Result<Content> {
    let [old, new] = Sides::of(file).sizes(store)?;
    if old.max(new) > LARGE_BYTES {
        return Ok(Content::Large { bytes: old.max(new) });
    }
    let [old, new] = Sides::of(file).read(store)?;
    Ok(if is_binary(&old) || is_binary(&new) { Content::Binary } else { Content::Text { old, new } })
}

/// Returns the lines at the top of a file that get syntax highlighting.
pub fn source(store: &Store, blob: ObjectId) -> Result<String> {
    let mut content = replayed::blob(store, blob)?;
    if content.len() > MAX_HIGHLIGHTED_BYTES {
        content
            .truncate(content[..MAX_HIGHLIGHTED_BYTES].iter().rposition(|byte| *byte == b'\n').unwrap_or(0));
    }
    Ok(for_window(&content))
}

/// Encodes content for the window. A byte that is not UTF-8 is sent as one of the last 128 code points, which
/// are for private use, and is drawn as a mark such as `\xFC`. Where a file has one of those code points
/// itself, its bytes are sent in the same way, so no two contents look alike.
pub fn for_window(content: &[u8]) -> String {
    const ESCAPE_BASE: u32 = 0x10_FF00;
    let escape = |byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(*byte));
    let mut text = String::with_capacity(content.len());
    for chunk in content.utf8_chunks() {
        for character in chunk.valid().chars() {
            if u32::from(character) < ESCAPE_BASE + 0x80 {
                text.push(character);
            } else {
                text.extend(character.to_string().as_bytes().iter().filter_map(escape));
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}
