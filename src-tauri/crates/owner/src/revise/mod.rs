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

/// Returns the new card. A conflict sends the change back to the agent.
pub fn revise(home: &Home, id: ProposalId, revision: Revision) -> Result<Card> {
    Card::read(home, revise_as(home, id, revision, &Actor::Owner)?)
}

/// Returns the new card, and tells the agent.
pub fn amend(home: &Home, id: ProposalId, amendment: &Amendment) -> Result<Card> {
    Card::read(home, make_or_report(home, id, Revision::Restyle, Some(amendment), &Actor::Owner)?)
}

pub(crate) fn revise_as(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    actor: &Actor,
) -> Result<ProposalId> {
    make_or_report(home, id, revision, None, actor)
}

fn make_or_report(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    amendment: Option<&Amendment>,
    actor: &Actor,
) -> Result<ProposalId> {
    let repository = home.journal.get::<Proposal>(&id)?.repository_id;
    let _span = tracing::error_span!("revise", %repository, proposal = %id).entered();
    let _lock = Lock::Revise(repository).acquire(home)?;
    make(home, id, revision, amendment, actor).or_else(|why| {
        // Nobody sees what background work returns, so its failures go on the card.
        let unseen = *actor == Actor::Countersign && !matches!(why.code, Code::Busy | Code::StaleVersion);
        if unseen || matches!(why.code, Code::Conflict | Code::SigningFailed) {
            report(home, id, &why, actor)?;
        }
        Err(why)
    })
}

fn make(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    amendment: Option<&Amendment>,
    actor: &Actor,
) -> Result<ProposalId> {
    let ProposalContext { repository, change_set, .. } = context::read(&home.journal, id)?;
    let mut target = None;
    if revision != Revision::Restyle {
        let subject = BranchQuery { pushed: change_set.published_version.is_some(), change_set };
        let remote_state = RemoteState::take(
            home,
            &repository,
            &Connection::open(home, repository.id, &repository.destination),
            vec![subject],
        )?;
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
    let open =
        || Composer::open(home, &repository).map(|it| if signs_for_task { it.for_workflow() } else { it });
    let mut version =
        next_version(open()?, &context, target.filter(|_| revision == Revision::UpdateToTarget), amendment)?;
    // Signing can wait for a person, so agents are not locked out meanwhile.
    if repository.commits.signed {
        version.composition = signing::signed(&Store::of(home, repository.id)?, &repository, &version)?;
        version.style.signed = true;
    }
    let composer = open()?;
    let mut next = composer.publication(&change_set, &version, publication.to, &proposal.agent)?;
    next.as_publication_mut()?.reply = publication.reply.clone().filter(|_| !pushed);
    let next_id = next.id;
    let arguments = amendment.map_or(json!({ "revision": revision }), |how| json!({ "amendment": how }));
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
            tell_agent(tx, id, amendment)?;
        }
        composer.record(tx, kept)
    })?;
    Ok(next_id)
}

fn tell_agent(journal: &OwnerTx, id: ProposalId, amendment: &Amendment) -> Result<()> {
    const STAYS_OUT: &str = "It stays out of your next versions, although your copy keeps the edits.";
    const IS_BACK: &str = "It is part of this change set again.";
    let card: Proposal = journal.get(&id)?;
    if card.state() != ProposalState::Pending {
        return Err(card.state().not_pending());
    }
    let each = |paths: &[String], subject: fn(String) -> Subject, words: &str| {
        paths.iter().map(|path| (subject(path.clone()), words.to_owned())).collect()
    };
    let (summary, told): (_, Vec<_>) = match amendment {
        Amendment::LeaveOut { paths } => (
            format!("Left out {}", text::listed(paths)),
            each(paths, |path| Subject::LeftOut { path }, STAYS_OUT),
        ),
        Amendment::PutBack { paths } => (
            format!("Put back {}", text::listed(paths)),
            each(paths, |path| Subject::PutBack { path }, IS_BACK),
        ),
        Amendment::Reword { message } => {
            let message = Message::new(message)?.as_str().to_owned();
            ("Reworded the message".to_owned(), vec![(Subject::Reworded, message)])
        }
    };
    let event = journal.append(Event::new(EventKind::Amended, summary).about(&card))?;
    told.into_iter()
        .try_for_each(|(subject, words)| event.put(&Feedback::new(&card, &Actor::Owner, subject, words)))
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
    let (message, agent, findings) = (last.message.clone(), last.agent.clone(), last.findings.clone());
    let (origin, amendments) = (origin(change_set, last), last.amendments.clone());
    let mut work = Work { commit, message, agent, findings, origin, amendments };
    amendment.iter().try_for_each(|how| composer.amend(change_set, last, &mut work, how))?;
    let next = composer.version(change_set, work)?;
    if amendment.is_some() && next.as_ref().is_none_or(|next| next.files.is_empty()) {
        return Err(Code::NothingToPublish
            .because("That would leave nothing to publish.")
            .hint("Reject this version instead."));
    }
    let same = |next: &Version| {
        (next.tree, next.base, next.lease) == (last.tree, last.base, last.lease)
            && (&next.message, &next.amendments.left_out) == (&last.message, &last.amendments.left_out)
            && last.style == repository.commits
    };
    next.filter(|next| !same(next)).ok_or_else(|| {
        Code::NothingToPublish.because("This change is up to date already.").hint("There is nothing to do.")
    })
}

/// The checkout has not moved, so the agent's next edits are still measured against its last snapshot.
fn origin(change_set: &ChangeSet, last: &Version) -> Option<Origin> {
    let origin = last.origin.clone()?;
    let published = change_set.published_version == Some(last.key.number);
    Some(if published {
        Origin { footing: Footing { anchor: Some(last.key), carried: None }, ..origin }
    } else {
        origin
    })
}

fn report(home: &Home, id: ProposalId, why: &Error, actor: &Actor) -> Result<()> {
    home.journal.write(actor, |journal| {
        let mut proposal: Proposal = journal.get(&id)?;
        if why.code == Code::Conflict {
            let event = journal.advance(&mut proposal, ProposalStep::ReportConflict(why.clone()))?;
            return event.put(&Feedback::new(&proposal, actor, Subject::ChangesRequested, &why.message));
        }
        proposal.last_refusal = Some(why.clone());
        journal.append(Event::failure(EventKind::Refused, why).about(&proposal))?.put(&proposal)
    })
}
