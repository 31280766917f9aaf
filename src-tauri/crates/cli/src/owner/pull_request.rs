//! `owner describe` and `owner pull-requests`.

use countersign_engine::card::Card;
use countersign_journal::Home;
use countersign_model::{
    Result,
    pull_request::{PullRequestOptions, PullRequestText},
};
use countersign_owner as owner;
use serde_json::json;

use super::arguments::PullRequestArgs;
use crate::{discussion::option_rows, output::Output};

impl PullRequestArgs {
    /// Returns the options with what was given in place of theirs.
    fn applied_to(self, current: &PullRequestOptions) -> Result<PullRequestOptions> {
        let PullRequestOptions { reviewers, labels, draft } = current.clone();
        PullRequestOptions {
            reviewers: self.reviewers.unwrap_or(reviewers),
            labels: self.labels.unwrap_or(labels),
            draft: self.draft.unwrap_or(draft),
        }
        .normalized()
    }
}

/// Edits the pull request that a card will open. Whatever is not given stays as it is.
pub fn describe(
    home: &Home,
    mut card: Card,
    (title, body): (Option<String>, Option<String>),
    changes: PullRequestArgs,
) -> Result<Card> {
    let id = card.proposal_id;
    let options = changes.applied_to(&card.pull_request_options.clone().unwrap_or_default())?;
    if title.is_some() || body.is_some() {
        let current = card.pull_request_text.unwrap_or_default();
        let text =
            PullRequestText { title: title.unwrap_or(current.title), body: body.unwrap_or(current.body) };
        card = owner::describe(home, id, &text)?;
    }
    if card.pull_request_options.as_ref() == Some(&options) {
        Ok(card)
    } else {
        owner::set_pull_request_options(home, id, &options)
    }
}

/// Applies any changes to a repository's defaults, and shows the result.
pub fn defaults(home: &Home, repository: &str, changes: PullRequestArgs) -> Result<Output> {
    let repository = owner::find_repository(home, repository)?;
    let options = changes.applied_to(&repository.pull_requests)?;
    if options != repository.pull_requests {
        owner::set_pull_request_defaults(home, repository.id, &options)?;
    }
    let mut json = json!(options);
    json["repository_id"] = json!(repository.id);
    Ok(Output { json, text: option_rows(&options).join("\n") })
}
