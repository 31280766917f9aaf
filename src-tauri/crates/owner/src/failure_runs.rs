//! Starts a run to mend failed CI or a failed check, where routing is on.

use std::collections::HashSet;

use countersign_engine::listening::is_listening;
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    ObjectId, Result, agent_name, change_set::ChangeSet, policy::Policy, repository::Repository, run::Run,
};

#[derive(Clone, Copy)]
pub enum Failure {
    Ci,
    Check,
}

/// Queues a run, once for each commit and within the rounds. An agent that waits on the change set hears of the
/// failure itself, and gets no rival.
pub fn start(
    home: &Home,
    tx: &OwnerTx,
    change_set: &ChangeSet,
    commit: ObjectId,
    failure: Failure,
) -> Result<()> {
    let repository: Repository = tx.get(&change_set.repository_id)?;
    let policy = Policy::parse(&repository.policy)?;
    let Some(rule) = policy.follow_up() else { return Ok(()) };
    let is_on = match failure {
        Failure::Ci => rule.failed_ci,
        Failure::Check => rule.failed_checks,
    };
    let runs = tx.latest_runs(Some(change_set.id), u32::MAX)?;
    if !is_on
        || !change_set.is_open()
        || runs.iter().any(|run| run.state().is_under_way() || run.failed_commit() == Some(commit))
        || rounds_used(tx, change_set.thread(&repository).as_deref(), Some(change_set))?
            >= rule.rounds as usize
        || is_listening(home, change_set.id)
    {
        return Ok(());
    }
    let run = Run::for_failure(change_set, &agent_name::normalize(&rule.agent), commit);
    tx.append(run.event())?.put(&run)
}

/// Counts the runs that a pull request's posts and its change set's failures have started.
pub fn rounds_used(journal: &Journal, thread: Option<&str>, change_set: Option<&ChangeSet>) -> Result<usize> {
    let posts = thread.map(|thread| journal.posts_in(thread)).transpose()?.unwrap_or_default();
    let mut started: HashSet<_> = posts.iter().filter_map(|post| post.run_id).collect();
    if let Some(change_set) = change_set {
        let runs = journal.latest_runs(Some(change_set.id), u32::MAX)?;
        started.extend(runs.iter().filter(|run| run.failed_commit().is_some()).map(|run| run.id));
    }
    Ok(started.len())
}
