//! Queries for tasks.

use countersign_model::{
    ChangeSetId, ObjectId, RepositoryId, Result, TaskId,
    run::{Assignment, Run},
    task::Task,
};

use crate::database::Journal;

impl Journal {
    /// Returns the tasks that the workflow may need to advance, oldest first.
    pub fn active_tasks(&self) -> Result<Vec<Task>> {
        self.select("WHERE stage IN ('provisioning', 'implementing', 'checking', 'reviewing', 'delivering') ORDER BY +rowid", [])
    }

    /// Returns the tasks that have not been removed, newest first.
    pub fn latest_tasks(&self, limit: u32) -> Result<Vec<Task>> {
        self.select("WHERE stage != 'removed' ORDER BY rowid DESC LIMIT ?", [limit])
    }

    /// Returns a task's runs, newest first.
    pub fn runs_of_task(&self, task: TaskId, limit: u32) -> Result<Vec<Run>> {
        self.select("WHERE task_id = ? ORDER BY rowid DESC LIMIT ?", (task.to_string(), limit))
    }

    /// Returns the number and commit of a change set's newest version, without parsing the whole version,
    /// which may be megabytes.
    pub fn newest_commit(&self, change_set: ChangeSetId) -> Result<(u32, Option<ObjectId>)> {
        let sql = "SELECT json_array(change_sets.body ->> 'version', versions.body ->> 'composition') FROM change_sets
                   LEFT JOIN versions ON versions.key = change_sets.key || '/' || (change_sets.body ->> 'version')
                   WHERE change_sets.key = ?";
        Ok(self.query(sql, [change_set.to_string()])?.pop().unwrap_or_default())
    }

    /// Returns the change sets that a run is bound to, each with its repository.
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

    /// Returns the agents that composed a change set's versions.
    pub fn authors_of(&self, change_set: ChangeSetId) -> Result<Vec<String>> {
        // A version's key is `<change set id>/<number>`, and "0" is the character after "/".
        let sql = "SELECT DISTINCT body -> 'agent' FROM versions WHERE key > ?1 || '/' AND key < ?1 || '0'";
        self.query(sql, [change_set.to_string()])
    }
}
