//! Reads a pull request that Countersign opened, and records what brings its card back to the owner.

use std::cell::LazyCell;

use countersign_forge::{
    connection::{BaseRepo, Connection},
    provider::CiSubject,
};
use countersign_git::store::Store;
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    pull_request::{Ci, CiChange, CiState, PullRequestPoll, Setback, SetbackKind, TrialMerge},
    repository::{Observation, Repository},
};

use super::{routing, schedule::POSTS_INTERVAL};
use crate::{failure_runs, failure_runs::Failure, journal::OwnerJournal};

/// How many failed jobs have their log read. The jobs of a matrix mostly fail alike.
const MAX_LOGS: usize = 3;

/// Which parts of a pull request are due.
#[derive(Clone, Copy)]
pub struct Reads {
    pub posts: bool,
    pub ci: bool,
}

pub fn poll<'a>(
    home: &Home,
    repository: &Repository,
    connection: Result<&Connection>,
    verified: &LazyCell<Result<BaseRepo<'a>>, impl FnOnce() -> Result<BaseRepo<'a>>>,
    change_set: &ChangeSet,
    reads: Reads,
) -> Result<()> {
    let (Some(pull), Some(version), Some(commit)) =
        (&change_set.pull_request, change_set.published_version, change_set.branch_tip)
    else {
        return Ok(());
    };
    let verified = || verified.as_ref().map_err(Clone::clone);
    let at = home.clock.now();
    let last = home.journal.find::<PullRequestPoll>(&change_set.id)?;
    let are_posts_fresh = last
        .as_ref()
        .is_some_and(|last| last.fetch_error.is_none() && at.since(last.posts_at) < POSTS_INTERVAL);
    let has_new_posts = (reads.posts || !are_posts_fresh).then(|| {
        let base_repo = verified()?;
        let posts = base_repo.provider.posts(base_repo.on, pull.number)?;
        routing::record_posts(home, repository, base_repo, pull, Some(change_set.id), posts)
    });
    let known = last.as_ref().filter(|last| last.version == version && last.ci.commit_oid == commit);
    let (ci, ci_at) = match (known, connection.and_then(Connection::unverified_base_repo)) {
        (Some(known), _) if !reads.ci => (known.ci.clone(), known.at),
        (_, Err(why)) => (Ci::new(commit, Vec::new(), Some(why)), at),
        (_, Ok(base_repo)) => {
            let base = change_set.pull_target.as_ref().unwrap_or(&change_set.target);
            let subject = CiSubject { on: base_repo.on, number: pull.number, commit, base };
            let known = known.map(|known| &known.ci);
            let ci = read_ci(&base_repo, &subject, known);
            // Only news is worth the request that shows it to come from the pinned repository.
            let doubt = if known == Some(&ci) { None } else { verified().err() };
            (doubt.map_or(ci, |why| Ci::new(commit, Vec::new(), Some(why))), at)
        }
    };
    // A failure that cannot be read again has not gone away.
    let ci = match known {
        Some(known)
            if ci.state == CiState::Unknown
                && ci.fetch_error.is_some()
                && known.ci.state == CiState::Failed =>
        {
            Ci { fetch_error: ci.fetch_error, ..known.ci.clone() }
        }
        _ => ci,
    };
    let last_state = known.map_or(CiState::None, |known| known.ci.state);
    let is_quiet = has_new_posts != Some(Ok(true)) && ci.state == last_state;
    let changed_at = known.filter(|_| is_quiet).map_or(at, |known| known.changed_at);
    let posts_at = last.as_ref().filter(|_| has_new_posts.is_none()).map_or(at, |last| last.posts_at);

    home.journal.write(&Actor::Countersign, |tx| {
        // The owner may have handled a setback meanwhile.
        let earlier = tx.find::<PullRequestPoll>(&change_set.id)?.filter(|it| it.version == version);
        let (trial_merge, setbacks) = earlier.map(|it| (it.trial_merge, it.setbacks)).unwrap_or_default();
        let fetch_error = has_new_posts.and_then(Result::err);
        let mut poll = PullRequestPoll {
            change_set_id: change_set.id,
            version,
            ci,
            fetch_error,
            at: ci_at,
            posts_at,
            changed_at,
            trial_merge,
            setbacks,
        };
        let before = poll.setbacks.clone();
        update_setbacks(tx, repository, change_set, &mut poll)?;
        if poll.ci.state != last_state {
            let summary = format!("CI on #{} {}", pull.number, poll.ci.state.describe());
            let event = Event::new(EventKind::CiChanged, summary).about(change_set);
            tx.append(event.with(CiChange { state: poll.ci.state, commit_oid: commit }))?.put(&poll)?;
        } else if poll.setbacks != before {
            record_change(tx, change_set, &poll)?;
        } else {
            tx.put_without_event(&poll)?;
        }
        let current: ChangeSet = tx.get(&change_set.id)?;
        if poll.ci.state == CiState::Failed && last_state != CiState::Failed && current.version == version {
            failure_runs::start(home, tx, &current, commit, Failure::Ci)?;
        }
        Ok(())
    })
}

/// Reads the results, and the logs of the first failed jobs. A log is downloaded once.
fn read_ci(BaseRepo { provider, .. }: &BaseRepo, subject: &CiSubject, known: Option<&Ci>) -> Ci {
    let mut ci = provider.ci(subject);
    let failed =
        ci.results.iter_mut().filter(|result| result.state == CiState::Failed && result.job.is_some());
    for result in failed.take(MAX_LOGS) {
        let same =
            known.into_iter().flat_map(|ci| &ci.results).find(|it| it.job == result.job && it.log.is_some());
        result.log = match same {
            Some(same) => same.log.clone(),
            None => provider.log(subject, result).inspect_err(|why| why.log()).unwrap_or_default(),
        };
    }
    ci
}

/// Merges each pull request's branch into its base as they were last fetched, and records the conflicts. It asks
/// the provider nothing.
pub fn record_conflicts(home: &Home, repository: &Repository) -> Result<()> {
    let journal = &home.journal;
    for change_set in journal.published_and_open(repository.id)? {
        let Some(poll) = journal.find::<PullRequestPoll>(&change_set.id)? else { continue };
        let (Some(head), Some(base)) = (change_set.branch_tip, base_tip(journal, repository, &change_set)?)
        else {
            continue;
        };
        if poll.trial_merge.is_some_and(|it| (it.head, it.base) == (head, base)) {
            continue;
        }
        let store = Store::of(home, repository.id)?;
        let can_merge =
            store.has_commit(head) && store.has_commit(base) && store.merge_base(head, base)?.is_some();
        let conflicts = if can_merge { store.trial_merge(base, head)? } else { Vec::new() };
        journal.write(&Actor::Countersign, |tx| {
            let mut poll: PullRequestPoll = tx.get(&change_set.id)?;
            let before = poll.setbacks.clone();
            poll.trial_merge = Some(TrialMerge { head, base, conflicts });
            update_setbacks(tx, repository, &change_set, &mut poll)?;
            let is_new =
                |it: &&Setback| it.kind == SetbackKind::Conflict && before.iter().all(|old| old.id != it.id);
            match poll.setbacks.iter().find(is_new) {
                Some(conflict) => tx
                    .append(Event::new(EventKind::Conflicted, &conflict.text).about(&change_set))?
                    .put(&poll),
                None if poll.setbacks != before => record_change(tx, &change_set, &poll),
                None => tx.put_without_event(&poll),
            }
        })?;
    }
    Ok(())
}

/// Stores a poll whose setbacks have changed with no event of their own, so that the window hears of it.
fn record_change(tx: &OwnerTx, change_set: &ChangeSet, poll: &PullRequestPoll) -> Result<()> {
    let number = change_set.pull_request.as_ref().map_or(0, |pull| pull.number);
    let texts: Vec<_> = poll.setbacks.iter().map(|setback| &*setback.text).collect();
    let summary = format!(
        "On #{number}: {}",
        if texts.is_empty() { "nothing is in the way".to_owned() } else { texts.join(". ") }
    );
    tx.append(Event::new(EventKind::Observed, summary).in_repository(change_set.repository_id))?.put(poll)
}

fn base_tip(journal: &Journal, repository: &Repository, change_set: &ChangeSet) -> Result<Option<ObjectId>> {
    let name = change_set.pull_target.as_ref().unwrap_or(&change_set.target);
    let parent = journal
        .change_sets_named(name)?
        .into_iter()
        .find(|it| it.repository_id == repository.id && it.is_open());
    let target = journal.get::<Observation>(&repository.id)?.tip_of(repository, name);
    Ok(target.or(parent.and_then(|parent| parent.branch_tip)))
}

/// Works the setbacks out afresh. One that the owner has handled stays so.
fn update_setbacks(
    journal: &Journal,
    repository: &Repository,
    change_set: &ChangeSet,
    poll: &mut PullRequestPoll,
) -> Result<()> {
    let posts = change_set
        .thread(repository)
        .map(|thread| journal.posts_in(&thread))
        .transpose()?
        .unwrap_or_default();
    let base = change_set.pull_target.as_ref().unwrap_or(&change_set.target);
    let trial_merge = poll.trial_merge.as_ref().filter(|it| Some(it.head) == change_set.branch_tip);
    let conflict = trial_merge.and_then(|it| Setback::of_conflict(it.head, base, &it.conflicts));
    let current =
        Setback::of_ci(&poll.ci).into_iter().chain(Setback::of_reviews(&posts, poll.version)).chain(conflict);
    let is_handled = |id: &str| poll.setbacks.iter().any(|old| old.id == id && old.handled);
    poll.setbacks = current.map(|setback| Setback { handled: is_handled(&setback.id), ..setback }).collect();
    Ok(())
}
