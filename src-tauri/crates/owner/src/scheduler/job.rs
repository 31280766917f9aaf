//! The kinds of background job: when each is due, and what it does.

use std::time::Duration;

use countersign_journal::{Home, Journal};
use countersign_model::{
    RepositoryId, Result, TaskId, Time, change_set::ChangeSet, run::RunQueue, task::Task, trouble::Trouble,
};

use crate::{
    automation::{run_queue, tasks},
    checks, maintenance, sync,
    trigger::Trigger,
};

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60 * 60);
const MAINTENANCE_RETRY: Duration = Duration::from_secs(60);

/// One unit of background work. Each runs on a thread of its own, and never twice at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Sync(RepositoryId),
    Checks(RepositoryId),
    Runs(RunQueue),
    Task(TaskId),
    Maintenance(RepositoryId),
}

impl Job {
    /// Returns every job that may have something to do, the most urgent kinds first.
    pub fn candidates(journal: &Journal) -> Result<Vec<Self>> {
        let repositories = journal.repository_ids()?;
        let mut jobs: Vec<_> = repositories.iter().copied().map(Self::Sync).collect();
        jobs.extend(journal.active_tasks()?.iter().map(|task| Self::Task(task.id)));
        jobs.extend(journal.runs_under_way()?.iter().map(|run| Self::Runs(run.queue())));
        jobs.extend(repositories.iter().copied().map(Self::Checks));
        jobs.extend(repositories.iter().copied().map(Self::Maintenance));
        Ok(jobs)
    }

    /// Returns whether the time calls for the job. Like [`Self::has_work`], it touches no repository, so none can
    /// block it.
    pub fn is_time(self, home: &Home, now: Time, last_start: Option<Time>) -> Result<bool> {
        // A job that failed is due, since only a rerun shows whether it has recovered.
        let has_trouble = |id| {
            home.journal.find::<Trouble>(&Trouble::key_for(id, self.name())).map(|trouble| trouble.is_some())
        };
        match self {
            Self::Sync(id) => Ok(has_trouble(id)? || sync::is_time(home, id, now)?),
            Self::Checks(id) => has_trouble(id),
            Self::Runs(_) | Self::Task(_) => Ok(true),
            Self::Maintenance(id) => {
                let interval = if has_trouble(id)? { MAINTENANCE_RETRY } else { MAINTENANCE_INTERVAL };
                Ok(last_start.is_none_or(|at| now.since(at) >= interval))
            }
        }
    }

    /// Returns whether the waiting cards call for the job. It reads each of them, and its answer stands until
    /// the journal changes.
    pub fn has_work(self, journal: &Journal) -> Result<bool> {
        match self {
            Self::Sync(id) => sync::has_cards_to_advance(journal, id),
            Self::Checks(id) => checks::is_due(journal, id),
            Self::Runs(_) | Self::Task(_) | Self::Maintenance(_) => Ok(false),
        }
    }

    pub fn run(self, home: &Home, trigger: Trigger) -> Result<()> {
        match self {
            Self::Sync(id) => sync::sync_repository(home, id, trigger),
            Self::Checks(id) => checks::run_due(home, id),
            Self::Runs(queue) => run_queue::run_queued(home, queue),
            Self::Task(id) => tasks::advance(home, id),
            Self::Maintenance(id) => maintenance::run(home, id),
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Returns the repositories that the job works on.
    pub fn repositories(self, journal: &Journal) -> Result<Vec<RepositoryId>> {
        Ok(match self {
            Self::Sync(id) | Self::Checks(id) | Self::Maintenance(id) => vec![id],
            Self::Runs(RunQueue::ChangeSet(id)) => vec![journal.get::<ChangeSet>(&id)?.repository_id],
            Self::Runs(RunQueue::Task(id)) | Self::Task(id) => {
                journal.get::<Task>(&id)?.parts.iter().map(|part| part.repository_id).collect()
            }
        })
    }

    /// Returns the tracing span for the job's logs.
    pub fn span(self) -> tracing::Span {
        let name = self.name();
        match self {
            Self::Sync(id) | Self::Checks(id) | Self::Maintenance(id) => {
                tracing::error_span!("job", name, repository = %id)
            }
            Self::Runs(RunQueue::ChangeSet(id)) => tracing::error_span!("job", name, change_set = %id),
            Self::Runs(RunQueue::Task(id)) | Self::Task(id) => tracing::error_span!("job", name, task = %id),
        }
    }
}
