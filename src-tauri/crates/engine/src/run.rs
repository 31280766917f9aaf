//! Whether an agent run may go on.

use countersign_journal::Journal;
use countersign_model::{
    Result,
    change_set::ChangeSet,
    recheck,
    repository::Access,
    run::{Role, Run},
};

/// Asked before a run starts, while it runs, and when its work is taken.
pub fn ensure_allowed(journal: &Journal, run: &Run) -> Result<()> {
    // Only looking at a task asks for no more than reading, and can be done after its end.
    let looks = run.task_id().is_some() && run.role != Role::Implementer;
    for (repository, change_set) in journal.change_sets_of_run(run)? {
        let has = journal.access(repository, &run.agent)?.unwrap_or(Access::Propose);
        recheck::ensure_access(&run.agent, has, if looks { Access::Read } else { Access::Propose })?;
        if !looks {
            journal.get::<ChangeSet>(&change_set)?.ensure_open()?;
        }
    }
    Ok(())
}
