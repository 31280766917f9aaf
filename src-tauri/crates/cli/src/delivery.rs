//! A task's review and its delivery card, as a terminal shows them.

use countersign_engine::{
    card::{Card, DeliveryCard},
    task::view::TurnedDown,
};
use countersign_model::{
    task::{Review, ReviewVerdict},
    text::one_line,
};

use crate::layout::{quote, row};

pub fn review(review: &Review, checkpoint: &str) -> Vec<String> {
    let verdict = if review.verdict == ReviewVerdict::Approve { "approved" } else { "requested changes to" };
    let which = if review.checkpoint == checkpoint { "this checkpoint" } else { "an earlier checkpoint" };
    let mut lines = vec![row("Review", format!("{} {verdict} {which}", review.agent))];
    for finding in &review.findings {
        let place =
            [finding.repository.clone(), finding.path.clone(), finding.line.map(|line| line.to_string())];
        lines.push(row("  finding", place.into_iter().flatten().collect::<Vec<_>>().join(":")));
        lines.extend(quote(&finding.text));
    }
    lines
}

pub fn turned_down(delivery: &TurnedDown) -> Vec<String> {
    let mut lines = vec![row("Decision", format!("The owner {} its last delivery", delivery.verb()))];
    lines.extend(delivery.note.iter().flat_map(|note| quote(note)));
    lines
}

pub fn sections(
    card: &Card,
    DeliveryCard { task_id, checkpoint, review: reviewed, parts }: &DeliveryCard,
    part_sections: fn(&Card) -> Vec<Vec<String>>,
) -> Vec<Vec<String>> {
    let facts = vec![
        row("State", card.state),
        row("Task", format!("{task_id} in {}", card.content.repository)),
        row("Proposal", card.proposal_id),
        row("Checkpoint", checkpoint),
        row("Card digest", &card.card_digest),
    ];
    let reviewed =
        reviewed.as_ref().map_or(vec![row("Review", "none was asked for")], |it| review(it, checkpoint));
    let refusal = card
        .last_refusal
        .iter()
        .map(|why| row("Last attempt", format!("{} ({}) {}", why.message, why.code, why.hint)));
    let each = parts.iter().flat_map(|part| {
        let heading = format!("── {} ──", one_line(&part.content.repository));
        [vec![heading]].into_iter().chain(part_sections(part))
    });
    [quote(&card.content.title), facts, reviewed].into_iter().chain(each).chain([refusal.collect()]).collect()
}
