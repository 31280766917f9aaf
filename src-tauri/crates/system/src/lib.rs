//! What every part of Countersign needs from the operating system: files, processes, threads and the log.

pub mod home_folder;
pub mod log;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod memory;
pub mod os;
pub mod parallel;
pub mod program;
pub mod settings;
