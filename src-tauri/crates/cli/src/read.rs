//! `list`, `show`, `wait` and `events`: the commands that only read.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use countersign_engine::{
    agent::POLL,
    card::{Card, RECENT, VersionCard},
    context, feedback, inbox, listening,
};
use countersign_git::{diff, diff_text, store::Store};
use countersign_journal::Home;
use countersign_model::{Code, FeedbackId, Result, event::Event, text};
use countersign_owner::{CheckSubject, check_output};
use countersign_system::settings::Settings;
use serde_json::json;

use crate::{card, card::Reader, output::Output};

pub fn list(home: &Home) -> Result<Output> {
    list_where(home, |_| true)
}

pub fn list_where(home: &Home, is_listed: impl Fn(&Card) -> bool) -> Result<Output> {
    let mut cards = inbox::cards(home, RECENT)?;
    cards.retain(is_listed);
    let text = if cards.is_empty() {
        "No proposals yet. In a linked clone, run: countersign propose -m MESSAGE".to_owned()
    } else {
        let listed: Vec<_> = cards.iter().map(card::summary).collect();
        format!("{}\n\nTo read one: countersign show PROPOSAL --patch", listed.join("\n"))
    };
    Ok(Output { json: json!({ "proposals": cards }), text })
}

pub fn show(home: &Path, proposal: &str, with_patch: bool) -> Result<Output> {
    let terminal_approvals = Settings::read(home).is_ok_and(|settings| settings.terminal_approvals);
    let home = Home::open(home)?;
    let reader = if terminal_approvals { Reader::Owner } else { Reader::Agent };
    show_card(&home, &find_card(&home, proposal)?, reader, with_patch)
}

pub fn show_card(home: &Home, card: &Card, reader: Reader, with_patch: bool) -> Result<Output> {
    let mut output = card::output(card, reader);
    if with_patch {
        let patch_of = |card: &Card| {
            let VersionCard { repository_id, files, findings, files_removed, .. } = &card.content;
            if files_removed.is_some() {
                return Ok(String::new());
            }
            diff_text::patch(
                &Store::of(home, *repository_id)?,
                files,
                findings,
                diff::DiffContext::of(card.effect),
            )
        };
        let labelled_patch =
            |part: &Card| Ok(format!("# {}\n{}", text::one_line(&part.content.repository), patch_of(part)?));
        let patch = match &card.delivery {
            Some(delivery) => delivery.parts.iter().map(labelled_patch).collect::<Result<String>>()?,
            None => patch_of(card)?,
        };
        output.text = format!("{}\n\n{patch}", output.text);
        output.json["patch"] = patch.into();
    }
    Ok(output)
}

/// Returns what the check called `name` has printed.
pub fn output(home: &Path, proposal: &str, name: String) -> Result<Output> {
    let home = Home::open(home)?;
    let proposal_id = find_card(&home, proposal)?.proposal_id;
    let printed = check_output(&home, &CheckSubject::Card { proposal_id, name })?;
    let text = if printed.is_empty() { "It has not run yet.".to_owned() } else { printed.clone() };
    Ok(Output { json: json!({ "output": printed }), text })
}

/// Polls until the card has an answer or the timeout expires, and then shows the card.
pub fn wait(home: &Path, proposal: &str, timeout: Option<u32>) -> Result<Output> {
    let home = Home::open(home)?;
    let (card, unread) = wait_for_answer(&home, &find_card(&home, proposal)?, timeout, || false)?;
    feedback::mark_read(&home, &card.content.agent, &unread);
    Ok(card::output(&card, Reader::Agent))
}

/// Returns the card as it then is, with its unread feedback.
pub fn wait_for_answer(
    home: &Home,
    card: &Card,
    timeout: Option<u32>,
    has_left: impl Fn() -> bool,
) -> Result<(Card, Vec<FeedbackId>)> {
    let listening = listening::announce(home, card.content.change_set_id);
    let deadline = timeout.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
    let mut seen = 0;
    while deadline.is_none_or(|deadline| Instant::now() < deadline) && !has_left() {
        let previous = seen;
        seen = home.journal.last_seq()?;
        if seen != previous && context::read(&home.journal, card.proposal_id)?.has_answer() {
            break;
        }
        thread::sleep(POLL);
    }
    drop(listening);
    let card = Card::read(home, card.proposal_id)?;
    let unread =
        card.content.feedback.iter().filter(|remark| remark.unread).map(|remark| remark.id).collect();
    Ok((card, unread))
}

/// Reads a card by its proposal id.
pub fn find_card(home: &Home, proposal: &str) -> Result<Card> {
    proposal.parse().and_then(|id| Card::read(home, id)).map_err(|error| match error.code {
        Code::NotFound => error.hint("`countersign list` gives the ids."),
        _ => error,
    })
}

pub fn events(home: &Path, after: u32) -> Result<Output> {
    let events = Home::open(home)?.journal.events_after(after)?;
    let line = |event: &Event| {
        let summary = text::one_line(&text::shortened(&event.summary, 200));
        format!(
            "{:>4}  {}  {:<18}  {summary}\n",
            event.seq,
            event.at,
            text::one_line(&event.actor.to_string())
        )
    };
    let text = if events.is_empty() { "No events.".to_owned() } else { events.iter().map(line).collect() };
    Ok(Output { json: json!({ "events": events }), text })
}

/// Looks up a card, passes it to `action`, and renders the resulting card for the owner.
pub fn on_card(home: &Home, proposal: &str, action: impl FnOnce(Card) -> Result<Card>) -> Result<Output> {
    let card = action(find_card(home, proposal)?)?;
    Ok(card::output(&card, Reader::Owner))
}
