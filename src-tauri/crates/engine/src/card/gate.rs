//! The card's four gates: what the recheck would say, going by the last observation.

use countersign_model::{
    Code, Time,
    check::{Check, CheckState},
    finding::Level,
    proposal::{ProposalKind, ProposalState, Publication, TargetFacts},
    proposal_context::ProposalContext,
    recheck,
    repository::{Destination, PublishTo},
    text,
};
use serde::Serialize;
use specta::Type;

#[derive(Clone, Debug, Serialize, Type)]
pub struct Gate {
    pub name: GateName,
    pub state: GateState,
    pub text: String,
    /// When the remote was last asked, for a gate that depends on it.
    pub observed_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum GateName {
    Permission,
    Target,
    Checks,
    Policy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GateState {
    Passed,
    /// The click can go through, once the owner has taken note.
    Attention,
    Failed,
    /// It has no answer yet.
    Waiting,
    /// There is nothing to test.
    Idle,
}

/// Evaluates the gates of a proposal.
pub fn gates(context: &ProposalContext) -> Vec<Gate> {
    let gate = |name, (state, text), observed_at| Gate { name, state, text, observed_at };
    match &context.proposal.kind {
        ProposalKind::Publication(publication) => {
            let if_remote = |at| (publication.to == PublishTo::Remote).then_some(at);
            vec![
                gate(
                    GateName::Permission,
                    permission(context, publication),
                    if_remote(context.observation.at),
                ),
                gate(
                    GateName::Target,
                    target(context, &publication.target),
                    if_remote(context.observation.target_at),
                ),
                gate(GateName::Checks, checks_and_hooks(context), None),
                gate(GateName::Policy, policy(context), None),
            ]
        }
        ProposalKind::Import(_) => vec![
            gate(GateName::Permission, local_permission(context), None),
            gate(GateName::Target, (GateState::Idle, "Rechecked when it is published".into()), None),
            gate(GateName::Checks, (GateState::Idle, "Run when it is published".into()), None),
            gate(GateName::Policy, policy(context), None),
        ],
        // No code goes out.
        ProposalKind::Reply(_) => Vec::new(),
        ProposalKind::Delivery(_) => worst_gates(&context.parts),
    }
}

/// Returns each gate from the part in which its state is worst.
fn worst_gates(parts: &[ProposalContext]) -> Vec<Gate> {
    let order =
        [GateState::Failed, GateState::Waiting, GateState::Attention, GateState::Passed, GateState::Idle];
    let rank = |gate: &Gate| order.iter().position(|state| *state == gate.state);
    let named = |part: &ProposalContext| {
        let name = |gate: Gate| Gate { text: format!("{}: {}", part.repository.name, gate.text), ..gate };
        gates(part).into_iter().map(name).collect::<Vec<_>>()
    };
    let worse = |one: Vec<Gate>, other| {
        one.into_iter().zip(other).map(|(a, b)| std::cmp::min_by_key(a, b, rank)).collect()
    };
    parts.iter().map(named).reduce(worse).unwrap_or_default()
}

fn permission(context: &ProposalContext, publication: &Publication) -> (GateState, String) {
    if let Some(refusal) = &publication.branch_refusal {
        return (GateState::Failed, refusal.message.clone());
    } else if publication.to == PublishTo::Clone {
        return local_permission(context);
    }
    let obstacle =
        recheck::ensure_agent_allowed(context).err().or_else(|| context.observation.obstacle.clone());
    let broken = publication.broken_rules.as_ref().map_or(0, Vec::len);
    match (obstacle, &context.repository.destination) {
        // Only background work is held back.
        (Some(obstacle), _) if obstacle.code == Code::Busy => (GateState::Attention, obstacle.message),
        (Some(obstacle), _) => (GateState::Failed, obstacle.message),
        // The owner may be allowed to bypass a rule, so this does not fail.
        _ if broken > 0 => {
            (GateState::Attention, format!("The push would break {}", text::count(broken, "rule")))
        }
        (None, Destination::Provider { repository, .. }) => {
            (GateState::Passed, format!("You can push to {}", repository.path))
        }
        (None, destination @ Destination::Git { .. }) => {
            (GateState::Passed, format!("{} is reachable", destination.label()))
        }
        (None, Destination::Local { .. }) => local_permission(context),
    }
}

/// Evaluates the permission gate of an effect that stays on this machine.
fn local_permission(context: &ProposalContext) -> (GateState, String) {
    match recheck::ensure_agent_allowed(context) {
        Ok(()) => (GateState::Passed, "Nothing leaves this machine".into()),
        Err(obstacle) => (GateState::Failed, obstacle.message),
    }
}

fn target(context: &ProposalContext, facts: &TargetFacts) -> (GateState, String) {
    let name = context.base_name();
    let is_waiting = context.proposal.is_pending();
    if is_waiting && context.observation.is_gone(&context.change_set.target) {
        (GateState::Failed, recheck::target_gone(&context.repository, &context.change_set.target).message)
    } else if let (true, Err(refusal)) = (is_waiting, recheck::ensure_parent_stands(context)) {
        (GateState::Failed, refusal.message)
    } else if is_waiting && recheck::ensure_parent_pushed(context).is_err() {
        (GateState::Attention, format!("Goes out after {name}"))
    } else if let Err(refusal) = recheck::ensure_target_unchanged(context, facts) {
        (GateState::Failed, refusal.message)
    } else if !recheck::lease_holds(context) {
        (GateState::Failed, "Somebody else has pushed to the branch".into())
    } else if !facts.conflicts.is_empty() {
        (GateState::Attention, format!("Conflicts with {name} in {}", text::listed(&facts.conflicts)))
    } else if !facts.touched_since_base.is_empty() {
        (GateState::Attention, format!("{name} also changed {}", text::listed(&facts.touched_since_base)))
    } else if facts.tip == context.version.fork_point() {
        (GateState::Passed, format!("Up to date with {name}"))
    } else {
        (GateState::Passed, format!("{name} moved in other files only"))
    }
}

fn checks_and_hooks(context: &ProposalContext) -> (GateState, String) {
    let (state, summary) = checks(&context.checks);
    let hooks: Vec<_> = context.hooks_not_run().iter().map(ToString::to_string).collect();
    let note = format!(
        "Your {} {} did not run",
        text::listed(&hooks),
        if hooks.len() == 1 { "hook" } else { "hooks" }
    );
    match state {
        _ if hooks.is_empty() => (state, summary),
        GateState::Idle => (state, note),
        _ => (state, format!("{summary}. {note}")),
    }
}

fn checks(checks: &[Check]) -> (GateState, String) {
    let those =
        |is_wanted: fn(&Check) -> bool| -> Vec<_> { checks.iter().filter(|it| is_wanted(it)).collect() };
    let ended = those(|check| check.holds_the_click() && !check.state.is_under_way());
    let under_way = those(|check| check.holds_the_click() && check.state.is_under_way());
    let waived = those(|check| check.waiver.is_some());
    let optional = those(|check| !check.required && check.state != CheckState::Passed);
    let verb = |checks: &[&Check]| if checks.len() == 1 { "is" } else { "are" };
    if !ended.is_empty() {
        (GateState::Failed, states(&ended))
    } else if let Some(next) = under_way.into_iter().min_by_key(|check| check.state == CheckState::Queued) {
        (GateState::Waiting, states(&[next]))
    } else if !waived.is_empty() {
        (GateState::Attention, format!("{}, and {} waived", states(&waived), verb(&waived)))
    } else if !optional.is_empty() {
        (GateState::Attention, format!("{}, and {} not required", states(&optional), verb(&optional)))
    } else if checks.is_empty() {
        (GateState::Idle, "None configured".into())
    } else {
        (GateState::Passed, format!("{} passed", names(&those(|_| true))))
    }
}

fn names(checks: &[&Check]) -> String {
    text::listed(&checks.iter().map(|check| &check.name).collect::<Vec<_>>())
}

/// Says how each check stands, as in "lint, test failed".
fn states(checks: &[&Check]) -> String {
    if checks.iter().all(|check| check.state == CheckState::Failed) {
        return format!("{} failed", names(checks));
    }
    let each: Vec<_> =
        checks.iter().map(|check| format!("{} {}", check.name, check.state.describe())).collect();
    text::listed(&each)
}

fn policy(context: &ProposalContext) -> (GateState, String) {
    let count = |level| context.findings.iter().filter(|finding| finding.level == level).count();
    let blocking = count(Level::Block);
    let confirming = count(Level::Confirm);
    match recheck::ensure_findings_cleared(&context.findings, context.proposal.confirmed()) {
        Err(_) if blocking > 0 => {
            (GateState::Failed, format!("Blocked by {}", text::count(blocking, "finding")))
        }
        Err(_) => (GateState::Attention, format!("{} to confirm", text::count(confirming, "finding"))),
        Ok(())
            if let Err(error) = recheck::ensure_commit_style(context)
                && context.proposal.state() == ProposalState::Pending =>
        {
            (GateState::Failed, error.message)
        }
        Ok(()) if confirming > 0 => {
            (GateState::Passed, format!("{}, confirmed by you", text::count(confirming, "finding")))
        }
        Ok(()) => (GateState::Passed, "Nothing to confirm".into()),
    }
}
