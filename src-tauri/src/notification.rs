//! Shows desktop notifications, each at most once, and handles clicks on them.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs,
    sync::atomic::{AtomicI32, Ordering},
    thread,
    time::{Duration, Instant},
};

use countersign_engine::{inbox::InboxEntry, place::Place};
use countersign_journal::{Home, Journal};
use countersign_model::{
    ProposalId, Result,
    change_set::ChangeSet,
    event::{Event, EventKind},
    grant::Grant,
    proposal::{Proposal, ProposalState},
    repository::Repository,
    text,
};
use countersign_system::settings::Settings;
use serde::{Deserialize, Serialize};
use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;

use crate::{
    journal_watcher::JournalWatcher,
    news,
    news::{News, NewsCard, Timing, Topic},
    window,
};

const FILE: &str = "announced.json";
const PLACE_KEY: &str = "place";
/// The gap that ends a burst. News that arrives closer together than this is grouped.
const BURST_GAP: Duration = Duration::from_secs(2);
const MAX_BURST: Duration = Duration::from_secs(20);
/// How often deferred events are checked again, since a grant expires without an event.
const POLL_INTERVAL: Duration = Duration::from_secs(60);

/// The position in the journal up to which events have been announced.
#[derive(PartialEq, Serialize, Deserialize)]
struct Announced {
    seq: u32,
    /// Earlier events that were deferred, and may still be announced.
    later: Vec<u32>,
}

/// Registers the click handler. Only notifications shown after this call report their clicks.
pub fn register_click_handler(app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    let handle = app.clone();
    app.notification().on_action(move |action| {
        let place =
            action.notification().and_then(|shown| Place::deserialize(shown.extra().get(PLACE_KEY)?).ok());
        match place {
            Some(place) => window::open(&handle, place),
            None => window::raise(&handle),
        }
    })
}

/// Initializes the record of announced events, unless the app can resume from where it last stopped. On the
/// first start, earlier events are skipped, because the window shows them.
pub fn begin(home: &Home) -> Result<()> {
    let last = home.journal.last_seq()?;
    // A journal restored from a backup is behind the record, which is then reset.
    if Announced::read(home).is_ok_and(|announced| announced.seq <= last) {
        return Ok(());
    }
    Announced { seq: last, later: Vec::new() }.write(home)
}

/// Announces events as they arrive, and returns only on an error. News after a quiet period is shown at once.
/// News that follows closely is held until the burst ends.
pub fn announce(app: &AppHandle, home: &Home) -> Result<()> {
    begin(home)?;
    let watcher = JournalWatcher::of(home)?;
    let mut announced = Announced::read(home)?;
    let mut burst: Option<Burst> = None;
    loop {
        let collect_news = || collect_news(home, &announced, window::has_focus(app));
        let started = Instant::now();
        let mut earlier = Vec::new();
        let (mut news, mut reached) = collect_news()?;
        burst.take_if(|burst| burst.shown_at.elapsed() >= BURST_GAP);
        while burst.is_some() && news != earlier && started.elapsed() < MAX_BURST {
            thread::sleep(BURST_GAP);
            earlier = news;
            (news, reached) = collect_news()?;
        }
        // Save the position first, so that a crash may lose a notification but never repeats one.
        if reached != announced {
            reached.write(home)?;
            announced = reached;
        }
        if !news.is_empty() && Settings::read(home.root()).unwrap_or_default().notifications {
            burst = Some(Burst::show(app, burst, news));
        }
        watcher.wait(announced.seq, POLL_INTERVAL)?;
    }
}

/// The waiting cards that the latest notification lists.
struct Burst {
    cards: Vec<News>,
    notification: Option<i32>,
    shown_at: Instant,
}

impl Burst {
    /// Shows `news`. If it has more waiting cards, the previous notification is replaced by one that lists
    /// them all.
    fn show(app: &AppHandle, previous: Option<Self>, mut news: Vec<News>) -> Self {
        let (mut cards, mut notification) =
            previous.map(|burst| (burst.cards, burst.notification)).unwrap_or_default();
        if news.iter().any(|item| item.topic == Topic::Waiting) {
            if let Err(error) = app.notification().remove_active(notification.take().into_iter().collect()) {
                tracing::warn!(%error, "a notification was not taken back");
            }
            news.splice(..0, cards);
            cards = news.iter().filter(|item| item.topic == Topic::Waiting).cloned().collect();
        }
        for news in news::bundle(&news) {
            let id = show(app, &news);
            if news.topic == Topic::Waiting {
                notification = Some(id);
            }
        }
        Self { cards, notification, shown_at: Instant::now() }
    }
}

/// Returns the news since `from`, and the position reached.
fn collect_news(home: &Home, from: &Announced, watching: bool) -> Result<(Vec<News>, Announced)> {
    let journal = &home.journal;
    journal.read(|| {
        let mut news = Vec::new();
        let mut later = Vec::new();
        let mut subjects = HashMap::new();
        for event in journal.events_at(&from.later)?.into_iter().chain(journal.events_after(from.seq)?) {
            if !is_announced_alone(journal, &event)? {
                continue;
            }
            let subject = match card_of(home, &event)?.map(|id| subjects.entry(id)) {
                None => None,
                Some(Entry::Occupied(cached)) => Some(&*cached.into_mut()),
                Some(Entry::Vacant(vacant)) => {
                    let subject = read_news_card(home, *vacant.key())?;
                    Some(&*vacant.insert(subject))
                }
            };
            match news::classify(&event, subject, watching) {
                Timing::Now(item) => news.push(item),
                Timing::Later => later.push(event.seq),
                Timing::Never => {}
            }
        }
        Ok((news, Announced { seq: journal.last_seq()?, later }))
    })
}

/// Returns whether an event can be announced by itself. The cards of an unlinked repository are gone, and the
/// parts of a task are announced through the task and its delivery card.
fn is_announced_alone(journal: &Journal, event: &Event) -> Result<bool> {
    if let Some(id) = event.repository_id
        && journal.find::<Repository>(&id)?.is_none()
    {
        return Ok(false);
    }
    let Some(id) = event.proposal_id else { return Ok(true) };
    Ok(journal.find::<Proposal>(&id)?.is_some_and(|card| card.part_of().is_none()))
}

/// Returns the card that an event is about. A new proposal may already have been superseded by its signed
/// version, in which case that one is returned.
fn card_of(home: &Home, event: &Event) -> Result<Option<ProposalId>> {
    if let (EventKind::Posted | EventKind::CiChanged | EventKind::RunEnded, Some(id)) =
        (event.kind, event.change_set_id)
    {
        return Ok(home.journal.get::<ChangeSet>(&id)?.proposal_id);
    }
    let Some(id) = event.proposal_id.filter(|_| event.kind == EventKind::Proposed) else {
        return Ok(event.proposal_id);
    };
    let proposal: Proposal = home.journal.get(&id)?;
    if proposal.state() != ProposalState::Superseded {
        return Ok(Some(id));
    }
    Ok(home.journal.get::<ChangeSet>(&proposal.change_set_id)?.proposal_id)
}

fn read_news_card(home: &Home, id: ProposalId) -> Result<NewsCard> {
    let proposal: Proposal = home.journal.get(&id)?;
    let mut history = home.journal.events_of(proposal.change_set_id, 0)?;
    history.retain(|event| event.proposal_id == Some(id));
    let grant = proposal.approved().and_then(|approved| approved.grant);
    let grant = grant.map(|id| home.journal.get::<Grant>(&id)).transpose()?;
    Ok(NewsCard {
        entry: InboxEntry::judged(home, &proposal)?,
        history,
        grant: grant.map(|grant| grant.name),
    })
}

impl Announced {
    fn read(home: &Home) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(home.root().join(FILE))?)?)
    }

    fn write(&self, home: &Home) -> Result<()> {
        Ok(fs::write(home.root().join(FILE), serde_json::to_vec(self)?)?)
    }
}

/// Shows a notification and returns its id.
pub fn show(app: &AppHandle, News { title, lines, place, .. }: &News) -> i32 {
    static NEXT_ID: AtomicI32 = AtomicI32::new(0);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let sanitize = |line: &String| text::one_line(&text::shortened(line, 200));
    let body = lines.iter().map(sanitize).collect::<Vec<_>>().join("\n");
    // On Linux the body is markup.
    let body = if cfg!(target_os = "linux") { escape_markup(&body) } else { body };
    let builder = app.notification().builder().id(id).title(sanitize(title)).body(body);
    if let Err(error) = builder.extra(PLACE_KEY, place).show() {
        tracing::warn!(%error, "a notification was not shown");
    }
    id
}

pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
