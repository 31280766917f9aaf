//! Making, revoking and using the owner's permissions to publish without a click.

use std::time::Duration;

use countersign_engine::{card::Card, context, grant};
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    Code, GrantId, ProposalId, RepositoryId, Result, Time, agent_name,
    branch::is_branch_name,
    check,
    event::{Actor, Event, EventKind},
    grant::{Grant, GrantLimits, GrantScope, GrantSwitch},
    patterns::Patterns,
    proposal::{Proposal, ProposalState},
    recheck,
    recheck::Approval,
    repository::{PublishTo, Repository},
    text,
};
use serde::Serialize;
use serde_json::json;
use specta::Type;

use crate::journal::OwnerJournal;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_DURATION: Duration = DAY.saturating_mul(366);
const MAX_NAME_CHARACTERS: usize = 60;
const MAX_PATTERNS: usize = 100;

#[derive(Clone, Debug, Serialize, Type)]
pub struct Grants {
    pub paused: bool,
    /// Newest first. One that was for a single card is listed while that card waits.
    pub grants: Vec<GrantUse>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct GrantUse {
    #[serde(flatten)]
    pub grant: Grant,
    pub live: bool,
    /// Newest first.
    pub published: Vec<GrantedPublication>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct GrantedPublication {
    pub proposal_id: ProposalId,
    pub title: String,
    pub state: ProposalState,
    pub at: Time,
}

/// Lists the grants, with what was published under each.
pub fn grants(home: &Home) -> Result<Grants> {
    let journal = &home.journal;
    let mut grants = Vec::new();
    for grant in journal.all::<Grant>()?.into_iter().rev() {
        if let GrantScope::Card { proposal_id, .. } = &grant.scope
            && !(grant.is_live() && journal.get::<Proposal>(proposal_id)?.state() == ProposalState::Pending)
        {
            continue;
        }
        let publication = |proposal: Proposal| {
            let title = journal.version_of(&proposal)?.message.title().to_owned();
            let at = proposal.approved().map_or(proposal.created_at, |approved| approved.at);
            Ok(GrantedPublication { proposal_id: proposal.id, title, state: proposal.state(), at })
        };
        let published =
            journal.approved_under(grant.id)?.into_iter().map(publication).collect::<Result<_>>()?;
        grants.push(GrantUse { live: grant.is_live(), grant, published });
    }
    Ok(Grants { paused: journal.grants_paused()?, grants })
}

/// Creates a grant for what the agent proposes from now on. With no name, it is named after the agent and the
/// repository.
pub fn make_grant(
    home: &Home,
    id: RepositoryId,
    name: &str,
    limits: GrantLimits,
    duration: Duration,
) -> Result<Grant> {
    let invalid = |why: String| Err(Code::InvalidArgument.because(format!("The grant was not made: {why}.")));
    let paths: Vec<_> =
        limits.paths.iter().map(|path| path.trim().to_owned()).filter(|path| !path.is_empty()).collect();
    if limits.agent.trim().is_empty() {
        return invalid("it needs an agent's name".into());
    } else if [limits.files, limits.lines, limits.per_day].contains(&0) {
        return invalid("files, lines and the number per day must each be at least 1".into());
    } else if duration.is_zero() || duration > MAX_DURATION {
        return invalid("it must expire within a year".into());
    } else if name.chars().count() > MAX_NAME_CHARACTERS || paths.len() > MAX_PATTERNS {
        return invalid(format!(
            "it can have a name of {MAX_NAME_CHARACTERS} characters, and {MAX_PATTERNS} paths"
        ));
    } else if paths.len() < limits.paths.len() && paths.is_empty() {
        return invalid("its paths are blank".into());
    } else if let Some(why) = paths.iter().find_map(|pattern| Patterns::validation_error(pattern)) {
        return invalid(why);
    }
    if let Some(name) = limits.targets.iter().find(|name| !is_branch_name(name)) {
        return invalid(format!("{} is not a branch name", text::quoted(name)));
    }
    let limits = GrantLimits { agent: agent_name::normalize(&limits.agent), paths, ..limits };
    home.journal.write(&Actor::Owner, |tx| {
        let default_name = format!("{} in {}", limits.agent, tx.get::<Repository>(&id)?.name);
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(&default_name);
        let grant = new_grant(name, id, GrantScope::Standing { limits }, duration);
        let event = Event::new(EventKind::GrantMade, format!("Made the grant {}", text::quoted(&grant.name)));
        tx.append(event.in_repository(id).with(json!(grant)))?.put(&grant)?;
        Ok(grant)
    })
}

/// Approves a card to be published once its required checks pass. The approval expires after a day.
pub fn approve_when_checks_pass(home: &Home, id: ProposalId, approval: Approval) -> Result<Card> {
    home.journal.write(&Actor::Owner, |tx| {
        let context = context::read(tx, id)?;
        context.proposal.ensure_decided_alone()?;
        recheck::ensure_pinned(&context)?;
        if context.proposal.state() != ProposalState::Pending {
            return Err(context.proposal.state().not_pending());
        } else if context.proposal.publication().is_none() {
            return Err(Code::InvalidArgument
                .because("This card has no checks.")
                .hint("Approve it as it is."));
        }
        recheck::ensure_same_card(&context, &approval)?;
        recheck::ensure_findings_cleared(&context.findings, &approval.confirmed)?;
        // Keep one grant per card, so that one revocation cancels the approval.
        revoke_approvals_of(tx, &context.proposal)?;
        let Approval { digest, confirmed, .. } = approval;
        let scope = GrantScope::Card { proposal_id: id, digest, confirmed };
        let grant = new_grant("Push when the checks pass", context.repository.id, scope, DAY);
        let summary = format!("Approved version {}, for when its checks pass", context.proposal.version);
        let event = Event::new(EventKind::GrantMade, summary).about(&context.proposal);
        let event = tx.append(event.with(json!(grant)))?;
        event.put(&context.proposal.without_refusal())?;
        event.put(&grant)
    })?;
    Card::read(home, id)
}

fn new_grant(name: &str, repository_id: RepositoryId, scope: GrantScope, duration: Duration) -> Grant {
    let created_at = Time::now();
    let expires_at = Time::after(duration);
    Grant {
        id: GrantId::random(),
        name: name.to_owned(),
        repository_id,
        scope,
        created_at,
        expires_at,
        revoked: false,
    }
}

pub fn revoke_grant(home: &Home, id: GrantId) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| revoke(tx, tx.get(&id)?))
}

/// Revokes what [`approve_when_checks_pass`] has granted for this card.
pub(crate) fn revoke_approvals_of(tx: &OwnerTx, card: &Proposal) -> Result<()> {
    for grant in tx.unrevoked_grants(card.repository_id)? {
        if matches!(grant.scope, GrantScope::Card { proposal_id, .. } if proposal_id == card.id) {
            revoke(tx, grant)?;
        }
    }
    Ok(())
}

fn revoke(tx: &OwnerTx, grant: Grant) -> Result<()> {
    if grant.revoked {
        return Ok(());
    }
    let event =
        Event::new(EventKind::GrantRevoked, format!("Revoked the grant {}", text::quoted(&grant.name)));
    let event = match &grant.scope {
        GrantScope::Card { proposal_id, .. } => event.about(&tx.get::<Proposal>(proposal_id)?),
        GrantScope::Standing { .. } => event.in_repository(grant.repository_id),
    };
    tx.append(event.with(json!({ "grant_id": grant.id })))?.put(&Grant { revoked: true, ..grant })
}

pub fn pause_grants(home: &Home, paused: bool) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let event = match (tx.grants_paused()?, paused) {
            (false, true) => Event::new(EventKind::GrantsPaused, "Paused all grants"),
            (true, false) => Event::new(EventKind::GrantsResumed, "Resumed the grants"),
            _ => return Ok(()),
        };
        tx.append(event)?.put(&GrantSwitch { paused })
    })
}

/// Returns the pending cards that a grant covers and that nothing known would refuse, oldest first. Each
/// comes with the approval that its grant stands for.
pub(crate) fn ready_cards(
    journal: &Journal,
    repository: RepositoryId,
) -> Result<Vec<(ProposalId, Approval)>> {
    let mut ready = Vec::new();
    if !journal.unrevoked_grants(repository)?.iter().any(Grant::is_live) {
        return Ok(ready);
    }
    for card in journal.pending_of(repository)?.iter().rev() {
        let context = context::read(journal, card.id)?;
        let Some((grant, Ok(()))) = grant::find(journal, &context)? else { continue };
        let is_offline =
            card.publish_to() == Some(PublishTo::Remote) && context.observation.obstacle.is_some();
        let would_pass = grant::ensure_not_refused(&context.proposal)
            .and_then(|()| recheck::ensure_pinned(&context))
            .and_then(|()| recheck::ensure_parent_pushed(&context))
            .and_then(|()| recheck::ensure_commit_style(&context))
            .and_then(|()| check::ensure_passed(&context.checks));
        if would_pass.is_ok() && !is_offline {
            ready.push((card.id, Approval::under(&grant, &context)));
        }
    }
    Ok(ready)
}
