//! Brings a checkout to the target that has merged its work, and keeps what it has done since.

use countersign_git::{
    checkout::{Branches, Checkout, Snapshot, Update},
    diff,
};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, ObjectId, Result,
    change_set::ChangeSet,
    repository::{PublishTo, Repository},
    text,
};
use serde::Serialize;
use specta::Type;

use crate::{
    clone,
    compose::{Composer, Target, Unpulled},
};

/// What catching up has done.
#[derive(Clone, Debug, Serialize, Type)]
pub struct CaughtUp {
    pub checkout: String,
    pub target: String,
    pub head: ObjectId,
    /// How many local commits were made again on the target.
    pub kept_commits: u32,
    /// The files that still have uncommitted edits.
    pub kept_edits: Vec<String>,
    /// The clone's ref that has the commit, the index and the files as they were.
    pub way_back: String,
    /// The command that goes back to that. It stashes what has been edited since.
    pub undo: String,
}

/// Moves the checkout of a merged change set to the target's tip as it was last seen. After a refusal nothing has
/// changed.
pub fn catch_up(home: &Home, change_set: &ChangeSet, checkout: &Checkout) -> Result<CaughtUp> {
    let name = &change_set.target;
    let merged_as = change_set.merged_as().ok_or_else(|| {
        Code::InvalidArgument
            .because("This change set is not merged.")
            .hint("Catch up once it is. Refresh the card if it has just been.")
    })?;
    let repository: Repository = home.journal.get(&change_set.repository_id)?;
    let branches = Branches::read(&repository, checkout)?;
    let cut_from = clone::target_of_open_work(home, &repository, checkout, &branches)?;
    if cut_from != *name {
        return Err(Code::InvalidArgument
            .because(format!(
                "{} is on a branch of {cut_from}, and this was merged into {name}.",
                text::one_line(&checkout.name())
            ))
            .hint(format!("Switch to a branch of {name} and try again. If the edits are not meant for {cut_from}, undo them with git.")));
    }

    let composer = Composer::open(home, &repository)?;
    let store = &composer.store;
    let for_target = repository.targeting(name);
    let mut snapshot = clone::snapshot(home, &for_target, checkout, &[])?;
    let head = snapshot.head;
    let mut target = composer.take_in(&mut snapshot, name)?;
    // A branch that stayed in the clone is merged into the clone's own.
    let is_remote = composer.default_destination(change_set)? == PublishTo::Remote;
    if let Some(&own) = branches.local.get(name).filter(|_| !is_remote) {
        snapshot.import(store, target.tip, Some(own))?;
        target.tip = own;
    }
    if snapshot.head != head || snapshot.is_partial() {
        return Err(Code::UnsupportedRepository
            .because("This clone is shallow or partial.")
            .hint("Update it with git."));
    } else if !store.has_commit(merged_as) || !store.contains(target.tip, merged_as)? {
        return Err(Code::BaseNotOnTarget
            .because(format!("{name} does not have this change yet."))
            .hint("It was merged into another branch. Catch up once that is merged."));
    } else if store.contains(head, merged_as)? {
        return Err(Code::NothingToPublish
            .because("The checkout has the merged work already.")
            .hint("There is nothing to do."));
    }

    let floor = composer.base_of(head, &target)?;
    let recent = home.journal.latest_of_checkout(repository.id, checkout.id(), clone::RECENT_CHANGE_SETS)?;
    let unpulled = Unpulled::find(
        &composer,
        &recent,
        (checkout, &branches.current, head, snapshot.tree),
        floor,
        &target,
    )?;
    let rebase = Rebase { composer: &composer, reference: unpulled.fill(store, floor)?, unpulled, target };
    let tree = rebase.files(snapshot.tree)?;
    let (head, kept_commits) = rebase.commits(head, floor)?;

    let tracking = for_target.tracking_ref().filter(|_| is_remote).map(|name| (name, rebase.target.tip));
    let way_back = snapshot.update(home, store, &Update { head, tree, tracking })?;
    Ok(CaughtUp {
        checkout: checkout.name(),
        target: name.clone(),
        head,
        kept_commits,
        kept_edits: diff::changed(store, head, tree)?.into_iter().map(|file| file.path).collect(),
        undo: Snapshot::undo_steps(&way_back),
        way_back,
    })
}

/// Makes a checkout's later work again on the target.
struct Rebase<'a> {
    composer: &'a Composer<'a>,
    unpulled: Unpulled,
    /// The commit that the checkout stands on, with the merged work.
    reference: ObjectId,
    target: Target,
}

impl Rebase<'_> {
    /// Returns the target's files, with what `tree` has beyond the merged work.
    fn files(&self, tree: ObjectId) -> Result<ObjectId> {
        let store = &self.composer.store;
        let merge =
            store.merge_trees(self.reference, self.unpulled.fill_checkout(store, tree)?, self.target.tip)?;
        merge.or_conflict(&self.target.name).map_err(|conflict: Error| {
            conflict.hint(
                "The checkout was left as it is. Undo or move those edits and try again, or merge with git.",
            )
        })
    }

    /// Makes the commits after the merged work again. Returns the new HEAD, and their number.
    fn commits(&self, head: ObjectId, floor: ObjectId) -> Result<(ObjectId, u32)> {
        let store = &self.composer.store;
        let target_files = store.tree_of(self.target.tip)?;
        let proposed =
            self.unpulled.0.iter().map(|merged| merged.head).filter(|head| store.has_commit(*head));
        let unmerged = store.commits_beyond(head, proposed.chain([floor]))?;

        let mut later = Vec::new();
        let mut commit = Some(head);
        while let Some(current) = commit.filter(|commit| unmerged.contains(commit)) {
            let tree = self.files(current)?;
            if tree == target_files {
                break;
            }
            later.push((current, tree));
            commit = store.parents(current)?.first().copied();
        }

        let mut new_head = self.target.tip;
        let mut count = 0;
        for (commit, tree) in later.into_iter().rev() {
            if tree != store.tree_of(new_head)? {
                new_head = store.rewritten(commit, tree, new_head)?;
                count += 1;
            }
        }
        Ok((new_head, count))
    }
}
