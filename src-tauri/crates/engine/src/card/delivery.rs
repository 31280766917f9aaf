//! The card of a task's delivery, which stands for the cards of its parts.

use countersign_journal::Journal;
use countersign_model::{
    Result, TaskId,
    file::Summary,
    proposal::Delivery,
    secret,
    task::{Review, Task},
    text,
};
use serde::Serialize;
use specta::Type;

use super::{Card, VersionCard};

/// What a delivery card has besides an ordinary card's fields.
#[derive(Clone, Debug, Serialize, Type)]
pub struct DeliveryCard {
    pub task_id: TaskId,
    pub checkpoint: String,
    pub review: Option<Review>,
    /// Each has its own gates, branch, receipts and pull request.
    pub parts: Vec<Card>,
}

/// Builds the delivery's card from `base`, replacing what that says of the first part with what holds for all
/// parts.
pub(super) fn card(journal: &Journal, base: Card, delivery: Delivery, parts: Vec<Card>) -> Result<Card> {
    let Delivery { task_id, checkpoint, review, .. } = delivery;
    let task: Task = journal.get(&task_id)?;
    let files: Vec<_> = parts.iter().flat_map(|part| part.content.files.iter().cloned()).collect();
    let content = VersionCard {
        title: secret::mask(task.title()),
        body: String::new(),
        repository: task.workspace,
        branch: String::new(),
        summary: Summary::of(&files),
        files: Vec::new(),
        left_out: Vec::new(),
        feedback: Vec::new(),
        ..base.content
    };
    let destinations: Vec<_> = parts.iter().map(|part| &part.destination).collect();
    Ok(Card {
        content,
        destination: text::listed(&destinations),
        receipts: parts.iter().flat_map(|part| part.receipts.iter().cloned()).collect(),
        remedies: Vec::new(),
        their_commits: Vec::new(),
        compare_url: None,
        pull_request: None,
        delivery: Some(DeliveryCard { task_id, checkpoint, review, parts }),
        ..base
    })
}
