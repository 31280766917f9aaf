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

fn held() -> MutexGuard<'static, BTreeMap<ObjectId, Vec<u8>>> {
    static HELD: Mutex<BTreeMap<ObjectId, Vec<u8>>> = Mutex::new(BTreeMap::new());
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn hold(id: ObjectId, content: Vec<u8>) {
    held().insert(id, content);
}

/// [`Store::blob`], which also knows these files.
pub(super) fn blob(store: &Store, id: ObjectId) -> Result<Vec<u8>> {
    store.blob(id).or_else(|error| held().get(&id).cloned().ok_or(error))
}

/// [`Store::size`], which also knows these files.
pub(super) fn size(store: &Store, id: ObjectId) -> Result<usize> {
    store.size(id).or_else(|error| held().get(&id).map(Vec::len).ok_or(error))
}
