//! Seeded sequences of steps by the agent, the owner and a colleague, each checked against the model.
//!
//! `COUNTERSIGN_SEQUENCES` says how many to run, and `COUNTERSIGN_SEED` which is the first.

use std::{
    env, fs,
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

use countersign_tests::{Card, Code, Outcome, Refs, World};
use fastrand::Rng;

use super::{
    crash::{self, Moment},
    model::{Files, Stage, Task},
};

const STEPS: usize = 16;

#[derive(Clone, Copy, Debug)]
enum Step {
    Propose,
    Revise,
    Approve,
    ApproveAnEarlierCard,
    ColleaguePushes,
    TakeIn,
    TargetMoves,
    Sync,
    Crash(Moment, &'static str),
}

struct Sequence {
    world: World,
    random: Rng,
    tasks: Vec<Task>,
    target: String,
    /// The steps taken so far, printed on failure.
    trace: String,
}

#[test]
fn any_sequence_of_steps_keeps_the_promises() {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("COUNTERSIGN_SEED");
    let count = setting("COUNTERSIGN_SEQUENCES").unwrap_or(if first.is_some() { 1 } else { 8 });
    let next = AtomicU64::new(first.unwrap_or(0));
    let end = first.unwrap_or(0) + count;
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(seed) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|seed| *seed < end) {
                    Sequence::new(seed).run();
                }
            });
        }
    });
}

/// Each task proposes only its own folder, so that none is stacked on another.
fn folder_of(task: usize) -> String {
    format!("work/{task}")
}

fn refusal<T>(outcome: Outcome<T>) -> Option<Code> {
    outcome.err().map(|failure| failure.code)
}

impl Sequence {
    fn new(seed: u64) -> Self {
        let world = World::with_bare_remote().linked();
        let target = world.git(&["rev-parse", "HEAD"]);
        let trace = format!("COUNTERSIGN_SEED={seed}:");
        Self { world, random: Rng::with_seed(seed), tasks: Vec::new(), target, trace }
    }

    fn run(mut self) {
        for turn in 0..STEPS {
            let (step, index) = self.choose();
            self.trace += &format!(" {step:?}/{index}");
            self.apply(step, index, &format!("this is turn {turn}"));
            self.check();
        }
        self.apply(Step::Sync, 0, "the end");
        self.check();
        let events = self.world.events();
        for task in &self.tasks {
            let ours = events.iter().filter(|event| event["change_set_id"] == task.card.change_set());
            assert_eq!(ours.filter(|event| event["kind"] == "pushed").count(), task.pushes);
            if let Some(tip) = task.history.last() {
                let line = self.remote_git(&["rev-list", "--reverse", tip, "^main"]);
                assert_eq!(line, task.history.join("\n"), "a commit was lost, or rode along");
            }
        }
    }

    /// Picks the next step: mostly ones that make progress, and some that must be refused.
    fn choose(&mut self) -> (Step, usize) {
        use Moment::*;
        use Step::*;
        if self.tasks.is_empty() || self.random.usize(..12) == 0 {
            return (Propose, self.tasks.len());
        }
        let index = self.random.usize(..self.tasks.len());
        let task = &self.tasks[index];
        let mut steps = vec![Revise, Revise, Approve, TakeIn, TargetMoves, Sync];
        if task.stage == Stage::Pending {
            steps.extend([Approve, Crash(After, "ls-remote"), Crash(Before, "push"), Crash(After, "push")]);
            steps.extend(task.is_behind().then_some([TakeIn; 3]).into_iter().flatten());
        }
        steps.extend((!task.history.is_empty()).then_some([ColleaguePushes; 2]).into_iter().flatten());
        steps.extend((!task.earlier.is_empty()).then_some(ApproveAnEarlierCard));
        (self.random.choice(steps).unwrap(), index)
    }

    fn apply(&mut self, step: Step, index: usize, content: &str) {
        let world = &self.world;
        let file = self.random.usize(..3);
        let path = format!("{}/{file}", folder_of(index));
        let edits = match step {
            Step::Propose => true,
            Step::Revise => !self.tasks[index].is_interrupted(),
            _ => false,
        };
        if edits {
            world.write(&path, content);
        }
        let checkout = world.clone_fingerprint();
        match step {
            Step::Propose => {
                let card = world.propose_with(&["-m", content, "--new", &folder_of(index)], &[]).unwrap();
                self.tasks.push(Task::new(card, Files::from([(path, content.to_owned())])));
            }
            Step::TargetMoves => self.target = world.colleague_pushes_to("main", &[("work/news", content)]),
            Step::Sync => {
                world.sync();
                for task in &mut self.tasks {
                    if task.is_interrupted() {
                        task.publish();
                    }
                    task.fetch();
                }
            }
            _ => apply_to_task(world, &mut self.tasks[index], step, &path, content),
        }
        assert_eq!(world.clone_fingerprint(), checkout, "the checkout was changed");
        if let (Step::Propose | Step::Revise | Step::TakeIn, Some(task)) = (step, self.tasks.get(index)) {
            assert_eq!(self.files_of(&task.card), task.files());
        }
    }

    fn files_of(&self, card: &Card) -> Files {
        let lines = self.world.git_in(&self.world.store(), &["grep", "-e", "", card.oid(), "--", "work"]);
        let files = lines.lines().map(|line| line.split_once(':').unwrap().1.split_once(':').unwrap());
        files.map(|(path, content)| (path.to_owned(), content.to_owned())).collect()
    }

    fn remote_git(&self, args: &[&str]) -> String {
        self.world.git_in(self.world.remote_url().as_ref(), args)
    }

    /// Asserts that only the expected refs have moved, and that each card matches the model.
    fn check(&self) {
        let branches = self
            .tasks
            .iter()
            .filter_map(|task| Some((task.card.full_branch(), task.history.last()?.clone())));
        let expected: Refs = branches.chain([("refs/heads/main".into(), self.target.clone())]).collect();
        assert_eq!(self.world.remote_refs(), expected);
        let cards = self.world.list();
        assert_eq!(cards.len(), self.tasks.len());
        for task in &self.tasks {
            let card = cards.iter().find(|card| card.change_set() == task.card.change_set()).unwrap();
            assert_eq!((card.oid(), card.state()), (task.card.oid(), task.state()));
        }
        assert_eq!(fs::read_dir(self.world.home().join("scratch")).unwrap().count(), 0);
    }
}

/// Applies a step that concerns one change set.
fn apply_to_task(world: &World, task: &mut Task, step: Step, path: &str, content: &str) {
    match step {
        Step::Revise => {
            let folder = path.rsplit_once('/').unwrap().0;
            let revised =
                world.propose_with(&["-m", content, "--change-set", task.card.change_set(), folder], &[]);
            if task.is_interrupted() {
                return assert_eq!(refusal(revised), Some(Code::Busy));
            }
            task.ours.insert(path.to_owned(), content.to_owned());
            task.next_version(revised.unwrap());
        }
        Step::Approve => assert_eq!(refusal(world.approve(&task.card)), task.publish()),
        Step::ApproveAnEarlierCard => {
            assert_eq!(refusal(world.approve(task.earlier.last().unwrap())), Some(Code::StaleVersion));
        }
        Step::ColleaguePushes => {
            let path = format!("{path}-theirs");
            task.history.push(world.colleague_pushes_to(task.card.branch(), &[(&path, content)]));
            task.theirs.insert(path, content.to_owned());
        }
        Step::TakeIn => {
            let taken = world.cli(&["owner", "take-in", task.card.id()]).map(Card);
            if task.is_interrupted() {
                return assert_eq!(refusal(taken), Some(Code::NotPending));
            }
            task.fetch();
            if task.stage == Stage::Pending && task.is_behind() {
                task.next_version(taken.unwrap());
            } else {
                assert_eq!(refusal(taken), Some(Code::NothingToPublish));
            }
        }
        Step::Crash(moment, verb) => {
            crash::at_git(world, &task.card, moment, (verb, 1));
            if verb == "push" {
                task.fetch();
                task.stage = Stage::Interrupted { landed: moment == Moment::After && task.push() };
            }
        }
        Step::Propose | Step::TargetMoves | Step::Sync => unreachable!(),
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("Replay with {}", self.trace);
        }
    }
}
