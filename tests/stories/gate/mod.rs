//! Agents that have a socket and nothing else: in `countersign sandbox`, and on other machines.

mod elsewhere;
mod git_directory;
mod pushes;
mod terminal;
mod ways_out;

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use countersign_tests::World;

fn linked() -> World {
    World::with_bare_remote().linked()
}

/// A script that commits one file on a new branch.
fn commit_on(branch: &str, file: &str, message: &str) -> String {
    format!("git switch -qc {branch}; echo '{message}' >{file}; git add {file}; git commit -qm '{message}'")
}

/// A shell that stays open, and runs one script at a time.
struct Shell {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Shell {
    const END: &str = "the script ended with ";

    fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut shell = Self { output: BufReader::new(process.stdout.take().unwrap()), process };
        shell.run("true");
        shell
    }

    fn in_sandbox(world: &World) -> Self {
        Self::start(&mut world.sandbox_in(&world.clone_path(), "exec sh"))
    }

    fn try_run(&mut self, script: &str) -> (bool, String) {
        writeln!(
            self.process.stdin.as_mut().unwrap(),
            "(set -e\n{script}\n) 2>&1 </dev/null; echo {}$?",
            Self::END
        )
        .unwrap();
        let mut output = String::new();
        while !output.contains(Self::END) {
            assert!(self.output.read_line(&mut output).unwrap() > 0, "the shell has ended: {output}");
        }
        let (printed, status) = output.split_once(Self::END).unwrap();
        (status.trim() == "0", printed.trim_end().to_owned())
    }

    #[track_caller]
    fn run(&mut self, script: &str) -> String {
        let (succeeded, output) = self.try_run(script);
        assert!(succeeded, "{script}\n{output}");
        output
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        // Waiting closes its input.
        self.process.wait().unwrap();
    }
}
