//! The searches behind pull requests and runs.

use countersign_model::{
    ChangeSetId, Code, RepositoryId, Result, agent_name,
    change_set::ChangeSet,
    pull_request::Post,
    run::{Run, Runner},
    text,
};

use crate::database::Journal;

impl Journal {
    /// In the order in which they were first read.
    pub fn posts_in(&self, thread: &str) -> Result<Vec<Post>> {
        self.query("SELECT body -> 'post' FROM posts WHERE thread = ? ORDER BY rowid", [thread])
    }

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

    /// Oldest first.
    pub fn runs_under_way(&self) -> Result<Vec<Run>> {
        self.select("WHERE state IN ('queued', 'running', 'stopping') ORDER BY +rowid", [])
    }

    /// Of one change set, or of all. Newest first.
    pub fn latest_runs(&self, change_set: Option<ChangeSetId>, limit: u32) -> Result<Vec<Run>> {
        match change_set {
            Some(id) => {
                self.select("WHERE change_set_id = ? ORDER BY rowid DESC LIMIT ?", (id.to_string(), limit))
            }
            None => self.select("ORDER BY rowid DESC LIMIT ?", [limit]),
        }
    }
}
