//! The owner's background work: observing destinations, following pull requests, running checks and
//! agents, applying grants, and finishing approved publications.

use std::{collections::HashSet, time::Duration};

use countersign_core::{
    Code, Error, Home, RepositoryId, Result,
    dossier::Dossier,
    recheck,
    record::{Actor, ChangeSetState, Effect, Grant, Observation, Proposal, ProposalState, Repository},
};

use crate::{
    Revision, checks,
    connection::Connection,
    findings, follow, grants, leftovers, publish, push_rules, revise, runs, side_by_side,
    survey::{Subject, Survey},
    tasks,
};

const WHILE_UNSETTLED: Duration = Duration::from_secs(10);
const WHILE_CARDS_WAIT: Duration = Duration::from_secs(30);
const WHILE_BRANCHES_ARE_OPEN: Duration = Duration::from_secs(2 * 60);
const AT_REST: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Only the repositories whose turn has come. Checks and runs go on after the call has returned.
    Due,
    /// Every repository, until no check and no run is due.
    Now,
}

/// What is wrong with a destination goes on its cards. Only this machine's own failures are returned.
pub fn sync(home: &Home, pace: Pace) -> Result<()> {
    let mut damage = round(home, pace, |_| true)?;
    if pace == Pace::Due {
        tasks::start_workflows(home)?;
        return runs::start(home);
    }
    // What a run or a task has made wants checks, a signature or a grant.
    while tasks::work(home)? | runs::work(home)? {
        let waiting: HashSet<_> =
            home.journal.unfinished_proposals()?.iter().map(|card| card.repository_id).collect();
        damage = damage.or(round(home, pace, |id| waiting.contains(&id))?);
    }
    damage.map_or(Ok(()), Err)
}

/// Returns the first damage to a store that it met, which holds up no other repository.
fn round(home: &Home, pace: Pace, among: impl Fn(RepositoryId) -> bool) -> Result<Option<Error>> {
    let (mut repositories, mut due) = (home.journal.all::<Repository>()?, Vec::new());
    repositories.retain(|repository| among(repository.id));
    for repository in &repositories {
        restyle(home, repository, pace)?;
        if pace == Pace::Due {
            checks::start(home, repository.id)?;
        }
        let to_tend = pace == Pace::Now || is_due(home, repository)?;
        if to_tend || follow::due(&home.journal, repository, pace)?.is_some() {
            due.push((repository, to_tend));
        }
    }
    let damage = side_by_side(home, &due, |home, &(repository, to_tend)| {
        let work = || {
            if to_tend {
                tend(home, repository, pace)?;
            }
            follow::due(&home.journal, repository, pace)?
                .map_or(Ok(()), |due| follow::read(home, repository, due))
        };
        match work() {
            Err(why) if why.code == Code::StoreDamaged => {
                Ok(Some(Error { message: format!("{}: {}", repository.name, why.message), ..why }))
            }
            // It was unlinked meanwhile.
            Err(_) if home.journal.find::<Repository>(&repository.id)?.is_none() => Ok(None),
            done => done.map(|()| None),
        }
    })?;
    for repository in &repositories {
        if home.journal.unrevoked_grants(repository.id)?.iter().any(Grant::is_live) {
            waiting(home, repository)?.iter().rev().for_each(|card| noted(grants::apply(home, card.id)));
        }
    }
    Ok(damage.into_iter().flatten().next())
}

fn is_due(home: &Home, repository: &Repository) -> Result<bool> {
    let seen: Observation = home.journal.get(&repository.id)?;
    let unfinished = home.journal.unfinished_of(repository.id)?;
    let any = |test: &dyn Fn(&Proposal) -> bool| unfinished.iter().any(test);
    let interval = if any(&|proposal| proposal.created_at > seen.at && proposal.created_at.is_past()) {
        Duration::ZERO
    } else if seen.obstacle.is_some_and(|obstacle| obstacle.code == Code::KeychainUnavailable) {
        // Each attempt may put an unlock dialog in front of the owner.
        AT_REST
    } else if any(&|proposal| proposal.state.is_in_flight()) {
        WHILE_UNSETTLED
    } else if !unfinished.is_empty() {
        WHILE_CARDS_WAIT
    } else if home.journal.any_published_and_open(repository.id)? {
        WHILE_BRANCHES_ARE_OPEN
    } else {
        AT_REST
    };
    Ok(seen.at.elapsed() >= interval)
}

/// Needs no network, so a card is signed at once, wherever the owner is.
fn restyle(home: &Home, repository: &Repository, pace: Pace) -> Result<()> {
    for proposal in waiting(home, repository)? {
        // Each attempt may ask for a passphrase, so one that failed is left for the owner to repeat.
        let failed =
            proposal.last_refusal.is_some_and(|why| why.code != Code::CommitNotReady) && pace == Pace::Due;
        let dossier = Dossier::read(&home.journal, proposal.id)?;
        let newest = dossier.change_set.state == ChangeSetState::Open && recheck::pinned(&dossier).is_ok();
        if newest && !failed && recheck::styled(&dossier).is_err() {
            noted(revise::revise_as(home, proposal.id, Revision::Restyle, &Actor::Countersign));
        }
    }
    Ok(())
}

fn tend(home: &Home, repository: &Repository, pace: Pace) -> Result<()> {
    leftovers::sweep(home, repository.id);
    let unfinished = home.journal.unfinished_of(repository.id)?;
    let resume = |wanted: fn(ProposalState) -> bool| {
        for proposal in unfinished.iter().rev().filter(|proposal| wanted(proposal.state)) {
            noted(publish::resume(home, proposal.id));
        }
    };
    resume(ProposalState::is_in_flight);
    look(home, repository, pace)?;
    if repository.destination.effect() != Effect::NativePublication {
        look(home, &repository.clone().for_effect(Effect::NativePublication), pace)?;
    }
    // After the look, which may have found the branch merged or its pull request opened by hand.
    resume(|state| state == ProposalState::Pushed);
    if pace == Pace::Now {
        checks::work(home, repository.id)?;
    }
    leftovers::pack(home, repository.id, pace)
}

/// Surveys one destination of a repository: its own, or the clone if something is published there.
fn look(home: &Home, repository: &Repository, pace: Pace) -> Result<()> {
    let effect = repository.destination.effect();
    let (mut subjects, mut cards) = (Vec::new(), waiting(home, repository)?);
    cards.retain(|proposal| proposal.effect == effect);
    for change_set in home.journal.published_and_open(repository.id)? {
        let newest = change_set.proposal_id.map(|id| home.journal.get::<Proposal>(&id)).transpose()?;
        if newest.is_some_and(|proposal| proposal.effect == effect) {
            subjects.push(Subject { change_set, pushed: true });
        }
    }
    if subjects.is_empty()
        && cards.is_empty()
        && home.journal.get::<Repository>(&repository.id)?.destination.effect() != effect
    {
        return Ok(());
    }
    let connection = Connection::open(home, repository.id, &repository.destination);
    let survey = Survey::take(home, repository, &connection, subjects)?;
    survey.record(home, repository)?;
    if let (Ok(connection), Ok(())) = (&connection, &survey.permission) {
        for card in cards.iter().filter(|card| card.broken_rules.is_none() || pace == Pace::Now) {
            noted(push_rules::foresee(home, connection, &Dossier::read(&home.journal, card.id)?));
        }
        for card in cards.iter().filter(|card| findings::are_due(card) || pace == Pace::Now) {
            noted(findings::raise(home, connection, &Dossier::read(&home.journal, card.id)?));
        }
    }
    Ok(())
}

fn waiting(home: &Home, repository: &Repository) -> Result<Vec<Proposal>> {
    let mut proposals = home.journal.unfinished_of(repository.id)?;
    proposals.retain(|proposal| proposal.state == ProposalState::Pending);
    Ok(proposals)
}

/// One card's trouble is on that card, and must not hold up the others.
fn noted<T>(outcome: Result<T>) {
    if let Err(why) = outcome {
        tracing::warn!(code = %why.code, "background work on a card failed");
    }
}
