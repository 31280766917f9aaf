//! Which events are announced, and in which words. Nothing here reads or shows anything.

use countersign_engine::inbox::{InboxEntry, Readiness};
use countersign_model::{
    ProposalId,
    check::CheckChange,
    event::{Actor, Event, EventKind},
    proposal::{Effect, ProposalState},
    pull_request::{CiChange, CiState},
    run::{RunChange, RunState},
    settings::{SafetySetting, SettingChange},
    text,
};

/// A notification shows about this many lines.
const LISTED: usize = 3;

/// The card that an event is about, as it stands now.
pub struct NewsCard {
    pub entry: InboxEntry,
    /// The events of its proposal, oldest first.
    pub history: Vec<Event>,
    /// The name of the grant that it was approved under.
    pub grant: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Published,
    PullRequest,
    Link,
    Waiting,
    Trouble,
}

#[derive(Clone, Debug, PartialEq)]
pub struct News {
    pub topic: Topic,
    pub title: String,
    /// The lines of its body.
    pub lines: Vec<String>,
    /// What a click opens.
    pub card: Option<ProposalId>,
}

#[derive(Debug, PartialEq)]
pub enum Timing {
    Tell(News),
    /// A grant is about to publish the card. If it does not, the owner has to hear of it after all.
    Later,
    Never,
}

/// News that has been overtaken is none. While the owner is `watching` the window, it tells them
/// what came of their own click.
pub fn judge(event: &Event, subject: Option<&NewsCard>, watching: bool) -> Timing {
    // A task says itself when it needs the owner.
    let has_failed = |run: RunChange| {
        run.task_id.is_none() && !matches!(run.state, RunState::Succeeded | RunState::Stopped)
    };
    let run_failed = event.kind == EventKind::RunEnded && event.data().is_some_and(has_failed);
    let Some(NewsCard { entry, history, grant }) = subject else {
        let tell = |topic, title: &str| {
            Timing::Tell(News { topic, title: title.into(), lines: vec![event.summary.clone()], card: None })
        };
        return match event.kind {
            EventKind::LinkRequested => tell(Topic::Link, "Link this repository?"),
            EventKind::SettingChanged
                if event.actor != Actor::Owner
                    && event.data()
                        == Some(SettingChange { setting: SafetySetting::TerminalApprovals, value: true }) =>
            {
                tell(Topic::Trouble, "Terminal approvals are on")
            }
            EventKind::TaskPaused => tell(Topic::Trouble, "A task needs you"),
            EventKind::Posted => tell(Topic::PullRequest, "A comment asks for the agent"),
            _ if run_failed => tell(Topic::Trouble, "A run needs a look"),
            _ => Timing::Never,
        };
    };
    let InboxEntry { agent, repository, readiness, .. } = entry;
    let tell = |topic, title, detail: Option<String>| {
        let lines = [entry.title.clone()].into_iter().chain(detail).collect();
        Timing::Tell(News { topic, title, lines, card: Some(entry.proposal_id) })
    };
    let by_owner = event.actor == Actor::Owner;
    let trouble = |title| {
        let known = if by_owner { watching } else { is_repeated(event, history) };
        if known { Timing::Never } else { tell(Topic::Trouble, title, Some(event.summary.clone())) }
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
                _ => tell(Topic::Waiting, format!("{agent} proposes {what} {repository}"), None),
            }
        }
        (EventKind::Proposed, ProposalState::Pending) if entry.effect == Effect::Delivery => {
            tell(Topic::Waiting, format!("A task in {repository} is ready for delivery"), None)
        }
        (EventKind::PartlyDelivered, ProposalState::Pushed) => {
            trouble(format!("A task in {repository} is delivered in part"))
        }
        (EventKind::CheckEnded, _)
            if *readiness == Some(Readiness::CheckFailed)
                && event
                    .data()
                    .is_some_and(|check: CheckChange| check.required && check.state.is_failure()) =>
        {
            trouble(format!("A required check failed in {repository}"))
        }
        (EventKind::Refused, _) if *readiness == Some(Readiness::Unstyled) => {
            trouble(format!("A commit for {repository} could not be made"))
        }
        (EventKind::Refused, ProposalState::Pending) => {
            trouble(format!("Nothing was published to {repository}"))
        }
        (EventKind::Uncertain, ProposalState::Uncertain | ProposalState::Publishing) => {
            let what = if entry.effect == Effect::Reply { "reply in" } else { "push to" };
            trouble(format!("A {what} {repository} got no answer"))
        }
        (EventKind::PullRequestOwed, ProposalState::Pushed) => {
            trouble(format!("A branch of {repository} has no pull request"))
        }
        (EventKind::Posted, _) => tell(Topic::PullRequest, format!("{repository}: {}", event.summary), None),
        (EventKind::CiChanged, _) => match event.data().map(|ci: CiChange| ci.state) {
            Some(CiState::Failed) => tell(Topic::Trouble, format!("{repository}: {}", event.summary), None),
            Some(CiState::Passed) => {
                tell(Topic::PullRequest, format!("{repository}: {}", event.summary), None)
            }
            _ => Timing::Never,
        },
        _ if run_failed => {
            tell(Topic::Trouble, format!("A run in {repository} needs a look"), Some(event.summary.clone()))
        }
        (EventKind::Replied, _) if let Some(name) = grant => tell(
            Topic::Published,
            format!("Replied in {repository} under the grant {}", text::quoted(name)),
            None,
        ),
        (EventKind::Published, _) if !by_owner || grant.is_some() => {
            let under = grant.as_ref().map(|name| format!(" under the grant {}", text::quoted(name)));
            let pull = entry.pull_request.as_ref().map(|pull| format!("Pull request #{}", pull.number));
            tell(Topic::Published, format!("Published to {repository}{}", under.unwrap_or_default()), pull)
        }
        _ => Timing::Never,
    }
}

/// Background work tries again and again. Its failure is news once, until the owner has acted.
fn is_repeated(event: &Event, history: &[Event]) -> bool {
    let same = |other: &Event| {
        other.kind == event.kind
            && match event.kind {
                EventKind::Uncertain | EventKind::PullRequestOwed => true,
                _ => other.summary == event.summary,
            }
    };
    let mut earlier = history.iter().rev().filter(|other| other.seq < event.seq);
    earlier.find(|other| same(other) || other.actor == Actor::Owner).is_some_and(same)
}

/// What came together, oldest first, as one notification for each topic. A card's last news counts.
pub fn bundle(all: &[News]) -> Vec<News> {
    let overtaken = |index: usize, news: &News| {
        news.card.is_some() && all[index + 1..].iter().any(|later| later.card == news.card)
    };
    let current =
        || all.iter().enumerate().filter(|(index, news)| !overtaken(*index, news)).map(|(_, it)| it);
    let of_topic = |topic| match current().filter(|news| news.topic == topic).collect::<Vec<_>>()[..] {
        [] => None,
        [one] => Some(one.clone()),
        ref several => Some(digest(topic, several)),
    };
    [Topic::Published, Topic::PullRequest, Topic::Link, Topic::Waiting, Topic::Trouble]
        .into_iter()
        .filter_map(of_topic)
        .collect()
}

fn digest(topic: Topic, several: &[&News]) -> News {
    let count = several.len();
    let title = match topic {
        Topic::Published => format!("{count} changes were published"),
        Topic::PullRequest => format!("News on {count} pull requests"),
        Topic::Link => format!("Link these {count} repositories?"),
        Topic::Waiting => format!("{count} new cards wait for you"),
        Topic::Trouble => format!("{count} cards need a look"),
    };
    let line = |news: &&News| match topic {
        Topic::Link | Topic::Waiting => news.lines.join(" "),
        Topic::Published | Topic::PullRequest | Topic::Trouble => {
            format!("{}: {}", news.title, news.lines.join(". "))
        }
    };
    let rest = (count > LISTED).then(|| format!("and {} more", count - LISTED));
    let lines = several.iter().take(LISTED).map(line).chain(rest).collect();
    News { topic, title, lines, card: several.iter().find_map(|news| news.card) }
}

#[cfg(test)]
mod tests;
