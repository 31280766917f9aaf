//! An agent that Countersign starts, played by a shell script.

use std::{
    fs,
    process::{Child, Stdio},
};

use serde_json::Value;

use super::World;
use crate::{Card, Mcp, eventually, write_file};

/// A script that follows "rename X to Y" in its prompt if it can write, and asks if there is no such request.
const RENAMER: &str = r#"set -- $(sed -n 's/.*rename \([A-Z_]*\) to \([A-Z_]*\).*/\1 \2/p' | tail -n 1)
echo thinking >&2
if [ $# -eq 0 ]; then echo "Which name do you mean?"
elif sed -i.old "s/$1/$2/" src/limits.rs && rm src/limits.rs.old; then echo "Rename $1 to $2"
else echo "I can only read this: $(cat src/limits.rs)"; fi"#;

impl World {
    /// Defines the agent `codex`.
    pub fn set_runner(&self, script: &str, more: &[&str]) {
        self.cli(&[&["owner", "agent", "codex", "--run", script], more].concat()).unwrap();
    }

    /// Routes comments that mention `@codex` to the renaming script. `more` adds keys to `[follow_up]`.
    pub fn route_to_renamer(&self, more: &str) {
        self.set_runner(RENAMER, &[]);
        let handle = if more.contains("handle") { "" } else { "handle = '@codex'\n" };
        self.set_policy(&format!("[follow_up]\nagent = 'codex'\n{handle}{more}")).unwrap();
    }

    /// Makes `codex` print "waiting", and run `script` once [`World::release`] is called.
    pub fn hold_runner(&self, script: &str) {
        let signals = self.path("signals").display().to_string();
        write_file(&self.path("signals/held"), "");
        let announce = format!(
            "echo waiting >&2; cp \"$COUNTERSIGN_MCP_CONFIG\" {signals}/new; mv {signals}/new {signals}/mcp.json"
        );
        self.set_runner(
            &format!("{announce}; while [ -e {signals}/held ]; do sleep 0.05; done; {script}"),
            &["--write", &signals],
        );
    }

    /// Starts `owner sync` and waits for a held run. Returns the process and a client of that run's MCP
    /// server.
    pub fn sync_until_run_waits(&self) -> (Child, Mcp) {
        let sync = self.start_sync();
        let config = eventually("the run", || fs::read(self.path("signals/mcp.json")).ok());
        let server = &serde_json::from_slice::<Value>(&config).unwrap()["mcpServers"]["countersign"];
        let args = server["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
        let mut mcp = Mcp::start(self.command(server["command"].as_str().unwrap()).args(args));
        mcp.initialize("test-client");
        (sync, mcp)
    }

    pub fn start_sync(&self) -> Child {
        self.countersign().args(["owner", "sync"]).stdout(Stdio::null()).spawn().unwrap()
    }

    /// Lists the runs, newest first.
    pub fn runs(&self) -> Vec<Value> {
        self.cli(&["owner", "run", "list"]).unwrap()["runs"].as_array().unwrap().clone()
    }

    /// Syncs, and returns the only pending card.
    #[track_caller]
    pub fn only_waiting_card(&self) -> Card {
        self.sync();
        let waiting: Vec<_> = self.list().into_iter().filter(|card| card.state() == "pending").collect();
        let [only] = &waiting[..] else { panic!("{} cards wait, after {:#?}", waiting.len(), self.runs()) };
        self.show(only)
    }
}
