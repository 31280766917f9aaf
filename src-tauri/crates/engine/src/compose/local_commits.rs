//! The finding for a version that holds the content of unpushed commits.

use countersign_model::{
    finding::{Finding, Rule},
    text,
    version::Origin,
};

/// Commits whose content went out with the `published` version are not asked about again.
pub fn finding(origin: &Origin, published: Option<&Origin>) -> Option<Finding> {
    let newest = origin.checkout.local_commits.first()?;
    if published.is_some_and(|published| published.checkout.local_commits.contains(newest)) {
        return None;
    }
    let commits = text::count(origin.checkout.local_commit_count as usize, "local commit");
    let said = format!("This holds the content of {commits} that the remote does not have.");
    Some(Finding::new(Rule::LocalCommits, "", Some(origin.head), said))
}
