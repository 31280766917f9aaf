//! The actions that the owner can take on a card that approval alone cannot move forward.

use countersign_model::{
    Code,
    proposal::{ProposalKind, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    repository::PublishTo,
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
    let behind = match state {
        Pending => publication.target.contains_base && publication.target.tip != version.base,
        Published => remote && observation.target_tip != version.base,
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
        (Remedy::OpenAsReady, state == Pushed && failed_with(Code::DraftRefused)),
        (Remedy::KeepBranchOnly, state == Pushed && proposal.last_refusal.is_some()),
    ];
    offers.into_iter().filter_map(|(remedy, offered)| offered.then_some(remedy)).collect()
}
