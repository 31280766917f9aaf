//! The findings that need the owner's tokens, or that today's policy adds to a version's own.

use countersign_engine::context;
use countersign_forge::{connection::Connection, own_tokens};
use countersign_git::{scan, store::Store};
use countersign_journal::Home;
use countersign_model::{
    RepositoryId, Result,
    account::ProviderKind,
    event::{Actor, Event, EventKind},
    finding::{Finding, Rule},
    proposal::{Proposal, Publication},
    proposal_context::ProposalContext,
    repository::PublishTo,
    text,
};

use crate::journal::OwnerJournal;

const WORKFLOWS: &str = ".github/workflows";

/// Returns whether a card needs a scan: it has had none, or has a finding that a new token would resolve.
pub fn are_due(publication: &Publication) -> bool {
    publication
        .owners_findings
        .as_ref()
        .is_none_or(|found| found.iter().any(|finding| finding.rule == Rule::WorkflowScope))
}

/// Scans the card's version, and records the findings on the card.
pub fn scan(home: &Home, connection: &Connection, context: &ProposalContext) -> Result<()> {
    let publication = context.proposal.as_publication()?;
    // Keep earlier secret findings, even if the keychain is now locked or holds another token.
    let mut found = context.proposal.owners_findings().to_vec();
    found.retain(|finding| finding.rule == Rule::Secret);
    // A publication to the clone never leaves the machine, so it needs no keychain.
    if publication.to == PublishTo::Remote {
        for finding in own_tokens::findings(home, connection, context)? {
            if !found.contains(&finding) {
                found.push(finding);
            }
        }
        found.extend(workflow_scope(home, connection, context)?);
    }
    found.extend(from_policy(home, context)?);
    record(home, context, found)
}

/// Updates the pending cards' findings for a new policy, whose checks may run other files. It needs no token.
pub fn rescan_for_policy(home: &Home, repository: RepositoryId) -> Result<()> {
    for proposal in home.journal.pending_of(repository)? {
        // A card that has not been scanned yet gets all its findings from its first scan.
        let Some(mut found) =
            proposal.publication().and_then(|publication| publication.owners_findings.clone())
        else {
            continue;
        };
        let context = context::read(&home.journal, proposal.id)?;
        found.retain(|finding| !matches!(finding.rule, Rule::WeakenedTest | Rule::CheckConfig));
        found.extend(from_policy(home, &context)?);
        record(home, &context, found)?;
    }
    Ok(())
}

fn from_policy(home: &Home, context: &ProposalContext) -> Result<Vec<Finding>> {
    scan::raised_since_scan(&Store::of(home, context.repository.id)?, &context.version, &context.policy)
}

fn record(home: &Home, context: &ProposalContext, found: Vec<Finding>) -> Result<()> {
    if context.proposal.as_publication()?.owners_findings.as_ref() == Some(&found) {
        return Ok(());
    }
    home.journal.write(&Actor::Countersign, |tx| {
        let mut proposal: Proposal = tx.get(&context.proposal.id)?;
        let earlier = proposal.owners_findings();
        let added: Vec<_> =
            found.iter().filter(|finding| !earlier.contains(finding)).map(Finding::place).collect();
        let summary = if added.is_empty() {
            (earlier != found).then(|| "Removed findings that no longer apply".to_owned())
        } else {
            Some(format!("Added {} for {}", text::count(added.len(), "finding"), text::listed(&added)))
        };
        proposal.as_publication_mut()?.owners_findings = Some(found);
        match summary {
            Some(summary) => {
                tx.append(Event::new(EventKind::Observed, summary).about(&proposal))?.put(&proposal)
            }
            None => tx.put_without_event(&proposal),
        }
    })
}

/// Reports a push that brings GitHub a workflow file, if the token may not. A fork gets upstream's newer ones too.
fn workflow_scope(
    home: &Home,
    connection: &Connection,
    context: &ProposalContext,
) -> Result<Option<Finding>> {
    let ProposalContext { version, change_set, repository, .. } = context;
    let Some((provider, _)) = connection.route(change_set, &change_set.target) else { return Ok(None) };
    let workflow =
        version.files.iter().find(|file| file.paths().any(|path| path.starts_with(&format!("{WORKFLOWS}/"))));
    let is_fork = repository.destination.upstream().is_some()
        && repository.destination.provider() == ProviderKind::Github;
    if (workflow.is_none() && !is_fork) || !provider.lacks_workflow_scope()? {
        return Ok(None);
    } else if let Some(file) = workflow {
        let message = "The owner's GitHub token lacks the workflow scope, which a push of this file takes.";
        return Ok(Some(Finding::in_file(Rule::WorkflowScope, file, message)));
    }
    let store = Store::of(home, repository.id)?;
    let name = connection.remote.default_branch()?.unwrap_or(change_set.target.clone());
    let forks_own = connection.remote.tips(&[&name], Some(version.target_base()))?.remove(&name);
    let pushed = store.entry(version.composition, WORKFLOWS)?;
    for known in forks_own.into_iter().chain(version.lease) {
        if pushed.is_none() || store.entry(known, WORKFLOWS)? == pushed {
            return Ok(None);
        }
    }
    let message = "The fork lacks upstream's newer workflows, and the owner's GitHub token the workflow scope to push them. Sync the fork first.";
    Ok(pushed.map(|folder| Finding::new(Rule::WorkflowScope, "", Some(folder.id), message)))
}
