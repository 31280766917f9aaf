//! Parallel work, on threads that end with the call. Each thread logs in the caller's span.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    thread::{Scope, ScopedJoinHandle},
};

use countersign_model::Result;
use tracing::Span;

/// Runs two closures at once. `first` runs on this thread.
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let thread = spawn(scope, second);
        (first(), join_thread(thread))
    })
}

/// Runs `work` on each item, on at most `threads` threads, and returns the results in order.
///
/// Each thread needs a handle of its own, such as a database connection. The calling thread uses `own`, and
/// the others call `open`. One item's failure holds up no other.
pub fn map<H, I: Sync, T: Send>(
    items: &[I],
    threads: usize,
    own: &H,
    open: impl Fn() -> Result<H> + Sync,
    work: impl Fn(&H, &I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let take_items = |handle: &H| -> Vec<_> {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.map_while(|index| Some((index, work(handle, items.get(index)?)))).collect()
    };
    thread::scope(|scope| {
        let start = |_| spawn(scope, || open().map(|handle| take_items(&handle)));
        let workers: Vec<_> = (1..threads.min(items.len())).map(start).collect();
        let mut results = take_items(own);
        for worker in workers {
            results.extend(join_thread(worker)?);
        }
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let span = Span::current();
    scope.spawn(move || span.in_scope(work))
}

fn join_thread<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
