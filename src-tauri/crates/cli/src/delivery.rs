//! Renders a task's review and its delivery card as terminal text.

use countersign_engine::{
    card::{Card, DeliveryCard},
    task::view::TurnedDown,
};
use countersign_model::{
    task::{Review, ReviewVerdict},
    text::one_line,
};

use crate::layout::{quote, row};

/// Renders a review, noting whether it applies to the current `checkpoint`.
pub fn review(review: &Review, checkpoint: &str) -> Vec<String> {
    let verdict = if review.verdict == ReviewVerdict::Approve { "approved" } else { "requested changes to" };
    let which = if review.checkpoint == checkpoint { "this checkpoint" } else { "an earlier checkpoint" };
    let mut lines = vec![row("Review", format!("{} {verdict} {which}", review.agent))];
    for finding in &review.findings {
        let location =
            [finding.repository.clone(), finding.path.clone(), finding.line.map(|line| line.to_string())];
        lines.push(row("  finding", location.into_iter().flatten().collect::<Vec<_>>().join(":")));
        lines.extend(quote(&finding.text));
    }
    lines
}

/// Renders the owner's decision against the last delivery.
pub fn turned_down(delivery: &TurnedDown) -> Vec<String> {
    let mut lines = vec![row("Decision", format!("The owner {} its last delivery", delivery.verb()))];
    lines.extend(delivery.note.iter().flat_map(|note| quote(note)));
    lines
}

/// Returns the sections of a delivery card. `part_sections` renders each repository's card.
pub fn sections(
    card: &Card,
    DeliveryCard { task_id, checkpoint, review: latest_review, parts }: &DeliveryCard,
    part_sections: fn(&Card) -> Vec<Vec<String>>,
) -> Vec<Vec<String>> {
    let metadata = vec![
        row("State", card.state),
        row("Task", format!("{task_id} in {}", card.content.repository)),
        row("Proposal", card.proposal_id),
        row("Checkpoint", checkpoint),
        row("Card digest", &card.card_digest),
    ];
    let review_section = match latest_review {
        Some(latest) => review(latest, checkpoint),
        None => vec![row("Review", "none was asked for")],
    };
    let refusal = card
        .last_refusal
        .iter()
        .map(|error| row("Last attempt", format!("{} ({}) {}", error.message, error.code, error.hint)));
    let repositories = parts.iter().flat_map(|part| {
        let heading = format!("── {} ──", one_line(&part.content.repository));
        [vec![heading]].into_iter().chain(part_sections(part))
    });
    [quote(&card.content.title), metadata, review_section]
        .into_iter()
        .chain(repositories)
        .chain([refusal.collect()])
        .collect()
}
