//! The merged files of a comparison with an earlier version, which no commit holds.
//!
//! The window asks for their rows after the comparison has returned. Reading writes nothing to the
//! store, so they stay in this process's memory.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use countersign_model::{ObjectId, Result};

use crate::store::Store;

fn cache() -> MutexGuard<'static, BTreeMap<ObjectId, Vec<u8>>> {
    static CACHE: Mutex<BTreeMap<ObjectId, Vec<u8>>> = Mutex::new(BTreeMap::new());
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Caches a merged file's content for the life of the process.
pub fn hold(id: ObjectId, content: Vec<u8>) {
    cache().insert(id, content);
}

/// Like [`Store::blob`], but falls back to the cache.
pub(super) fn blob(store: &Store, id: ObjectId) -> Result<Vec<u8>> {
    store.blob(id).or_else(|error| cache().get(&id).cloned().ok_or(error))
}

/// Like [`Store::size`], but falls back to the cache.
pub(super) fn size(store: &Store, id: ObjectId) -> Result<usize> {
    store.size(id).or_else(|error| cache().get(&id).map(Vec::len).ok_or(error))
}
