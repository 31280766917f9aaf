//! Reads a linked repository's checkouts, against its target as the journal last saw it.

use countersign_git::{
    checkout::{Branches, Checkout, Snapshot, View},
    store::Store,
};
use countersign_journal::Home;
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    path::RepoPath,
    repository::{Observation, Repository},
    version::Version,
};

/// How many of a checkout's change sets composing knows of.
pub const RECENT_CHANGE_SETS: u32 = 200;

/// Returns the destination's branch that a checkout was cut from.
pub fn target(
    home: &Home,
    repository: &Repository,
    checkout: &Checkout,
    branches: &Branches,
) -> Result<String> {
    let observation: Observation = home.journal.get(&repository.id)?;
    let is_eligible = |name: &str| is_eligible(home, repository, &observation, name);
    branches.target(
        checkout,
        (&repository.target, observation.target_tip),
        &home.store_path(repository.id),
        is_eligible,
    )
}

/// Like [`target`], but an open change set of the checkout's branch has the last word. Without an upstream, history
/// cannot tell a release branch from the default one that holds all its commits.
pub fn target_of_open_work(
    home: &Home,
    repository: &Repository,
    checkout: &Checkout,
    branches: &Branches,
) -> Result<String> {
    for change_set in home.journal.latest_of_checkout(repository.id, checkout.id(), RECENT_CHANGE_SETS)? {
        if change_set.is_open()
            && change_set.target != repository.target
            && let Some(origin) = home.journal.find::<Version>(&change_set.newest())?.and_then(|it| it.origin)
            && origin.checkout.branch.as_ref() == Some(&branches.current)
            && branches.local.contains_key(&branches.current)
            && origin.target == change_set.target
        {
            return Ok(origin.target);
        }
    }
    target(home, repository, checkout, branches)
}

/// Returns the tip of `repository.target`, which need not be the default one. If that has never been fetched, it
/// returns the default's.
fn known_tip(home: &Home, repository: &Repository) -> Result<ObjectId> {
    let observation: Observation = home.journal.get(&repository.id)?;
    Ok(observation.other_targets.get(&repository.target).copied().flatten().unwrap_or(observation.target_tip))
}

/// Takes a snapshot of what `git add -A` would commit. With `paths`, uncommitted edits elsewhere are not
/// read.
pub fn snapshot<'a>(
    home: &Home,
    repository: &'a Repository,
    checkout: &'a Checkout,
    paths: &[RepoPath],
) -> Result<Snapshot<'a>> {
    Snapshot::take(home, repository, checkout, known_tip(home, repository)?, paths)
}

/// Opens the checkout for comparing. This puts nothing in the store.
pub fn view<'a>(home: &Home, repository: &'a Repository, checkout: &'a Checkout) -> Result<View<'a>> {
    View::of(home, repository, checkout, known_tip(home, repository)?)
}

/// Returns whether `checkout` is of the same project as the repository.
pub fn shares_history(home: &Home, repository: &Repository, checkout: &Checkout) -> Result<bool> {
    let store = Store::of(home, repository.id).ok();
    checkout.shares_history_with(store.as_ref(), home.journal.target_tip(repository.id)?)
}

/// Returns the checkout that a change set belongs to, if it still exists.
pub fn checkout_of(repository: &Repository, change_set: &ChangeSet) -> Result<Option<Checkout>> {
    let (Some(id), Some(main)) = (change_set.checkout_id(), Checkout::of(repository)?) else {
        return Ok(None);
    };
    main.worktree(id)
}

/// Returns the destination's branches that can be a target, as far as the clone knows them. The default comes first.
pub fn known_targets(home: &Home, repository: &Repository) -> Result<Vec<String>> {
    let observation: Observation = home.journal.get(&repository.id)?;
    let mut names = vec![repository.target.clone()];
    if let Some(checkout) = Checkout::of(repository)? {
        let branches = Branches::read(repository, &checkout)?;
        let known = if repository.remote.is_some() { branches.remote } else { branches.local };
        names.extend(
            known.into_keys().filter(|name| {
                *name != repository.target && is_eligible(home, repository, &observation, name)
            }),
        );
    }
    Ok(names)
}

fn is_eligible(home: &Home, repository: &Repository, observation: &Observation, branch: &str) -> bool {
    !observation.is_gone(branch) && home.journal.is_change_set_branch(repository, branch) == Ok(false)
}
