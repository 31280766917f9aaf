//! Reading one side of a changed file, for the rules that parse it.

use countersign_model::{
    Result,
    file::{Entry, Mode},
};

use crate::store::Store;

/// A larger file raises `unscanned`.
const MAX_BYTES: usize = 8 << 20;

/// Returns the entry's content, or nothing if it is missing, is not a file, or is too large.
pub fn content(store: &Store, entry: Option<Entry>) -> Result<Vec<u8>> {
    match entry.filter(|entry| !matches!(entry.mode, Mode::Folder | Mode::Submodule)) {
        Some(Entry { id, .. }) if store.size(id)? <= MAX_BYTES => store.blob(id),
        _ => Ok(Vec::new()),
    }
}
