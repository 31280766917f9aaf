//! A checkout as it stands, for comparing. Reading one puts nothing in the store.

use countersign_model::{ObjectId, Result, repository::Repository};
use countersign_system::home_folder::HomeFolder;

use super::{Checkout, snapshot::Snapshot, temp_git_dir::Purpose};
use crate::diff::{raw, raw::Change};

/// A snapshot whose files were hashed and not copied. Its methods accept commits from both the clone and the
/// store.
pub struct View<'a>(Snapshot<'a>);

impl<'a> View<'a> {
    pub fn of(
        home: &HomeFolder,
        repository: &'a Repository,
        checkout: &'a Checkout,
        target: ObjectId,
    ) -> Result<Self> {
        Snapshot::read(home, repository, checkout, target, &[], Purpose::Compare).map(Self)
    }

    /// The same as [`Snapshot::digest`].
    pub fn digest(&self) -> String {
        self.0.digest()
    }

    pub fn tree(&self) -> ObjectId {
        self.0.tree
    }

    /// Returns what the checkout has changed since it diverged from the target, committed or not.
    pub fn edits(&self) -> Result<Vec<Change>> {
        self.changes(self.0.base.unwrap_or(self.0.head), self.0.tree)
    }

    pub fn changes(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        raw::between(self.0.temp_git_dir.git(), from, to)
    }

    /// The merge base of HEAD and `commit`.
    pub fn merge_base(&self, commit: ObjectId) -> Result<Option<ObjectId>> {
        let args = ["merge-base", &self.0.head.to_string(), &commit.to_string()];
        self.0.temp_git_dir.history_git().args(args).answer()?.map(|hex| hex.parse()).transpose()
    }
}
