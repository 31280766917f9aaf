//! What the far side of a socket says of its checkout. None of it is trusted further than a local clone, which an
//! agent can write too.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use countersign_model::{CheckoutId, ObjectId, RepositoryId, Time, finding::Finding};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckoutState {
    pub head: ObjectId,
    /// A commit of the files that are proposed: HEAD, or one on top of it.
    pub files: ObjectId,
    /// The branch that is checked out or pushed, or `HEAD`.
    pub branch: String,
    pub upstream: Option<String>,
    pub local: BTreeMap<String, ObjectId>,
    /// The merge base of HEAD with the tips of the newest local branches, whose commits are not sent.
    pub merge_bases: BTreeMap<ObjectId, ObjectId>,
    /// The destination's branches that it may have been cut from.
    pub remote: BTreeMap<String, ObjectId>,
    pub resets: u32,
    /// What `files` leaves out.
    pub omissions: Vec<Finding>,
    /// The uncommitted files that have not changed since the agent began.
    pub earlier_edits: BTreeSet<String>,
    pub worktrees: Vec<PathBuf>,
}

impl CheckoutState {
    /// Returns the commits that the owner's side needs, with all that they reach.
    pub fn tips(&self) -> Vec<ObjectId> {
        [self.files, self.head].into_iter().chain(self.remote.values().copied()).collect()
    }
}

/// Which checkout has called.
#[derive(Clone, Debug)]
pub struct Sender {
    pub repository_id: RepositoryId,
    pub checkout_id: CheckoutId,
    pub root: PathBuf,
    /// When its socket was made. Later commits are the agent's own.
    pub since: Time,
}

#[derive(Debug)]
pub(super) struct Received {
    pub sender: Sender,
    /// `None` for a call that needs only the checkout's id.
    pub state: Option<CheckoutState>,
    pub folder: Arc<TempDir>,
}
