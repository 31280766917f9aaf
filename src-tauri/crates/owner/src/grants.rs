//! Making, revoking and using the owner's permissions to publish without a click.

use std::time::Duration;

use countersign_core::{
    Code, GrantId, Home, ProposalId, RepositoryId, Result, Time, agent,
    card::Card,
    check,
    dossier::Dossier,
    grant,
    journal::Writer,
    patterns::Patterns,
    recheck::{self, Approval},
    record::{
        Actor, Effect, Event, EventKind, Grant, GrantLimits, GrantScope, GrantSwitch, Proposal,
        ProposalState, Repository,
    },
    text,
};
use serde::Serialize;
use serde_json::json;
use specta::Type;

use crate::publish;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LONGEST: Duration = DAY.saturating_mul(366);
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
    pub published: Vec<Publication>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct Publication {
    pub proposal_id: ProposalId,
    pub title: String,
    pub state: ProposalState,
    pub at: Time,
}

pub fn grants(home: &Home) -> Result<Grants> {
    let journal = &home.journal;
    let mut grants = Vec::new();
    for grant in journal.all::<Grant>()?.into_iter().rev() {
        if let GrantScope::Card { proposal_id, .. } = &grant.scope
            && !(grant.is_live() && journal.get::<Proposal>(proposal_id)?.state == ProposalState::Pending)
        {
            continue;
        }
        let publication = |proposal: Proposal| {
            let title = journal.version_of(&proposal)?.message.title().to_owned();
            let at = proposal.approved.map_or(proposal.created_at, |approved| approved.at);
            Ok(Publication { proposal_id: proposal.id, title, state: proposal.state, at })
        };
        let published =
            journal.approved_under(grant.id)?.into_iter().map(publication).collect::<Result<_>>()?;
        grants.push(GrantUse { live: grant.is_live(), grant, published });
    }
    Ok(Grants { paused: journal.grants_paused()?, grants })
}

/// It covers what the agent proposes from now on. With no name, it goes by the agent and the repository.
pub fn make_grant(
    home: &Home,
    id: RepositoryId,
    name: &str,
    limits: GrantLimits,
    lasts: Duration,
) -> Result<Grant> {
    let invalid = |why: String| Err(Code::InvalidArgument.because(format!("The grant was not made: {why}.")));
    let paths: Vec<_> =
        limits.paths.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
    if limits.agent.trim().is_empty() {
        return invalid("it needs an agent's name".into());
    } else if [limits.files, limits.lines, limits.per_day].contains(&0) {
        return invalid("files, lines and the number per day must each be at least 1".into());
    } else if lasts.is_zero() || lasts > LONGEST {
        return invalid("it must expire within a year".into());
    } else if name.chars().count() > MAX_NAME_CHARACTERS || paths.len() > MAX_PATTERNS {
        return invalid(format!(
            "it can have a name of {MAX_NAME_CHARACTERS} characters, and {MAX_PATTERNS} paths"
        ));
    } else if paths.len() < limits.paths.len() && paths.is_empty() {
        return invalid("its paths are blank".into());
    } else if let Some(why) = paths.iter().find_map(|pattern| Patterns::mistake_in(pattern)) {
        return invalid(why);
    }
    let limits = GrantLimits { agent: agent::label(&limits.agent), paths, ..limits };
    home.journal.write(&Actor::Owner, |journal| {
        let usual = format!("{} in {}", limits.agent, journal.get::<Repository>(&id)?.name);
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(&usual);
        let grant = new(name, id, GrantScope::Standing { limits }, lasts);
        let event = Event::new(EventKind::GrantMade, format!("Made the grant {}", text::quoted(&grant.name)));
        journal.append(event.in_repository(id).with(json!(grant)))?.put(&grant)?;
        Ok(grant)
    })
}

/// The owner's click, put off until the card's required checks have passed. It lapses after a day.
pub fn approve_when_checks_pass(home: &Home, id: ProposalId, approval: Approval) -> Result<Card> {
    home.journal.write(&Actor::Owner, |journal| {
        let dossier = Dossier::read(journal, id)?;
        dossier.proposal.require_own_decision()?;
        recheck::pinned(&dossier)?;
        if dossier.proposal.state != ProposalState::Pending {
            return Err(dossier.proposal.state.not_pending());
        } else if !dossier.proposal.effect.is_publication() {
            return Err(Code::InvalidArgument
                .because("This card has no checks.")
                .hint("Approve it as it is."));
        }
        recheck::same_card(&dossier, &approval)?;
        recheck::policy(&dossier.findings, &approval.confirmed)?;
        // One grant to a card, so that one revocation takes the click back.
        for earlier in journal.unrevoked_grants(dossier.repository.id)? {
            if matches!(earlier.scope, GrantScope::Card { proposal_id, .. } if proposal_id == id) {
                revoke(journal, earlier)?;
            }
        }
        let Approval { digest, confirmed, .. } = approval;
        let scope = GrantScope::Card { proposal_id: id, digest, confirmed };
        let grant = new("Push when the checks pass", dossier.repository.id, scope, DAY);
        let summary = format!("Approved version {}, for when its checks pass", dossier.proposal.version);
        let event = Event::new(EventKind::GrantMade, summary).of_proposal(&dossier.proposal);
        let event = journal.append(event.with(json!(grant)))?;
        event.put(&Proposal { last_refusal: None, ..dossier.proposal })?;
        event.put(&grant)
    })?;
    Card::read(home, id)
}

fn new(name: &str, repository_id: RepositoryId, scope: GrantScope, lasts: Duration) -> Grant {
    let (created_at, expires_at) = (Time::now(), Time::after(lasts));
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
    home.journal.write(&Actor::Owner, |journal| revoke(journal, journal.get(&id)?))
}

fn revoke(journal: &Writer, grant: Grant) -> Result<()> {
    if grant.revoked {
        return Ok(());
    }
    let event =
        Event::new(EventKind::GrantRevoked, format!("Revoked the grant {}", text::quoted(&grant.name)));
    let event = match &grant.scope {
        GrantScope::Card { proposal_id, .. } => event.of_proposal(&journal.get(proposal_id)?),
        GrantScope::Standing { .. } => event.in_repository(grant.repository_id),
    };
    journal.append(event.with(json!({ "grant_id": grant.id })))?.put(&Grant { revoked: true, ..grant })
}

pub fn pause_grants(home: &Home, paused: bool) -> Result<()> {
    home.journal.write(&Actor::Owner, |journal| {
        let event = match (journal.grants_paused()?, paused) {
            (false, true) => Event::new(EventKind::GrantsPaused, "Paused all grants"),
            (true, false) => Event::new(EventKind::GrantsResumed, "Resumed the grants"),
            _ => return Ok(()),
        };
        journal.append(event)?.put(&GrantSwitch { paused })
    })
}

/// Publishes a waiting card, if a grant covers it and nothing that is known would refuse it.
pub(crate) fn apply(home: &Home, id: ProposalId) -> Result<()> {
    let dossier = Dossier::read(&home.journal, id)?;
    let Some((grant, Ok(()))) = grant::find(&home.journal, &dossier)? else { return Ok(()) };
    let offline =
        dossier.proposal.effect == Effect::ProviderPublication && dossier.observation.obstacle.is_some();
    let ready = grant::unrefused(&dossier.proposal)
        .and_then(|()| recheck::pinned(&dossier))
        .and_then(|()| recheck::styled(&dossier))
        .and_then(|()| check::passed(&dossier.checks));
    if offline || ready.is_err() {
        return Ok(());
    }
    publish::under_grant(home, id, &grant.approval(&dossier))
}
