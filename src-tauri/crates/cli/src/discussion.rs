//! A card's pull request, runs and reply, as a terminal shows them.

use countersign_engine::card::{Card, Discussion};
use countersign_model::{
    Error,
    pull_request::{CiState, Post},
    run::Run,
};

use crate::layout::{quote, row};

pub fn sections(card: &Card) -> [Vec<String>; 3] {
    let reply = card
        .reply
        .iter()
        .flat_map(|words| [vec!["The reply on the pull request".to_owned()], quote(words)].concat());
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
        let open = ci.results.iter().filter(|result| result.state < CiState::Passed);
        lines.extend(open.map(|result| row(&format!("  {}", result.state), &result.name)));
        lines.extend(ci.fetch_error.iter().map(trouble));
    }
    lines.extend(posts.iter().flat_map(post));
    lines.extend(
        fetch_error
            .iter()
            .map(|why| row("Comments", format!("cannot be read. {} {}", why.message, why.hint))),
    );
    lines
}

fn post(post: &Post) -> Vec<String> {
    let line = post.line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = post.path.as_ref().map_or("the pull request".to_owned(), |path| format!("{path}{line}"));
    let head = row(
        if post.ours { "Reply" } else { "From others" },
        format!("{} {} {place}", post.author, post.kind.describe()),
    );
    let idle = post.passed_over.iter().map(|why| row("", format!("It started nothing. {why}")));
    [head].into_iter().chain(quote(&post.text)).chain(idle).collect()
}

pub fn run(run: &Run) -> Vec<String> {
    let head = row("Run", format!("{} as {} {} ({})", run.agent, run.role, run.state().describe(), run.id));
    [head]
        .into_iter()
        .chain(run.failure.iter().map(trouble))
        .chain(run.answer.iter().flat_map(|it| quote(it)))
        .collect()
}

fn trouble(why: &Error) -> String {
    row("", format!("{} ({}) {}", why.message, why.code, why.hint))
}
