//! The one scheduler of background work, for the app and for `countersign owner sync`.
//!
//! Each job has a thread of its own, so one that fails, hangs or panics holds up no other. The scheduler's own
//! thread reads only the journal.

mod job;
#[cfg(test)]
mod tests;
mod trouble;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    panic,
    panic::AssertUnwindSafe,
    sync::{
        mpsc,
        mpsc::{Receiver, Sender},
    },
    thread,
    time::Duration,
};

use countersign_journal::{Home, Revision};
use countersign_model::{Code, Error, Result, Time, repository::Repository, text};

use self::job::Job;
use crate::trigger::Trigger;

/// How many jobs start at once, since providers rate-limit a client that sends many more requests.
const STARTING_AT_ONCE: usize = 6;
/// How long a job counts as starting. After this it is assumed to be waiting for something.
const STARTING_FOR: Duration = Duration::from_secs(2);
/// With no new event, this is how often due jobs are looked for, and how soon a job runs again.
const INTERVAL: Duration = Duration::from_secs(10);
/// A sync that takes this long is shown as stuck.
const STUCK_AFTER: Duration = Duration::from_secs(20);
/// How often running jobs and new events are looked for while any job runs.
const BUSY_INTERVAL: Duration = Duration::from_millis(100);

pub struct Scheduler<'a> {
    home: &'a Home,
    /// [`Job::run`], unless a test stands in for it.
    run_job: fn(Job, &Home, Trigger) -> Result<()>,
    /// The latest start of each job.
    starts: HashMap<Job, JobStart>,
    /// Jobs that the owner has asked for, and that have not ended yet.
    requested: HashSet<Job>,
    /// Jobs that are due, and wait for their turn to start.
    due: VecDeque<Job>,
    /// The state of the journal in which each job was last found to have no work.
    without_work: HashMap<Job, Revision>,
    /// When due jobs were last looked for. `None` once a job has ended since.
    last_search: Option<Moment>,
    outcomes: Receiver<(Job, Result<()>)>,
    report_outcome: Sender<(Job, Result<()>)>,
}

/// A time, with the number of the journal's newest event then.
#[derive(Clone, Copy)]
struct Moment {
    at: Time,
    seq: u32,
}

struct JobStart {
    /// What the scheduler knew when it started the job.
    moment: Moment,
    /// The real start time, which advances even while the scheduler's time is frozen.
    clock_time: Time,
    /// `None` while it runs.
    outcome: Option<Result<()>>,
}

/// Refreshes every repository, and returns once no job is due or under way.
///
/// The first failure is returned at the end, after all other jobs have run.
pub fn sync(home: &Home) -> Result<()> {
    Scheduler::new(home).run_until_idle()
}

impl Moment {
    /// Whether something can have become due since `earlier`.
    fn is_later_than(self, earlier: Self) -> bool {
        self.seq > earlier.seq || self.is_an_interval_from(earlier)
    }

    /// Returns whether the two times are an interval apart, in either direction: the clock may have been set
    /// back.
    fn is_an_interval_from(self, earlier: Self) -> bool {
        self.at.since(earlier.at).max(earlier.at.since(self.at)) >= INTERVAL
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(home: &'a Home) -> Self {
        let (report_outcome, outcomes) = mpsc::channel();
        Self {
            home,
            run_job: Job::run,
            starts: HashMap::new(),
            requested: HashSet::new(),
            due: VecDeque::new(),
            without_work: HashMap::new(),
            last_search: None,
            outcomes,
            report_outcome,
        }
    }

    /// Collects the jobs that have ended, and starts those that are due. It never waits for a job.
    ///
    /// Returns how soon to call it again, unless an event comes first.
    pub fn tick(&mut self) -> Result<Duration> {
        self.tick_at(self.home.clock.now())?;
        Ok(if self.is_idle() { INTERVAL } else { BUSY_INTERVAL })
    }

    /// Whether no job is running or waiting to.
    pub fn is_idle(&self) -> bool {
        self.due.is_empty() && self.running().next().is_none()
    }

    fn run_until_idle(mut self) -> Result<()> {
        let repositories = self.home.journal.repository_ids()?;
        self.requested = repositories.iter().copied().map(Job::Sync).collect();
        // Freeze the time that decides what is due, or a slow remote would be polled again and again.
        let started = self.home.clock.now();
        loop {
            self.tick_at(started)?;
            if self.is_idle() {
                return self.first_failure();
            }
            if let Ok((job, outcome)) = self.outcomes.recv_timeout(BUSY_INTERVAL) {
                self.finish(job, outcome);
            }
        }
    }

    fn tick_at(&mut self, at: Time) -> Result<()> {
        while let Ok((job, outcome)) = self.outcomes.try_recv() {
            self.finish(job, outcome);
        }
        let now = Moment { at, seq: self.home.journal.last_seq()? };
        if self.due.is_empty() && self.last_search.is_none_or(|last| now.is_later_than(last)) {
            self.due = self.find_due(now)?;
            self.last_search = Some(now);
        }
        while self.starting() < STARTING_AT_ONCE
            && let Some(job) = self.due.pop_front()
        {
            self.start(job, now)?;
        }
        self.report_stuck();
        Ok(())
    }

    fn find_due(&mut self, now: Moment) -> Result<VecDeque<Job>> {
        let journal = &self.home.journal;
        let mut due = VecDeque::new();
        let candidates = Job::candidates(journal)?;
        trouble::clear_obsolete(journal, &candidates)?;
        for job in candidates {
            let last = self.starts.get(&job);
            let may_start = last.is_none_or(|last| match last.outcome {
                None => false,
                Some(Ok(())) => now.is_later_than(last.moment),
                Some(Err(_)) => now.at.since(last.moment.at) >= INTERVAL,
            });
            if !may_start || due.contains(&job) || self.awaits_requested_sync(job) {
                continue;
            }
            let last_start = last.map(|last| last.moment.at);
            // If that cannot be told, run the job, so that it reports the failure as its own.
            if self.requested.contains(&job) || self.is_due(job, now.at, last_start).unwrap_or(true) {
                due.push_back(job);
            }
        }
        Ok(due)
    }

    fn is_due(&mut self, job: Job, now: Time, last_start: Option<Time>) -> Result<bool> {
        let revision = self.home.journal.revision()?;
        if job.is_time(self.home, now, last_start)? {
            return Ok(true);
        } else if self.without_work.get(&job) == Some(&revision) {
            return Ok(false);
        }
        let has_work = job.has_work(&self.home.journal)?;
        if !has_work {
            self.without_work.insert(job, revision);
        }
        Ok(has_work)
    }

    /// Whether the owner has asked for fresh facts about one of the job's repositories, and they are not in yet.
    fn awaits_requested_sync(&self, job: Job) -> bool {
        if self.requested.is_empty() || self.requested.contains(&job) {
            return false;
        }
        let repositories = job.repositories(&self.home.journal).unwrap_or_default();
        repositories.into_iter().any(|id| self.requested.contains(&Job::Sync(id)))
    }

    fn running(&self) -> impl Iterator<Item = (Job, Duration)> {
        let now = self.home.clock.now();
        let running = self.starts.iter().filter(|(_, start)| start.outcome.is_none());
        running.map(move |(job, start)| (*job, now.since(start.clock_time)))
    }

    fn starting(&self) -> usize {
        self.running().filter(|(_, age)| *age < STARTING_FOR).count()
    }

    fn start(&mut self, job: Job, moment: Moment) -> Result<()> {
        let trigger = if self.requested.contains(&job) { Trigger::Request } else { Trigger::Schedule };
        let root = self.home.root().to_owned();
        let clock = self.home.clock.clone();
        let run_job = self.run_job;
        let report_outcome = self.report_outcome.clone();
        thread::Builder::new().name(job.name().to_owned()).spawn(move || {
            let _span = job.span().entered();
            let run = AssertUnwindSafe(|| run_job(job, &Home::open_with_clock(&root, clock)?, trigger));
            // The panic hook has logged it.
            let outcome = panic::catch_unwind(run)
                .unwrap_or_else(|_| Err(Code::Io.because("A background job crashed.")));
            // It fails only if the scheduler is gone.
            let _ = report_outcome.send((job, outcome.inspect_err(Error::log)));
        })?;
        self.starts.insert(job, JobStart { moment, clock_time: self.home.clock.now(), outcome: None });
        Ok(())
    }

    fn finish(&mut self, job: Job, outcome: Result<()>) {
        self.record_trouble(job, outcome.as_ref().err());
        self.requested.remove(&job);
        self.last_search = None;
        if let Some(start) = self.starts.get_mut(&job) {
            start.outcome = Some(outcome);
        }
    }

    fn report_stuck(&self) {
        for (job, age) in self.running() {
            if matches!(job, Job::Sync(_)) && age >= STUCK_AFTER {
                self.record_trouble(job, Some(&trouble::stuck()));
            }
        }
    }

    fn record_trouble(&self, job: Job, error: Option<&Error>) {
        let _span = job.span().entered();
        let journal = &self.home.journal;
        for repository in job.repositories(journal).unwrap_or_default() {
            if let Err(unrecorded) = trouble::record(journal, repository, job.name(), error) {
                unrecorded.log();
            }
        }
    }

    /// Returns the failure of the most urgent job that still exists, prefixed with its repository's name.
    fn first_failure(&self) -> Result<()> {
        let journal = &self.home.journal;
        for job in Job::candidates(journal)? {
            if let Some(JobStart { outcome: Some(Err(error)), .. }) = self.starts.get(&job) {
                let names: Result<Vec<_>> = job
                    .repositories(journal)?
                    .iter()
                    .map(|id| Ok(journal.get::<Repository>(id)?.name))
                    .collect();
                return Err(error.clone().prefixed(&format!("{}: ", text::listed(&names?))));
            }
        }
        Ok(())
    }
}
