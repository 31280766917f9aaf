//! An agent in `countersign sandbox`.

use std::{
    path::Path,
    process::{Command, Output},
};

use super::World;

impl World {
    /// Builds a command that runs a shell script as the agent `codex`, in a sandbox in this folder.
    pub fn sandbox_in(&self, folder: &Path, script: &str) -> Command {
        let mut command = self.countersign();
        command.args(["sandbox", "--agent", "codex", "--", "sh", "-c", script]).current_dir(folder);
        command
    }

    /// Runs a script in a sandbox in the clone. Returns whether it succeeded, and all that was printed.
    pub fn try_inside(&self, script: &str) -> (bool, String) {
        let mut command = self.sandbox_in(&self.clone_path(), &format!("exec 2>&1\n{script}"));
        let Output { status, stdout, stderr } = command.output().unwrap();
        (status.success(), String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned())
    }

    /// Like [`Self::try_inside`], for a script in which every command must succeed.
    #[track_caller]
    pub fn inside(&self, script: &str) -> String {
        let (succeeded, output) = self.try_inside(&format!("set -e\n{script}"));
        assert!(succeeded, "{script}\n{output}");
        output
    }
}
