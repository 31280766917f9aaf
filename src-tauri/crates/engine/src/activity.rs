//! The journal as a list of the things that happened. One thing, such as a push, can be several events.

use countersign_journal::{EventFilter, Journal};
use countersign_model::{
    Result, Time,
    change_set::ChangeSet,
    check::CheckChange,
    event::{Actor, Event, EventKind},
    grant::Grant,
    listing::Listing,
    proposal::Proposal,
    repository::Repository,
    run::{Role, RunChange},
    secret,
    task::{Task, TaskChange, TaskStage},
    text,
};
use serde::Serialize;
use specta::Type;

use crate::place::Place;

const PAGE_ROWS: usize = 50;
/// The most events that are read for one page, however few rows they make.
const PAGE_EVENTS: u32 = 1000;

/// One page of rows.
#[derive(Debug, Serialize, Type)]
pub struct Activity {
    /// Newest first.
    pub rows: Vec<ActivityRow>,
    /// The `before_seq` of the next page, if there may be one.
    pub older: Option<u32>,
}

#[derive(Debug, Serialize, Type)]
pub struct ActivityRow {
    pub seq: u32,
    pub at: Time,
    #[specta(type = String)]
    pub actor: Actor,
    pub summary: String,
    /// The title of the change or the task that it happened to.
    pub title: Option<String>,
    pub repository: Option<String>,
    pub place: Option<Place>,
    pub failed: bool,
}

impl Activity {
    /// Reads a page. With `every_step`, each event has a row.
    pub fn read(journal: &Journal, filter: &EventFilter, every_step: bool) -> Result<Self> {
        journal.read(|| {
            let events = journal.latest_events(filter, PAGE_EVENTS)?;
            let mut rows = Vec::new();
            for event in &events {
                if !every_step && is_step(journal, event)? {
                    continue;
                }
                if rows.len() == PAGE_ROWS {
                    return Ok(Self { rows, older: Some(event.seq + 1) });
                }
                rows.push(ActivityRow::new(journal, event, every_step)?);
            }
            let last = events.last().filter(|_| events.len() == PAGE_EVENTS as usize);
            Ok(Self { rows, older: last.map(|event| event.seq) })
        })
    }
}

/// Returns whether an event is routine, or a step towards something that has a row of its own.
fn is_step(journal: &Journal, event: &Event) -> Result<bool> {
    use EventKind::*;
    Ok(match event.kind {
        Observed | PollRequested | Composed | Repeated | Superseded | Drafted | FeedbackRead | Dismissed
        | CheckQueued | CheckStarted | CheckedOnBase | Approved | Pushed | PullRequestOpened | ReplyOwed
        | RunQueued | RunStarted | RunReplied | RunStopping | TaskCreated | TaskAdvanced => true,
        CheckEnded => !has_failed(event),
        // A task's own events say what came of its implementer and its reviewer.
        RunEnded => {
            event.data().is_some_and(|run: RunChange| run.task_id.is_some() && run.role != Role::Reader)
        }
        Proposed => {
            let is_part = card_of(journal, event)?.is_some_and(|card| card.part_of().is_some());
            is_part || is_amendment(journal, event)?
        }
        _ => false,
    })
}

fn has_failed(event: &Event) -> bool {
    event.data().is_some_and(|check: CheckChange| check.state.is_failure())
        || event.data().is_some_and(|run: RunChange| run.state.is_failure())
        || event.kind == EventKind::TaskPaused
        || event.failure_code().is_some()
}

/// Returns the card that an event names, or else its change set's newest. An unlinked repository has none.
fn card_of(journal: &Journal, event: &Event) -> Result<Option<Proposal>> {
    if let Some(id) = event.proposal_id {
        return journal.find(&id);
    }
    let Some(id) = event.change_set_id else { return Ok(None) };
    Ok(journal.find::<ChangeSet>(&id)?.map(|it| journal.newest_proposal(&it)).transpose()?.flatten())
}

/// Returns whether a proposal is the result of an amendment, whose event is in the same transaction.
fn is_amendment(journal: &Journal, proposed: &Event) -> Result<bool> {
    let nearby: Vec<_> = (proposed.seq.saturating_sub(3)..proposed.seq + 4).collect();
    let amends =
        |event: &Event| event.kind == EventKind::Amended && event.change_set_id == proposed.change_set_id;
    Ok(proposed.actor == Actor::Owner && journal.events_at(&nearby)?.iter().any(amends))
}

impl ActivityRow {
    fn new(journal: &Journal, event: &Event, every_step: bool) -> Result<Self> {
        let repository = event.repository_id.map(|id| journal.find::<Repository>(&id)).transpose()?.flatten();
        let mut row = Self {
            seq: event.seq,
            at: event.at,
            actor: event.actor.clone(),
            summary: event.summary.clone(),
            title: None,
            place: repository.as_ref().map(|repository| Place::Repository { id: repository.id }),
            repository: repository.map(|repository| repository.name),
            failed: has_failed(event),
        };
        if let Some(TaskChange { task_id }) = event.data()
            && let Some(task) = journal.find::<Task>(&task_id)?
        {
            row.title = Some(secret::mask(task.title()));
            row.place = (task.stage() != TaskStage::Removed).then_some(Place::Task { id: task_id });
            row.repository = Some(task.workspace);
        } else if let Some(card) = card_of(journal, event)? {
            row.title = journal.find::<Listing>(&card.id)?.map(|listing| listing.title);
            row.place = Some(Place::Card { id: card.id });
            if event.kind == EventKind::Published && !every_step {
                row.summary += &details_of_publication(journal, &card)?;
            }
        }
        if let Some(title) = &row.title {
            row.summary = without_title(&row.summary, title).to_owned();
        }
        Ok(row)
    }
}

/// Returns what the steps of a publication add to its summary: the pull request, and the grant.
fn details_of_publication(journal: &Journal, card: &Proposal) -> Result<String> {
    let mut details = String::new();
    if card.publication().is_some()
        && let Some(pull) = journal.get::<ChangeSet>(&card.change_set_id)?.pull_request
    {
        details += &format!(" to pull request #{}", pull.number);
    }
    if let Some(id) = card.approved().and_then(|approved| approved.grant) {
        details += &format!(", under the grant {}", text::quoted(&journal.get::<Grant>(&id)?.name));
    }
    Ok(details)
}

/// Returns a summary without the title that it begins or ends with, since a row shows that apart.
fn without_title<'a>(summary: &'a str, title: &str) -> &'a str {
    let of_task = summary.strip_prefix(&format!("{}: ", text::shortened(title, 60)));
    of_task.or_else(|| summary.strip_suffix(&format!(": {title}"))).unwrap_or(summary)
}
