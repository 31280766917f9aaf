//! Reading many objects on every core.

use std::thread;

use countersign_model::Result;
use countersign_system::parallel;

use super::Store;

/// The fewest items that are worth a thread, since each thread opens the store for itself.
const ITEMS_PER_THREAD: usize = 16;

impl Store {
    /// Runs `work` on each item in parallel, and returns the results in order.
    pub fn parallel_map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let cores = if self.in_memory { 1 } else { thread::available_parallelism().map_or(1, usize::from) };
        let threads = cores.min(items.len() / ITEMS_PER_THREAD);
        let path = self.path();
        parallel::map(items, threads, self, || Self::open(path), work)
    }
}
