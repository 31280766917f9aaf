//! A task's delivery: every repository is rechecked, and then each is published as it would be alone.

use std::fs::File;

use countersign_engine::{context, reply, task::delivery};
use countersign_forge::connection::Connection;
use countersign_journal::{Home, Journal, Lock, OwnerTx};
use countersign_model::{
    Code, Error, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::{Delivery, Proposal, ProposalState, ProposalStep, Reply},
    proposal_context::ProposalContext,
    recheck,
    recheck::Approval,
    task::Task,
    text,
};

use super::{
    Publisher, Stage,
    recorder::{Recorder, queue_reply},
};
use crate::journal::OwnerJournal;

struct DeliveryPublisher<'a> {
    home: &'a Home,
    id: ProposalId,
    actor: Actor,
    _lock: File,
}

/// Approves a delivery, or retries it. If a first approval is refused, nothing was pushed.
pub(super) fn approve(
    home: &Home,
    card: &Proposal,
    delivery: &Delivery,
    approval: &Approval,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<()> {
    let publisher = DeliveryPublisher {
        home,
        id: card.id,
        actor: Actor::Owner,
        _lock: Lock::Deliver(delivery.task_id).acquire(home)?,
    };
    let context = publisher.context()?;
    if context.proposal.state() == ProposalState::Published {
        return Ok(());
    }
    // A retry keeps the findings that the first approval confirmed.
    let confirmed = [&approval.confirmed[..], context.proposal.confirmed()].concat();
    let approval = Approval { confirmed, ..approval.clone() };
    let started =
        publisher.recheck(&context, delivery, &approval).and_then(|()| publisher.begin(delivery, &approval));
    if let Err(refusal) = started {
        publisher.refuse(&refusal)?;
        return Err(refusal);
    }
    publisher.publish_parts(progress, |_| true)
}

/// Resumes a delivery after a crash or a lost response. A refused part is left for the owner to retry.
pub(super) fn resume(home: &Home, card: &Proposal, delivery: &Delivery) -> Result<()> {
    let lock = Lock::Deliver(delivery.task_id).acquire(home)?;
    let publisher = DeliveryPublisher { home, id: card.id, actor: Actor::Countersign, _lock: lock };
    if !matches!(publisher.context()?.proposal.state(), ProposalState::Publishing | ProposalState::Pushed) {
        return Ok(());
    }
    publisher
        .publish_parts(&|_| {}, |part| part.state() == ProposalState::Pending && part.last_refusal.is_none())
}

impl DeliveryPublisher<'_> {
    fn context(&self) -> Result<ProposalContext> {
        context::read(&self.home.journal, self.id)
    }

    /// Reads the delivery's context. Fails unless it is still the card that was approved.
    fn validated_context(
        &self,
        journal: &Journal,
        delivery: &Delivery,
        approval: &Approval,
    ) -> Result<ProposalContext> {
        let context = context::read(journal, self.id)?;
        delivery::ensure_checkpoint_holds(journal, self.id, delivery)?;
        if !matches!(
            context.proposal.state(),
            ProposalState::Pending | ProposalState::Publishing | ProposalState::Pushed
        ) {
            return Err(context.proposal.state().not_pending());
        }
        recheck::ensure_same_card(&context, approval)?;
        Ok(context)
    }

    /// Rechecks every part that is still to be pushed, before any is pushed.
    fn recheck(&self, context: &ProposalContext, delivery: &Delivery, approval: &Approval) -> Result<()> {
        self.validated_context(&self.home.journal, delivery, approval)?;
        let waiting = context.parts.iter().filter(|part| part.proposal.state() == ProposalState::Pending);
        let waiting: Vec<_> = waiting
            .map(|part| (part.proposal.id, part.repository.name.clone(), part_approval(part, approval)))
            .collect();
        self.home
            .parallel_map(&waiting, |home, (id, name, approval)| {
                Publisher::new(home, *id, Actor::Owner, &|_| {})?
                    .dry_run(approval)
                    .map_err(|why| why.prefixed(&format!("In {name}: ")))
            })
            .map(drop)
    }

    /// Records the intent to deliver. A part's own intent can be recorded only while this one holds.
    fn begin(&self, delivery: &Delivery, approval: &Approval) -> Result<()> {
        Recorder::new(self.home, self.id, self.actor.clone()).begin(approval, |tx, _| {
            // The parts' refusals are forgotten, so that a recovery tries those parts too.
            let parts = self.validated_context(tx, delivery, approval)?.parts;
            let mut waiting = parts.into_iter().map(|part| part.proposal).filter(Proposal::is_pending);
            waiting.try_for_each(|part| tx.put_without_event(&part.without_refusal()))
        })
    }

    fn refuse(&self, why: &Error) -> Result<()> {
        self.home.journal.write(&self.actor, |tx| {
            let mut card: Proposal = tx.get(&self.id)?;
            let event = tx.append(Event::failure(EventKind::Refused, why).about(&card))?;
            let keeps_refusal = matches!(card.state(), ProposalState::Pending | ProposalState::Pushed)
                && why.code != Code::StaleCard;
            if !keeps_refusal {
                return Ok(());
            }
            card.last_refusal = Some(why.clone());
            event.put(&card)
        })
    }

    /// Publishes the parts that are due. A failure is recorded on its part, and does not hold up the others.
    fn publish_parts(
        &self,
        progress: &(dyn Fn(Stage) + Sync),
        is_due: impl Fn(&Proposal) -> bool,
    ) -> Result<()> {
        let ProposalContext { proposal, parts, .. } = self.context()?;
        for part in parts.iter().filter(|part| is_due(&part.proposal)) {
            let publisher = Publisher::new(self.home, part.proposal.id, self.actor.clone(), progress)?;
            let context = publisher.recover()?;
            let approval = part_approval(part, &Approval::again(&proposal));
            if let Err(why) = publisher.advance(&context, &approval) {
                why.log();
            }
        }
        if self.home.journal.write(&self.actor, |tx| self.settle(tx))? {
            for part in &parts {
                let publisher = Publisher::new(self.home, part.proposal.id, Actor::Countersign, &|_| {})?;
                publisher.post_queued_replies(
                    part,
                    &Connection::open(self.home, part.repository.id, &part.repository.destination),
                )?;
            }
        }
        Ok(())
    }

    /// Updates the card's state from its parts' states. Returns whether it queued comments.
    fn settle(&self, tx: &OwnerTx) -> Result<bool> {
        let ProposalContext { proposal: mut card, parts, .. } = self.context()?;
        if !matches!(card.state(), ProposalState::Publishing | ProposalState::Pushed) {
            return Ok(false);
        }
        let open: Vec<_> =
            parts.iter().filter(|part| part.proposal.state() != ProposalState::Published).collect();
        let Some(first) = open.first() else {
            tx.advance(&mut card, ProposalStep::Finish { notice: None })?;
            return link_pull_requests(tx, &card);
        };

        let why = first.proposal.last_refusal.clone();
        let why = why.unwrap_or_else(|| Code::Busy.because("Its push is not settled yet."));
        let names: Vec<_> = open.iter().map(|part| &part.repository.name).collect();
        let why = why.prefixed(&format!("In {}: ", text::listed(&names)));
        let is_known = card.state() == ProposalState::Pushed && card.last_refusal.as_ref() == Some(&why);
        if parts.iter().all(|part| part.proposal.is_pending()) {
            tx.advance(&mut card, ProposalStep::Refuse(why))?;
        } else if !is_known {
            tx.advance(&mut card, ProposalStep::MarkPartlyDelivered(why))?;
        }
        Ok(false)
    }
}

/// Derives a part's approval from the delivery's, whose digest covers each part's digest.
fn part_approval(part: &ProposalContext, delivery: &Approval) -> Approval {
    Approval { digest: part.card_digest(), confirmed: delivery.confirmed.clone(), grant: None }
}

/// Queues a comment on each pull request that links to the others, unless the same set is already linked.
/// Returns whether it queued any.
fn link_pull_requests(tx: &OwnerTx, card: &Proposal) -> Result<bool> {
    let Some(mut task) = card.delivery().map(|delivery| tx.get::<Task>(&delivery.task_id)).transpose()?
    else {
        return Ok(false);
    };
    let mut opened = Vec::new();
    for part in &task.parts {
        let change_set: ChangeSet = tx.get(&part.change_set_id)?;
        opened.extend(change_set.pull_request.clone().map(|pull| (pull.url, change_set)));
    }
    let urls: Vec<_> = opened.iter().map(|(url, _)| url.clone()).collect();
    if urls.len() < 2 || urls == task.linked {
        return Ok(false);
    }
    for (own, change_set) in &opened {
        let others: Vec<_> = urls.iter().filter(|url| *url != own).map(|url| format!("- {url}")).collect();
        let words = format!(
            "This is one part of a change across repositories. The others are:\n\n{}",
            others.join("\n")
        );
        queue_reply(
            tx,
            change_set,
            &task.implementer,
            Reply::of_agent(text::shortened(&words, reply::MAX_CHARACTERS)),
        )?;
    }
    task.linked = urls;
    tx.append(task.event(EventKind::TaskAdvanced, "its pull requests are linked"))?.put(&task)?;
    Ok(true)
}
