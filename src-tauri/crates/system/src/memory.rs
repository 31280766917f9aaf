//! Gives memory back to Linux, for a process that runs all day.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

/// Ends this process's children that run a program of this name.
pub fn end_children(program: &str) {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    for child in children.split_whitespace() {
        if fs::read_link(format!("/proc/{child}/exe")).is_ok_and(|path| path.ends_with(program))
            && let Some(child) = child.parse().ok().and_then(Pid::from_raw)
        {
            // An error means that it has already ended.
            let _ = kill_process(child, Signal::TERM);
        }
    }
}

/// Returns the heap's free pages, which glibc otherwise keeps for as long as anything above them is in use.
#[expect(unsafe_code, reason = "the standard library has no such call")]
pub fn trim_heap() {
    // SAFETY: it takes no pointer, and locks each arena.
    unsafe { libc::malloc_trim(0) };
}
