//! Journals a pull request's posts, and queues a run for those that may start one.

use std::{collections::HashMap, time::Duration};

use countersign_engine::reply;
use countersign_forge::{connection::BaseRepo, provider::RemoteComment};
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    ChangeSetId, Result, agent_name,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    policy::{FollowUp, Policy},
    proposal::ProposalKind,
    pull_request::{Post, PullRequest, Routing, SeenPost},
    repository::Repository,
    run::Run,
};
use serde_json::json;

use crate::{failure_runs, journal::OwnerJournal};

/// Tolerance for a post's time: providers round times down, and their clocks differ from ours.
const TIME_TOLERANCE: Duration = Duration::from_secs(60);

/// Records a pull request's new posts, and returns whether there were any. `ours` is the change set, if
/// Countersign published the pull request. Otherwise only the posts that ask for the agent are kept.
pub fn record_posts(
    home: &Home,
    repository: &Repository,
    base_repo: &BaseRepo,
    pull: &PullRequest,
    ours: Option<ChangeSetId>,
    mut comments: Vec<RemoteComment>,
) -> Result<bool> {
    let Some(thread) = repository.destination.thread(pull.number) else { return Ok(false) };
    let find_seen =
        |journal: &Journal, post: &Post| journal.find::<SeenPost>(&SeenPost::key_for(&thread, &post.id));
    let rule = follow_up_rule(&home.journal, repository)?;
    let asks_for_agent = |post: &Post| {
        rule.as_ref().is_some_and(|(rule, routing)| {
            post.at.plus(TIME_TOLERANCE) >= routing.since
                && rule.is_asked_by(post, repository.destination.provider(), ours.is_some())
        })
    };
    comments.sort_by_key(|comment| comment.post.at);
    let mut posts = Vec::new();
    let mut access = HashMap::new();
    for RemoteComment { mut post, author } in comments {
        match find_seen(&home.journal, &post)? {
            Some(seen) if seen.post.ours || (&seen.post.text, seen.post.kind) == (&post.text, post.kind) => {
                continue;
            }
            None if asks_for_agent(&post) => {
                let Some(author) = author else { continue };
                // The owner of a fork has no access upstream, and it is their machine.
                if ours.is_some() && author.login.eq_ignore_ascii_case(&repository.login()) {
                    access.insert(author.id, Ok(true));
                }
                post.passed_over = match access
                    .entry(author.id)
                    .or_insert_with(|| base_repo.provider.can_write(base_repo.on, pull.number, &author))
                {
                    Ok(true) => None,
                    Ok(false) => Some(format!("{} has no write access.", post.author)),
                    Err(why) => Some(format!(
                        "Whether {} has write access is not known. {} {}",
                        post.author, why.message, why.hint
                    )),
                };
            }
            None if ours.is_none() => continue,
            _ => {}
        }
        posts.push(post);
    }
    if posts.is_empty() {
        return Ok(false);
    }

    home.journal.write(&Actor::Countersign, |tx| {
        let unsettled = unsettled_markers(tx)?;
        let mut new = Vec::new();
        for post in posts {
            match find_seen(tx, &post)? {
                // An edit or a dismissal updates the post, but starts no new run.
                Some(mut seen) if !seen.post.ours => {
                    seen.post.kind = post.kind;
                    seen.post.text = post.text;
                    tx.put_without_event(&seen)?;
                }
                // Skip our own replies whose receipt is not recorded yet.
                None if !unsettled.iter().any(|marker| post.text.contains(marker)) => new.push(post),
                _ => {}
            }
        }
        let mut change_set = ours.map(|id| tx.get::<ChangeSet>(&id)).transpose()?;
        let version = change_set.as_ref().and_then(|change_set| change_set.published_version);
        new.iter_mut().for_each(|post| post.version = version);
        let mut asking: Vec<_> =
            new.iter_mut().filter(|post| asks_for_agent(post) && post.passed_over.is_none()).collect();
        let mut run = None;
        // The owner may have turned routing off while the provider was asked.
        if let Some((rule, _)) = follow_up_rule(tx, repository)?.filter(|_| !asking.is_empty()) {
            let rounds = failure_runs::rounds_used(tx, Some(&thread), change_set.as_ref())?;
            if rounds >= rule.rounds as usize {
                let why = format!("This pull request has had its {rounds} of {} rounds.", rule.rounds);
                asking.iter_mut().for_each(|post| post.passed_over = Some(why.clone()));
            } else {
                let subject =
                    change_set.take().map_or_else(|| foreign_change_set(tx, repository, pull), Ok)?;
                let queued = Run::queued(
                    &subject,
                    &agent_name::normalize(&rule.agent),
                    asking.iter().map(|post| post.id.clone()).collect(),
                );
                asking.iter_mut().for_each(|post| post.run_id = Some(queued.id));
                change_set = Some(subject);
                run = Some(queued);
            }
        }
        for post in &new {
            let mut event = post_event(post, pull).in_repository(repository.id);
            event.change_set_id = change_set.as_ref().map(|change_set| change_set.id);
            tx.append(event)?.put(&SeenPost { thread: thread.clone(), post: post.clone() })?;
        }
        run.iter().try_for_each(|run| tx.append(run.event())?.put(run))?;
        Ok(!new.is_empty())
    })
}

fn follow_up_rule(journal: &Journal, repository: &Repository) -> Result<Option<(FollowUp, Routing)>> {
    let policy = Policy::parse(&journal.get::<Repository>(&repository.id)?.policy)?;
    Ok(policy.follow_up().cloned().zip(journal.find(&repository.id)?))
}

/// Returns the markers of the replies that are still being posted.
fn unsettled_markers(journal: &Journal) -> Result<Vec<String>> {
    let mut replies = journal.unfinished_proposals()?;
    replies.retain(|card| matches!(card.kind, ProposalKind::Reply(_)) && card.state().is_in_flight());
    Ok(replies.iter().map(|card| reply::marker(card.id)).collect())
}

/// Finds or creates the change set that represents somebody else's pull request.
fn foreign_change_set(tx: &OwnerTx, repository: &Repository, pull: &PullRequest) -> Result<ChangeSet> {
    let matches_pull = |change_set: &ChangeSet| {
        change_set.pull_request.as_ref().is_some_and(|own| own.number == pull.number)
    };
    if let Some(known) = tx.foreign_and_open(repository.id)?.into_iter().find(matches_pull) {
        return Ok(known);
    }
    let change_set = ChangeSet::foreign(repository, pull.clone());
    let event = Event::new(EventKind::Observed, format!("#{} asks for the agent", pull.number));
    tx.append(event.about(&change_set))?.put(&change_set)?;
    Ok(change_set)
}

fn post_event(post: &Post, pull: &PullRequest) -> Event {
    let skip_reason = post
        .passed_over
        .as_ref()
        .map(|why| format!(", which started nothing. {}", why.trim_end_matches('.')));
    let summary = format!(
        "{} {} #{}{}",
        post.author,
        post.kind.describe(),
        pull.number,
        skip_reason.unwrap_or_default()
    );
    Event::new(EventKind::Posted, summary)
        .with(json!({ "post": post.id, "author": post.author, "url": pull.url }))
}
