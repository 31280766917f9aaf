//! The versions that the owner's side makes. Each is a new card, like an agent's.

mod feedback;
mod next;
mod signing;

use countersign_engine::{
    card::Card,
    compose::{Amendment, Composed, Composer},
    context,
};
use countersign_forge::connection::Connection;
use countersign_git::store::Store;
use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, Error, ProposalId, Result,
    branch::is_branch_name,
    change_set::{ChangeSet, ChangeSetEnd},
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    proposal_context::ProposalContext,
    recheck, text,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;

use self::feedback::Report;
pub use self::feedback::send_conflict_back;
use crate::{
    change_set, commits,
    journal::OwnerJournal,
    remote_state::{BranchQuery, RemoteState},
    store,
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
    /// On top of what has become of the change set below it.
    FollowParent,
    /// Without the work of the change sets below it.
    Unstack,
}

/// What the next version is to change.
#[derive(Clone, Copy)]
enum Change<'a> {
    Revision(Revision),
    Amendment(&'a Amendment),
    Target(&'a str),
}

/// Makes a revised version, and returns its card. A conflict stays on the card, for the owner to send back.
pub fn revise(home: &Home, id: ProposalId, revision: Revision) -> Result<Card> {
    Card::read(home, revise_as(home, id, revision, &Actor::Owner)?)
}

/// Makes an amended version, tells the agent, and returns the new card.
pub fn amend(home: &Home, id: ProposalId, amendment: &Amendment) -> Result<Card> {
    Card::read(home, make_card_or_report(home, id, Change::Amendment(amendment), &Actor::Owner)?)
}

/// Makes a version for another of the destination's branches, and returns its card.
pub fn retarget(home: &Home, id: ProposalId, branch: &str) -> Result<Card> {
    let branch = branch.trim().trim_start_matches("refs/heads/");
    let repository = home.journal.get(&home.journal.get::<Proposal>(&id)?.repository_id)?;
    if !is_branch_name(branch) || home.journal.is_change_set_branch(&repository, branch)? {
        return Err(Code::InvalidArgument
            .because(format!("{} cannot be a target.", text::quoted(branch)))
            .hint("Give the name of one of the destination's own branches, such as release-1."));
    }
    Card::read(home, make_card_or_report(home, id, Change::Target(branch), &Actor::Owner)?)
}

pub(crate) fn revise_as(
    home: &Home,
    id: ProposalId,
    revision: Revision,
    actor: &Actor,
) -> Result<ProposalId> {
    make_card_or_report(home, id, Change::Revision(revision), actor)
}

fn make_card_or_report(home: &Home, id: ProposalId, change: Change, actor: &Actor) -> Result<ProposalId> {
    let repository = home.journal.get::<Proposal>(&id)?.repository_id;
    let _span = tracing::error_span!("revise", %repository, proposal = %id).entered();
    let _lock = Lock::Revise(repository).acquire(home)?;
    commits::follow_git_config(home, repository)?;
    make_card(home, id, change, actor).or_else(|mut why| {
        // Nobody sees what background work returns, so its failures go on the card.
        let is_background_failure =
            *actor == Actor::Countersign && !matches!(why.code, Code::Busy | Code::StaleVersion);
        let is_for_agent =
            why.code == Code::Conflict && matches!(change, Change::Revision(it) if it != Revision::Unstack);
        if is_for_agent {
            why = why.hint("Nothing was changed. The card offers to send the conflict back to the agent.");
        }
        if is_background_failure || is_for_agent || why.code == Code::SigningFailed {
            record_failure(home, id, &why, actor)?;
        }
        Err(why)
    })
}

fn make_card(home: &Home, id: ProposalId, change: Change, actor: &Actor) -> Result<ProposalId> {
    let remote_state = fetch_for(home, id, change)?;
    let context = context::read(&home.journal, id)?;
    recheck::ensure_pinned(&context)?;
    let ProposalContext { proposal, repository, .. } = &context;
    context.change_set.ensure_open()?;
    let publication = proposal.as_publication()?;
    let pushed = proposal.state().is_pushed();
    if !proposal.is_pending() && (!pushed || matches!(change, Change::Amendment(_))) {
        return Err(proposal.state().not_pending());
    }

    // A task's workflow waits for its commits to be signed.
    let signs_for_task = *actor == Actor::Countersign && proposal.part_of().is_some();
    let open_composer = || {
        Composer::open(home, repository)
            .map(|composer| if signs_for_task { composer.for_workflow() } else { composer })
    };
    let Some((change_set, mut version)) =
        next::version(&open_composer()?, &context, change, remote_state.as_ref())?
    else {
        return withdraw_empty(home, &context, actor).map(|()| id);
    };
    // Signing can wait for a person, so the compose lock is not held meanwhile.
    if repository.commit_style_on(version.local_branch()).signed {
        version.composition = signing::sign(&Store::of(home, repository.id)?, repository, &version)?;
        version.style.signed = true;
    }

    let composer = open_composer()?;
    let mut next = composer.publication(&change_set, &version, publication.to, &proposal.agent)?;
    let is_replaced = change_set.id != context.change_set.id;
    next.as_publication_mut()?.reply = publication.reply.clone().filter(|_| !pushed && !is_replaced);
    let next_id = next.id;
    if home.journal.get::<Proposal>(&id)?.state() != proposal.state() {
        return Err(Code::Busy.because("The card was decided while its next version was made."));
    }
    let (report, arguments) = match change {
        Change::Amendment(amendment) => {
            let report = Report::of(&composer, amendment, &context.version, &version)?;
            // The text of an edit belongs in the store alone, from which it can be removed again.
            let arguments = json!({ "amendment": report.summary });
            (Some(report), arguments)
        }
        Change::Revision(revision) => (None, json!({ "revision": revision })),
        Change::Target(target) => (None, json!({ "target": target })),
    };
    let kept =
        composer.keep(Composed { change_set, version: Some(version), proposal: Some(next), arguments })?;
    home.journal.write(actor, |tx| {
        if let Some(report) = report {
            report.record(tx, id)?;
        }
        if is_replaced {
            composer.ensure_idle(&context.change_set)?;
            if proposal.is_pending() {
                tx.supersede(id)?;
            }
            change_set::end(tx, tx.get(&context.change_set.id)?, ChangeSetEnd::Abandoned)?;
        }
        composer.record(tx, kept)
    })?;
    Ok(next_id)
}

/// Withdraws a card with nothing of its own left. A change set with no branch ends, so that those above it move down.
fn withdraw_empty(home: &Home, context: &ProposalContext, actor: &Actor) -> Result<()> {
    home.journal.write(actor, |tx| {
        store::withdraw(tx, &context.proposal, "The work below it has all of this change.")?;
        let change_set: ChangeSet = tx.get(&context.change_set.id)?;
        if change_set.branch_tip.is_none() && change_set.version == context.change_set.version {
            change_set::end(tx, change_set, ChangeSetEnd::Abandoned)?;
        }
        Ok(())
    })
}

/// Fetches and records the remote's state, if the change depends on it.
fn fetch_for(home: &Home, id: ProposalId, change: Change) -> Result<Option<RemoteState>> {
    let new_target = match change {
        Change::Revision(Revision::TakeInTheirCommits | Revision::UpdateToTarget) => None,
        Change::Target(branch) => Some(branch),
        Change::Revision(Revision::Restyle | Revision::FollowParent | Revision::Unstack)
        | Change::Amendment(_) => return Ok(None),
    };
    let context = context::read(&home.journal, id)?;
    let repository = &context.repository;
    let connection = Connection::open(home, repository.id, &repository.destination);
    let queries = BranchQuery::of(&home.journal, &context, false)?;
    let remote_state =
        RemoteState::fetch(home, repository, &connection, queries, &Vec::from_iter(new_target))?;
    remote_state.record(home, repository)?;
    Ok(Some(remote_state))
}

fn record_failure(home: &Home, id: ProposalId, why: &Error, actor: &Actor) -> Result<()> {
    home.journal.write(actor, |tx| {
        let mut proposal: Proposal = tx.get(&id)?;
        if proposal.last_refusal.replace(why.clone()).as_ref() == Some(why) {
            return Ok(());
        }
        tx.append(Event::failure(EventKind::Refused, why).about(&proposal))?.put(&proposal)
    })
}
