//! The searches behind tasks.

use countersign_model::{
    ChangeSetId, ObjectId, RepositoryId, Result, TaskId,
    run::{Assignment, Run},
    task::Task,
};

use crate::database::Journal;

impl Journal {
    /// Those that the workflow may have something to do for, oldest first.
    pub fn active_tasks(&self) -> Result<Vec<Task>> {
        self.select("WHERE stage IN ('provisioning', 'implementing', 'checking', 'reviewing', 'delivering') ORDER BY +rowid", [])
    }

    /// Newest first.
    pub fn latest_tasks(&self, limit: u32) -> Result<Vec<Task>> {
        self.select("WHERE stage != 'removed' ORDER BY rowid DESC LIMIT ?", [limit])
    }

    /// Newest first.
    pub fn runs_of_task(&self, task: TaskId, limit: u32) -> Result<Vec<Run>> {
        self.select("WHERE task_id = ? ORDER BY rowid DESC LIMIT ?", (task.to_string(), limit))
    }

    /// The number and the commit of a change set's newest version, which may be megabytes to read whole.
    pub fn newest_commit(&self, change_set: ChangeSetId) -> Result<(u32, Option<ObjectId>)> {
        let sql = "SELECT json_array(change_sets.body ->> 'version', versions.body ->> 'composition') FROM change_sets
                   LEFT JOIN versions ON versions.key = change_sets.key || '/' || (change_sets.body ->> 'version')
                   WHERE change_sets.key = ?";
        Ok(self.query(sql, [change_set.to_string()])?.pop().unwrap_or_default())
    }

    /// The change sets that a run is bound to, each with its repository.
    pub fn change_sets_of_run(&self, run: &Run) -> Result<Vec<(RepositoryId, ChangeSetId)>> {
        Ok(match run.assignment {
            Assignment::ChangeSet { repository_id, change_set_id, .. } => {
                vec![(repository_id, change_set_id)]
            }
            Assignment::Task { task_id, .. } => {
                let parts = self.get::<Task>(&task_id)?.parts;
                parts.iter().map(|part| (part.repository_id, part.change_set_id)).collect()
            }
        })
    }

    /// The agents of its versions.
    pub fn authors_of(&self, change_set: ChangeSetId) -> Result<Vec<String>> {
        // Their keys are its id, a slash and a number, and "0" follows the slash.
        let sql = "SELECT DISTINCT body -> 'agent' FROM versions WHERE key > ?1 || '/' AND key < ?1 || '0'";
        self.query(sql, [change_set.to_string()])
    }
}
