//! Decides which events are announced, and their wording. This module does no I/O.

use countersign_engine::{
    inbox::{InboxEntry, Readiness},
    place::Place,
};
use countersign_model::{
    check::CheckChange,
    event::{Actor, Event, EventKind},
    proposal::{Effect, ProposalState},
    pull_request::{CiChange, CiState},
    run::RunChange,
    settings::{SafetySetting, SettingChange},
    task::TaskChange,
    text,
};

/// The most items listed in a summary. A notification shows about this many lines.
const MAX_LISTED: usize = 3;

/// The current state of the card that an event is about.
pub struct NewsCard {
    pub entry: InboxEntry,
    /// The events of its proposal, oldest first.
    pub history: Vec<Event>,
    /// The name of the grant that it was approved under.
    pub grant: Option<String>,
}

/// The category by which notifications are grouped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Published,
    PullRequest,
    Link,
    Waiting,
    Problem,
}

/// The content of one notification.
#[derive(Clone, Debug, PartialEq)]
pub struct News {
    pub topic: Topic,
    pub title: String,
    /// The lines of its body.
    pub lines: Vec<String>,
    /// The page that a click opens.
    pub place: Option<Place>,
}

/// Whether and when an event is announced.
#[derive(Debug, PartialEq)]
pub enum Timing {
    Now(News),
    /// Check again later. A grant is about to publish the card, and the owner must be notified if it does
    /// not.
    Later,
    Never,
}

/// Decides whether to announce an event. Events that are out of date are dropped. So is the result of the
/// owner's own click while they are `watching` the window, which shows it.
pub fn classify(event: &Event, subject: Option<&NewsCard>, watching: bool) -> Timing {
    // A task's runs are skipped, because the task has its own event for when it needs the owner.
    let has_failed = |run: RunChange| run.task_id.is_none() && run.state.is_failure();
    let run_failed = event.kind == EventKind::RunEnded && event.data().is_some_and(has_failed);
    let Some(NewsCard { entry, history, grant }) = subject else {
        let place = match event.data() {
            Some(TaskChange { task_id }) => Some(Place::Task { id: task_id }),
            None if run_failed => Some(Place::Agents),
            None => (event.kind == EventKind::LinkRequested).then_some(Place::Start),
        };
        let announce = |topic, title: &str| {
            Timing::Now(News { topic, title: title.into(), lines: vec![event.summary.clone()], place })
        };
        return match event.kind {
            EventKind::LinkRequested => announce(Topic::Link, "Link this repository?"),
            EventKind::SettingChanged
                if event.actor != Actor::Owner
                    && event.data()
                        == Some(SettingChange { setting: SafetySetting::TerminalApprovals, value: true }) =>
            {
                announce(Topic::Problem, "Terminal approvals are on")
            }
            EventKind::TaskPaused => announce(Topic::Problem, "A task is paused"),
            EventKind::Posted => announce(Topic::PullRequest, "A comment asks for the agent"),
            _ if run_failed => announce(Topic::Problem, "An agent's run failed"),
            _ => Timing::Never,
        };
    };
    let InboxEntry { agent, repository, readiness, .. } = entry;
    let announce = |topic, title, detail: Option<String>| {
        let lines = [entry.title.clone()].into_iter().chain(detail).collect();
        Timing::Now(News { topic, title, lines, place: Some(Place::Card { id: entry.proposal_id }) })
    };
    let by_owner = event.actor == Actor::Owner;
    let announce_problem = |title| {
        let already_known = if by_owner { watching } else { is_repeated(event, history) };
        if already_known {
            Timing::Never
        } else {
            announce(Topic::Problem, title, Some(event.summary.clone()))
        }
    };
    match (event.kind, entry.state) {
        (EventKind::Proposed, ProposalState::Pending)
            if matches!(event.actor, Actor::Agent(_)) || entry.effect == Effect::Reply =>
        {
            let what = match entry.effect {
                Effect::Import => "files for",
                Effect::Reply => "a reply in",
                Effect::ProviderPublication | Effect::NativePublication | Effect::Delivery => "a change to",
            };
            match readiness {
                Some(Readiness::Granted) => Timing::Later,
                _ => announce(Topic::Waiting, format!("{agent} proposes {what} {repository}"), None),
            }
        }
        (EventKind::Proposed, ProposalState::Pending) if entry.effect == Effect::Delivery => {
            announce(Topic::Waiting, format!("A task in {repository} is ready for your review"), None)
        }
        (EventKind::PartlyDelivered, ProposalState::Pushed) => {
            announce_problem(format!("Only part of a task in {repository} was pushed"))
        }
        (EventKind::CheckEnded, _)
            if *readiness == Some(Readiness::CheckFailed) && is_required_failure(event) =>
        {
            announce_problem(format!("A required check failed in {repository}"))
        }
        (EventKind::Refused, _) if *readiness == Some(Readiness::Unstyled) => {
            announce_problem(format!("A commit for {repository} could not be made"))
        }
        (EventKind::Refused, ProposalState::Pending) => {
            announce_problem(format!("Nothing was published to {repository}"))
        }
        (EventKind::Uncertain, ProposalState::Uncertain | ProposalState::Publishing) => {
            let what = if entry.effect == Effect::Reply { "reply in" } else { "push to" };
            announce_problem(format!("A {what} {repository} got no answer"))
        }
        (EventKind::PullRequestOwed, ProposalState::Pushed) => {
            announce_problem(format!("Pushed to {repository}, but no pull request was opened"))
        }
        (EventKind::Posted, _) => {
            announce(Topic::PullRequest, format!("{repository}: {}", event.summary), None)
        }
        (EventKind::Conflicted, ProposalState::Published) => announce(
            Topic::Problem,
            format!("A pull request in {repository} has a conflict"),
            Some(event.summary.clone()),
        ),
        (EventKind::CiChanged, _) => match event.data().map(|ci: CiChange| ci.state) {
            Some(CiState::Failed) => {
                announce(Topic::Problem, format!("{repository}: {}", event.summary), None)
            }
            Some(CiState::Passed) => {
                announce(Topic::PullRequest, format!("{repository}: {}", event.summary), None)
            }
            _ => Timing::Never,
        },
        _ if run_failed => announce(
            Topic::Problem,
            format!("An agent's run failed in {repository}"),
            Some(event.summary.clone()),
        ),
        (EventKind::Replied, _) if let Some(name) = grant => announce(
            Topic::Published,
            format!("Replied in {repository} under the grant {}", text::quoted(name)),
            None,
        ),
        (EventKind::Published, _) if !by_owner || grant.is_some() => {
            let under = grant.as_ref().map(|name| format!(" under the grant {}", text::quoted(name)));
            let pull = entry.pull_request.as_ref().map(|pull| format!("Pull request #{}", pull.number));
            announce(
                Topic::Published,
                format!("Published to {repository}{}", under.unwrap_or_default()),
                pull,
            )
        }
        _ => Timing::Never,
    }
}

fn is_required_failure(event: &Event) -> bool {
    event.data().is_some_and(|check: CheckChange| check.required && check.state.is_failure())
}

/// Returns whether the same failure has occurred since the owner last acted. Background work retries, and its
/// failure should be announced only once.
fn is_repeated(event: &Event, history: &[Event]) -> bool {
    let same = |other: &Event| {
        other.kind == event.kind
            && match event.kind {
                EventKind::Uncertain | EventKind::PullRequestOwed => true,
                EventKind::CheckEnded => is_required_failure(other),
                _ => other.summary == event.summary,
            }
    };
    let mut earlier = history.iter().rev().filter(|other| other.seq < event.seq);
    earlier.find(|other| same(other) || other.actor == Actor::Owner).is_some_and(same)
}

/// Merges news, given oldest first, into one notification per topic. Only the latest news of each card is
/// kept.
pub fn bundle(all: &[News]) -> Vec<News> {
    let is_superseded = |index: usize, news: &News| {
        matches!(news.place, Some(Place::Card { .. }))
            && all[index + 1..].iter().any(|later| later.place == news.place)
    };
    let current: Vec<_> = all
        .iter()
        .enumerate()
        .filter(|(index, news)| !is_superseded(*index, news))
        .map(|(_, news)| news)
        .collect();
    let of_topic = |topic| {
        let items: Vec<_> = current.iter().copied().filter(|news| news.topic == topic).collect();
        match items[..] {
            [] => None,
            [only] => Some(only.clone()),
            _ => Some(summarize(topic, &items)),
        }
    };
    [Topic::Published, Topic::PullRequest, Topic::Link, Topic::Waiting, Topic::Problem]
        .into_iter()
        .filter_map(of_topic)
        .collect()
}

/// Summarizes several items of one topic in a single notification.
fn summarize(topic: Topic, items: &[&News]) -> News {
    let count = items.len();
    let title = match topic {
        Topic::Published => format!("{count} changes were published"),
        Topic::PullRequest => format!("News on {count} pull requests"),
        Topic::Link => format!("Link these {count} repositories?"),
        Topic::Waiting => format!("{count} new cards wait for you"),
        Topic::Problem => format!("{count} problems need your attention"),
    };
    let line = |news: &&News| match topic {
        Topic::Link | Topic::Waiting => news.lines.join(" "),
        Topic::Published | Topic::PullRequest | Topic::Problem => {
            format!("{}: {}", news.title, news.lines.join(". "))
        }
    };
    let rest = (count > MAX_LISTED).then(|| format!("and {} more", count - MAX_LISTED));
    let lines = items.iter().take(MAX_LISTED).map(line).chain(rest).collect();
    News { topic, title, lines, place: items.iter().find_map(|news| news.place) }
}

#[cfg(test)]
mod tests;
