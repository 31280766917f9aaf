//! Deletes work that was rejected, or blocked for a secret, once the retention period is over.

use std::{
    collections::{HashMap, HashSet},
    fs,
    fs::File,
    io::Write,
    path::Path,
    time::Duration,
};

use countersign_git::{diff, lfs, store::Store};
use countersign_journal::{Home, Journal, Lock};
use countersign_model::{
    Code, ObjectId, RepositoryId, Result, Time,
    change_set::{ChangeSet, ChangeSetState},
    event::{Actor, Event, EventKind},
    finding::Level,
    policy::Policy,
    proposal::{Effect, Proposal, ProposalState},
    repository::Repository,
    text,
    version::{Removal, Version},
};
use countersign_system::{home_folder::ABANDONED_AFTER, os};

use super::{Records, removal, removal::Scrubber, withdraw};
use crate::{checks, journal::OwnerJournal};

const RETENTION: Duration = Duration::from_hours(24 * Removal::RETENTION_DAYS);
/// How often the whole repository is read for this, and how old an object must be to be deleted.
const DAY: Duration = ABANDONED_AFTER;
/// An empty file in the store, whose time is that of the last look.
const LAST_LOOK: &str = "retention-checked";
/// Lists the commits to let go of. It is there until their objects are surely gone, so a crash forgets none.
const PRUNE_DUE: &str = "prune-due";

pub fn apply(home: &Home, store: &Store, repository: RepositoryId) -> Result<()> {
    let last_look = store.path().join(LAST_LOOK);
    if is_recent(&last_look) || !home.journal.events_at(&[1])?.iter().any(|first| is_over(first.at)) {
        return Ok(());
    }
    File::create(last_look)?;
    expire(home, store, &home.journal.get(&repository)?)?;
    prune(home, store, repository)
}

fn is_recent(file: &Path) -> bool {
    let modified = file.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < DAY))
}

fn is_over(since: Time) -> bool {
    since.after_by(RETENTION).is_past()
}

/// Marks what has expired as removed, and lists the commits that hold it.
fn expire(home: &Home, store: &Store, repository: &Repository) -> Result<()> {
    let _no_new_version = Lock::Compose(repository.id).acquire(home)?;
    let before = Records::read(&home.journal, repository.id)?;
    let expired = expired_commits(&home.journal, &Policy::parse(&repository.policy)?, &before)?;
    if expired.is_empty() {
        return Ok(());
    }
    let has_expired = |version: &&Version| expired.contains(&version.composition);
    let mut scrubber = Scrubber::new(
        store,
        before.stored().filter(has_expired),
        before.stored().filter(|it| !has_expired(it)),
    );
    let mut now = before.clone();
    let first = before.versions.iter().position(|it| has_expired(&it)).unwrap_or(before.versions.len());
    for (index, version) in before.versions.iter().enumerate().skip(first) {
        if has_expired(&version) || version.removed.is_some() {
            now.versions[index].removed.get_or_insert(Removal::Expired);
            removal::drop_own_edits(&mut now.versions, index, |key| before.was_pushed(key));
            scrubber.note_removed(version, &now.versions[index]);
        } else {
            scrubber.scrub(&mut now.versions[index])?;
        }
    }
    for preview in now.proposals.iter_mut().filter_map(|card| card.preview_mut()) {
        if expired.contains(&preview.composition) {
            preview.removed = Some(Removal::Expired);
        }
    }

    now.kept_commits().try_for_each(|commit| store.keep(commit))?;
    let (was_named, is_named) = (before.named_commits(), now.named_commits());
    let mut due = File::options().append(true).create(true).open(store.path().join(PRUNE_DUE))?;
    for commit in store.kept()?.into_iter().filter(|commit| !is_named.contains(commit)) {
        // A checkout's own commits are kept even where no version came of them.
        if was_named.contains(&commit) || scrubber.is_in_history(commit, before.target)? {
            writeln!(due, "{commit}")?;
        }
    }
    due.sync_all()?;

    home.journal.write(&Actor::Countersign, |journal| {
        let leaving: Vec<_> =
            before.proposals.iter().filter(|it| expired.contains(&it.composition)).collect();
        for card in &leaving {
            if journal.get::<Proposal>(&card.id)?.state() != card.state() {
                return Err(Code::Busy.because("A card was decided while its version was to be deleted."));
            }
        }
        let summary =
            format!("Deleted the files of {} from the store", text::count(expired.len(), "expired version"));
        now.put_changed(
            &before,
            journal,
            Event::new(EventKind::Expired, summary).in_repository(repository.id),
        )?;
        let why = format!("It was blocked for a secret for {} days", Removal::RETENTION_DAYS);
        let mut waiting = leaving.iter().filter(|card| card.state() == ProposalState::Pending);
        waiting.try_for_each(|card| withdraw(journal, card, &why))
    })
}

/// The commits of the versions, and of imports' cards, whose time is over.
fn expired_commits(journal: &Journal, policy: &Policy, records: &Records) -> Result<HashSet<ObjectId>> {
    let busy: HashSet<_> = journal.runs_under_way()?.iter().filter_map(|run| run.change_set_id()).collect();
    // A task's own folders hold its work until it is removed.
    let is_exempt = |it: &ChangeSet| {
        it.is_foreign()
            || busy.contains(&it.id)
            || (it.task_id().is_some() && it.state() == ChangeSetState::Open)
    };
    let exempt: HashSet<_> = records.change_sets.iter().filter(|it| is_exempt(it)).map(|it| it.id).collect();
    let mut cards_of = HashMap::<_, Vec<_>>::new();
    for card in records.proposals.iter().filter(|card| card.effect() != Effect::Reply) {
        cards_of.entry(card.composition).or_default().push(card);
    }
    let cards_of = |version: &Version| cards_of.get(&version.composition).map_or(&[][..], Vec::as_slice);
    let any_card = |version: &Version, state| cards_of(version).iter().any(|card| card.state() == state);
    let went_out = |version: &Version| {
        cards_of(version).iter().any(|card| card.approved().is_some() && card.publication().is_some())
    };

    let mut expired = HashSet::new();
    for version in records.stored().filter(|it| !exempt.contains(&it.key.change_set_id) && !went_out(it)) {
        let cards = cards_of(version);
        let raised = cards.iter().flat_map(|card| card.owners_findings()).chain(&version.findings);
        let findings = policy.findings(&[], raised.cloned())?;
        let is_blocked = findings.iter().any(|it| it.rule.is_about_secrets() && it.level == Level::Block);
        let is_rejected =
            any_card(version, ProposalState::Rejected) && !any_card(version, ProposalState::Pending);
        if !is_blocked && !is_rejected {
            continue;
        }
        let mut events = journal.events_of(version.key.change_set_id, 0)?;
        events.retain(|it| it.seq == version.seq || cards.iter().any(|card| Some(card.id) == it.proposal_id));
        let rejection = events.iter().rfind(|event| event.kind == EventKind::Rejected).or(events.last());
        if is_blocked && events.first().is_some_and(|event| is_over(event.at)) {
            expired.insert(version.composition);
        }
        if is_rejected && rejection.is_some_and(|event| is_over(event.at)) {
            expired.insert(version.composition);
            if cards.iter().all(|card| card.preview().is_none()) {
                // The versions that led up to it hold much the same work.
                let earlier = records.versions.iter().rev().filter(|it| {
                    it.key.change_set_id == version.key.change_set_id && it.key.number < version.key.number
                });
                let drafts = earlier.take_while(|it| !went_out(it)).filter(|it| it.removed.is_none());
                expired.extend(drafts.map(|draft| draft.composition));
            }
        }
    }
    // An import's card is a commit on top of the version that it was added to.
    let decided = records.proposals.iter().filter(|card| card.state() != ProposalState::Pending);
    let on_top = decided.filter_map(|card| card.preview()).filter(|it| it.removed.is_none());
    let on_top: Vec<_> = on_top.filter(|it| expired.contains(&it.base)).map(|it| it.composition).collect();
    expired.extend(on_top);
    Ok(expired)
}

/// Deletes the objects and the LFS content that no stored version has.
fn prune(home: &Home, store: &Store, repository: RepositoryId) -> Result<()> {
    let due = store.path().join(PRUNE_DUE);
    if !due.exists() {
        return Ok(());
    }
    let no_new_version = Lock::Compose(repository).acquire(home)?;
    let records = Records::read(&home.journal, repository)?;
    let (named, listed) = (records.named_commits(), fs::read_to_string(&due)?);
    let mut unnamed = listed.lines().flat_map(str::parse).filter(|commit| !named.contains(commit));
    unnamed.try_for_each(|commit| store.release(commit))?;
    prune_lfs(store, &records)?;
    drop(no_new_version);
    store.prune(DAY)?;
    // The copy that checks run in has the files of the last version that was checked.
    checks::clear_check_cache(home, repository)?;
    // What was too young to be deleted today is not by tomorrow.
    Ok(os::remove_if_older(&due, DAY)?)
}

fn prune_lfs(store: &Store, records: &Records) -> Result<()> {
    let objects = lfs::objects_in(store.path());
    if objects.is_empty() {
        return Ok(());
    }
    let mut wanted = HashSet::new();
    for version in records.stored() {
        let mut pointers = lfs::outgoing(store, &version.files, None)?;
        for file in &version.amendments.left_out {
            pointers.extend(lfs::outgoing(store, &diff::changes(store, file.base, file.held_in)?, None)?);
        }
        wanted.extend(pointers.iter().map(|pointer| pointer.object_in(store.path())));
    }
    let mut unwanted = objects.iter().filter(|object| !wanted.contains(*object));
    Ok(unwanted.try_for_each(|object| os::remove_if_older(object, DAY))?)
}
