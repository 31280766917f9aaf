//! A task's delivery: every repository is rechecked, and then each is published as it would be alone.

use std::fs::File;

use countersign_engine::{context, reply, task::delivery};
use countersign_forge::connection::Connection;
use countersign_journal::{Home, Journal, Lock, OwnerTx};
use countersign_model::{
    Code, Error, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::{Delivery, Proposal, ProposalState, ProposalStep},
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

/// The click, and Retry. A refusal of the first pushed nothing.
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
    // A retry stands on the first approval, with the ticks that it had.
    let confirmed = [&approval.confirmed[..], context.proposal.confirmed()].concat();
    let approval = Approval { confirmed, ..approval.clone() };
    if let Err(refusal) =
        publisher.recheck(&context, delivery, &approval).and_then(|()| publisher.begin(delivery, &approval))
    {
        publisher.refuse(&refusal)?;
        return Err(refusal);
    }
    publisher.carry(progress, |_| true)
}

/// After a crash or a lost answer. A part that was refused is left for the owner's Retry.
pub(super) fn resume(home: &Home, card: &Proposal, delivery: &Delivery) -> Result<()> {
    let lock = Lock::Deliver(delivery.task_id).acquire(home)?;
    let publisher = DeliveryPublisher { home, id: card.id, actor: Actor::Countersign, _lock: lock };
    if !matches!(publisher.context()?.proposal.state(), ProposalState::Publishing | ProposalState::Pushed) {
        return Ok(());
    }
    publisher.carry(&|_| {}, |part| part.state() == ProposalState::Pending && part.last_refusal.is_none())
}

impl DeliveryPublisher<'_> {
    fn context(&self) -> Result<ProposalContext> {
        context::read(&self.home.journal, self.id)
    }

    fn shown(&self, journal: &Journal, delivery: &Delivery, approval: &Approval) -> Result<ProposalContext> {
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

    /// Each part that is still to be pushed, before any is.
    fn recheck(&self, context: &ProposalContext, delivery: &Delivery, approval: &Approval) -> Result<()> {
        self.shown(&self.home.journal, delivery, approval)?;
        let waiting = context.parts.iter().filter(|part| part.proposal.state() == ProposalState::Pending);
        let waiting: Vec<_> = waiting
            .map(|part| (part.proposal.id, part.repository.name.clone(), of_part(part, approval)))
            .collect();
        self.home
            .parallel_map(&waiting, |home, (id, name, approval)| {
                Publisher::new(home, *id, Actor::Owner, &|_| {})?
                    .dry_run(approval)
                    .map_err(|why| why.prefixed(&format!("In {name}: ")))
            })
            .map(drop)
    }

    /// Journals the intent. Each part's own is journaled only while this one stands.
    fn begin(&self, delivery: &Delivery, approval: &Approval) -> Result<()> {
        Recorder::new(self.home, self.id, self.actor.clone()).begin(approval, |tx, _| {
            // The parts' refusals are forgotten, so that a recovery tries those parts too.
            let parts = self.shown(tx, delivery, approval)?.parts;
            let mut waiting = parts.into_iter().map(|part| part.proposal).filter(Proposal::is_pending);
            waiting.try_for_each(|part| tx.put_without_event(&part.without_refusal()))
        })
    }

    fn refuse(&self, why: &Error) -> Result<()> {
        self.home.journal.write(&self.actor, |journal| {
            let mut card: Proposal = journal.get(&self.id)?;
            let event = journal.append(Event::failure(EventKind::Refused, why).about(&card))?;
            let stays = matches!(card.state(), ProposalState::Pending | ProposalState::Pushed)
                && why.code != Code::StaleCard;
            if !stays {
                return Ok(());
            }
            card.last_refusal = Some(why.clone());
            event.put(&card)
        })
    }

    /// One part's failure is on that part, and does not hold up the others.
    fn carry(&self, progress: &(dyn Fn(Stage) + Sync), is_due: impl Fn(&Proposal) -> bool) -> Result<()> {
        let ProposalContext { proposal, parts, .. } = self.context()?;
        for part in parts.iter().filter(|part| is_due(&part.proposal)) {
            let publisher = Publisher::new(self.home, part.proposal.id, self.actor.clone(), progress)?;
            if let Err(why) =
                publisher.advance(&publisher.take_over()?, &of_part(part, &Approval::again(&proposal)))
            {
                why.log();
            }
        }
        if self.home.journal.write(&self.actor, |journal| self.settle(journal))? {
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

    /// Brings the card's state up to its parts'. Returns whether it has queued comments.
    fn settle(&self, tx: &OwnerTx) -> Result<bool> {
        let ProposalContext { proposal: mut card, parts, .. } = self.context()?;
        if !matches!(card.state(), ProposalState::Publishing | ProposalState::Pushed) {
            return Ok(false);
        }
        let open: Vec<_> =
            parts.iter().filter(|part| part.proposal.state() != ProposalState::Published).collect();
        let Some(first) = open.first() else {
            tx.advance(&mut card, ProposalStep::Finish { notice: None })?;
            return link(tx, &card);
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

/// The delivery's digest covers each part's.
fn of_part(part: &ProposalContext, delivery: &Approval) -> Approval {
    Approval { digest: part.card_digest(), confirmed: delivery.confirmed.clone(), grant: None }
}

/// Each pull request gets a comment that names the others, unless it has had one for the same set.
fn link(journal: &OwnerTx, card: &Proposal) -> Result<bool> {
    let Some(mut task) = card.delivery().map(|it| journal.get::<Task>(&it.task_id)).transpose()? else {
        return Ok(false);
    };
    let mut opened = Vec::new();
    for part in &task.parts {
        let change_set: ChangeSet = journal.get(&part.change_set_id)?;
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
        queue_reply(journal, change_set, &task.implementer, text::shortened(&words, reply::MAX_CHARACTERS))?;
    }
    task.linked = urls;
    journal.append(task.event(EventKind::TaskAdvanced, "its pull requests are linked"))?.put(&task)?;
    Ok(true)
}
