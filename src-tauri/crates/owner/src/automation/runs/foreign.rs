//! Imports somebody else's pull request for a read-only run.

use countersign_engine::compose::Composer;
use countersign_git::diff;
use countersign_journal::Home;
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    file::Summary,
    message::Message,
    version::Version,
};

use crate::journal::OwnerJournal;

/// Records the head of somebody else's pull request as the next version of its change set.
pub fn add_version(
    home: &Home,
    composer: &Composer,
    change_set: &ChangeSet,
    base: ObjectId,
    head: ObjectId,
    message: Message,
    author: &str,
) -> Result<()> {
    if composer
        .newest_version(change_set)?
        .is_some_and(|newest| (newest.base, newest.composition) == (base, head))
    {
        return Ok(());
    }
    let tree = composer.store.tree_of(head)?;
    diff::sizes_within_limits(&composer.store, base, tree)?;
    let files = diff::changes(&composer.store, base, head)?;
    composer.store.keep(head)?;
    home.journal.write(&Actor::Countersign, |tx| {
        let mut change_set: ChangeSet = tx.get(&change_set.id)?;
        let event = Event::new(EventKind::Observed, format!("The pull request is at {}", head.short()));
        let event = tx.append(event.about(&change_set))?;
        change_set.version += 1;
        event.put(&change_set)?;
        event.put(&Version {
            key: change_set.newest(),
            composition: head,
            tree,
            base,
            target: change_set.target.clone(),
            stack: None,
            description: None,
            lease: None,
            message,
            agent: author.to_owned(),
            style: composer.repository.commit_style(),
            summary: Summary::of(&files),
            files,
            findings: Vec::new(),
            origin: None,
            amendments: Default::default(),
            line_notes: Vec::new(),
            seq: event.seq,
            removed: None,
        })
    })
}
