//! What a call to compose a checkout is given.

use countersign_git::checkout::{Checkout, Snapshot};
use countersign_model::{change_set::ChangeSet, digest, message::Message, path::RepoPath};

/// The input of one call to compose a checkout.
pub struct CheckoutInput<'a> {
    pub checkout: &'a Checkout,
    pub snapshot: &'a Snapshot<'a>,
    /// Empty for the whole checkout.
    pub paths: &'a [RepoPath],
    /// The change set that this checkout composed most recently.
    pub last: Option<&'a ChangeSet>,
    pub message: &'a Message,
    pub agent: &'a str,
}

impl CheckoutInput<'_> {
    pub(super) fn covers(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|scope| scope.covers(path))
    }

    /// Returns a digest of the snapshot's tree and the requested paths.
    pub fn fingerprint(&self) -> String {
        let paths: Vec<_> = self.paths.iter().map(RepoPath::as_str).collect();
        digest(format!("{} {paths:?}", self.snapshot.tree))
    }
}
