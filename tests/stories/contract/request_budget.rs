//! How many requests background work makes, with the app's own scheduler and a moved clock.

use std::{
    env,
    io::{self, BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Stdio},
    thread,
    time::Duration,
};

use countersign_journal::Home;
use countersign_owner::Scheduler;
use countersign_tests::{StandIn, World, write_file};

use super::*;

/// Set for the copy of this program that plays the app.
const APP_HOME: &str = "COUNTERSIGN_TEST_APP_HOME";
const DONE: &str = "minutes have passed";

/// The app's background work. It needs the world's environment, so the test that starts it runs again in it.
struct App {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl App {
    fn start(world: &World) -> Self {
        let mut command = world.command(env::current_exe().unwrap());
        command
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .env(APP_HOME, world.home());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    fn run_for(&mut self, minutes: u32) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{minutes}").unwrap();
        assert!(self.output.any(|line| line.unwrap().contains(DONE)), "the scheduler has ended");
    }

    /// If this process was started to play the app, does so and returns true.
    fn is_played_here() -> bool {
        let Some(root) = env::var_os(APP_HOME) else { return false };
        let home = Home::open(Path::new(&root)).unwrap();
        let mut scheduler = Scheduler::new(&home);
        for minutes in io::stdin().lines() {
            for _ in 0..minutes.unwrap().parse::<u32>().unwrap() * 6 {
                home.clock.advance(Duration::from_secs(10));
                while scheduler.tick().map(|_| !scheduler.is_idle()).unwrap() {
                    thread::sleep(Duration::from_millis(2));
                }
            }
            println!("{DONE}");
        }
        true
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.process.stdin.take();
        self.process.wait().unwrap();
    }
}

/// In the hour after its push, each pull request has ten minutes of CI and then gets a comment.
fn assert_an_hour_is_within_budget(forge: &StandIn) {
    let world = world_on(forge);
    world.add_account(forge.token()).unwrap();
    world.set_runner("true", &[]);
    let policy = world.path("policy.toml");
    write_file(&policy, "[follow_up]\nagent = 'codex'");
    let mut pulls = Vec::new();
    for number in 0..10 {
        let repository = forge.sibling(&format!("acme/service-{number}"));
        let clone = world.clone_of_new(&repository);
        let linked = world.cli_in(&clone, &["owner", "link", "."]).unwrap();
        owner(
            &world,
            &["policy", linked["repository_id"].as_str().unwrap(), "--set", policy.to_str().unwrap()],
        )
        .unwrap();
        pulls.extend(["one", "two"].map(|name| (repository.clone(), world.publish_in(&clone, name))));
    }
    pulls.iter().for_each(|(repository, card)| repository.add_run(card.oid(), "running"));
    let before = forge.counted_requests();
    let mut app = App::start(&world);

    app.run_for(10);
    pulls.iter().for_each(|(repository, card)| repository.add_run(card.oid(), "passed"));
    app.run_for(20);
    for (repository, card) in &pulls {
        repository.comment("colleague", card["pull_request"]["number"].as_u64().unwrap(), "Looks fine");
    }
    app.run_for(30);

    let counted = forge.counted_requests() - before;
    println!(
        "{}: {counted} counted requests, and {} answered with 304",
        forge.provider(),
        forge.not_modified_responses()
    );
    for (_, card) in &pulls {
        let seen = &world.show(card)["discussion"];
        assert!(seen["ci"]["state"] == "passed" && seen["posts"][0]["text"] == "Looks fine", "{seen:#}");
    }
    assert!(counted < 1000, "{counted}");
}

#[test]
fn on_github_twenty_pull_requests_cost_under_a_thousand_requests_an_hour() {
    if !App::is_played_here() {
        assert_an_hour_is_within_budget(&StandIn::github());
    }
}

#[test]
fn on_gitlab_twenty_pull_requests_cost_under_a_thousand_requests_an_hour() {
    if !App::is_played_here() {
        assert_an_hour_is_within_budget(&StandIn::gitlab());
    }
}

#[test]
fn background_work_leaves_the_last_of_the_limit_to_the_click() {
    if App::is_played_here() {
        return;
    }
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let mut app = App::start(&world);
    forge.set_remaining(499);
    app.run_for(1);
    let requests = || forge.counted_requests() + forge.not_modified_responses();
    let before = requests();

    let second = world.revise(&first, &[FIVE_RETRIES]);
    app.run_for(15);

    assert_eq!(requests(), before);
    world.assert_click_publishes(&world.show(&second));
}
