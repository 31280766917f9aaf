//! A branch's name before its first push: the owner's choice, and the proof that nobody else has it.

use countersign_engine::{branch::holder_of, card::Card, context};
use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Journal, Lock};
use countersign_model::{
    Code, Error, ObjectId, ProposalId, Result, branch,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal_context::ProposalContext,
    recheck::branch_taken,
    repository::Repository,
};

use crate::journal::OwnerJournal;

/// Gives a waiting card's branch another name. The card gets a new digest.
pub fn rename_branch(home: &Home, id: ProposalId, name: &str) -> Result<Card> {
    let name = name.trim_start_matches('\u{feff}').trim();
    let ProposalContext { proposal, mut change_set, repository, .. } = context::read(&home.journal, id)?;
    proposal.as_publication()?;
    change_set.rename_branch(name)?;
    let connection = Connection::open(home, repository.id, &repository.destination);
    // The click asks again, so a remote that cannot be asked now stops nothing.
    if let Err(why) = connection.and_then(|connection| ensure_free(&connection, &repository, &change_set))
        && why.code == Code::BranchTaken
    {
        return Err(why);
    }

    let _lock = Lock::Compose(repository.id).acquire(home)?;
    home.journal.write(&Actor::Owner, |tx| {
        let ProposalContext { proposal, mut change_set, .. } = context::read(tx, id)?;
        proposal.ensure_pending()?;
        change_set.rename_branch(name)?;
        ensure_not_a_target(&repository, &change_set)?;
        if let Some(other) = holder_of(tx, &repository, &change_set, name)?.filter(ChangeSet::is_open) {
            return Err(branch_taken(name, &format!("belongs to {}", tx.label_of(&other)?)));
        }
        let event = tx.append(
            Event::new(EventKind::BranchRenamed, format!("Named the branch {name}")).about(&proposal),
        )?;
        event.put(&change_set)?;
        event.put(&proposal.for_another_branch()?)
    })?;
    Card::read(home, id)
}

/// Fails unless a branch that has never been pushed can be made under its name. A default name is unique, and is
/// left to the provider's own rules.
pub fn ensure_free(connection: &Connection, repository: &Repository, change_set: &ChangeSet) -> Result<()> {
    let name = change_set.branch_name();
    if change_set.branch_tip.is_some() || change_set.named_at().is_none() {
        return Ok(());
    }
    ensure_not_a_target(repository, change_set)?;
    let label = repository.destination.label();
    match connection.remote.branches()?.iter().find(|other| branch::collide(other, name)) {
        Some(other) if other == name => return Err(exists(repository, name)),
        Some(other) => return Err(branch_taken(name, &format!("cannot be made, since {label} has {other}"))),
        None => {}
    }
    match connection.route(change_set, &change_set.target) {
        Some((provider, route)) if provider.is_protected(route.from, name)? => {
            Err(branch_taken(name, &format!("would be a protected one in {label}")))
        }
        _ => Ok(()),
    }
}

pub fn exists(repository: &Repository, name: &str) -> Error {
    branch_taken(name, &format!("exists already in {}", repository.destination.label()))
}

fn ensure_not_a_target(repository: &Repository, change_set: &ChangeSet) -> Result<()> {
    let name = change_set.branch_name();
    if [&change_set.target, &repository.target].iter().any(|target| target.eq_ignore_ascii_case(name)) {
        return Err(branch_taken(name, "is the target"));
    }
    Ok(())
}

/// Whether a branch that stands at `tip` is the change set's own. Before a push is recorded, only one whose answer
/// was lost can have made it.
pub fn is_own(journal: &Journal, store: &Store, change_set: &ChangeSet, tip: ObjectId) -> Result<bool> {
    if change_set.branch_tip.is_some() {
        return Ok(true);
    }
    for card in journal.publications_of(change_set.id)? {
        if store.has_commit(card.composition) && store.contains(tip, card.composition)? {
            return Ok(true);
        }
    }
    Ok(false)
}
