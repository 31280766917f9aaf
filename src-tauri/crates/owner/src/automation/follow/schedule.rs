//! When pull requests are read. One request shows which of a repository's have changed, but not their CI.

use std::time::Duration;

use countersign_journal::Journal;
use countersign_model::{
    Code, Result, Time,
    account::ProviderKind,
    change_set::ChangeSet,
    pull_request::{CiState, PullRequestPoll, PullRequestWatch, Routing},
    repository::{Observation, Repository},
};

use crate::trigger::Trigger;

const SHORTEST: Duration = Duration::from_secs(10);
/// How often posts are read although the list shows no change.
pub const POSTS_INTERVAL: Duration = Duration::from_hours(1);
/// After this long, CI that has not finished is taken to wait for a person.
const LONGEST_CI: Duration = Duration::from_hours(2);
const AFTER_FAILURE: Duration = Duration::from_mins(5);

/// The longest intervals between two looks.
struct Pace {
    /// At the list, with routing on, when somebody may be waiting for the agent.
    list_with_routing: Duration,
    list: Duration,
    running_ci: Duration,
    finished_ci: Duration,
}

impl Pace {
    /// GitHub does not count a request whose answer has not changed. The others count each.
    fn of(provider: ProviderKind) -> Self {
        let [list_with_routing, list, running_ci, finished_ci] =
            if provider == ProviderKind::Github { [60, 120, 60, 300] } else { [120, 120, 180, 1200] }
                .map(Duration::from_secs);
        Self { list_with_routing, list, running_ci, finished_ci }
    }
}

/// What is due to be read.
pub struct Due {
    pub trigger: Trigger,
    pub list: bool,
    /// The change sets that have an open pull request.
    pub ours: Vec<ChangeSet>,
    /// Those among them whose CI is due.
    pub ci: Vec<ChangeSet>,
    pub routing: Option<Routing>,
}

/// Returns what is due. The longer a pull request has been quiet, the less often it is read.
pub fn find_due(
    journal: &Journal,
    repository: &Repository,
    now: Time,
    trigger: Trigger,
) -> Result<Option<Due>> {
    let provider = repository.destination.provider();
    let pace = Pace::of(provider);
    let routing = journal.find::<Routing>(&repository.id)?.filter(|_| provider != ProviderKind::Git);
    let mut ours = journal.published_and_open(repository.id)?;
    ours.retain(|change_set| change_set.pull_request.is_some());

    let mut ci = Vec::new();
    let mut quiet_for = Duration::MAX;
    for change_set in &ours {
        let last = journal.find::<PullRequestPoll>(&change_set.id)?;
        let last = last.filter(|last| {
            Some(last.version) == change_set.published_version
                && Some(last.ci.commit_oid) == change_set.branch_tip
        });
        quiet_for = quiet_for.min(last.as_ref().map_or(Duration::ZERO, |last| now.since(last.changed_at)));
        if trigger == Trigger::Request || last.is_none_or(|last| is_ci_due(&last, &pace, now)) {
            ci.push(change_set.clone());
        }
    }
    let is_list_fresh = |watch: PullRequestWatch| {
        let longest = if routing.is_some() { pace.list_with_routing } else { pace.list };
        let interval =
            if watch.fetch_error.is_some() { AFTER_FAILURE } else { quiet_for.clamp(SHORTEST, longest) };
        watch.tried_at.is_some_and(|at| now.since(at) < interval)
    };
    let list = match trigger {
        Trigger::Request => routing.is_some(),
        Trigger::Schedule => {
            (routing.is_some() || !ours.is_empty())
                && !journal.find(&repository.id)?.is_some_and(is_list_fresh)
        }
    };
    // Each attempt may show the owner an unlock dialog, so only the remote poll retries a locked keychain.
    let obstacle = journal.get::<Observation>(&repository.id)?.obstacle;
    let locked =
        trigger == Trigger::Schedule && obstacle.is_some_and(|why| why.code == Code::KeychainUnavailable);
    Ok((!locked && (list || !ci.is_empty())).then_some(Due { trigger, list, ours, ci, routing }))
}

/// The interval doubles with each look that finds nothing new.
fn is_ci_due(last: &PullRequestPoll, pace: &Pace, now: Time) -> bool {
    let quiet_for = last.at.since(last.changed_at);
    let is_awaited = last.ci.state == CiState::Running && quiet_for < LONGEST_CI;
    let shortest = match last.ci.state {
        CiState::Passed => pace.finished_ci / 2,
        CiState::Running => pace.running_ci / 4,
        _ => SHORTEST,
    };
    now.since(last.at)
        >= quiet_for.clamp(shortest, if is_awaited { pace.running_ci } else { pace.finished_ci })
}
