//! Ends a process group if Countersign itself ends first, however that happens. Bubblewrap does this for its
//! sandboxes, and nothing does on macOS, or for a command that runs without one.

use std::{
    io::{self, Write},
    process::{Child, Command, Stdio},
};

use countersign_system::os;

/// It reads the group's id, and then waits for its input to close, which the system does when this process ends.
const SCRIPT: &str = r#"read group && { read _; kill -s KILL -- "-$group"; }"#;

/// Dropping it ends the watch, and kills nothing else.
pub struct Watchdog(Child);

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().current_dir("/");
        os::in_own_session(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
        shell.spawn().map(Self)
    }

    pub fn watch(&mut self, group: u32) {
        if let Some(Err(error)) = self.0.stdin.as_mut().map(|input| writeln!(input, "{group}")) {
            tracing::warn!(%error, "a process may outlive Countersign");
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // It may have ended already, and there is no outcome to learn.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_group_is_killed_when_its_watchdog_loses_its_input() {
        let mut command = Command::new("sleep");
        os::in_own_session(command.arg("600"));
        let mut sleeper = command.spawn().unwrap();
        let mut watchdog = Watchdog::start().unwrap();
        watchdog.watch(sleeper.id());

        drop(watchdog.0.stdin.take());

        assert_eq!(sleeper.wait().unwrap().signal(), Some(9));
    }
}
