//! Whether a proposal may be published: pure functions of facts that others gather.
//!
//! The click calls [`verdict`]. The card's gates call its parts, on the last observation.

use crate::{
    Code, Error, GrantId, ObjectId, Result,
    change_set::{ChangeSetState, DedicatedBranch},
    check,
    finding::{Finding, Level},
    grant::{Grant, GrantScope},
    message,
    policy::TargetRule,
    proposal::{Intent, Proposal, ProposalKind, ProposalState, TargetFacts},
    proposal_context::ProposalContext,
    repository::{Access, Repository},
    text,
};

/// What the owner's click carries.
#[derive(Clone, Debug)]
pub struct Approval {
    pub digest: String,
    /// The ids of the findings that were ticked.
    pub confirmed: Vec<String>,
    /// The grant that stands in for the click.
    pub grant: Option<GrantId>,
}

impl Approval {
    /// Returns the approval that a proposal already has, under which a recovery finishes it.
    pub fn again(proposal: &Proposal) -> Self {
        let (digest, grant) =
            proposal.approved().map(|approved| (approved.digest.clone(), approved.grant)).unwrap_or_default();
        Self { digest, confirmed: proposal.confirmed().to_vec(), grant }
    }

    /// Returns the approval that a grant stands for. A standing grant confirms no findings.
    pub fn under(grant: &Grant, context: &ProposalContext) -> Self {
        let (digest, confirmed) = match &grant.scope {
            GrantScope::Standing { .. } => (context.card_digest(), Vec::new()),
            GrantScope::Card { digest, confirmed, .. } => (digest.clone(), confirmed.clone()),
        };
        Self { digest, confirmed, grant: Some(grant.id) }
    }

    /// Returns the intent to journal once this has passed the recheck. `grant` is the record of
    /// [`Self::grant`].
    pub fn intent(&self, context: &ProposalContext, grant: Option<Grant>) -> Intent {
        let on_card = context.findings.iter().map(|finding| finding.id.clone());
        Intent {
            digest: context.card_digest(),
            confirmed: on_card.filter(|id| self.confirmed.contains(id)).collect(),
            grant,
            branch: context.change_set.branch_name().to_owned(),
            lease: context.version.lease,
        }
    }
}

/// The facts gathered just before publishing. A fact that could not be established holds the error instead.
pub struct Facts {
    /// The clone still names the destination, and the owner can push there.
    pub permission: Result<()>,
    /// No earlier pull request of the change set has ended.
    pub pull_request: Result<()>,
    /// The branch is the change set's own, or can be made under its name.
    pub branch: Result<()>,
    pub target: Result<TargetFacts>,
    pub commit: Result<CommitFacts>,
}

/// The composition, as the store has it.
pub struct CommitFacts {
    pub message: String,
    pub parents: Vec<ObjectId>,
    /// The commits that a push would send that neither the target, the parent's branch nor the leased tip holds.
    pub outgoing: Vec<ObjectId>,
}

/// Runs the full recheck. Returns the branch to push, or the first refusal in order of precedence.
pub fn verdict(context: &ProposalContext, approval: &Approval, facts: &Facts) -> Result<DedicatedBranch> {
    ensure_pinned(context)?;
    ensure_shown(context, approval)?;
    ensure_agent_allowed(context)?;
    facts.permission.clone()?;
    ensure_not_ended(context.change_set.state())?;
    facts.pull_request.clone()?;
    ensure_parent_pushed(context)?;
    ensure_target_unchanged(context, facts.target.as_ref().map_err(Clone::clone)?)?;
    ensure_findings_cleared(&context.findings, &approval.confirmed)?;
    ensure_commit_style(context)?;
    check::ensure_passed(&context.checks)?;
    let branch = checked_branch(context, facts.commit.as_ref().map_err(Clone::clone)?)?;
    facts.branch.clone().map(|()| branch)
}

/// Checks that an import may go into its change set. Nothing leaves the machine, so no remote is asked.
pub fn ensure_import_allowed(context: &ProposalContext, approval: &Approval) -> Result<()> {
    ensure_shown(context, approval)?;
    ensure_agent_allowed(context)?;
    context.change_set.ensure_open()?;
    ensure_findings_cleared(&context.findings, &approval.confirmed)
}

/// Checks that a reply may be posted. One that is `uncertain` has had its approval, and its words never
/// change.
pub fn ensure_reply_allowed(context: &ProposalContext, approval: &Approval) -> Result<()> {
    if context.proposal.state() != ProposalState::Uncertain {
        ensure_shown(context, approval)?;
        ensure_not_ended(context.change_set.state())?;
    }
    match &context.proposal.kind {
        ProposalKind::Reply(reply) if reply.by_owner => Ok(()),
        _ => ensure_agent_allowed(context),
    }
}

/// Fails unless the proposal's version and composition are still the change set's newest. A reply is exempt,
/// since it names the commit that it is about.
pub fn ensure_pinned(ProposalContext { proposal, change_set, version, .. }: &ProposalContext) -> Result<()> {
    match proposal.kind {
        ProposalKind::Reply(_) => Ok(()),
        ProposalKind::Publication(_) | ProposalKind::Import(_) | ProposalKind::Delivery(_) => {
            ensure_pin((proposal.version, proposal.composition), (change_set.version, version.composition))
        }
    }
}

pub fn ensure_version(pinned: u32, newest: u32) -> Result<()> {
    if pinned != newest {
        return Err(
            Code::StaleVersion.because(format!("The change set is at version {newest}, not {pinned}."))
        );
    }
    Ok(())
}

/// Fails unless the pinned version number and commit are the newest.
pub fn ensure_pin(pinned: (u32, ObjectId), newest: (u32, ObjectId)) -> Result<()> {
    let (pinned_version, pinned_commit) = pinned;
    let (newest_version, newest_commit) = newest;
    ensure_version(pinned_version, newest_version)?;
    if pinned_commit != newest_commit {
        let actual = newest_commit.short();
        let expected = pinned_commit.short();
        return Err(Code::StaleComposition
            .because(format!("Version {newest_version} is the commit {actual}, not {expected}.")));
    }
    Ok(())
}

/// Fails unless the proposal is still to be pushed, and is what the owner saw.
pub fn ensure_shown(context: &ProposalContext, approval: &Approval) -> Result<()> {
    let state = context.proposal.state();
    if !matches!(state, ProposalState::Pending | ProposalState::Uncertain) {
        return Err(state.not_pending());
    }
    ensure_same_card(context, approval)
}

pub fn ensure_same_card(context: &ProposalContext, approval: &Approval) -> Result<()> {
    if !approval.digest.eq_ignore_ascii_case(&context.card_digest()) {
        return Err(Code::StaleCard.because("The card is not the one that was approved."));
    }
    Ok(())
}

pub fn ensure_agent_allowed(context: &ProposalContext) -> Result<()> {
    // If the owner has set no access, the default applied, and it allowed the agent to propose.
    ensure_access(&context.proposal.agent, context.access.unwrap_or(Access::Propose), Access::Propose)
}

pub fn ensure_access(agent: &str, has: Access, needs: Access) -> Result<()> {
    if has < needs {
        return Err(
            Code::AgentNotAllowed.because(format!("{agent} is not allowed to {needs} in this repository."))
        );
    }
    Ok(())
}

pub fn ensure_not_ended(state: ChangeSetState) -> Result<()> {
    match state {
        ChangeSetState::Open => Ok(()),
        ended => Err(Code::PullRequestClosed.because(format!("This change set's branch has been {ended}."))),
    }
}

pub fn ensure_target_unchanged(context: &ProposalContext, facts: &TargetFacts) -> Result<()> {
    let name = context.base_name();
    let moved = |how: String| Err(Code::TargetMoved.because(format!("{name} {how}.")));
    ensure_base_on_target(context, facts.contains_base)?;
    if facts.tip == facts.shown {
        Ok(())
    } else if !facts.touched_since_shown.is_empty() {
        moved(format!("has changed {} since this card was made", text::listed(&facts.touched_since_shown)))
    } else if !facts.conflicts.is_empty() {
        moved(format!("has moved, and conflicts in {}", text::listed(&facts.conflicts)))
    } else if context.policy.target == TargetRule::Exact {
        moved("has moved since this card was made, and the policy asks for the exact commit".into())
    } else {
        Ok(())
    }
}

pub fn ensure_base_on_target(context: &ProposalContext, contains_base: bool) -> Result<()> {
    if contains_base {
        return Ok(());
    }
    let name = context.base_name();
    let base = context.version.fork_point().short();
    Err(Code::BaseNotOnTarget
        .because(format!("{name} does not contain {base}, which this change is built on.")))
}

/// Fails if the version is stacked on one that is not on its own branch yet, or no longer can be.
pub fn ensure_parent_pushed(context: &ProposalContext) -> Result<()> {
    ensure_parent_stands(context)?;
    match context.parent.as_ref().zip(context.version.stack) {
        Some((parent, stack)) if parent.change_set.published_version < Some(stack.parent.number) => {
            Err(Code::ParentNotPushed
                .because(format!("This builds on {}, which is not pushed yet.", parent.label)))
        }
        _ => Ok(()),
    }
}

/// Fails if the version is stacked on one that has been turned down, replaced or ended.
pub fn ensure_parent_stands(context: &ProposalContext) -> Result<()> {
    let Some((parent, stack)) = context.parent.as_ref().zip(context.version.stack) else { return Ok(()) };
    let refusal =
        |what: &str| Code::ParentNotPushed.because(format!("This builds on {}, which {what}.", parent.label));
    let follows =
        "Countersign makes a version that follows it while the app runs, or on `countersign owner sync`.";
    if !parent.change_set.is_open() {
        Err(refusal(&format!("has been {}", parent.change_set.state())).hint(follows))
    } else if !parent.has_same_destination {
        Err(Code::ParentNotPushed
            .because(format!("This builds on {}, and only one of the two goes to the remote.", parent.label))
            .hint("Unstack this one, or have the agent propose both the same way."))
    } else if parent.live_version < Some(stack.parent.number) {
        Err(refusal("was rejected or withdrawn")
            .hint("Unstack this one, or wait for the agent's next version."))
    } else if parent.change_set.published_version < Some(stack.parent.number) && context.must_follow_parent()
    {
        Err(refusal("has a newer version").hint(follows))
    } else {
        Ok(())
    }
}

/// Returns the refusal for a target that the destination no longer has.
pub fn target_gone(repository: &Repository, target: &str) -> Error {
    Code::BaseNotOnTarget
        .because(format!("{} has no branch {target} any more.", repository.destination.label()))
        .hint("Restore that branch, or choose another target: on the card, or by linking the clone again.")
}

/// Returns the refusal for a name that a new branch cannot have. `why` completes a sentence about it.
pub fn branch_taken(name: &str, why: &str) -> Error {
    Code::BranchTaken.because(format!("The branch {} {why}.", text::one_line(name)))
}

/// Fails if a finding blocks, or needs a confirmation that is not in `confirmed`.
pub fn ensure_findings_cleared(findings: &[Finding], confirmed: &[String]) -> Result<()> {
    let unresolved = |level: Level| -> Vec<String> {
        let is_confirmed = |finding: &Finding| level == Level::Confirm && confirmed.contains(&finding.id);
        findings
            .iter()
            .filter(|finding| finding.level == level && !is_confirmed(finding))
            .map(|finding| format!("{} ({})", finding.place(), finding.rule))
            .collect()
    };
    match (unresolved(Level::Block), unresolved(Level::Confirm)) {
        (blocked, _) if !blocked.is_empty() => {
            Err(Code::PolicyBlocked.because(format!("Policy blocks {}.", text::listed(&blocked))))
        }
        (_, unconfirmed) if !unconfirmed.is_empty() => Err(Code::ConfirmationRequired
            .because(format!("You have not confirmed {}.", text::listed(&unconfirmed)))),
        _ => Ok(()),
    }
}

/// Fails unless the commit was made with the owner's current commit settings.
pub fn ensure_commit_style(
    ProposalContext { proposal, version, repository, .. }: &ProposalContext,
) -> Result<()> {
    let wanted = repository.commit_style_on(version.local_branch());
    let missing = if version.style.meets(&wanted) || proposal.publication().is_none() {
        return Ok(());
    } else if let Some(why) = proposal.last_refusal.as_ref().filter(|why| why.code == Code::SigningFailed)
        && wanted.signed
    {
        return Err(why.clone());
    } else if wanted.signed && !version.style.signed {
        "your signature"
    } else {
        "your present commit settings"
    };
    Err(Code::CommitNotReady.because(format!("This version does not carry {missing} yet.")))
}

/// Whether the branch stands where the version was composed on it, as far as it was last seen.
pub fn lease_holds(ProposalContext { version, change_set, proposal, .. }: &ProposalContext) -> bool {
    proposal.state() != ProposalState::Pending
        || [version.lease, Some(version.composition)].contains(&change_set.branch_tip)
}

/// Returns the branch to push, after validating the commit's trailer, its parent and the outgoing commits.
fn checked_branch(
    ProposalContext { change_set, version, .. }: &ProposalContext,
    commit: &CommitFacts,
) -> Result<DedicatedBranch> {
    let branch = change_set.dedicated_branch()?;
    let violation = if !message::belongs_to(&commit.message, change_set.id) {
        "The commit's trailer does not name this change set."
    } else if commit.parents.first() != Some(&version.lease.unwrap_or(version.fork_point())) {
        "The commit does not stand on the tip that the card names."
    } else if commit.outgoing != [version.composition] {
        "The push would send commits that are not on the card."
    } else {
        return Ok(branch);
    };
    Err(Code::ContractViolation.because(violation))
}
