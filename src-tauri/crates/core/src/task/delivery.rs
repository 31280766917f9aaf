//! A task's delivery: one card over an ordinary publication for each repository.

use serde::Serialize;
use specta::Type;

use super::Checkpoint;
use crate::{
    Code, ProposalId, Result, TaskId,
    card::{Card, VersionCard},
    diff::Summary,
    digest,
    dossier::Dossier,
    finding::Finding,
    journal::{Journal, Writer},
    record::{
        ChangeSet, Consignment, Effect, Event, EventKind, Listing, Proposal, ProposalState, Review,
        TargetFacts, Task, TaskStage, Version,
    },
    secret, text,
};

/// What a delivery card has besides an ordinary card's fields.
#[derive(Clone, Debug, Serialize, Type)]
pub struct DeliveryCard {
    pub task_id: TaskId,
    pub checkpoint: String,
    pub review: Option<Review>,
    /// Each has its own gates, branch, receipts and pull request.
    pub parts: Vec<Card>,
}

/// Puts what is true of the whole in the place of what `filed` says of the first part.
pub(crate) fn card(
    journal: &Journal,
    filed: Card,
    consignment: Consignment,
    parts: Vec<Card>,
) -> Result<Card> {
    let Consignment { task_id, checkpoint, review, .. } = consignment;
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
        ..filed.content
    };
    let destinations: Vec<_> = parts.iter().map(|part| &part.destination).collect();
    let action = match parts.len() {
        1 => "Rechecks the repository, then pushes 1 branch and opens its draft pull request. It merges nothing.".to_owned(),
        branches => format!(
            "Rechecks every repository, then pushes {branches} branches and opens draft pull requests, which comments link. It is not atomic, and merges nothing."
        ),
    };
    Ok(Card {
        content,
        action,
        destination: text::listed(&destinations),
        receipts: parts.iter().flat_map(|part| part.receipts.iter().cloned()).collect(),
        remedies: Vec::new(),
        their_commits: Vec::new(),
        compare_url: None,
        pull_request: None,
        delivery: Some(DeliveryCard { task_id, checkpoint, review, parts }),
        ..filed
    })
}

/// Journals the card. It is filed under the first of its parts. The caller stores the task.
pub fn propose(journal: &Writer, task: &mut Task, first: &Proposal, consignment: Consignment) -> Result<()> {
    let (change_set, version): (ChangeSet, Version) =
        (journal.get(&first.change_set_id)?, journal.version_of(first)?);
    let card = Proposal::pending(
        &change_set,
        &version,
        Effect::Delivery,
        &task.implementer,
        TargetFacts::at(version.base),
    );
    let card = Proposal { consignment: Some(Box::new(consignment)), ..card };
    let event = journal.append(task.event(EventKind::Proposed, "ready for delivery").of_proposal(&card))?;
    event.put(&card)?;
    task.delivery_id = Some(card.id);
    task.turned_down = None;
    event.put(&Listing::new(&card, &change_set, &version).titled(secret::mask(task.title())))
}

/// Takes back a card that waits, or that has parts left to push. What it has pushed stays, and a part whose push has
/// begun goes on as a card of its own.
pub fn withdraw(journal: &Writer, task: &mut Task) -> Result<()> {
    let Some(card) = task.delivery_id.take().map(|id| journal.get::<Proposal>(&id)).transpose()? else {
        return Ok(());
    };
    match card.state {
        state if state.is_in_flight() => Err(Code::Busy.because("The task is being delivered.")),
        ProposalState::Pending | ProposalState::Pushed => {
            let event = Event::new(EventKind::Withdrawn, "The delivery card is withdrawn").of_proposal(&card);
            let event = journal.append(event)?;
            for id in card.consignment.iter().flat_map(|it| &it.parts) {
                let part: Proposal = journal.get(id)?;
                if part.state.is_in_flight() || part.state == ProposalState::Pushed {
                    event.put(&Proposal { part_of: None, ..part })?;
                }
            }
            event.put(&Proposal { state: ProposalState::Withdrawn, ..card })
        }
        _ => Ok(()),
    }
}

/// Refuses an agent's change to a task whose delivery is approved and unfinished, which would void the approval.
pub fn ensure_not_approved(journal: &Journal, task: &Task) -> Result<()> {
    let card = task.delivery_id.map(|id| journal.get::<Proposal>(&id)).transpose()?;
    match card.map(|card| card.state) {
        Some(state) if state.is_in_flight() => Err(Code::Busy.because("The task is being delivered.")),
        Some(ProposalState::Pushed) => Err(Code::AgentNotAllowed
            .because("The task is delivered in part.")
            .hint("Wait for the owner to deliver the rest.")),
        _ => Ok(()),
    }
}

/// Whether the inbox leaves this card out, because its task is at work or has a delivery card that stands for it.
pub(crate) fn stands_for(journal: &Journal, card: &Proposal) -> Result<bool> {
    let Some(id) = card.part_of.filter(|_| card.state != ProposalState::Published) else { return Ok(false) };
    let stage = journal.get::<Task>(&id)?.stage;
    Ok(stage.is_at_work() || stage == TaskStage::Delivering)
}

/// Makes the ids of a part's findings particular to its repository, so that a tick on the delivery confirms one
/// finding. One that has been ticked keeps the id under which it was.
pub(crate) fn scope_findings(card: &Proposal, mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        let scoped = format!("{:.16}", digest(format!("{} {}", card.repository_id, finding.id)));
        if card.confirmed.contains(&scoped)
            || (card.part_of.is_some() && !card.confirmed.contains(&finding.id))
        {
            finding.id = scoped;
        }
    }
    findings
}

/// The task still holds what was checked, reviewed and put on this card.
pub fn evidence_holds(journal: &Journal, id: ProposalId, consignment: &Consignment) -> Result<()> {
    let task: Task = journal.get(&consignment.task_id)?;
    if Checkpoint::of(journal, &task)?.digest != consignment.checkpoint {
        return Err(Code::StaleVersion
            .because("The task has changed since its checkpoint, so its review and this card are void.")
            .hint("Resume the task, to have it checked and reviewed again."));
    }
    if task.delivery_id != Some(id) {
        return Err(Code::NotPending
            .because("This is no longer the task's delivery card.")
            .hint("Open the task."));
    }
    Ok(())
}

/// A part goes out only under its delivery's approval. Asked inside the transaction that journals the intent.
pub fn covers(journal: &Journal, part: &Proposal) -> Result<()> {
    let Some(task) = part.part_of.map(|id| journal.get::<Task>(&id)).transpose()? else { return Ok(()) };
    let delivery = task.delivery_id.map(|id| Dossier::read(journal, id)).transpose()?;
    if let Some(dossier @ Dossier { proposal, .. }) = &delivery
        && let Some(consignment) = proposal.consignment.as_ref().filter(|it| it.parts.contains(&part.id))
        && let Some(approved) = &proposal.approved
    {
        evidence_holds(journal, proposal.id, consignment)?;
        if approved.digest != dossier.card_digest() {
            return Err(Code::StaleCard.because("The delivery card is not the one that was approved."));
        }
        return Ok(());
    }
    part.require_own_decision()
}
