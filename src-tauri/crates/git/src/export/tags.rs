//! Gives a copy the tags of its own history, as `git describe` needs them.

use std::{collections::HashSet, path::Path};

use countersign_model::{ObjectId, Result};

use super::WorkingCopy;

/// Fetches those tags of `source` that name `tip` or one of its ancestors. Any other would bring in commits
/// that are no part of the version. A clone that has gone has no tags.
pub(super) fn add(copy: &WorkingCopy, source: &Path, tip: ObjectId) -> Result<()> {
    let listed = copy.git().args(["ls-remote", "--tags"]).args([source]).answer()?.unwrap_or_default();
    if listed.is_empty() {
        return Ok(());
    }
    let history = copy.git().args(["rev-list", &tip.to_string()]).run()?;
    let history = String::from_utf8_lossy(&history);
    let history: HashSet<_> = history.lines().collect();
    // An annotated tag has a second line, with its commit and `^{}` after its name.
    let refspecs: String = listed
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .filter(|(id, _)| history.contains(id))
        .map(|(_, name)| format!("{0}:{0}\n", name.trim_end_matches("^{}")))
        .collect();
    if refspecs.is_empty() {
        return Ok(());
    }
    let fetch = copy.fetch().args(["--stdin", &format!("--negotiation-tip={tip}")]);
    fetch.args([source]).input(refspecs).run().map(drop)
}
