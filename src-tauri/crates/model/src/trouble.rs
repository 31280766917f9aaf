//! Background work that fails or hangs in one repository.

use serde::{Deserialize, Serialize};

use crate::{Error, RepositoryId, record::record};

/// Why one of a repository's background jobs is not getting done. It is deleted when that job next succeeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub repository_id: RepositoryId,
    /// The kind of job, such as `sync` or `checks`.
    pub job: String,
    pub error: Error,
}

impl Trouble {
    pub fn key_for(repository: RepositoryId, job: &str) -> String {
        format!("{repository}/{job}")
    }
}

record!(Trouble, "troubles", "trouble", |trouble| -> String {
    Trouble::key_for(trouble.repository_id, &trouble.job)
});
