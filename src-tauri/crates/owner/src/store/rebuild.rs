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

/// A list of arguments has a limit.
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
    /// Takes the damage out of the store. If it is not finished, the next link begins again with nothing lost.
    pub fn begin(home: &Home, id: RepositoryId) -> Result<Self> {
        let locks = [Lock::Pack(id).acquire(home)?, Lock::Compose(id).acquire(home)?];
        let store = Store::begin_rebuild(&home.store_path(id))?;
        store.quarantine_corrupt_files()?;
        Ok(Self { store, _locks: locks })
    }

    /// Fetches the branches, keeps all that is whole, and journals what is not. The store has the target.
    pub fn finish(self, home: &Home, repository: &Repository) -> Result<Vec<LostWork>> {
        let store = &self.store;
        fetch_branches(home, repository, &Records::read(&home.journal, repository.id)?)?;
        store.salvage()?;
        let before = Records::read(&home.journal, repository.id)?;
        let named: Vec<_> = before.named_commits().into_iter().collect();
        let mut whole = store.complete(&named, Some(before.target))?;
        whole.iter().try_for_each(|commit| store.keep(*commit))?;
        for card in before.proposals.iter().filter(|card| is_unpushed(card)) {
            if whole.contains(&card.composition) && !restore_lfs(store, repository, &before, card)? {
                whole.remove(&card.composition);
            }
        }

        let mut now = before.clone();
        for index in 0..now.versions.len() {
            replace_lost_commits(store, (&before, &mut now), index, &whole)?;
        }
        for card in &mut now.proposals {
            if let Some(preview) = card.preview_mut().filter(|it| !whole.contains(&it.composition)) {
                preview.removed.get_or_insert(Removal::Lost);
            }
            // The target was rewritten since the card was drawn. The next look draws it again.
            let is_lost =
                |target: &TargetFacts| !whole.contains(&target.shown) || !whole.contains(&target.tip);
            if is_unpushed(card) && card.publication().is_some_and(|it| is_lost(&it.target)) {
                let base = before.version_of(card).map_or(before.target, |it| it.base);
                card.as_publication_mut()?.target = TargetFacts::at(base);
            }
        }
        now.kept_commits().try_for_each(|commit| store.keep(commit))?;

        let is_lost = |commit: &ObjectId| !whole.contains(commit);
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
        let lost: Vec<_> = before.stored().filter(|it| is_lost(&it.composition)).map(describe).collect();
        home.journal.write(&Actor::Owner, |journal| {
            let summary =
                format!("Rebuilt the store, with the files of {} lost", text::count(lost.len(), "version"));
            let event = Event::new(EventKind::StoreRebuilt, summary).with(json!({ "lost": lost }));
            now.put_changed(&before, journal, event.in_repository(repository.id))?;
            interrupt_tasks(journal, store, repository.id, &lost)?;
            let why = "Its files were lost with Countersign's store, so it must be proposed again";
            waiting.iter().try_for_each(|card| withdraw(journal, card, why))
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
        let change_sets = records.change_sets.iter().filter(|it| pushed.contains(&it.id));
        let branches: Vec<_> = change_sets.map(|it| it.branch_name()).collect();
        for some in branches.chunks(BRANCHES_AT_ONCE) {
            let destination = repository.clone().publishing_to(to).destination;
            Connection::open(home, repository.id, &destination)?.remote.tips(some, Some(records.target))?;
        }
    }
    Ok(())
}

/// Copies the LFS content that a card needs from the clone. Returns whether the store has all of it now.
fn restore_lfs(store: &Store, repository: &Repository, records: &Records, card: &Proposal) -> Result<bool> {
    let mut restored = true;
    for pointer in records.outgoing(store, card)?.iter().filter(|it| !it.is_intact_in(store.path())) {
        os::remove_tree(&pointer.object_in(store.path()))?;
        restored &= pointer.copy(&repository.git_dir, store.path())?;
    }
    Ok(restored)
}

/// Makes a version name only commits that are `whole`, or marks it as lost.
fn replace_lost_commits(
    store: &Store,
    (before, now): (&Records, &mut Records),
    index: usize,
    whole: &HashSet<ObjectId>,
) -> Result<()> {
    let version = &mut now.versions[index];
    let change_set = before.change_sets.iter().find(|it| it.id == version.key.change_set_id);
    if version.removed.is_some() || !whole.contains(&version.composition) {
        version.removed.get_or_insert(Removal::Lost);
        if !whole.contains(&version.base) {
            version.base = before.target;
        }
        removal::drop_own_edits(&mut now.versions, index, |key| before.was_pushed(key));
        return Ok(());
    }
    let has_all = version.private_commits().all(|commit| whole.contains(&commit));
    for file in version.amendments.left_out.iter_mut().filter(|file| !whole.contains(&file.held_in)) {
        (file.base, file.held_in) = (version.base, version.base);
    }
    if !has_all && change_set.is_some_and(|it| it.state() != ChangeSetState::Open) {
        // The checkout's next card is then measured against the target, and takes nothing back by mistake.
        version.origin = None;
    }
    let Some(origin) = &mut version.origin else { return Ok(()) };
    if !whole.contains(&origin.amended.unwrap_or(origin.snapshot)) || !whole.contains(&origin.snapshot) {
        // The checkout is taken to have had the version's own files.
        origin.snapshot = store.private_commit(version.tree, &[version.base])?;
        (origin.snapshot_base, origin.amended) = (version.base, None);
    }
    if !whole.contains(&origin.head) {
        origin.head = origin.snapshot_base;
    }
    Ok(())
}

/// Cancels the tasks that have lost work, and has their checkouts set aside: those may hold its only copy.
fn interrupt_tasks(
    journal: &OwnerTx,
    store: &Store,
    repository: RepositoryId,
    lost: &[LostWork],
) -> Result<()> {
    for mut task in journal.all::<Task>()?.into_iter().filter(|task| task.stage() != TaskStage::Removed) {
        let Some(part) = task.parts.iter_mut().find(|part| part.repository_id == repository) else {
            continue;
        };
        let (newest, _) = journal.newest_commit(part.change_set_id)?;
        let has_lost = lost.iter().any(|it| (it.change_set_id, it.version) == (part.change_set_id, newest));
        if !has_lost && part.checkout.as_ref().is_none_or(|start| store.has_commit(start.commit)) {
            continue;
        }
        (part.checkout, part.edited) = (None, true);
        tasks::invalidate_checkpoint(journal, &mut task)?;
        journal.advance(
            &mut task,
            TaskStep::Cancel { summary: "cancelled, as a store was damaged".to_owned() },
        )?;
    }
    Ok(())
}
