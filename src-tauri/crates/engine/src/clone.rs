//! Reads a linked repository's checkouts, against its target as the journal last saw it.

use countersign_git::{
    checkout::{Checkout, Snapshot, View},
    store::Store,
};
use countersign_journal::Home;
use countersign_model::{Result, path::RepoPath, repository::Repository};

/// Takes a snapshot of what `git add -A` would commit. With `paths`, uncommitted edits elsewhere are not
/// read.
pub fn snapshot<'a>(
    home: &Home,
    repository: &'a Repository,
    checkout: &'a Checkout,
    paths: &[RepoPath],
) -> Result<Snapshot<'a>> {
    Snapshot::take(home, repository, checkout, home.journal.target_tip(repository.id)?, paths)
}

/// Opens the checkout for comparing. This puts nothing in the store.
pub fn view<'a>(home: &Home, repository: &'a Repository, checkout: &'a Checkout) -> Result<View<'a>> {
    View::of(home, repository, checkout, home.journal.target_tip(repository.id)?)
}

/// Returns whether `checkout` is of the same project as the repository.
pub fn shares_history(home: &Home, repository: &Repository, checkout: &Checkout) -> Result<bool> {
    let store = Store::of(home, repository.id).ok();
    checkout.shares_history_with(store.as_ref(), home.journal.target_tip(repository.id)?)
}
