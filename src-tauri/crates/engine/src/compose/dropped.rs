//! Published files that a version takes back. A stash before another task looks just like a revert,
//! and would empty the pull request.

use countersign_git::{
    diff,
    store::{Merge, Store},
};
use countersign_model::{
    ObjectId, Result,
    finding::{Finding, Rule},
};

/// One finding for each file that the branch at `tip` changes, and `tree` leaves as `base` has it.
pub fn findings(store: &Store, tip: ObjectId, base: ObjectId, tree: ObjectId) -> Result<Vec<Finding>> {
    let published = match store.merge(tip, base)? {
        // What the target has taken in meanwhile is not lost.
        Merge::Clean(updated) => diff::changed_paths(store, base, updated)?,
        Merge::Conflict(_) => diff::changed_paths(store, store.merge_base(tip, base)?.unwrap_or(base), tip)?,
    };
    let kept = diff::changed_paths(store, base, tree)?;
    let mut dropped: Vec<_> = published.difference(&kept).collect();
    dropped.sort();
    let finding = |path: &String| {
        let message = "This version takes back the change to this file that is already published.".to_owned();
        Ok(Finding::new(Rule::Dropped, path, store.entry(tip, path)?.map(|entry| entry.id), message))
    };
    dropped.into_iter().map(finding).collect()
}
