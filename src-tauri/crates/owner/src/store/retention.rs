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
    proposal::{Effect, Proposal, ProposalState, TargetFacts},
    repository::Repository,
    text,
    version::{Removal, Version},
};
use countersign_system::{home_folder::ABANDONED_AFTER, os};

use super::{Records, removal, removal::Scrubber, withdraw};
use crate::{checks, journal::OwnerJournal};

const RETENTION: Duration = Duration::from_hours(24 * Removal::RETENTION_DAYS);
/// How often the repository is scanned for expired work, and how old an object must be to be deleted.
const DAY: Duration = ABANDONED_AFTER;
/// An empty file in the store, whose modification time is that of the last scan.
const LAST_SCAN_FILE: &str = "retention-checked";
/// A file that lists the commits to release. It stays until their objects are surely gone, so a crash forgets
/// none.
const PRUNE_DUE_FILE: &str = "prune-due";

/// Deletes the repository's expired work, at most once a day.
pub fn apply(home: &Home, store: &Store, repository: RepositoryId) -> Result<()> {
    let last_scan = store.path().join(LAST_SCAN_FILE);
    if is_recent(&last_scan) || !home.journal.events_at(&[1])?.iter().any(|first| is_past_retention(first.at))
    {
        return Ok(());
    }
    File::create(last_scan)?;
    expire(home, store, &home.journal.get(&repository)?)?;
    prune(home, store, repository)
}

fn is_recent(file: &Path) -> bool {
    let modified = file.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < DAY))
}

fn is_past_retention(since: Time) -> bool {
    since.plus(RETENTION).is_past()
}

/// Marks what has expired as removed, and lists the commits that hold it.
fn expire(home: &Home, store: &Store, repository: &Repository) -> Result<()> {
    let _compose_lock = Lock::Compose(repository.id).acquire(home)?;
    let before = Records::read(&home.journal, repository.id)?;
    let expired = expired_commits(&home.journal, &Policy::parse(&repository.policy)?, &before)?;
    if expired.is_empty() {
        return Ok(());
    }
    let has_expired = |version: &&Version| expired.contains(&version.composition);
    let mut scrubber = Scrubber::new(
        store,
        before.stored().filter(has_expired),
        before.stored().filter(|version| !has_expired(version)),
    );
    let mut after = before.clone();
    let first =
        before.versions.iter().position(|version| has_expired(&version)).unwrap_or(before.versions.len());
    for (index, version) in before.versions.iter().enumerate().skip(first) {
        if has_expired(&version) || version.removed.is_some() {
            after.versions[index].removed.get_or_insert(Removal::Expired);
            removal::drop_own_edits(&mut after.versions[index]);
            scrubber.record_removed(version, &after.versions[index]);
        } else {
            scrubber.scrub(&mut after.versions[index])?;
        }
    }
    for preview in after.proposals.iter_mut().filter_map(|card| card.preview_mut()) {
        if expired.contains(&preview.composition) {
            preview.removed = Some(Removal::Expired);
        }
    }

    // A stacked card names its parent's commit as what it was compared with.
    for card in
        after.proposals.iter_mut().filter(|card| expired.contains(&card.composition) && card.is_pending())
    {
        if let Ok(publication) = card.as_publication_mut() {
            publication.target = TargetFacts::at(before.target);
        }
    }
    after.kept_commits().try_for_each(|commit| store.keep(commit))?;
    let was_named = before.named_commits();
    let is_named = after.named_commits();
    let mut due = File::options().append(true).create(true).open(store.path().join(PRUNE_DUE_FILE))?;
    for commit in store.kept()?.into_iter().filter(|commit| !is_named.contains(commit)) {
        // A checkout's own commits are kept even where no version came of them.
        if was_named.contains(&commit) || scrubber.is_in_history(commit, before.target)? {
            writeln!(due, "{commit}")?;
        }
    }
    due.sync_all()?;

    home.journal.write(&Actor::Countersign, |tx| {
        let leaving: Vec<_> =
            before.proposals.iter().filter(|card| expired.contains(&card.composition)).collect();
        for card in &leaving {
            if tx.get::<Proposal>(&card.id)?.state() != card.state() {
                return Err(Code::Busy.because("A card was decided while its version was to be deleted."));
            }
        }
        let summary =
            format!("Deleted the files of {} from the store", text::count(expired.len(), "expired version"));
        after.put_changed(
            &before,
            tx,
            Event::new(EventKind::Expired, summary).in_repository(repository.id),
        )?;
        let why = format!(
            "It, or what it builds on, was blocked for a secret or rejected {} days ago",
            Removal::RETENTION_DAYS
        );
        let mut waiting = leaving.iter().filter(|card| card.state() == ProposalState::Pending);
        waiting.try_for_each(|card| withdraw(tx, card, &why))
    })
}

/// Returns the commits of the versions and import previews whose retention period is over.
fn expired_commits(journal: &Journal, policy: &Policy, records: &Records) -> Result<HashSet<ObjectId>> {
    let busy: HashSet<_> = journal.runs_under_way()?.iter().filter_map(|run| run.change_set_id()).collect();
    // A task's own folders hold its work until it is removed.
    let is_exempt = |change_set: &ChangeSet| {
        change_set.is_foreign()
            || busy.contains(&change_set.id)
            || (change_set.task_id().is_some() && change_set.state() == ChangeSetState::Open)
    };
    let exempt: HashSet<_> = records
        .change_sets
        .iter()
        .filter(|change_set| is_exempt(change_set))
        .map(|change_set| change_set.id)
        .collect();
    let mut cards_of = HashMap::<_, Vec<_>>::new();
    for card in records.proposals.iter().filter(|card| card.effect() != Effect::Reply) {
        cards_of.entry(card.composition).or_default().push(card);
    }
    let cards_of = |version: &Version| cards_of.get(&version.composition).map_or(&[][..], Vec::as_slice);
    let any_card = |version: &Version, state| cards_of(version).iter().any(|card| card.state() == state);
    let was_pushed = |version: &Version| {
        cards_of(version).iter().any(|card| card.approved().is_some() && card.publication().is_some())
    };

    let mut expired = HashSet::new();
    for version in records
        .stored()
        .filter(|version| !exempt.contains(&version.key.change_set_id) && !was_pushed(version))
    {
        let cards = cards_of(version);
        let raised = cards.iter().flat_map(|card| card.owners_findings()).chain(&version.findings);
        let findings = policy.findings(&[], raised.cloned())?;
        let is_blocked =
            findings.iter().any(|finding| finding.rule.is_about_secrets() && finding.level == Level::Block);
        let is_rejected =
            any_card(version, ProposalState::Rejected) && !any_card(version, ProposalState::Pending);
        if !is_blocked && !is_rejected {
            continue;
        }
        let mut events = journal.events_of(version.key.change_set_id, 0)?;
        events.retain(|event| {
            event.seq == version.seq || cards.iter().any(|card| Some(card.id) == event.proposal_id)
        });
        let rejection = events.iter().rfind(|event| event.kind == EventKind::Rejected).or(events.last());
        if is_blocked && events.first().is_some_and(|event| is_past_retention(event.at)) {
            expired.insert(version.composition);
        }
        if is_rejected && rejection.is_some_and(|event| is_past_retention(event.at)) {
            expired.insert(version.composition);
            if cards.iter().all(|card| card.preview().is_none()) {
                // The versions that led up to it hold much the same work.
                let earlier = records.versions.iter().rev().filter(|other| {
                    other.key.change_set_id == version.key.change_set_id
                        && other.key.number < version.key.number
                });
                let drafts =
                    earlier.take_while(|other| !was_pushed(other)).filter(|other| other.removed.is_none());
                expired.extend(drafts.map(|draft| draft.composition));
            }
        }
    }
    // A version that is stacked on one has its commit as a parent. Versions are in the order of their making.
    for version in records.stored().filter(|version| !was_pushed(version)) {
        if version.stack.is_some_and(|stack| expired.contains(&stack.commit)) {
            expired.insert(version.composition);
        }
    }
    // An import's card is a commit on top of the version that it was added to.
    let decided = records.proposals.iter().filter(|card| card.state() != ProposalState::Pending);
    let on_top = decided.filter_map(|card| card.preview()).filter(|preview| preview.removed.is_none());
    let on_top: Vec<_> =
        on_top.filter(|preview| expired.contains(&preview.base)).map(|preview| preview.composition).collect();
    expired.extend(on_top);
    Ok(expired)
}

/// Deletes the objects and the LFS content that no stored version has.
fn prune(home: &Home, store: &Store, repository: RepositoryId) -> Result<()> {
    let due = store.path().join(PRUNE_DUE_FILE);
    if !due.exists() {
        return Ok(());
    }
    let compose_lock = Lock::Compose(repository).acquire(home)?;
    let records = Records::read(&home.journal, repository)?;
    let named = records.named_commits();
    let listed = fs::read_to_string(&due)?;
    let mut unnamed = listed.lines().flat_map(str::parse).filter(|commit| !named.contains(commit));
    unnamed.try_for_each(|commit| store.release(commit))?;
    prune_lfs(store, &records)?;
    drop(compose_lock);
    store.prune(DAY)?;
    // The copy that checks run in has the files of the last version that was checked.
    checks::clear_check_cache(home, repository)?;
    // Keep the list for a day: objects too new to prune today are old enough tomorrow.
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
