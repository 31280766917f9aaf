//! Reads all that the journal knows about one proposal.

mod surroundings;

use countersign_journal::Journal;
use countersign_model::{
    ChangeSetId, ProposalId, Result,
    change_set::ChangeSet,
    check::{Check, CheckRun},
    digest,
    finding::{Finding, Level},
    policy::{CheckRule, Policy},
    proposal::{Proposal, ProposalKind},
    proposal_context::{ProposalContext, StackParent},
    record::Record,
    repository::Repository,
    version::Version,
};

/// Reads the proposal's context, from one state of the journal.
pub fn read(journal: &Journal, id: ProposalId) -> Result<ProposalContext> {
    journal.read(|| {
        let proposal: Proposal = journal.get(&id)?;
        let version = journal.version_of(&proposal)?;
        let mut repository: Repository = journal.get(&proposal.repository_id)?;
        let policy = Policy::parse(&repository.policy)?;

        let mut findings = Vec::new();
        let mut checks = Vec::new();
        let mut parts = Vec::new();
        match &proposal.kind {
            ProposalKind::Publication(publication) => {
                repository = repository.publishing_to(publication.to);
                let mut raised = recorded_findings(&proposal, &version);
                raised.extend(policy.title_finding(version.message.title()));
                raised.extend(surroundings::findings(journal, &proposal, &repository)?);
                findings = scope_findings(&proposal, policy.findings(&version.files, raised)?);
                keep_confirmations(journal, &proposal, &mut findings)?;
                for rule in policy.checks() {
                    checks.push(newest_check(journal, &proposal, rule)?);
                }
            }
            ProposalKind::Import(_) => {
                findings = policy.findings(&version.files, version.findings.clone())?
            }
            ProposalKind::Reply(_) => {}
            ProposalKind::Delivery(delivery) => {
                for id in &delivery.parts {
                    let part = read(journal, *id)?;
                    findings.extend_from_slice(&part.findings);
                    parts.push(part);
                }
            }
        }
        Ok(ProposalContext {
            change_set: journal.get(&proposal.change_set_id)?,
            parent: version
                .stacked_on()
                .filter(|_| proposal.publication().is_some())
                .map(|id| parent(journal, id, &proposal))
                .transpose()?,
            observation: journal.get(&repository.id)?,
            access: journal.access(repository.id, &proposal.agent)?,
            findings,
            checks,
            policy,
            proposal,
            version,
            repository,
            parts,
        })
    })
}

/// Returns the findings from the owner's side and from the version's scan.
fn recorded_findings(proposal: &Proposal, version: &Version) -> Vec<Finding> {
    let owners = proposal.owners_findings();
    // The owner's own token also has the form of any token, and is reported once.
    let is_reported = |found: &&Finding| {
        let is_same_place =
            |own: &Finding| own.line.is_some() && own.line == found.line && own.path == found.path;
        found.rule.is_about_secrets() && owners.iter().any(is_same_place)
    };
    let scanned = version.findings.iter().filter(|found| !is_reported(found));
    owners.iter().chain(scanned).cloned().collect()
}

/// Returns a check's newest result on the proposal's commit. One that has no run yet is queued.
fn newest_check(journal: &Journal, proposal: &Proposal, rule: &CheckRule) -> Result<Check> {
    let queued = queued_check(journal, proposal, rule)?;
    Ok(Check::of(rule, journal.find(&queued.key())?.unwrap_or(queued), Some(proposal.id)))
}

/// Returns the run of a check that a card needs, as it is before it starts.
pub fn queued_check(journal: &Journal, proposal: &Proposal, rule: &CheckRule) -> Result<CheckRun> {
    let change_set: Option<ChangeSet> =
        rule.hook.map(|_| journal.get(&proposal.change_set_id)).transpose()?;
    let run = CheckRun::queued(proposal.repository_id, proposal.composition, rule.clone(), Some(proposal.id));
    Ok(run.on_branch(change_set.as_ref().map(ChangeSet::branch_name)))
}

/// Makes the ids of a part's findings unique to its repository, so that a tick on the delivery confirms only
/// one finding. A finding that is already confirmed keeps the id that it was confirmed under.
fn scope_findings(card: &Proposal, mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        let scoped = format!("{:.16}", digest(format!("{} {}", card.repository_id, finding.id)));
        if card.confirmed().contains(&scoped)
            || (card.part_of().is_some() && !card.confirmed().contains(&finding.id))
        {
            finding.id = scoped;
        }
    }
    findings
}

fn parent(journal: &Journal, id: ChangeSetId, child: &Proposal) -> Result<StackParent> {
    let change_set = journal.get(&id)?;
    let destination = journal.newest_proposal(&change_set)?.and_then(|card| card.publish_to());
    Ok(StackParent {
        has_same_destination: destination.zip(child.publish_to()).is_none_or(|(its, own)| its == own),
        label: journal.label_of(&change_set)?,
        live_version: journal.live_version(&change_set)?,
        change_set,
    })
}

/// Turns each finding that the owner confirmed for an earlier version into a note. A finding's id covers its content.
fn keep_confirmations(journal: &Journal, card: &Proposal, findings: &mut [Finding]) -> Result<()> {
    if card.version == 1 || findings.iter().all(|finding| finding.level != Level::Confirm) {
        return Ok(());
    }
    let mut earlier = journal.publications_of(card.change_set_id)?;
    earlier.retain(|other| other.version < card.version && other.state().is_pushed());
    for finding in
        findings.iter_mut().filter(|it| it.level == Level::Confirm && !card.confirmed().contains(&it.id))
    {
        if let Some(other) = earlier.iter().find(|other| other.confirmed().contains(&finding.id)) {
            finding.level = Level::Info;
            finding.message += &format!(" You confirmed this in version {}.", other.version);
        }
    }
    findings.sort_by_key(|finding| finding.level);
    Ok(())
}
