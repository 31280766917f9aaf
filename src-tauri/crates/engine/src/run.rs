//! Whether an agent run may go on, and whether its failure waits for the owner.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    change_set::ChangeSet,
    dismissal::Dismissal,
    recheck,
    repository::Access,
    run::{Role, Run},
};

/// Fails if the run's agent lacks access, or a change set that it needs open has ended. It is checked before
/// a run starts, while it runs, and when its work is collected.
pub fn ensure_allowed(journal: &Journal, run: &Run) -> Result<()> {
    // Inspecting or reviewing a task needs only read access, and is allowed after the task has ended.
    let is_read_only = run.task_id().is_some() && run.role != Role::Implementer;
    for (repository, change_set) in journal.change_sets_of_run(run)? {
        let access = journal.access(repository, &run.agent)?.unwrap_or(Access::Propose);
        recheck::ensure_access(
            &run.agent,
            access,
            if is_read_only { Access::Read } else { Access::Propose },
        )?;
        if !is_read_only {
            journal.get::<ChangeSet>(&change_set)?.ensure_open()?;
        }
    }
    Ok(())
}

/// Returns an open change set's newest run if it failed, and nothing has been done about that: no newer card,
/// no approval and no dismissal.
pub fn unattended_failure(journal: &Journal, change_set: &ChangeSet) -> Result<Option<Run>> {
    let newest = journal.latest_runs(Some(change_set.id), 1)?.pop();
    let Some(run) = newest.filter(|run| change_set.is_open() && run.state().is_failure()) else {
        return Ok(None);
    };
    let is_dismissed =
        journal.find::<Dismissal>(&change_set.id)?.is_some_and(|dismissal| dismissal.run_id == Some(run.id));
    let is_overtaken = journal
        .newest_proposal(change_set)?
        .is_some_and(|card| card.approved().map_or(card.created_at, |approved| approved.at) > run.created_at);
    Ok((!is_dismissed && !is_overtaken).then_some(run))
}
