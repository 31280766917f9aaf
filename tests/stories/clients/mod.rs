//! Setting agents up, and the real clients: the Codex CLI, Claude Code and the official TypeScript SDK.

#[cfg(target_os = "linux")]
mod codex;
mod connect;
mod disconnect;
mod doctor;
mod hooks;
mod results;
#[cfg(target_os = "linux")]
mod runs;
#[cfg(target_os = "linux")]
mod sandboxed;
mod scripted_client;
mod sdk;
#[cfg(target_os = "linux")]
mod waking;

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
