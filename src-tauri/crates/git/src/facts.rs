//! Reads from a store the facts that the recheck judges.

use std::collections::HashSet;

use countersign_model::{
    ObjectId, Result, file::FileChange, proposal::TargetFacts, recheck::CommitFacts, version::Version,
};

use crate::{diff, store::Store};

/// Reads the message, the parents and the outgoing commits of a version's commit. The remote has the `known` ones.
pub fn commit(store: &Store, version: &Version, known: &[ObjectId]) -> Result<CommitFacts> {
    Ok(CommitFacts {
        message: store.message_of(version.composition)?,
        parents: store.parents(version.composition)?,
        outgoing: store.commits_beyond(version.composition, known.iter().copied().chain(version.lease))?,
    })
}

/// Reads how the branch that a version goes into, now at `tip`, has moved since the version's base and since `shown`.
pub fn target(store: &Store, version: &Version, shown: ObjectId, tip: ObjectId) -> Result<TargetFacts> {
    let touched_since = |commit: ObjectId| -> Result<Vec<String>> {
        let changed = if commit == tip { HashSet::new() } else { diff::changed_paths(store, commit, tip)? };
        let ours = version.files.iter().flat_map(FileChange::paths);
        Ok(ours.filter(|path| changed.contains(*path)).map(str::to_owned).collect())
    };
    let contains_base = store.contains(tip, version.fork_point())?;
    // There can be a conflict without a shared path: the target may have put a file where the version has a
    // folder.
    let ahead = contains_base && tip != version.fork_point();
    Ok(TargetFacts {
        shown,
        tip,
        contains_base,
        touched_since_shown: touched_since(shown)?,
        touched_since_base: touched_since(version.fork_point())?,
        conflicts: if ahead { store.trial_merge(tip, version.composition)? } else { Vec::new() },
    })
}
