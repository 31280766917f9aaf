//! The versions that the owner's side makes. Each is a new card, like an agent's.

mod signing;

use countersign_engine::{
    card::Card,
    compose::{Amendment, Composed, Composer, Work},
    context,
};
use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Lock, OwnerTx};
use countersign_model::{
    Code, Error, ObjectId, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    feedback::{Feedback, Subject},
    message::Message,
    proposal::{Proposal, ProposalState, ProposalStep},
    proposal_context::ProposalContext,
    recheck, text,
    version::{Footing, Origin, Version},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

use crate::{
    journal::OwnerJournal,
    remote_state::{BranchQuery, RemoteState},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Revision {
    /// On top of what others have pushed to the branch.
    TakeInTheirCommits,
    /// On top of the target as it is now, and of the branch too.
    UpdateToTarget,
    /// The same change, signed and named as the repository's settings say.
    Restyle,
}

/// Makes a revised version, and returns its card. A conflict sends the change back to the agent.
pub fn revise(home: &Home, id: ProposalId, revision: Revision) -> Result<Card> {
    Card::read(home, revise_as(home, id, revision, &Actor::Owner)?)
}

/// Makes an amended version, tells the agent, and returns the new card.
pub fn amend(home: &Home, id: ProposalId, amendment: &Amendment) -> Result<Card> {
    Card::read(home, make_card_or_report(home, id, Revision::Restyle, Some(amendment), &Actor::Owner)?)
}

pub(crate) fn revise_as(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    actor: &Actor,
) -> Result<ProposalId> {
    make_card_or_report(home, id, revision, None, actor)
}

fn make_card_or_report(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    amendment: Option<&Amendment>,
    actor: &Actor,
) -> Result<ProposalId> {
    let repository = home.journal.get::<Proposal>(&id)?.repository_id;
    let _span = tracing::error_span!("revise", %repository, proposal = %id).entered();
    let _lock = Lock::Revise(repository).acquire(home)?;
    make_card(home, id, revision, amendment, actor).or_else(|why| {
        // Nobody sees what background work returns, so its failures go on the card.
        let is_background_failure =
            *actor == Actor::Countersign && !matches!(why.code, Code::Busy | Code::StaleVersion);
        if is_background_failure || matches!(why.code, Code::Conflict | Code::SigningFailed) {
            record_failure(home, id, &why, actor)?;
        }
        Err(why)
    })
}

fn make_card(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    amendment: Option<&Amendment>,
    actor: &Actor,
) -> Result<ProposalId> {
    let ProposalContext { repository, change_set, .. } = context::read(&home.journal, id)?;
    let mut target = None;
    if revision != Revision::Restyle {
        let query = BranchQuery { pushed: change_set.published_version.is_some(), change_set };
        let connection = Connection::open(home, repository.id, &repository.destination);
        let remote_state = RemoteState::fetch(home, &repository, &connection, vec![query])?;
        drop(connection);
        remote_state.record(home, &repository)?;
        target = Some(remote_state.target?);
    }

    let context = context::read(&home.journal, id)?;
    recheck::ensure_pinned(&context)?;
    let ProposalContext { proposal, change_set, repository, .. } = &context;
    change_set.ensure_open()?;
    let publication = proposal.as_publication()?;
    let pushed = proposal.state().is_pushed();
    if proposal.state() != ProposalState::Pending && !(pushed && amendment.is_none()) {
        return Err(proposal.state().not_pending());
    }
    // A task's workflow waits for its commits to be signed.
    let signs_for_task = *actor == Actor::Countersign && proposal.part_of().is_some();
    let open_composer = || {
        Composer::open(home, repository)
            .map(|composer| if signs_for_task { composer.for_workflow() } else { composer })
    };
    let onto = target.filter(|_| revision == Revision::UpdateToTarget);
    let mut version = next_version(open_composer()?, &context, onto, amendment)?;
    // Signing can wait for a person, so the compose lock is not held meanwhile.
    if repository.commits.signed {
        version.composition = signing::sign(&Store::of(home, repository.id)?, repository, &version)?;
        version.style.signed = true;
    }
    let composer = open_composer()?;
    let mut next = composer.publication(change_set, &version, publication.to, &proposal.agent)?;
    next.as_publication_mut()?.reply = publication.reply.clone().filter(|_| !pushed);
    let next_id = next.id;
    let arguments =
        amendment.map_or(json!({ "revision": revision }), |amendment| json!({ "amendment": amendment }));
    if home.journal.get::<Proposal>(&id)?.state() != proposal.state() {
        return Err(Code::Busy.because("The card was decided while its next version was made."));
    }
    let kept = composer.keep(Composed {
        change_set: change_set.clone(),
        version: Some(version),
        proposal: Some(next),
        arguments,
    })?;
    home.journal.write(actor, |tx| {
        if let Some(amendment) = amendment {
            notify_agent(tx, id, amendment)?;
        }
        composer.record(tx, kept)
    })?;
    Ok(next_id)
}

fn notify_agent(tx: &OwnerTx, id: ProposalId, amendment: &Amendment) -> Result<()> {
    const STAYS_OUT: &str = "It stays out of your next versions, although your copy keeps the edits.";
    const IS_BACK: &str = "It is part of this change set again.";
    let card: Proposal = tx.get(&id)?;
    if card.state() != ProposalState::Pending {
        return Err(card.state().not_pending());
    }
    let for_each_path = |paths: &[String], query: fn(String) -> Subject, words: &str| {
        paths.iter().map(|path| (query(path.clone()), words.to_owned())).collect()
    };
    let (summary, feedback): (_, Vec<_>) = match amendment {
        Amendment::LeaveOut { paths } => (
            format!("Left out {}", text::listed(paths)),
            for_each_path(paths, |path| Subject::LeftOut { path }, STAYS_OUT),
        ),
        Amendment::PutBack { paths } => (
            format!("Put back {}", text::listed(paths)),
            for_each_path(paths, |path| Subject::PutBack { path }, IS_BACK),
        ),
        Amendment::Reword { message } => {
            let message = Message::new(message)?.as_str().to_owned();
            ("Reworded the message".to_owned(), vec![(Subject::Reworded, message)])
        }
    };
    let event = tx.append(Event::new(EventKind::Amended, summary).about(&card))?;
    feedback
        .into_iter()
        .try_for_each(|(query, words)| event.put(&Feedback::new(&card, &Actor::Owner, query, words)))
}

fn next_version(
    mut composer: Composer,
    context: &ProposalContext,
    onto: Option<ObjectId>,
    amendment: Option<&Amendment>,
) -> Result<Version> {
    let ProposalContext { version: last, change_set, repository, .. } = context;
    last.ensure_stored()?;
    let mut commit = composer.caught_up(change_set, last)?;
    if let Some(target) = onto {
        // Commits that the target has dropped would otherwise come back as part of this change.
        recheck::ensure_base_on_target(context, composer.store.contains(target, last.base)?)?;
        commit = composer.store.merge(commit, target)?.or_conflict(&repository.target)?;
        composer.target = target;
    } else if !composer.store.contains(composer.target, last.base)? {
        composer.target = last.base;
    }
    let message = last.message.clone();
    let agent = last.agent.clone();
    let findings = last.findings.clone();
    let origin = origin(change_set, last);
    let amendments = last.amendments.clone();
    let mut work = Work { commit, message, agent, findings, origin, amendments };
    amendment.iter().try_for_each(|amendment| composer.amend(change_set, last, &mut work, amendment))?;
    let next = composer.version(change_set, work)?;
    if amendment.is_some() && next.as_ref().is_none_or(|next| next.files.is_empty()) {
        return Err(Code::NothingToPublish
            .because("That would leave nothing to publish.")
            .hint("Reject this version instead."));
    }
    let is_unchanged = |next: &Version| {
        (next.tree, next.base, next.lease) == (last.tree, last.base, last.lease)
            && (&next.message, &next.amendments.left_out) == (&last.message, &last.amendments.left_out)
            && last.style == repository.commits
    };
    next.filter(|next| !is_unchanged(next)).ok_or_else(|| {
        Code::NothingToPublish.because("This change is up to date already.").hint("There is nothing to do.")
    })
}

/// Returns the origin of the next version. The checkout has not moved, so the agent's next edits are still
/// compared with its last snapshot.
fn origin(change_set: &ChangeSet, last: &Version) -> Option<Origin> {
    let origin = last.origin.clone()?;
    let published = change_set.published_version == Some(last.key.number);
    Some(if published {
        Origin { footing: Footing { anchor: Some(last.key), carried: None }, ..origin }
    } else {
        origin
    })
}

fn record_failure(home: &Home, id: ProposalId, why: &Error, actor: &Actor) -> Result<()> {
    home.journal.write(actor, |tx| {
        let mut proposal: Proposal = tx.get(&id)?;
        if why.code == Code::Conflict {
            let event = tx.advance(&mut proposal, ProposalStep::ReportConflict(why.clone()))?;
            return event.put(&Feedback::new(&proposal, actor, Subject::ChangesRequested, &why.message));
        }
        proposal.last_refusal = Some(why.clone());
        tx.append(Event::failure(EventKind::Refused, why).about(&proposal))?.put(&proposal)
    })
}
