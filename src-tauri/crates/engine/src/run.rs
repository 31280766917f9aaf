//! Whether an agent run may go on.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    change_set::ChangeSet,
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
