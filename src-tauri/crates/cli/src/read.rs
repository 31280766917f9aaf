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
use countersign_model::{Code, Result, event::Event, text};
use countersign_owner::{CheckSubject, check_output};
use countersign_system::settings::Settings;
use serde_json::json;

use crate::{card, card::Reader, output::Output};

pub fn list(home: &Home) -> Result<Output> {
    let cards = inbox::cards(home, RECENT)?;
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
    let card = find_card(&home, proposal)?;
    let mut output = card::output(&card, if terminal_approvals { Reader::Owner } else { Reader::Agent });
    if with_patch {
        let patch_of = |card: &Card| {
            let VersionCard { repository_id, files, findings, files_removed, .. } = &card.content;
            if files_removed.is_some() {
                return Ok(String::new());
            }
            diff_text::patch(
                &Store::of(&home, *repository_id)?,
                files,
                findings,
                diff::DiffContext::of(card.effect),
            )
        };
        let labelled_patch =
            |part: &Card| Ok(format!("# {}\n{}", text::one_line(&part.content.repository), patch_of(part)?));
        let patch = match &card.delivery {
            Some(delivery) => delivery.parts.iter().map(labelled_patch).collect::<Result<String>>()?,
            None => patch_of(&card)?,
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
    let Card { proposal_id: id, content, .. } = find_card(&home, proposal)?;
    let listening = listening::announce(&home, content.change_set_id);
    let deadline = timeout.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
    let mut seen = 0;
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let previous = seen;
        seen = home.journal.last_seq()?;
        if seen != previous && context::read(&home.journal, id)?.has_answer() {
            break;
        }
        thread::sleep(POLL);
    }
    drop(listening);
    let card = Card::read(&home, id)?;
    let unread: Vec<_> =
        card.content.feedback.iter().filter(|remark| remark.unread).map(|remark| remark.id).collect();
    feedback::mark_read(&home, &content.agent, &unread);
    Ok(card::output(&card, Reader::Agent))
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
