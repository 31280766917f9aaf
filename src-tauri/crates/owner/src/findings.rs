//! The findings that need the owner's tokens, or that today's policy adds to a version's own.

use countersign_engine::context;
use countersign_forge::{connection::Connection, own_tokens};
use countersign_git::{scan, store::Store};
use countersign_journal::Home;
use countersign_model::{
    RepositoryId, Result,
    event::{Actor, Event, EventKind},
    finding::{Finding, Rule},
    proposal::{Proposal, Publication},
    proposal_context::ProposalContext,
    repository::PublishTo,
    text,
};

use crate::journal::OwnerJournal;

/// Whether a card has not been searched yet, or has a finding that a new token would settle.
pub fn are_due(publication: &Publication) -> bool {
    publication
        .owners_findings
        .as_ref()
        .is_none_or(|found| found.iter().any(|it| it.rule == Rule::WorkflowScope))
}

/// Looks afresh, and puts what it finds on the card.
pub fn raise(home: &Home, connection: &Connection, context: &ProposalContext) -> Result<()> {
    let publication = context.proposal.as_publication()?;
    // A token that was found stays found, although the keychain is locked by now or holds another.
    let mut found = context.proposal.owners_findings().to_vec();
    found.retain(|finding| finding.rule == Rule::Secret);
    // Otherwise nothing leaves the machine, and no keychain is needed for that.
    if publication.to == PublishTo::Remote {
        for finding in own_tokens::findings(home, connection, context)? {
            if !found.contains(&finding) {
                found.push(finding);
            }
        }
        found.extend(workflow_scope(connection, context)?);
    }
    found.extend(from_policy(home, context)?);
    record(home, context, found)
}

/// Brings the waiting cards up to a new policy, whose checks may run other files. It needs no token.
pub fn follow_policy(home: &Home, repository: RepositoryId) -> Result<()> {
    for proposal in home.journal.pending_of(repository)? {
        // A card that has had no look yet gets all its findings from the first.
        let Some(mut found) = proposal.publication().and_then(|it| it.owners_findings.clone()) else {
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
    home.journal.write(&Actor::Countersign, |journal| {
        let mut proposal: Proposal = journal.get(&context.proposal.id)?;
        let earlier = proposal.owners_findings();
        let added: Vec<_> = found.iter().filter(|it| !earlier.contains(it)).map(Finding::place).collect();
        let summary = if added.is_empty() {
            (earlier != found).then(|| "Removed findings that no longer apply".to_owned())
        } else {
            Some(format!("Added {} for {}", text::count(added.len(), "finding"), text::listed(&added)))
        };
        proposal.as_publication_mut()?.owners_findings = Some(found);
        match summary {
            Some(summary) => {
                journal.append(Event::new(EventKind::Observed, summary).about(&proposal))?.put(&proposal)
            }
            None => journal.put_without_event(&proposal),
        }
    })
}

fn workflow_scope(connection: &Connection, context: &ProposalContext) -> Result<Option<Finding>> {
    let ProposalContext { version, change_set, repository, .. } = context;
    let is_workflow = |path: &str| path.starts_with(".github/workflows/");
    let workflow = version.files.iter().find(|file| file.paths().any(is_workflow));
    let Some((file, (provider, _))) = workflow.zip(connection.route(change_set, &repository.target)) else {
        return Ok(None);
    };
    let said = "The owner's GitHub token lacks the workflow scope, which a push of this file takes.";
    Ok(provider.lacks_workflow_scope()?.then(|| Finding::in_file(Rule::WorkflowScope, file, said)))
}
