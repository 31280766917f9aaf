//! Finds a repository's template for pull requests.

use countersign_git::store::Store;
use countersign_model::{ObjectId, Result, pull_request::Template, repository::Repository};

/// Returns the template that the repository's provider would use, as this commit of the target has it.
pub fn find(store: &Store, repository: &Repository, commit: ObjectId) -> Result<Option<Template>> {
    for path in Template::paths(repository.destination.provider()) {
        if let Some((path, blob)) = store.find_file_ignoring_case(commit, path)? {
            return Ok(Some(Template::new(path, &store.blob(blob)?)));
        }
    }
    Ok(None)
}
