//! The sentence that says what the click does.

use countersign_model::{proposal::ProposalKind, proposal_context::ProposalContext, repository::PublishTo};

/// Describes in one sentence what approving the card does.
pub fn describe(context: &ProposalContext) -> String {
    let ProposalContext { proposal, change_set, repository, .. } = context;
    let branch = change_set.branch_name();
    let pull_number = change_set.pull_request.as_ref().map(|pull| pull.number);
    match &proposal.kind {
        ProposalKind::Publication(publication) => match (repository.destination.publish_to(), pull_number) {
            (_, Some(number)) if publication.reply.is_some() => {
                format!("Pushes 1 commit to {branch} and replies on #{number}.")
            }
            (PublishTo::Clone, _) => format!("Writes 1 commit to {branch} in your clone."),
            (PublishTo::Remote, Some(number)) if context.must_point_pull_request() => {
                format!("Pushes 1 commit to {branch} and points #{number} at {}.", context.pull_target())
            }
            (PublishTo::Remote, Some(number)) => {
                format!("Pushes 1 commit to {branch} and updates #{number}.")
            }
            (PublishTo::Remote, None) if publication.pull_request_text.is_some() => {
                let kind = if publication.pull_request_options.draft {
                    "draft pull request"
                } else {
                    "pull request, ready for review"
                };
                format!("Pushes 1 commit to {branch} and opens a {kind}.")
            }
            (PublishTo::Remote, None) => format!("Pushes 1 commit to {branch}."),
        },
        ProposalKind::Import(_) => "Adds these files to the change set. Nothing is pushed.".to_owned(),
        ProposalKind::Reply(_) => {
            format!("Posts this reply on #{}, as you.", pull_number.unwrap_or_default())
        }
        ProposalKind::Delivery(delivery) => {
            let mut parts = context.parts.iter().filter_map(|part| part.proposal.publication());
            let draft = if parts.all(|part| part.pull_request_options.draft) { "draft " } else { "" };
            match delivery.parts.len() {
                1 => format!(
                    "Rechecks the repository, then pushes 1 branch and opens its {draft}pull request. It merges nothing."
                ),
                branches => format!(
                    "Rechecks every repository, then pushes {branches} branches and opens {draft}pull requests, which comments link. It is not atomic, and merges nothing."
                ),
            }
        }
    }
}
