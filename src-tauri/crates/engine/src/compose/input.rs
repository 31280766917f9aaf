//! What a call to compose a checkout is given.

use std::time::SystemTime;

use countersign_git::checkout::{Branches, Checkout, Snapshot};
use countersign_model::{change_set::ChangeSet, message::Message, path::RepoPath, version::Version};

use super::{line_notes::Note, target::Target};

/// One call to compose a checkout.
pub struct CheckoutInput<'a> {
    pub checkout: &'a Checkout,
    pub snapshot: &'a Snapshot<'a>,
    pub branches: &'a Branches,
    /// The branch that the checkout was cut from.
    pub target: Target,
    /// Empty for the whole checkout.
    pub paths: &'a [RepoPath],
    /// The files whose conflicts the agent has resolved in the checkout.
    pub resolved: &'a [RepoPath],
    /// The checkout's change sets, the last composed first.
    pub recent: &'a [ChangeSet],
    pub message: &'a Message,
    pub notes: &'a [Note],
    pub agent: &'a str,
    /// When the agent began, if that is known.
    pub began: Option<SystemTime>,
}

impl CheckoutInput<'_> {
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|scope| scope.covers(path))
    }

    /// Whether a version was proposed from the branch that is checked out, or may have been.
    pub(crate) fn is_branch_of(&self, version: &Version) -> bool {
        let branch = version.origin.as_ref().and_then(|origin| origin.checkout.branch.as_ref());
        branch.is_none_or(|branch| *branch == self.branches.current)
    }
}
