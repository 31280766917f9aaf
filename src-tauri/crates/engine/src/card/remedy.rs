//! The actions that the owner can take on a card that approval alone cannot move forward.

use std::collections::HashSet;

use countersign_model::{
    Code,
    finding::Rule,
    proposal::{ProposalKind, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    repository::PublishTo,
    version::Version,
};
use serde::Serialize;
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Remedy {
    ReplaceToken,
    FollowRename,
    TakeInTheirCommits,
    UpdateToTarget,
    /// Make the commit again, signed and named as the repository's settings say.
    Restyle,
    /// Make a version on top of what has become of the change set below.
    FollowParent,
    /// Take the work of the change sets below out.
    Unstack,
    /// Leave out the edits that were there before the agent began.
    LeaveOutEarlierEdits,
    /// Make the agent's note on this version the change's message.
    AdoptNote,
    /// Send a conflict back to the agent.
    SendConflictBack,
    OpenAsReady,
    KeepBranchOnly,
}

/// Returns the remedies that apply to the proposal now.
pub fn remedies(context: &ProposalContext) -> Vec<Remedy> {
    use ProposalState::{Pending, Published, Pushed, Uncertain};

    let ProposalContext { proposal, change_set, observation, repository, version, .. } = context;
    let state = proposal.state();
    let publication = match &proposal.kind {
        ProposalKind::Publication(publication) => publication,
        ProposalKind::Import(_) | ProposalKind::Reply(_) | ProposalKind::Delivery(_) => return Vec::new(),
    };
    let remote = publication.to == PublishTo::Remote;
    let newest = change_set.is_open() && change_set.version == proposal.version;
    let unfinished = remote && matches!(state, Pending | Uncertain | Pushed);
    let failed_with = |code| {
        [&observation.obstacle, &proposal.last_refusal].into_iter().flatten().any(|error| error.code == code)
    };
    let base_tip = match &context.parent {
        Some(parent) => parent.change_set.branch_tip.filter(|_| !context.must_follow_parent()),
        None => observation.tip_of(repository, &change_set.target),
    };
    let revisable = newest && matches!(state, Pending | Pushed | Published);
    let amendable = newest && state == Pending;
    let has_finding = |rule| version.findings.iter().any(|finding| finding.rule == rule);
    let is_stacked = match &context.parent {
        Some(parent) => parent.change_set.merged_as().is_none(),
        None => has_finding(Rule::FormerParent),
    };
    let conflict = proposal.last_refusal.as_ref().filter(|why| why.code == Code::Conflict);
    let behind = match state {
        Pending => publication.target.contains_base && publication.target.tip != version.fork_point(),
        Published => remote && base_tip.is_some_and(|tip| tip != version.fork_point()),
        _ => false,
    };
    let offers = [
        (
            Remedy::ReplaceToken,
            unfinished
                && (failed_with(Code::AuthFailed) || failed_with(Code::KeychainUnavailable))
                && repository.destination.account().is_some(),
        ),
        (Remedy::FollowRename, unfinished && observation.renamed),
        (Remedy::TakeInTheirCommits, newest && !recheck::lease_holds(context)),
        (Remedy::UpdateToTarget, newest && behind),
        (Remedy::Restyle, newest && state == Pending && recheck::ensure_commit_style(context).is_err()),
        (Remedy::FollowParent, revisable && context.must_follow_parent()),
        (Remedy::Unstack, revisable && is_stacked),
        (
            Remedy::LeaveOutEarlierEdits,
            amendable && has_finding(Rule::EarlierEdit) && !is_all_earlier(version),
        ),
        (Remedy::AdoptNote, amendable && version.amendments.note.is_some()),
        (
            Remedy::SendConflictBack,
            revisable && conflict.is_some_and(|why| proposal.note.as_ref() != Some(&why.message)),
        ),
        (Remedy::OpenAsReady, state == Pushed && failed_with(Code::DraftRefused)),
        (Remedy::KeepBranchOnly, state == Pushed && proposal.last_refusal.is_some()),
    ];
    offers.into_iter().filter_map(|(remedy, offered)| offered.then_some(remedy)).collect()
}

/// Whether leaving out the edits from before the agent began would leave nothing.
fn is_all_earlier(version: &Version) -> bool {
    let earlier: HashSet<_> =
        version.origin.iter().flat_map(|origin| &origin.checkout.earlier_edits).collect();
    version.files.iter().all(|file| earlier.contains(&file.path))
}
