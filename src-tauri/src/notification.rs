//! Shows the news, each piece once, and hears the click.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs,
    sync::atomic::{AtomicI32, Ordering},
    thread,
    time::{Duration, Instant},
};

use countersign_engine::inbox::InboxEntry;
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
const PROPOSAL: &str = "proposal";
/// News that comes closer together than this is one burst.
const LULL: Duration = Duration::from_secs(2);
const LONGEST_BURST: Duration = Duration::from_secs(20);
/// A grant expires with no event.
const LOOK_AGAIN: Duration = Duration::from_secs(60);

/// How far the owner has been told.
#[derive(PartialEq, Serialize, Deserialize)]
struct Announced {
    seq: u32,
    /// Earlier events that may yet become news.
    later: Vec<u32>,
}

/// Only notifications that are shown after this report their click.
pub fn hear_clicks(app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    let handle = app.clone();
    app.notification().on_action(move |action| {
        let proposal =
            action.notification().and_then(|shown| shown.extra().get(PROPOSAL)?.as_str()?.parse().ok());
        match proposal {
            Some(proposal) => window::open_card(&handle, proposal),
            None => window::raise(&handle),
        }
    })
}

/// Goes on from where the app last stopped. At its first start, the window shows all there is.
pub fn begin(home: &Home) -> Result<()> {
    let last = home.journal.last_seq()?;
    // A journal that was put back from a backup is behind.
    if Announced::read(home).is_ok_and(|announced| announced.seq <= last) {
        return Ok(());
    }
    Announced { seq: last, later: Vec::new() }.write(home)
}

/// News after a quiet spell is shown at once. What follows it closely is held until the burst is over.
pub fn announce(app: &AppHandle, home: &Home) -> Result<()> {
    begin(home)?;
    let (watcher, mut announced) = (JournalWatcher::of(home)?, Announced::read(home)?);
    let mut burst: Option<Burst> = None;
    loop {
        let gather = || gather(home, &announced, window::has_focus(app));
        let (began, mut earlier, (mut news, mut reached)) = (Instant::now(), Vec::new(), gather()?);
        burst.take_if(|burst| burst.shown_at.elapsed() >= LULL);
        while burst.is_some() && news != earlier && began.elapsed() < LONGEST_BURST {
            thread::sleep(LULL);
            (earlier, (news, reached)) = (news, gather()?);
        }
        // First, so that a crash loses a notification and repeats none.
        if reached != announced {
            reached.write(home)?;
            announced = reached;
        }
        if !news.is_empty() && Settings::read(home.root()).unwrap_or_default().notifications {
            burst = Some(Burst::show(app, burst, news));
        }
        watcher.wait(announced.seq, LOOK_AGAIN)?;
    }
}

/// The new cards that the latest notification names.
struct Burst {
    cards: Vec<News>,
    notification: Option<i32>,
    shown_at: Instant,
}

impl Burst {
    /// Further cards take that notification's place with one for them all.
    fn show(app: &AppHandle, before: Option<Self>, mut news: Vec<News>) -> Self {
        let (mut cards, mut notification) = before.map(|it| (it.cards, it.notification)).unwrap_or_default();
        if news.iter().any(|it| it.topic == Topic::Waiting) {
            if let Err(error) = app.notification().remove_active(notification.take().into_iter().collect()) {
                tracing::warn!(%error, "a notification was not taken back");
            }
            news.splice(..0, cards);
            cards = news.iter().filter(|it| it.topic == Topic::Waiting).cloned().collect();
        }
        for news in news::bundle(&news) {
            let id = show(app, &news);
            notification = (news.topic == Topic::Waiting).then_some(id).or(notification);
        }
        Self { cards, notification, shown_at: Instant::now() }
    }
}

fn gather(home: &Home, from: &Announced, watching: bool) -> Result<(Vec<News>, Announced)> {
    let journal = &home.journal;
    journal.read(|| {
        let (mut news, mut later, mut subjects) = (Vec::new(), Vec::new(), HashMap::new());
        for event in journal.events_at(&from.later)?.into_iter().chain(journal.events_after(from.seq)?) {
            if !is_announced_alone(journal, &event)? {
                continue;
            }
            let subject = match card_of(home, &event)?.map(|id| subjects.entry(id)) {
                None => None,
                Some(Entry::Occupied(known)) => Some(&*known.into_mut()),
                Some(Entry::Vacant(unknown)) => {
                    let subject = subject(home, *unknown.key())?;
                    Some(&*unknown.insert(subject))
                }
            };
            match news::judge(&event, subject, watching) {
                Timing::Tell(told) => news.push(told),
                Timing::Later => later.push(event.seq),
                Timing::Never => {}
            }
        }
        Ok((news, Announced { seq: journal.last_seq()?, later }))
    })
}

/// Whether an event can be news by itself. The cards of an unlinked repository are gone, and a task and its
/// delivery card speak for its parts.
fn is_announced_alone(journal: &Journal, event: &Event) -> Result<bool> {
    if let Some(id) = event.repository_id
        && journal.find::<Repository>(&id)?.is_none()
    {
        return Ok(false);
    }
    let Some(id) = event.proposal_id else { return Ok(true) };
    Ok(journal.find::<Proposal>(&id)?.is_some_and(|card| card.part_of().is_none()))
}

/// A proposal's signed version may have taken its place already.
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

fn subject(home: &Home, id: ProposalId) -> Result<NewsCard> {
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

/// Returns the notification's id.
pub fn show(app: &AppHandle, News { title, lines, card, .. }: &News) -> i32 {
    static SHOWN: AtomicI32 = AtomicI32::new(0);
    let id = SHOWN.fetch_add(1, Ordering::Relaxed);
    let inert = |line: &String| text::one_line(&text::shortened(line, 200));
    let body = lines.iter().map(inert).collect::<Vec<_>>().join("\n");
    // On Linux the body is markup.
    let body = if cfg!(target_os = "linux") { without_markup(&body) } else { body };
    let builder = app.notification().builder().id(id).title(inert(title)).body(body);
    if let Err(error) = builder.extra(PROPOSAL, card).show() {
        tracing::warn!(%error, "a notification was not shown");
    }
    id
}

pub fn without_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
