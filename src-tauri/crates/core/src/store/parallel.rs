//! Reading many objects on every core.

use std::thread;

use super::Store;
use crate::{Result, threads};

/// Each thread opens the store for itself, which pays only for this many items.
const ITEMS_PER_THREAD: usize = 16;

impl Store {
    /// The result of `work` for each item, in their order.
    pub fn in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (cores, path) = (thread::available_parallelism().map_or(1, usize::from), self.path());
        let others =
            if self.in_memory { 0 } else { cores.min(items.len() / ITEMS_PER_THREAD).saturating_sub(1) };
        threads::each((self, || Self::open(path)), others, items, work)
    }
}
