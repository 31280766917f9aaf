use std::time::Instant;

use countersign_engine::alert;
use countersign_journal::Lock;
use countersign_model::{RepositoryId, repository::Observation};

use super::*;
use crate::rule_tests::Fixture;

fn tick_until(scheduler: &mut Scheduler, is_done: impl Fn(&Scheduler) -> bool) {
    let started = Instant::now();
    loop {
        scheduler.tick().unwrap();
        if is_done(scheduler) {
            return;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "the scheduler never got there");
        thread::sleep(Duration::from_millis(5));
    }
}

fn last_poll(home: &Home, repository: RepositoryId) -> Time {
    home.journal.get::<Observation>(&repository).unwrap().at
}

fn troubles(home: &Home) -> Vec<String> {
    let troubles = alert::troubles(&home.journal).unwrap();
    troubles.iter().map(|trouble| format!("{}: {}", trouble.repository, trouble.error)).collect()
}

#[test]
fn the_remote_is_polled_every_15_minutes_every_2_while_a_card_waits_and_every_30_seconds_while_that_is_on_screen()
 {
    let fixture = Fixture::new();
    let mut scheduler = Scheduler::new(&fixture.home);
    let mut polls_after = |seconds| {
        let before = last_poll(&fixture.home, fixture.repository);
        fixture.home.clock.advance(Duration::from_secs(seconds));
        tick_until(&mut scheduler, |scheduler| scheduler.is_idle());
        last_poll(&fixture.home, fixture.repository) > before
    };

    assert!(!polls_after(10 * 60));
    assert!(polls_after(5 * 60));
    fixture.propose(&[("a.txt", "second\n")]);
    assert!(polls_after(120));
    assert!(!polls_after(90));
    assert!(polls_after(30));
    let _window = Lock::Window.acquire(&fixture.home).unwrap();
    assert!(!polls_after(10));
    assert!(polls_after(20));
}

#[test]
fn work_that_a_write_brings_is_found_although_the_job_had_none_a_moment_ago() {
    let fixture = Fixture::new();
    let mut scheduler = Scheduler::new(&fixture.home);
    fixture.propose(&[("a.txt", "second\n")]);
    let checks = Job::Checks(fixture.repository);
    let mut is_due = || scheduler.is_due(checks, fixture.home.clock.now(), None).unwrap();
    let set_policy = |home: &Home, toml| crate::set_policy(home, fixture.repository, toml).unwrap();
    let another_process = Home::open(fixture.home.root()).unwrap();

    for writer in [&fixture.home, &another_process] {
        assert!(!is_due() && !is_due());
        set_policy(writer, "[[checks]]\nname = \"test\"\nrun = \"true\"");
        assert!(is_due());
        set_policy(writer, "");
    }
}

#[test]
fn a_panic_ends_only_its_job_and_shows_as_that_repositorys_trouble_until_the_job_succeeds() {
    let fixture = Fixture::new();
    let other = fixture.link("ledger");
    let mut scheduler = Scheduler::new(&fixture.home);
    scheduler.run_job = |job, home, trigger| match job {
        Job::Sync(id) if home.journal.get::<Repository>(&id)?.name == "shop" => panic!("a bug"),
        _ => job.run(home, trigger),
    };
    let before = last_poll(&fixture.home, other);

    fixture.home.clock.advance(Duration::from_secs(3600));
    tick_until(&mut scheduler, |scheduler| scheduler.is_idle());

    assert!(last_poll(&fixture.home, other) > before);
    assert_eq!(troubles(&fixture.home), ["shop: A background job crashed."]);
    scheduler.run_job = Job::run;
    fixture.home.clock.advance(INTERVAL);
    tick_until(&mut scheduler, |scheduler| scheduler.is_idle());
    assert_eq!(troubles(&fixture.home), [""; 0]);
}

#[test]
fn more_stuck_repositories_than_start_at_once_hold_up_no_other_and_are_shown() {
    let fixture = Fixture::new();
    for number in 0..STARTING_AT_ONCE {
        fixture.link(&format!("stuck-{number}"));
    }
    let last = fixture.link("last");
    let mut scheduler = Scheduler::new(&fixture.home);
    scheduler.run_job = |job, home, trigger| {
        if let Job::Sync(id) = job
            && home.journal.get::<Repository>(&id)?.name != "last"
        {
            drop(Lock::Sample.acquire(home)?);
        }
        job.run(home, trigger)
    };
    let hold = Lock::Sample.acquire(&fixture.home).unwrap();
    let before = last_poll(&fixture.home, last);

    fixture.home.clock.advance(Duration::from_secs(3600));
    scheduler.tick().unwrap();
    fixture.home.clock.advance(STARTING_FOR);
    tick_until(&mut scheduler, |scheduler| {
        scheduler.due.is_empty() && scheduler.running().count() == STARTING_AT_ONCE + 1
    });
    fixture.home.clock.advance(STUCK_AFTER);
    scheduler.tick().unwrap();

    assert!(last_poll(&fixture.home, last) > before);
    assert_eq!(troubles(&fixture.home).len(), STARTING_AT_ONCE + 1);
    drop(hold);
    tick_until(&mut scheduler, |scheduler| scheduler.is_idle());
    assert_eq!(troubles(&fixture.home), [""; 0]);
}
