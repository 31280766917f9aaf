//! Rebuilds a damaged store from what is left of it, the clone and the remote.

use std::{collections::HashSet, fs::File};

use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Lock, OwnerTx};
use countersign_model::{
    ChangeSetId, ObjectId, RepositoryId, Result,
    change_set::ChangeSetState,
    event::{Actor, Event, EventKind},
    proposal::{Effect, Proposal, TargetFacts},
    repository::{PublishTo, Repository},
    secret,
    task::{Task, TaskStage, TaskStep},
    text,
    version::{Removal, Version},
};
use countersign_system::os;
use serde::Serialize;
use serde_json::json;
use specta::Type;

use super::{Records, is_unpushed, removal, withdraw};
use crate::{automation::tasks, journal::OwnerJournal};

/// How many branches are fetched at once, since a command line's length is limited.
const BRANCHES_AT_ONCE: usize = 500;

/// A rebuild that has begun. Nothing is composed or packed until it is dropped.
pub struct Rebuild {
    pub store: Store,
    _locks: [File; 2],
}

/// A version whose files neither the store, the clone nor the remote has any more.
#[derive(Clone, Debug, Serialize, Type)]
pub struct LostWork {
    pub change_set_id: ChangeSetId,
    pub version: u32,
    pub title: String,
    /// Its card waited for the owner, and is withdrawn.
    pub was_waiting: bool,
}

impl Rebuild {
    /// Starts a rebuild by quarantining corrupt files. If it is not finished, the next link starts again with
    /// nothing lost.
    pub fn begin(home: &Home, id: RepositoryId) -> Result<Self> {
        let locks = [Lock::Pack(id).acquire(home)?, Lock::Compose(id).acquire(home)?];
        let store = Store::begin_rebuild(&home.store_path(id))?;
        store.quarantine_corrupt_files()?;
        Ok(Self { store, _locks: locks })
    }

    /// Fetches the branches, keeps every complete commit, and records what is lost. The store must have the
    /// target.
    pub fn finish(self, home: &Home, repository: &Repository) -> Result<Vec<LostWork>> {
        let store = &self.store;
        fetch_branches(home, repository, &Records::read(&home.journal, repository.id)?)?;
        store.salvage()?;
        let before = Records::read(&home.journal, repository.id)?;
        let named: Vec<_> = before.named_commits().into_iter().collect();
        let mut complete = store.complete(&named, Some(before.target))?;
        complete.iter().try_for_each(|commit| store.keep(*commit))?;
        for card in before.proposals.iter().filter(|card| is_unpushed(card)) {
            if complete.contains(&card.composition) && !restore_lfs(store, repository, &before, card)? {
                complete.remove(&card.composition);
            }
        }

        let mut after = before.clone();
        for index in 0..after.versions.len() {
            replace_lost_commits(store, (&before, &mut after), index, &complete)?;
        }
        for card in &mut after.proposals {
            if let Some(preview) =
                card.preview_mut().filter(|preview| !complete.contains(&preview.composition))
            {
                preview.removed.get_or_insert(Removal::Lost);
            }
            // The target was rewritten since the card was made. The next poll updates the card.
            let is_lost =
                |target: &TargetFacts| !complete.contains(&target.shown) || !complete.contains(&target.tip);
            if is_unpushed(card) && card.publication().is_some_and(|publication| is_lost(&publication.target))
            {
                let base = before.version_of(card).map_or(before.target, Version::fork_point);
                card.as_publication_mut()?.target = TargetFacts::at(base);
            }
        }
        after.kept_commits().try_for_each(|commit| store.keep(commit))?;

        let is_lost = |commit: &ObjectId| !complete.contains(commit);
        let mut waiting: Vec<_> = before.proposals.iter().filter(|card| is_unpushed(card)).collect();
        waiting.retain(|card| {
            is_lost(&card.composition) && !matches!(card.effect(), Effect::Reply | Effect::Delivery)
        });
        let describe = |version: &Version| LostWork {
            change_set_id: version.key.change_set_id,
            version: version.key.number,
            title: secret::mask(version.message.title()),
            was_waiting: waiting.iter().any(|card| card.composition == version.composition),
        };
        let lost: Vec<_> =
            before.stored().filter(|version| is_lost(&version.composition)).map(describe).collect();
        home.journal.write(&Actor::Owner, |tx| {
            let summary =
                format!("Rebuilt the store, with the files of {} lost", text::count(lost.len(), "version"));
            let event = Event::new(EventKind::StoreRebuilt, summary).with(json!({ "lost": lost }));
            after.put_changed(&before, tx, event.in_repository(repository.id))?;
            interrupt_tasks(tx, store, repository.id, &lost)?;
            let why = "Its files were lost with Countersign's store, so it must be proposed again";
            waiting.iter().try_for_each(|card| withdraw(tx, card, why))
        })?;
        store.finish_rebuild()?;
        Ok(lost)
    }
}

/// Fetches every branch that a push may have reached, from the remote or from the clone.
fn fetch_branches(home: &Home, repository: &Repository, records: &Records) -> Result<()> {
    for to in [PublishTo::Remote, PublishTo::Clone] {
        let approved = records
            .proposals
            .iter()
            .filter(|card| card.publish_to() == Some(to) && card.approved().is_some());
        let pushed: HashSet<_> = approved.map(|card| card.change_set_id).collect();
        let change_sets = records.change_sets.iter().filter(|change_set| pushed.contains(&change_set.id));
        let branches: Vec<_> = change_sets.map(|change_set| change_set.branch_name()).collect();
        for batch in branches.chunks(BRANCHES_AT_ONCE) {
            let destination = repository.clone().publishing_to(to).destination;
            Connection::open(home, repository.id, &destination)?.remote.tips(batch, Some(records.target))?;
        }
    }
    Ok(())
}

/// Copies the LFS content that a card needs from the clone. Returns whether the store has all of it now.
fn restore_lfs(store: &Store, repository: &Repository, records: &Records, card: &Proposal) -> Result<bool> {
    let mut restored = true;
    for pointer in records.outgoing(store, card)?.iter().filter(|pointer| !pointer.is_intact_in(store.path()))
    {
        os::remove_tree(&pointer.object_in(store.path()))?;
        restored &= pointer.copy(&repository.git_dir, store.path())?;
    }
    Ok(restored)
}

/// Makes a version name only commits that are in `complete`, or marks it as lost.
fn replace_lost_commits(
    store: &Store,
    (before, after): (&Records, &mut Records),
    index: usize,
    complete: &HashSet<ObjectId>,
) -> Result<()> {
    let version = &mut after.versions[index];
    let change_set = before.change_sets.iter().find(|change_set| change_set.id == version.key.change_set_id);
    if version.removed.is_some() || !complete.contains(&version.composition) {
        version.removed.get_or_insert(Removal::Lost);
        if !complete.contains(&version.target_base()) {
            version.base = before.target;
            version.stack = None;
        }
        removal::drop_own_edits(version);
        return Ok(());
    }
    let has_all = version.private_commits().all(|commit| complete.contains(&commit));
    for file in version.amendments.left_out.iter_mut().filter(|file| !complete.contains(&file.held_in)) {
        file.base = version.base;
        file.held_in = version.base;
    }
    if !has_all && change_set.is_some_and(|change_set| change_set.state() != ChangeSetState::Open) {
        // The checkout's next card is then measured against the target, and takes nothing back by mistake.
        version.origin = None;
    }
    if let Some(stack) = version.stack.filter(|_| !complete.contains(&version.base)) {
        let tree = store.merge_commits(stack.commit, stack.target_base)?.tree;
        version.base = store.private_commit(tree, &[stack.commit, stack.target_base])?;
    }
    let target_base = version.target_base();
    let Some(origin) = &mut version.origin else { return Ok(()) };
    if !complete.contains(&origin.snapshot) {
        // The checkout is taken to have had the version's own files.
        origin.snapshot = store.private_commit(version.tree, &[target_base])?;
        origin.snapshot_base = target_base;
    }
    if !complete.contains(&origin.head) {
        origin.head = origin.snapshot_base;
    }
    Ok(())
}

/// Cancels the tasks that have lost work, and has their checkouts set aside: those may hold its only copy.
fn interrupt_tasks(tx: &OwnerTx, store: &Store, repository: RepositoryId, lost: &[LostWork]) -> Result<()> {
    for mut task in tx.all::<Task>()?.into_iter().filter(|task| task.stage() != TaskStage::Removed) {
        let Some(part) = task.parts.iter_mut().find(|part| part.repository_id == repository) else {
            continue;
        };
        let (newest, _) = tx.newest_commit(part.change_set_id)?;
        let has_lost =
            lost.iter().any(|work| (work.change_set_id, work.version) == (part.change_set_id, newest));
        if !has_lost && part.checkout.as_ref().is_none_or(|start| store.has_commit(start.commit)) {
            continue;
        }
        part.checkout = None;
        part.edited = true;
        tasks::invalidate_checkpoint(tx, &mut task)?;
        tx.advance(&mut task, TaskStep::Cancel { summary: "cancelled, as a store was damaged".to_owned() })?;
    }
    Ok(())
}
