//! Queries for pull requests and runs.

use countersign_model::{
    ChangeSetId, Code, RepositoryId, Result, agent_name,
    change_set::ChangeSet,
    pull_request::Post,
    run::{Run, Runner},
    text,
};

use crate::database::Journal;

impl Journal {
    /// Returns a pull request's posts, in the order in which they were first read.
    pub fn posts_in(&self, thread: &str) -> Result<Vec<Post>> {
        self.query("SELECT body -> 'post' FROM posts WHERE thread = ? ORDER BY rowid", [thread])
    }

    /// Returns the open change sets that track other people's pull requests.
    pub fn foreign_and_open(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        let clauses = "WHERE repository_id = ? AND state = 'open' AND published_version IS NULL AND body ->> 'source' = 'foreign'";
        self.select(clauses, [repository.to_string()])
    }

    pub fn runner(&self, name: &str) -> Result<Runner> {
        self.find(&agent_name::normalize(name).to_lowercase())?.ok_or_else(|| {
            Code::NotFound
                .because(format!("Countersign has no command that starts {}.", text::quoted(name)))
                .hint("Give it one on the Agents page, or with `countersign owner agent NAME --run COMMAND`.")
        })
    }

    /// Returns the runs that are queued, running or stopping, oldest first.
    pub fn runs_under_way(&self) -> Result<Vec<Run>> {
        self.select("WHERE state IN ('queued', 'running', 'stopping') ORDER BY +rowid", [])
    }

    /// Returns the latest runs of one change set, or of all if it is `None`, newest first.
    pub fn latest_runs(&self, change_set: Option<ChangeSetId>, limit: u32) -> Result<Vec<Run>> {
        match change_set {
            Some(id) => {
                self.select("WHERE change_set_id = ? ORDER BY rowid DESC LIMIT ?", (id.to_string(), limit))
            }
            None => self.select("ORDER BY rowid DESC LIMIT ?", [limit]),
        }
    }
}
