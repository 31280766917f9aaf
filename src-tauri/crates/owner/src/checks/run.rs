//! One run of one check: a fresh copy, its set-up, and the command.

use std::{
    path::PathBuf,
    process::Stdio,
    time::{Duration, SystemTime},
};

use countersign_git::{export, export::ExportOptions, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Error, RepositoryId, Result,
    check::{CheckOutcome, CheckRun, CheckState},
    hook::Hook,
    policy::CheckRule,
    record::Record,
    text,
};
use countersign_sandbox::{
    Folders, NetworkAccess, Process, ProcessOutcome, Sandbox, Stdout, Toolchains, log::Log,
};
use countersign_system::os;

use super::{cache, cache::Cache, folder, hook, hook::HookCopy, log_folder};

/// Restores the commit's own files for the command, whatever the set-up rewrote.
const RESET: &str = "git reset --quiet --hard";

/// A callback that returns whether a step should keep running.
type ShouldContinue<'a> = &'a mut dyn FnMut() -> Result<bool>;

/// Why a run did not pass.
struct Failure(CheckState, String);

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

pub struct Finished {
    pub outcome: CheckOutcome,
    /// The steps that would have been quicker with a better cache.
    pub to_cache: Option<Steps>,
}

/// One commit in a sandbox, whose folders are removed when this is dropped.
struct Attempt<'a> {
    home: &'a Home,
    toolchains: &'a Toolchains,
    run: &'a CheckRun,
    root: PathBuf,
    folders: Folders,
    /// Set if the check stands in for a hook.
    hook: Option<HookCopy>,
    log: &'a mut Log,
    should_continue: ShouldContinue<'a>,
}

pub fn run(
    home: &Home,
    toolchains: &Toolchains,
    running: &CheckRun,
    should_continue: ShouldContinue,
) -> Finished {
    let mut to_cache = None;
    let (outcome, output) = match Log::create(&log_folder(home).join(running.key())) {
        Ok(mut log) => {
            let attempt =
                Attempt::new(home, toolchains, running, &mut log, should_continue).map_err(Failure::from);
            let outcome = attempt.and_then(|attempt| match running.proposal_id {
                // No cache is made or used without a sandbox.
                _ if running.unconfined => attempt.without_cache(),
                Some(_) => attempt.on_version(&mut to_cache),
                None => attempt.on_target(Steps::SetUpAndCommand),
            });
            (outcome, Some(log.last_lines()))
        }
        Err(why) => (Err(why.into()), None),
    };
    let outcome = match outcome {
        Ok(()) => CheckState::Passed.into(),
        Err(Failure(state, detail)) => CheckOutcome { state, detail: Some(detail), output },
    };
    Finished { outcome, to_cache }
}

/// Runs these steps on the target to fill the cache, unless it is fresh. No result is recorded.
pub fn fill_cache(
    home: &Home,
    toolchains: &Toolchains,
    repository: RepositoryId,
    rule: &CheckRule,
    steps: Steps,
    should_continue: ShouldContinue,
) -> Result<()> {
    let target = home.journal.target_tip(repository)?;
    if Cache::of(home, repository, rule).is_fresh(&cache::dependencies(home, repository, target)?) {
        return Ok(());
    }
    let run = CheckRun::queued(repository, target, rule.clone(), None);
    let mut log = Log::create(&folder(home, repository).join("cache.log"))?;
    if let Err(Failure(_, why)) =
        Attempt::new(home, toolchains, &run, &mut log, should_continue)?.on_target(steps)
    {
        tracing::info!(check = rule.name, why, "a check did not pass on the target");
    }
    Ok(())
}

impl<'a> Attempt<'a> {
    fn new(
        home: &'a Home,
        toolchains: &'a Toolchains,
        run: &'a CheckRun,
        log: &'a mut Log,
        should_continue: ShouldContinue<'a>,
    ) -> Result<Self> {
        let root =
            folder(home, run.repository_id).join(if run.unconfined { "unconfined" } else { "confined" });
        os::remove_tree(&root)?;
        let mut attempt = Self {
            home,
            toolchains,
            run,
            folders: Folders::create(&root)?,
            root,
            hook: None,
            log,
            should_continue,
        };
        let work = &attempt.folders.work;
        match run.rule.hook {
            Some(hook) => attempt.hook = Some(HookCopy::check_out(home, run, hook, work)?),
            None => export::check_out(
                &Store::of(home, run.repository_id)?,
                run.commit,
                work,
                &ExportOptions::NONE,
            )?,
        }
        Ok(attempt)
    }

    fn cache(&self) -> Cache {
        Cache::of(self.home, self.run.repository_id, &self.run.rule)
    }

    fn without_cache(mut self) -> Result<(), Failure> {
        self.set_up()?;
        self.command()
    }

    /// Starts from a copy of the cache, and notes which steps added much to it.
    fn on_version(mut self, to_cache: &mut Option<Steps>) -> Result<(), Failure> {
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
    fn on_target(mut self, steps: Steps) -> Result<(), Failure> {
        self.set_up()?;
        let outcome = if steps == Steps::SetUpAndCommand { self.command() } else { Ok(()) };
        if !matches!(outcome, Err(Failure(CheckState::Cancelled, _))) {
            let dependencies = cache::dependencies(self.home, self.run.repository_id, self.run.commit)?;
            self.cache().save(&self.folders.home, &dependencies)?;
        }
        outcome
    }

    fn set_up(&mut self) -> Result<(), Failure> {
        let script = &self.run.rule.setup;
        if script.trim().is_empty() {
            return Ok(());
        }
        self.log.say(&format!("$ {script}"))?;
        self.step("Its set-up", script, NetworkAccess::Internet)?;
        self.step("Its set-up", RESET, NetworkAccess::Off)
    }

    fn command(&mut self) -> Result<(), Failure> {
        let CheckRule { run, network, .. } = &self.run.rule;
        self.log.say(&format!("$ {run}"))?;
        let network = if *network { NetworkAccess::Internet } else { NetworkAccess::Off };
        let Some((preparation, script)) =
            self.hook.as_ref().map(|copy| (copy.preparation(), copy.script(run)))
        else {
            return self.step("It", run, network);
        };
        self.step("Its set-up", &preparation, NetworkAccess::Off)?;
        self.step("It", &script, network)?;
        self.step("It", hook::ENSURE_UNCHANGED, NetworkAccess::Off)
            .map_err(|Failure(state, _)| Failure(state, "It rewrote files.".to_owned()))?;
        if self.run.rule.hook != Some(Hook::CommitMsg) {
            return Ok(());
        }
        self.step("It", hook::ENSURE_SAME_MESSAGE, NetworkAccess::Off)
            .map_err(|Failure(state, _)| Failure(state, "It changed the commit message.".to_owned()))
    }

    fn step(&mut self, what: &str, script: &str, network: NetworkAccess) -> Result<(), Failure> {
        let mut sandbox = Sandbox::new(self.home, self.toolchains, self.folders.clone(), network)?;
        sandbox.readable.extend(self.run.rule.read.iter().map(|folder| self.toolchains.expand(folder)));
        sandbox.confined = !self.run.unconfined;
        let mut command = sandbox.command(script)?;
        command.env("CI", "true").env("CARGO_TARGET_DIR", sandbox.inside().home.join("target"));
        command.envs(self.hook.iter().flat_map(|copy| copy.variables.clone()));

        let limit = Duration::from_secs(self.run.rule.timeout_seconds.into());
        let process = Process::start(command, Stdio::null(), Stdout::Together)?;
        match process.watch(limit, |_, bytes| self.log.append(bytes), &mut *self.should_continue)? {
            ProcessOutcome::Exited(status) if status.success() => Ok(()),
            ProcessOutcome::Exited(status) => Err(Failure(
                CheckState::Failed,
                status.code().map_or(format!("{what} was killed."), |code| {
                    format!("{what} ended with status {code}.")
                }),
            )),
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
