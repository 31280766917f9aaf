//! Decides whether a grant covers a proposal. A grant replaces the owner's click, but no part of the recheck.

use std::time::Duration;

use countersign_journal::Journal;
use countersign_model::{
    Code, GrantId, Result,
    change_set::ChangeSet,
    feedback::{Feedback, Subject},
    grant::{Grant, GrantLimits, GrantScope},
    patterns::Patterns,
    proposal::{Proposal, ProposalKind, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    recheck::Approval,
    repository::Repository,
    text,
    version::Version,
};
use serde::Serialize;
use specta::Type;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What a waiting card says of the grant that was made for it, or for its agent.
#[derive(Clone, Debug, Serialize, Type)]
pub struct GrantNote {
    pub id: GrantId,
    pub name: String,
    /// It was made for this card alone.
    pub one_card: bool,
    /// Why the card needs the click after all.
    pub obstacle: Option<String>,
}

/// Returns whether the grant was made for this card or its agent. A card that waited before a standing grant
/// was made stays the owner's to decide, and undoing a rejection brings back no grant.
fn is_meant_for(grant: &Grant, proposal: &Proposal) -> bool {
    let can_be_granted = match &proposal.kind {
        ProposalKind::Publication(publication) => publication.part_of.is_none(),
        ProposalKind::Reply(_) => true,
        ProposalKind::Import(_) | ProposalKind::Delivery(_) => false,
    };
    let is_in_scope = match &grant.scope {
        GrantScope::Card { proposal_id, .. } => *proposal_id == proposal.id,
        GrantScope::Standing { limits } => {
            limits.agent.to_lowercase() == proposal.agent.to_lowercase()
                && grant.created_at <= proposal.created_at
        }
    };
    let is_since_undo = proposal.reopened_at < Some(grant.created_at);
    can_be_granted && is_in_scope && is_since_undo && grant.repository_id == proposal.repository_id
}

/// Finds the live grant that covers a pending proposal, or else the newest that was meant for it, with the
/// reason why it does not.
pub fn find(journal: &Journal, context: &ProposalContext) -> Result<Option<(Grant, Result<()>)>> {
    if context.proposal.state() != ProposalState::Pending {
        return Ok(None);
    }
    let grants = journal.unrevoked_grants(context.repository.id)?.into_iter();
    let candidates =
        grants.filter(|grant| grant.is_live() && is_meant_for(grant, &context.proposal)).map(|grant| {
            let approval = Approval::under(&grant, context);
            let covered = ensure_covers(journal, &grant, context)
                .and_then(|()| recheck::ensure_same_card(context, &approval))
                .and_then(|()| recheck::ensure_findings_cleared(&context.findings, &approval.confirmed));
            (grant, covered)
        });
    Ok(candidates.max_by_key(|(_, covered)| covered.is_ok()))
}

pub(crate) fn note(journal: &Journal, context: &ProposalContext) -> Result<Option<GrantNote>> {
    Ok(find(journal, context)?.map(|(grant, covered)| GrantNote {
        id: grant.id,
        one_card: matches!(grant.scope, GrantScope::Card { .. }),
        name: grant.name,
        obstacle: covered.and_then(|()| ensure_not_refused(&context.proposal)).err().map(|error| match error
            .code
        {
            Code::ConfirmationRequired => "It has findings to confirm.".to_owned(),
            Code::StaleCard => "The card has changed since.".to_owned(),
            _ => error.message,
        }),
    }))
}

/// Fails if the proposal's last refusal was not transient. Such a refusal is for the owner to read, and one
/// that updates the card would otherwise pass on retry.
pub fn ensure_not_refused(proposal: &Proposal) -> Result<()> {
    let transient =
        [Code::GrantRefused, Code::ChecksNotPassed, Code::CommitNotReady, Code::Busy, Code::ParentNotPushed];
    match &proposal.last_refusal {
        Some(error) if !transient.contains(&error.code) => refused("Its push was refused."),
        _ => Ok(()),
    }
}

/// Fails unless the grant covers the proposal. It is checked again inside the transaction that journals the
/// intent.
pub fn ensure_covers(journal: &Journal, grant: &Grant, context: &ProposalContext) -> Result<()> {
    let proposal = &context.proposal;
    if grant.revoked {
        refused("The grant was revoked.")
    } else if grant.expires_at.is_past() {
        refused("The grant has expired.")
    } else if journal.grants_paused()? {
        refused("Grants are paused.")
    } else if !is_meant_for(grant, proposal) {
        refused("The grant is not for this card.")
    } else if let GrantScope::Standing { limits } = &grant.scope {
        match proposal.kind {
            ProposalKind::Publication(_) => {
                ensure_no_decision_is_undone(journal, context)?;
                if context.checks.iter().any(|check| check.waiver.is_some()) {
                    return refused("You waived a check, so this version needs your click.");
                }
                ensure_no_review_is_bypassed(journal, context)?;
                ensure_covers_target(limits, context)?;
                ensure_names_are_the_owners(grant, context)?;
                ensure_within_limits(limits, &context.version)?;
            }
            ProposalKind::Reply(_) => {
                ensure_covers_replies(limits, &context.change_set)?;
                ensure_no_decision_is_undone(journal, context)?;
            }
            ProposalKind::Import(_) | ProposalKind::Delivery(_) => {
                return refused("The grant is not for this card.");
            }
        }
        let today = |other: &&Proposal| {
            other.id != proposal.id && other.approved().is_some_and(|approval| approval.at.elapsed() < DAY)
        };
        if journal.approved_under(grant.id)?.iter().filter(today).count() >= limits.per_day as usize {
            return refused(&format!("The grant has published its {} for the day.", limits.per_day));
        }
        Ok(())
    } else {
        Ok(())
    }
}

/// Returns whether the approval that pushed a version posts its reply too. If not, the reply gets a card of
/// its own.
pub fn reply_is_approved(journal: &Journal, proposal: &Proposal, change_set: &ChangeSet) -> Result<bool> {
    let Some(id) = proposal.approved().and_then(|approved| approved.grant) else { return Ok(true) };
    Ok(match journal.get::<Grant>(&id)?.scope {
        GrantScope::Standing { limits } => ensure_covers_replies(&limits, change_set).is_ok(),
        GrantScope::Card { .. } => true,
    })
}

fn ensure_covers_target(limits: &GrantLimits, context: &ProposalContext) -> Result<()> {
    let target = &context.change_set.target;
    let is_covered = if limits.targets.is_empty() {
        *target == context.repository.target
    } else {
        limits.targets.contains(target)
    };
    if is_covered {
        Ok(())
    } else {
        refused(&format!("It goes into {target}, which the grant does not name."))
    }
}

/// Refuses a commit or a branch whose name the agent could have chosen, through the clone's configuration or the
/// template.
fn ensure_names_are_the_owners(
    grant: &Grant,
    ProposalContext { repository, change_set, version, .. }: &ProposalContext,
) -> Result<()> {
    let usual = repository.commit_style();
    let own = repository.commit_style_on(version.local_branch());
    if own.committer != usual.committer || (usual.signed && !own.signed) {
        refused("The checkout's branch gives the commit another identity, or no signature.")
    } else if repository.git_config.changed_at > Some(grant.created_at) {
        refused(
            "The clone's git identity or signing has changed since the grant was made. Make the grant again.",
        )
    } else if change_set.branch_tip.is_none() && repository.branch_template.leaves_name_to_agent() {
        refused("The branch template lets the agent choose how the name starts.")
    } else {
        Ok(())
    }
}

fn ensure_covers_replies(limits: &GrantLimits, change_set: &ChangeSet) -> Result<()> {
    if change_set.is_foreign() {
        // A reader's words follow from a stranger's pull request, which may have told it what to say.
        refused("No grant posts a reader's reply.")
    } else if !limits.replies {
        refused("The grant does not cover replies.")
    } else {
        Ok(())
    }
}

/// Refuses a card that would get round something which the owner has decided, or is still to decide.
fn ensure_no_decision_is_undone(journal: &Journal, context: &ProposalContext) -> Result<()> {
    let change_set = &context.change_set;
    if journal.was_turned_down(change_set.id)? {
        return refused("The owner turned down an earlier version.");
    }
    // Leaving out the file that held a card back must not push the rest unread.
    let is_open = |feedback: &Feedback| {
        Some(feedback.version) > change_set.published_version
            || (Some(feedback.version) == change_set.published_version
                && feedback.subject == Subject::ChangesRequested)
    };
    if journal.feedback_of(change_set.id)?.iter().any(is_open) {
        return refused("The owner has begun to review it.");
    }
    Ok(())
}

/// Refuses a publication of work that the owner has turned down elsewhere, or has never been shown.
fn ensure_no_review_is_bypassed(
    journal: &Journal,
    ProposalContext { change_set, version, .. }: &ProposalContext,
) -> Result<()> {
    if holds_undelivered_task_work(journal, change_set)? {
        return refused("It holds work of a task that the owner has not approved.");
    }
    // Neither a new change set nor another clone may carry the same work past the owner.
    let destination = journal.get::<Repository>(&change_set.repository_id)?.destination.pin();
    let mut clones = journal.all::<Repository>()?;
    clones.retain(|clone| clone.destination.pin() == destination);
    let clones: Vec<_> = clones.iter().map(|clone| clone.id).collect();
    let turned_down = journal.turned_down_files(&clones, &version.files)?;
    if !turned_down.is_empty() {
        let files = text::listed(&turned_down);
        return refused(&format!("It changes {files}, which the owner turned down on an earlier card."));
    }
    Ok(())
}

/// Returns whether a task's change set has an unpublished version that never had a card of its own, as after
/// a cancellation.
fn holds_undelivered_task_work(journal: &Journal, change_set: &ChangeSet) -> Result<bool> {
    let cards = journal.publications_of(change_set.id)?;
    if change_set.task_id().is_none() && cards.iter().all(|card| card.part_of().is_none()) {
        return Ok(false);
    }
    let had_own_card = |number| cards.iter().any(|card| card.version == number && card.part_of().is_none());
    let first_unpublished = change_set.published_version.unwrap_or(0) + 1;
    Ok(!(first_unpublished..=change_set.version).all(had_own_card))
}

fn ensure_within_limits(limits: &GrantLimits, version: &Version) -> Result<()> {
    let files = version.summary.files;
    let lines = version.summary.additions + version.summary.deletions;
    if files > limits.files {
        return refused(&format!("It changes {files} files, and the grant allows {}.", limits.files));
    }
    if lines > limits.lines {
        return refused(&format!("It changes {lines} lines, and the grant allows {}.", limits.lines));
    }
    if !limits.paths.is_empty() {
        let allowed = Patterns::new(&limits.paths)?;
        let paths = version.files.iter().flat_map(|file| file.paths());
        let outside: Vec<_> = paths.filter(|path| allowed.matching(path).is_none()).collect();
        if !outside.is_empty() {
            return refused(&format!("It changes {}, outside the grant's paths.", text::listed(&outside)));
        }
    }
    Ok(())
}

fn refused(reason: &str) -> Result<()> {
    Err(Code::GrantRefused.because(reason))
}
