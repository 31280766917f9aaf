//! The one place that builds and runs a `git` command.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs::File,
    io::{ErrorKind, Write},
    path::Path,
    process::{Command, Output, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use countersign_model::{Code, Result, text};
use countersign_system::os;

use crate::failure;

/// Long enough to hash or fetch a very large repository. Stalled transfers end much sooner.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// A credential helper that takes one line from [`os::pass_on_descriptor`]'s descriptor. The shell's own `read` and
/// `printf` start no program, so the password is in no argument list.
const CREDENTIAL_HELPER: &str =
    r#"!f() { [ "$1" = get ] && read -r password <&9 && printf 'password=%s\n' "$password"; }; f"#;

/// How many times one command can ask for the password. git-lfs would retry a refused one for as long as it
/// was supplied.
const PASSWORD_COPIES: usize = 3;

/// How much of a command's arguments is logged. They can hold a thousand paths.
const LOGGED_CHARACTERS: usize = 500;

/// A `git` command whose environment is built from nothing, and which runs no hook or monitor.
pub struct Git {
    /// The arguments, the environment and the folder. What is started is a copy, with git's full path.
    command: Command,
    stdin: Stdio,
    stdout: Stdio,
    config: Vec<(String, OsString)>,
    input: Option<Vec<u8>>,
    password: Option<String>,
    time_limit: Duration,
}

impl Git {
    fn new() -> Self {
        let mut command = Command::new("git");

        command.env("PATH", env::join_paths(os::program_folders()).unwrap_or_default());
        command.envs([("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
        command.envs([
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_LITERAL_PATHSPECS", "1"),
        ]);
        Self {
            command,
            stdin: Stdio::null(),
            stdout: Stdio::piped(),
            config: Vec::new(),
            input: None,
            password: None,
            time_limit: TIME_LIMIT,
        }
        .config("core.hooksPath", os::NULL_DEVICE)
        .config("core.fsmonitor", "false")
        .config("protocol.allow", "never")
        .config("maintenance.auto", "false")
        .config("gc.auto", "0")
    }

    /// Returns a command for read-only queries in the owner's clone, under the owner's configuration.
    pub fn query(folder: &Path) -> Self {
        Self::new()
            .inherit(&["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"])
            .cwd(folder)
    }

    /// Returns a command for one of Countersign's git directories, with no configuration from anywhere else.
    pub fn isolated(git_dir: &Path) -> Self {
        Self::new()
            .env("GIT_DIR", git_dir)
            .env("HOME", git_dir)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", os::NULL_DEVICE)
            .cwd(git_dir)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn cwd(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Passes on these environment variables, where this process has them.
    pub fn inherit(mut self, names: &[&str]) -> Self {
        self.command.envs(names.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        self
    }

    /// Sets a configuration value. It is passed in the environment, which the user's other processes can
    /// read, so use [`Self::login`] for a secret.
    pub fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        self.config.push((key.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Lets git and git-lfs log in at `origin`, a scheme, host and port, and nowhere else.
    pub fn login(self, origin: &str, user: &str, password: &str) -> Self {
        Self { password: Some(format!("{password}\n")), ..self }
            .config(&format!("credential.{origin}.username"), user)
            .config(&format!("credential.{origin}.helper"), CREDENTIAL_HELPER)
            // Git 2.46 and later then need no 401 first.
            .config("http.proactiveAuth", "basic")
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = Stdio::piped();
        self.input = Some(bytes.into());
        self
    }

    pub fn stdin(mut self, file: File) -> Self {
        self.stdin = file.into();
        self
    }

    pub fn stdout(mut self, file: File) -> Self {
        self.stdout = file.into();
        self
    }

    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the command and logs the outcome. A non-zero exit is not an error. At the time limit it is
    /// killed.
    pub fn output(self) -> Result<Output> {
        let arguments: Vec<_> = self.command.get_args().map(OsStr::to_string_lossy).collect();
        let arguments = text::shortened(&arguments.join(" "), LOGGED_CHARACTERS);
        let started = Instant::now();
        let output = self.spawn_and_wait();
        let outcome = output.as_ref().map_or_else(ToString::to_string, |output| output.status.to_string());
        tracing::info!(arguments, ms = started.elapsed().as_millis(), outcome, "git");
        if let Ok(Output { stderr, .. }) = &output
            && !stderr.is_empty()
        {
            tracing::debug!(stderr = ?String::from_utf8_lossy(stderr), "git");
        }
        output
    }

    fn spawn_and_wait(mut self) -> Result<Output> {
        self.command.env("GIT_CONFIG_COUNT", self.config.len().to_string());
        for (index, (key, value)) in self.config.iter().enumerate() {
            self.command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            self.command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        let mut command = with_full_path(&self.command);
        os::in_own_group(command.stdin(self.stdin).stdout(self.stdout).stderr(Stdio::piped()));
        if let Some(line) = &self.password {
            os::pass_on_descriptor(&mut command, line.repeat(PASSWORD_COPIES).as_bytes())?;
        }
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound if self.command.get_current_dir().is_some_and(|folder| !folder.is_dir()) => {
                Code::NotFound
                    .because("The folder that git was to work in is gone.")
                    .hint("If the clone has moved, link it in its new place. `countersign doctor` says more.")
            }
            ErrorKind::NotFound => Code::GitFailed
                .because("git could not be started: it is not on PATH.")
                .hint("Install git 2.39 or later."),
            _ => error.into(),
        })?;
        let group = child.id();
        let stdin = child.stdin.take();
        let (finished, waiting) = mpsc::channel::<()>();
        thread::scope(|scope| {
            if let (Some(mut stdin), Some(input)) = (stdin, self.input) {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(&input));
            }
            scope.spawn(move || {
                if waiting.recv_timeout(self.time_limit) == Err(mpsc::RecvTimeoutError::Timeout) {
                    os::kill_group(group);
                }
            });
            let output = child.wait_with_output();
            drop(finished);
            Ok(output?)
        })
    }

    /// Runs the command and returns its standard output. A non-zero exit is an error.
    pub fn run(self) -> Result<Vec<u8>> {
        let subcommand = self.command.get_args().next().unwrap_or_default().to_string_lossy().into_owned();
        let output = self.output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(failure::from_stderr(&format!("git {subcommand}"), &String::from_utf8_lossy(&output.stderr)))
    }

    /// Runs the command and returns its standard output as text, or `None` on a non-zero exit.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }
}

/// Returns the command with only its own variables, and with the program that its PATH leads to. Given a bare name and
/// a PATH, the standard library forks the whole process, which takes longer than most git commands.
fn with_full_path(recipe: &Command) -> Command {
    let variables = || recipe.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let search_path = variables().find(|(name, _)| *name == "PATH").unwrap_or_default().1;
    let found = env::split_paths(search_path)
        .map(|folder| folder.join("git"))
        .find(|it| it.is_absolute() && os::is_executable(it));
    let mut command = Command::new(found.unwrap_or("git".into()));
    command.args(recipe.get_args()).env_clear().envs(variables());
    if let Some(folder) = recipe.get_current_dir() {
        command.current_dir(folder);
    }
    command
}

/// Splits the output of a `-z` command into its entries.
pub fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|entry| !entry.is_empty())
}
