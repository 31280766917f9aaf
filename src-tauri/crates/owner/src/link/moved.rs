//! Follows a clone's checkouts to their new folders. A change set knows its checkout by a hash of the path.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use countersign_git::{checkout::Checkout, command};
use countersign_journal::{Appended, Journal};
use countersign_model::{
    CheckoutId, Result,
    change_set::ChangeSetSource,
    repository::{Destination, Repository},
};
use countersign_system::os;

/// Maps the old checkout ids of a clone that was at `before` to their new ids.
pub fn new_checkout_ids(before: &Path, now: &Checkout) -> Result<HashMap<CheckoutId, CheckoutId>> {
    let root = now.clone_root()?;
    // The clone itself has moved, or a folder above it with worktrees that are beside the clone.
    let parents = before.ancestors().zip(root.ancestors());
    let moved_together = parents.clone().take_while(|(old, new)| old.file_name() == new.file_name()).count();
    let moves: Vec<_> = parents.take(moved_together + 1).collect();

    let mut paths = vec![(before.to_owned(), root.clone())];
    // Git lists a worktree under its old path until `git worktree repair` has been run.
    let list = now.ask().args(["worktree", "list", "--porcelain", "-z"]).run()?;
    for listed in command::entries(&list).filter_map(|entry| entry.strip_prefix(b"worktree ")).skip(1) {
        let listed = os::path_from_bytes(listed);
        let with_move = |(old, new): &(&Path, &Path)| -> Option<(PathBuf, PathBuf)> {
            let within = listed.strip_prefix(new).or(listed.strip_prefix(old)).ok()?;
            Some((old.join(within), new.join(within))).filter(|(old, new)| !old.exists() && new.exists())
        };
        paths.extend(moves.iter().find_map(with_move));
    }
    Ok(paths.iter().map(|(old, new)| (CheckoutId::of(old), CheckoutId::of(new))).collect())
}

pub fn reassign_change_sets(
    journal: &Journal,
    event: &Appended,
    repository: &Repository,
    new_ids: &HashMap<CheckoutId, CheckoutId>,
) -> Result<()> {
    for mut change_set in journal.change_sets_in(repository.id)? {
        if let Some(id) = change_set.checkout_id().and_then(|id| new_ids.get(&id)) {
            change_set.source = ChangeSetSource::Checkout { checkout_id: *id };
            event.put(&change_set)?;
        }
    }
    Ok(())
}

/// Detaches a repository whose folder now holds another's clone, by giving it a git directory that does not
/// exist. It stays so until its own clone is linked.
pub fn displaced(repository: Repository) -> Repository {
    let git_dir = repository.git_dir.join(format!("formerly-{}", repository.id));
    let destination = match repository.destination {
        Destination::Local { .. } => Destination::Local { git_dir: git_dir.clone() },
        remote => remote,
    };
    Repository { git_dir, destination, ..repository }
}
