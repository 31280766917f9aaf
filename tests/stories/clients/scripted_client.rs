//! A script of `tests/clients`, driven one step at a time.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use countersign_tests::{World, process::TIMEOUT};
use serde_json::Value;

pub fn script(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("clients");
    assert!(folder.join("node_modules").is_dir(), "run scripts/test, or `npm ci` in tests/clients");
    folder.join(name)
}

/// Builds a command that runs a script in a network namespace of its own, so that its client reaches a
/// scripted model and nothing else.
#[cfg(target_os = "linux")]
pub fn on_loopback(world: &World, name: &str) -> Command {
    in_namespaces(world, name, &["--net"])
}

/// Like [`on_loopback`], and whatever the script has started ends with it, even if it is detached.
#[cfg(target_os = "linux")]
pub fn on_own_machine(world: &World, name: &str) -> Command {
    in_namespaces(world, name, &["--net", "--pid", "--fork", "--mount-proc"])
}

#[cfg(target_os = "linux")]
fn in_namespaces(world: &World, name: &str, namespaces: &[&str]) -> Command {
    let mut command = world.command("unshare");
    command.args(namespaces);
    if !rustix::process::geteuid().is_root() {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    command.args(["sh", "-c", r#"ip link set lo up && exec setpriv --ambient-caps -all "$@""#, "sh"]);
    command.arg(countersign_tests::process::installed("node")).arg(script(name));
    command
}

pub struct ScriptedClient {
    client: Child,
    answers: Receiver<String>,
    log: PathBuf,
}

impl ScriptedClient {
    pub fn start(world: &World, command: &mut Command) -> Self {
        let log = world.path("client.log");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        let mut client = command.spawn().unwrap();
        let output = BufReader::new(client.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { client, answers, log }
    }

    #[track_caller]
    pub fn step(&mut self, step: Value) -> Value {
        // If it has ended, its log says why.
        let _ = self.client.stdin.as_mut().unwrap().write_all(format!("{step}\n").as_bytes());
        let Ok(answer) = self.answers.recv_timeout(TIMEOUT) else {
            panic!("the client did not answer: {}", fs::read_to_string(&self.log).unwrap())
        };
        serde_json::from_str(&answer).unwrap()
    }
}

impl Drop for ScriptedClient {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends the script and what it started.
        let _ = self.client.wait();
    }
}
