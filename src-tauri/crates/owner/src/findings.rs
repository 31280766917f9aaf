//! The findings that need the owner's tokens, or that today's policy adds to a version's own.

use countersign_core::{
    Code, Home, RepositoryId, Result,
    dossier::Dossier,
    finding::{self, Finding, Rule, secrets},
    record::{Account, Actor, Effect, Event, EventKind, Proposal, ProposalState, Record},
    text,
};

use crate::{connection::Connection, keychain};

/// Whether a waiting card has had no look yet, or has a finding that a new token would settle.
pub fn are_due(proposal: &Proposal) -> bool {
    proposal
        .owners_findings
        .as_ref()
        .is_none_or(|found| found.iter().any(|it| it.rule == Rule::WorkflowScope))
}

/// Looks afresh, and puts what it finds on the card.
pub fn raise(home: &Home, connection: &Connection, dossier: &Dossier) -> Result<()> {
    if !dossier.proposal.effect.is_publication() {
        return Ok(());
    }
    // A token that was found stays found, although the keychain is locked by now or holds another.
    let mut found = dossier.proposal.owners_findings.clone().unwrap_or_default();
    found.retain(|finding| finding.rule == Rule::Secret);
    // Otherwise nothing leaves the machine, and no keychain is needed for that.
    if dossier.proposal.effect == Effect::ProviderPublication {
        for finding in own_tokens(home, connection, dossier)? {
            if !found.contains(&finding) {
                found.push(finding);
            }
        }
        found.extend(workflow_scope(connection, dossier)?);
    }
    found.extend(from_policy(home, dossier)?);
    record(home, dossier, found)
}

/// Brings the waiting cards up to a new policy, whose checks may run other files. It needs no token.
pub fn follow_policy(home: &Home, repository: RepositoryId) -> Result<()> {
    for proposal in home.journal.unfinished_of(repository)? {
        let is_waiting = proposal.state == ProposalState::Pending && proposal.effect.is_publication();
        // A card that has had no look yet gets all its findings from the first.
        let Some(mut found) = proposal.owners_findings.filter(|_| is_waiting) else { continue };
        let dossier = Dossier::read(&home.journal, proposal.id)?;
        found.retain(|finding| !matches!(finding.rule, Rule::WeakenedTest | Rule::CheckConfig));
        found.extend(from_policy(home, &dossier)?);
        record(home, &dossier, found)?;
    }
    Ok(())
}

fn from_policy(home: &Home, dossier: &Dossier) -> Result<Vec<Finding>> {
    finding::raised_since_scan(&home.store(dossier.repository.id)?, &dossier.version, &dossier.policy)
}

fn record(home: &Home, dossier: &Dossier, found: Vec<Finding>) -> Result<()> {
    if dossier.proposal.owners_findings.as_ref() == Some(&found) {
        return Ok(());
    }
    home.journal.write(&Actor::Countersign, |journal| {
        let proposal: Proposal = journal.get(&dossier.proposal.id)?;
        let earlier = proposal.owners_findings.as_deref().unwrap_or_default();
        let added: Vec<_> = found.iter().filter(|it| !earlier.contains(it)).map(Finding::place).collect();
        let summary = if added.is_empty() {
            (earlier != found).then(|| "Removed findings that no longer apply".to_owned())
        } else {
            Some(format!("Added {} for {}", text::count(added.len(), "finding"), text::listed(&added)))
        };
        let proposal = Proposal { owners_findings: Some(found), ..proposal };
        match summary {
            Some(summary) => journal
                .append(Event::new(EventKind::Observed, summary).of_proposal(&proposal))?
                .put(&proposal),
            None => journal.renew(&proposal),
        }
    })
}

/// Those of every account, since a token for one host is as bad to publish on another.
fn own_tokens(home: &Home, connection: &Connection, dossier: &Dossier) -> Result<Vec<Finding>> {
    let (mut tokens, mut found) = (Vec::new(), Vec::new());
    for account in home.journal.all::<Account>()? {
        let name = format!("the owner's own token for {}", account.key());
        let open = connection.login.as_ref().filter(|(open, _)| open.key() == account.key());
        match open.map_or_else(|| keychain::token(&account), |(_, token)| Ok(token.clone())) {
            Ok(token) => tokens.push((name, token)),
            Err(why) if why.code == Code::KeychainUnavailable => {
                let said =
                    format!("The keychain is locked or not running, so this was not searched for {name}.");
                found.push(Finding::new(Rule::Unscanned, "", Some(dossier.version.composition), said));
            }
            // The keychain holds none.
            Err(_) => {}
        }
    }
    let tokens: Vec<_> = tokens.iter().map(|(name, token)| (name.as_str(), token.expose())).collect();
    found.extend(secrets::own_tokens(&home.store(dossier.repository.id)?, &dossier.version, &tokens)?);
    Ok(found)
}

fn workflow_scope(connection: &Connection, dossier: &Dossier) -> Result<Option<Finding>> {
    let Dossier { version, change_set, repository, .. } = dossier;
    let is_workflow = |path: &str| path.starts_with(".github/workflows/");
    let workflow = version.files.iter().find(|file| file.paths().any(is_workflow));
    let Some((file, (provider, _))) = workflow.zip(connection.route(change_set, &repository.target)) else {
        return Ok(None);
    };
    let said = "The owner's GitHub token lacks the workflow scope, which a push of this file takes.";
    Ok(provider.lacks_workflow_scope()?.then(|| Finding::in_file(Rule::WorkflowScope, file, said)))
}
