//! Renders a card's pull request, runs and reply as terminal text.

use countersign_engine::card::{Card, Discussion};
use countersign_model::{
    Error,
    pull_request::{CiState, Post, PullRequestOptions},
    run::Run,
};

use crate::layout::{quote, row};

/// Returns the pull request, runs and reply sections, in that order.
pub fn sections(card: &Card) -> [Vec<String>; 3] {
    let reply = card
        .reply
        .iter()
        .flat_map(|text| [vec!["The reply on the pull request".to_owned()], quote(text)].concat());
    [
        card.content.discussion.iter().flat_map(discussion).collect(),
        card.content.runs.iter().rev().flat_map(run).collect(),
        reply.collect(),
    ]
}

fn discussion(Discussion { ci, posts, fetch_error, .. }: &Discussion) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(ci) = ci {
        lines.push(row("CI", format!("{} on {}", ci.state.describe(), ci.commit_oid.short())));
        let not_passed = ci.results.iter().filter(|result| result.state < CiState::Passed);
        for result in not_passed {
            lines.push(row(&format!("  {}", result.state), &result.name));
            lines.extend(result.url.iter().map(|url| row("", url)));
            if let Some(log) = &result.log {
                lines.push(row("From others", "the end of its log"));
                lines.extend(quote(log));
            }
        }
        lines.extend(ci.fetch_error.iter().map(error_row));
    }
    lines.extend(posts.iter().flat_map(post));
    lines.extend(
        fetch_error
            .iter()
            .map(|error| row("Comments", format!("cannot be read. {} {}", error.message, error.hint))),
    );
    lines
}

pub fn post(post: &Post) -> Vec<String> {
    let line = post.line.map(|line| format!(":{line}")).unwrap_or_default();
    let location = post.path.as_ref().map_or("the pull request".to_owned(), |path| format!("{path}{line}"));
    let heading = row(
        if post.ours { "Reply" } else { "From others" },
        format!("{} {} {location} [{}]", post.author, post.kind.describe(), post.id),
    );
    let skipped = post.passed_over.iter().map(|reason| row("", format!("It started nothing. {reason}")));
    [heading].into_iter().chain(quote(&post.text)).chain(skipped).collect()
}

pub fn option_rows(PullRequestOptions { reviewers, labels, draft }: &PullRequestOptions) -> Vec<String> {
    let listed = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    vec![
        row("Opens as", if *draft { "a draft" } else { "ready for review" }),
        row("Reviewers", listed(reviewers)),
        row("Labels", listed(labels)),
    ]
}

/// Renders a run's status, failure and answer.
pub fn run(run: &Run) -> Vec<String> {
    let heading =
        row("Run", format!("{} as {} {} ({})", run.agent, run.role, run.state().describe(), run.id));
    [heading]
        .into_iter()
        .chain(run.failure.iter().map(error_row))
        .chain(run.answer.iter().flat_map(|answer| quote(answer)))
        .collect()
}

fn error_row(error: &Error) -> String {
    row("", format!("{} ({}) {}", error.message, error.code, error.hint))
}
