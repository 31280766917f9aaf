//! One check on one commit: a fresh copy, its set-up, and the command.

use std::{
    path::PathBuf,
    process::Stdio,
    time::{Duration, SystemTime},
};

use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    Error, ObjectId, Result,
    check::{CheckRun, CheckState},
    hook::Hook,
    policy::CheckRule,
    text,
};
use countersign_sandbox::{
    Folders, NetworkAccess, Process, ProcessOutcome, Sandbox, Stdout, Toolchains, log::Log,
};
use countersign_system::os;

use super::{
    cache, cache::Cache, copy, copy::CheckCopy, hook, hook::HookCopy, registries::Registries,
    sandbox_failure, sandbox_failure::Conditions,
};

/// Restores the commit's own files for the command, whatever the set-up rewrote.
const RESET: &str = "git reset --quiet --hard";

/// What a failure calls every step but the command.
const SET_UP: &str = "Its set-up";

/// A callback that returns whether a step should keep running.
pub type ShouldContinue<'a> = &'a mut dyn FnMut() -> Result<bool>;

/// Why a run did not pass.
pub struct Failure(pub CheckState, pub String);

/// An internal error fails the check, with the error's message.
impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: Error = error.into();
        error.log();
        let Error { message, hint, .. } = error;
        Self(CheckState::Failed, format!("It could not be run. {message} {hint}"))
    }
}

/// How much of a check is worth running on the target, to fill its cache.
#[derive(Clone, Copy, PartialEq)]
pub enum Steps {
    SetUp,
    SetUpAndCommand,
}

/// One commit in a sandbox, whose folders are removed when this is dropped.
pub struct Attempt<'a> {
    home: &'a Home,
    toolchains: &'a Toolchains,
    run: &'a CheckRun,
    root: PathBuf,
    folders: Folders,
    base: ObjectId,
    copy: CheckCopy,
    /// The exit status of the step that failed.
    exit_code: Option<i32>,
    /// Set while the owner's registry settings are lent.
    registries: Option<Registries>,
    /// Set if the check stands in for a hook.
    hook: Option<HookCopy>,
    log: &'a mut Log,
    should_continue: ShouldContinue<'a>,
}

impl<'a> Attempt<'a> {
    pub fn new(
        home: &'a Home,
        toolchains: &'a Toolchains,
        run: &'a CheckRun,
        log: &'a mut Log,
        should_continue: ShouldContinue<'a>,
    ) -> Result<Self> {
        let root =
            home.check_folder(run.repository_id).join(if run.unconfined { "unconfined" } else { "confined" });
        os::remove_tree(&root)?;
        let folders = Folders::create(&root)?;
        let store = Store::of(home, run.repository_id)?;
        let base = copy::base_of(home, &store, run)?;
        let hook = run.rule.hook.map(|hook| HookCopy::new(home, &store, run, hook, base)).transpose()?;
        let commit = hook.as_ref().map_or(run.commit, |hook| hook.commit);
        let repository = home.journal.get(&run.repository_id)?;
        let copy = CheckCopy::check_out(&store, &repository, [commit, base], &folders.work)?;
        Ok(Self {
            home,
            toolchains,
            run,
            root,
            folders,
            base,
            copy,
            exit_code: None,
            registries: None,
            hook,
            log,
            should_continue,
        })
    }

    fn cache(&self) -> Cache {
        Cache::of(self.home, self.run.repository_id, &self.run.rule)
    }

    pub fn without_cache(mut self) -> Result<(), Failure> {
        self.set_up()?;
        self.command()
    }

    /// Starts from a copy of the cache, and notes which steps added much to it.
    pub fn on_version(mut self, to_cache: &mut Option<Steps>) -> Result<(), Failure> {
        self.cache().restore(&self.folders.home)?;
        let began = SystemTime::now();
        self.set_up()?;
        *to_cache = cache::has_grown(&self.folders.home, began).then_some(Steps::SetUp);

        let began = SystemTime::now();
        let outcome = self.command();
        if cache::has_grown(&self.folders.home, began) {
            *to_cache = Some(Steps::SetUpAndCommand);
        }
        outcome
    }

    /// Runs in an empty home, and saves it as the cache. Even a command that fails has built something.
    pub fn on_target(mut self, steps: Steps) -> Result<(), Failure> {
        self.set_up()?;
        let outcome = if steps == Steps::SetUpAndCommand { self.command() } else { Ok(()) };
        if !matches!(outcome, Err(Failure(CheckState::Cancelled, _))) {
            let dependencies = cache::dependencies(self.home, self.run.repository_id, self.run.commit)?;
            self.cache().save(&self.folders.home, &dependencies)?;
        }
        outcome
    }

    /// Starts from a copy of the cache, and returns whether the command passed. One that could not start is a failure.
    pub fn verdict(mut self) -> Result<bool, Failure> {
        self.cache().restore(&self.folders.home)?;
        self.set_up()?;
        match self.command() {
            Ok(()) => Ok(true),
            // From 126 on, the shell says that a program could not be started, or was killed.
            Err(_) if self.exit_code.is_some_and(|code| code < 126) => Ok(false),
            Err(other) => Err(other),
        }
    }

    fn set_up(&mut self) -> Result<(), Failure> {
        self.copy.gaps.iter().try_for_each(|gap| self.log.say(gap))?;
        if let Some(preparation) = self.copy.preparation {
            self.step(SET_UP, preparation, NetworkAccess::Off)?;
        }
        let script = &self.run.rule.setup;
        if script.trim().is_empty() {
            return Ok(());
        }
        self.log.say(&format!("$ {script}"))?;
        self.registries = self.run.rule.registries.then(|| Registries::find(self.toolchains));
        if let Some(lend) = self.registries.as_ref().map(Registries::lend) {
            self.step(SET_UP, &lend, NetworkAccess::Off)?;
        }
        self.step(SET_UP, &self.with_env(script), NetworkAccess::Internet)?;
        if let Some(registries) = self.registries.take() {
            self.step(SET_UP, &registries.take_back(), NetworkAccess::Off)?;
        }
        self.step(SET_UP, RESET, NetworkAccess::Off)
    }

    fn command(&mut self) -> Result<(), Failure> {
        let CheckRule { run, network, .. } = &self.run.rule;
        self.log.say(&format!("$ {run}"))?;
        let network = if *network { NetworkAccess::Internet } else { NetworkAccess::Off };
        let Some((preparation, script)) =
            self.hook.as_ref().map(|copy| (copy.preparation(), copy.script(run)))
        else {
            return self.step("It", &self.with_env(run), network);
        };
        self.step(SET_UP, &preparation, NetworkAccess::Off)?;
        self.step("It", &self.with_env(&script), network)?;
        self.step("It", hook::ENSURE_UNCHANGED, NetworkAccess::Off)
            .map_err(|Failure(state, _)| Failure(state, "It rewrote files.".to_owned()))?;
        if self.run.rule.hook != Some(Hook::CommitMsg) {
            return Ok(());
        }
        self.step("It", hook::ENSURE_SAME_MESSAGE, NetworkAccess::Off)
            .map_err(|Failure(state, _)| Failure(state, "It changed the commit message.".to_owned()))
    }

    /// Returns the script with the check's variables set. They are set inside the sandbox: outside it, one such
    /// as `LD_LIBRARY_PATH` would have the sandbox's own launcher load the version's code.
    fn with_env(&self, script: &str) -> String {
        let exports = self
            .run
            .rule
            .env
            .iter()
            .map(|(name, value)| format!("export {name}={}; ", text::shell_word(value)));
        exports.chain([script.to_owned()]).collect()
    }

    /// Adds to a failure's description what the copy lacks, and what the sandbox may have caused.
    fn explained(&self, failure: String, network: NetworkAccess, is_set_up: bool) -> String {
        let lacks_registries = is_set_up && !self.run.rule.registries;
        let cause =
            sandbox_failure::explain(&self.log.last_lines(), Conditions { network, lacks_registries });
        let cause = cause.filter(|_| !self.run.unconfined).map(str::to_owned);
        [failure].into_iter().chain(cause).chain(self.copy.gaps.clone()).collect::<Vec<_>>().join(" ")
    }

    fn step(&mut self, what: &str, script: &str, network: NetworkAccess) -> Result<(), Failure> {
        let mut sandbox = Sandbox::new(self.home, self.toolchains, self.folders.clone(), network)?;
        sandbox.readable.extend(self.run.rule.read.iter().map(|folder| self.toolchains.expand(folder)));
        if let Some(registries) = &self.registries {
            sandbox.readable.extend(registries.paths());
            sandbox.variables.extend(registries.variables.clone());
        }
        sandbox.confined = !self.run.unconfined;
        let mut command = sandbox.command(script)?;
        command.env("CI", "true").env("CARGO_TARGET_DIR", sandbox.inside().home.join("target"));
        command.env("COUNTERSIGN_BASE", self.base.to_string());
        command.envs(self.hook.iter().flat_map(|copy| copy.variables.clone()));

        let limit = Duration::from_secs(self.run.rule.timeout_seconds.into());
        let process = Process::start(command, Stdio::null(), Stdout::Together)?;
        match process.watch(limit, |_, bytes| self.log.append(bytes), &mut *self.should_continue)? {
            ProcessOutcome::Exited(status) if status.success() => Ok(()),
            ProcessOutcome::Exited(status) => {
                self.exit_code = status.code();
                let ending =
                    status.code().map_or("was killed".to_owned(), |code| format!("ended with status {code}"));
                Err(Failure(
                    CheckState::Failed,
                    self.explained(format!("{what} {ending}."), network, what == SET_UP),
                ))
            }
            ProcessOutcome::TimedOut => {
                let limit = text::count(limit.as_secs() as usize, "second");
                Err(Failure(CheckState::TimedOut, format!("{what} was stopped at the limit of {limit}.")))
            }
            ProcessOutcome::Stopped => {
                Err(Failure(CheckState::Cancelled, "Its card no longer needs it.".to_owned()))
            }
        }
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if let Err(why) = os::remove_tree(&self.root) {
            tracing::warn!(%why, "a disposable copy stays until the next run");
        }
    }
}
