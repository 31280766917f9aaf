//! Whether a published change set has been merged or closed.

use countersign_forge::provider::{Pull, PullState};
use countersign_git::store::{Merge, Store};
use countersign_model::{ObjectId, Result, change_set::ChangeSetEnd, version::Version};

/// How far back in the target a squash merge is looked for.
const COMMITS_SEARCHED: usize = 200;

/// Returns how a published change set ended, or `None` while it is open.
pub fn ending(
    store: &Store,
    published: &Version,
    target: ObjectId,
    tip: Option<ObjectId>,
    last_tip: Option<ObjectId>,
    pull: Option<&Pull>,
) -> Result<Option<ChangeSetEnd>> {
    let merged = |commit| Some(ChangeSetEnd::Merged(commit));
    Ok(match pull.map(|pull| pull.state) {
        Some(PullState::Open) => None,
        Some(PullState::Merged(commit)) => merged(commit.unwrap_or(target)),
        Some(PullState::Closed) => Some(ChangeSetEnd::Closed),
        None => {
            // What is squashed is the branch, on which a colleague may have edited the same lines.
            let mut theirs =
                tip.or(last_tip).filter(|tip| *tip != published.composition && store.has_commit(*tip));
            // A branch that was reset to the target added nothing to it.
            if theirs.map(|tip| store.contains(target, tip)).transpose()? == Some(true) {
                theirs = None;
            }
            for work in [published.composition].into_iter().chain(theirs) {
                if let Some(commit) = commit_containing(store, work, target, tip.is_none())? {
                    return Ok(merged(commit));
                }
            }
            tip.is_none().then_some(ChangeSetEnd::Closed)
        }
    })
}

/// Returns a commit of the target that holds all of a version, whether by a merge, a rebase or a squash.
/// Later edits can hide a squash; `search` looks further back for it.
pub fn merge_commit_of(
    store: &Store,
    version: &Version,
    target: ObjectId,
    search: bool,
) -> Result<Option<ObjectId>> {
    commit_containing(store, version.composition, target, search)
}

fn commit_containing(
    store: &Store,
    work: ObjectId,
    target: ObjectId,
    search: bool,
) -> Result<Option<ObjectId>> {
    // The commit was lost with a damaged store, and its branch is gone.
    if !store.has_commit(work) {
        return Ok(None);
    }
    let Some(base) = store.merge_base(work, target)? else { return Ok(None) };
    if base == work {
        return Ok(Some(work));
    }
    // Every commit holds an empty change.
    if store.tree_of(base)? == store.tree_of(work)? {
        return Ok(None);
    }
    let mut candidates = store.commits_beyond(target, [base])?;
    // A squash whose lines were edited again shows up as a conflict.
    let search = search || !store.trial_merge(target, work)?.is_empty();
    candidates.truncate(if search { COMMITS_SEARCHED } else { 1 });
    let length = store.commits_beyond(work, [base])?.len();
    for commit in candidates.into_iter().rev() {
        let is_merged = match store.merge(commit, work)? {
            Merge::Clean(merged) => store.tree_of(merged)? == store.tree_of(commit)?,
            // Merging again conflicts where the work has renamed a file that the target had edited.
            Merge::Conflict(_) => {
                is_made_by(store, commit, work, 1)?
                    || (length > 1 && is_made_by(store, commit, work, length)?)
            }
        };
        if is_merged {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

/// Whether `commit` and those before it, `length` in all, make just the change that merging `work` would have made.
fn is_made_by(store: &Store, commit: ObjectId, work: ObjectId, length: usize) -> Result<bool> {
    let mut before = commit;
    for _ in 0..length {
        let Some(&parent) = store.parents(before)?.first() else { return Ok(false) };
        before = parent;
    }
    Ok(
        matches!(store.merge(before, work)?, Merge::Clean(merged) if store.tree_of(merged)? == store.tree_of(commit)?),
    )
}
