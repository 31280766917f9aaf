//! The click, and finishing what a click began.
//!
//! Whatever state a proposal is in, [`Publisher::advance`] takes it as far as it can go, so a first
//! approval, a retry and a recovery after a crash are the same code.

mod delivery;
mod import;
mod pull_request;
mod push;
mod recorder;
mod reply;

use std::fs::File;

use countersign_engine::{card::Card, context, grant};
use countersign_forge::connection::Connection;
use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, Error, ProposalId, Result,
    change_set::ChangeSetState,
    event::Actor,
    proposal::{Proposal, ProposalKind, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    recheck::Approval,
};
use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) use self::recorder::queue_reply;
use self::{pull_request::Occasion, recorder::Recorder};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Rechecking,
    Pushing,
    OpeningPullRequest,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Rechecking => "Rechecking",
            Self::Pushing => "Pushing",
            Self::OpeningPullRequest => "Opening the draft pull request",
        })
    }
}

/// Holds its destination's lock, so there is one at a time across all processes.
struct Publisher<'a> {
    home: &'a Home,
    recorder: Recorder<'a>,
    lock: File,
    progress: &'a (dyn Fn(Stage) + Sync),
}

/// A refusal pushed nothing. A card that is `uncertain` or `pushed` says why in `last_refusal`.
pub fn approve(
    home: &Home,
    id: ProposalId,
    approval: &Approval,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<Card> {
    progress(Stage::Rechecking);
    let ProposalContext { proposal, repository, .. } = context::read(&home.journal, id)?;
    let _span = span(&proposal).entered();
    let outcome = match &proposal.kind {
        ProposalKind::Publication(_) | ProposalKind::Reply(_) => {
            approve_alone(home, &proposal, approval, progress)
        }
        ProposalKind::Import(_) => import::apply(home, &repository, id, approval),
        ProposalKind::Delivery(delivery) => delivery::approve(home, &proposal, delivery, approval, progress),
    };
    outcome.inspect_err(Error::log)?;
    Card::read(home, id)
}

fn span(proposal: &Proposal) -> tracing::Span {
    tracing::error_span!("publish", repository = %proposal.repository_id, proposal = %proposal.id)
}

fn approve_alone(
    home: &Home,
    proposal: &Proposal,
    approval: &Approval,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<()> {
    proposal.ensure_decided_alone()?;
    let publisher = Publisher::new(home, proposal.id, Actor::Owner, progress)?;
    let context = publisher.take_over()?;
    // These need no network, and come first in any case.
    let early = recheck::ensure_pinned(&context).and_then(|()| match context.proposal.state() {
        ProposalState::Published => Ok(()),
        ProposalState::Pushed => recheck::ensure_same_card(&context, approval),
        _ => recheck::ensure_shown(&context, approval),
    });
    if let Err(refusal) = early {
        publisher.recorder.note_stale_approval(&refusal)?;
        return Err(refusal);
    }
    publisher.advance(&context, approval).map_err(|why| publisher.interrupted(why))
}

/// The owner's choice for a pushed branch whose draft pull request could not be opened.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    /// Open a pull request that is not a draft.
    Ready,
    BranchOnly,
}

pub fn settle(home: &Home, id: ProposalId, settlement: Settlement) -> Result<Card> {
    let publisher = Publisher::new(home, id, Actor::Owner, &|_| {})?;
    let context = publisher.take_over()?;
    let ProposalContext { proposal, repository, .. } = &context;
    let _span = span(proposal).entered();
    if proposal.state() != ProposalState::Pushed || proposal.publication().is_none() {
        return Err(Code::NotPending
            .because(format!("This proposal is {}, and owes no pull request.", proposal.state()))
            .hint("There is nothing to choose."));
    }
    match settlement {
        Settlement::BranchOnly => publisher.recorder.skip_pull_request()?,
        Settlement::Ready => {
            publisher.open_pull_request(
                &context,
                &Connection::open(home, repository.id, &repository.destination),
                Occasion::AsReady,
            )?;
        }
    }
    Card::read(home, id)
}

/// Finishes what was approved, under its first approval. It waits for a publisher that is at work, and for a
/// push that has outlived its process.
pub fn resume(home: &Home, card: &Proposal) -> Result<()> {
    let _span = span(card).entered();
    let outcome = match &card.kind {
        ProposalKind::Publication(_) | ProposalKind::Reply(_) => resume_alone(home, card.id),
        ProposalKind::Import(_) => Ok(()),
        ProposalKind::Delivery(delivery) => delivery::resume(home, card, delivery),
    };
    outcome.inspect_err(Error::log)
}

fn resume_alone(home: &Home, id: ProposalId) -> Result<()> {
    let publisher = Publisher::new(home, id, Actor::Countersign, &|_| {})?;
    let context = publisher.take_over()?;
    let ProposalContext { proposal, change_set, .. } = &context;
    let turned_down = proposal
        .last_refusal
        .as_ref()
        .is_some_and(|why| matches!(why.code, Code::PullRequestRefused | Code::DraftRefused));
    let still_owed = change_set.pull_request.is_none() && change_set.state() == ChangeSetState::Open;
    match (proposal.state(), proposal.approved()) {
        // Asking again would get the same answer. The owner chooses what happens.
        (ProposalState::Pushed, _) if turned_down && still_owed => Ok(()),
        (ProposalState::Uncertain | ProposalState::Pushed, Some(_)) => {
            publisher.advance(&context, &Approval::again(proposal))
        }
        _ => Ok(()),
    }
}

/// The click that a grant stands for.
pub fn under_grant(home: &Home, id: ProposalId, approval: &Approval) -> Result<()> {
    let publisher = Publisher::new(home, id, Actor::Countersign, &|_| {})?;
    let context = publisher.recorder.context()?;
    let _span = span(&context.proposal).entered();
    if context.proposal.state() != ProposalState::Pending
        || grant::ensure_not_refused(&context.proposal).is_err()
    {
        return Ok(());
    }
    publisher.advance(&context, approval).inspect_err(Error::log)
}

impl<'a> Publisher<'a> {
    /// Waits for the destination's lock.
    fn new(
        home: &'a Home,
        id: ProposalId,
        actor: Actor,
        progress: &'a (dyn Fn(Stage) + Sync),
    ) -> Result<Self> {
        let recorder = Recorder::new(home, id, actor);
        let lock = Lock::Publish(&recorder.context()?.repository.destination).acquire(home)?;
        Ok(Self { home, recorder, lock, progress })
    }

    /// Whoever left the proposal `publishing` no longer holds the lock, so it has died.
    fn take_over(&self) -> Result<ProposalContext> {
        if self.recorder.context()?.proposal.state() == ProposalState::Publishing {
            self.recorder
                .mark_uncertain(&Code::Unreachable.because("Countersign stopped during the push."))?;
        }
        self.recorder.context()
    }

    /// A failure after the intent, such as a full disk, must not read as a refusal.
    fn interrupted(&self, why: Error) -> Error {
        match self.recorder.context().map(|context| context.proposal.state()) {
            Ok(state) if state.is_in_flight() || state == ProposalState::Pushed => {
                let hint =
                    format!("The branch may be pushed already, and your approval stands. {}", why.hint);
                why.hint(hint)
            }
            _ => why,
        }
    }

    fn advance(&self, context: &ProposalContext, approval: &Approval) -> Result<()> {
        if context.proposal.state() == ProposalState::Published {
            return Ok(());
        }
        let connection = Connection::open(self.home, context.repository.id, &context.repository.destination);
        match context.proposal.kind {
            ProposalKind::Publication(_) => self.publish(context, approval, connection),
            ProposalKind::Reply(_) => self.post(context, approval, &connection),
            ProposalKind::Import(_) | ProposalKind::Delivery(_) => {
                Err(Code::ContractViolation.because("This card has no push or reply of its own."))
            }
        }
    }

    /// Pushes, opens the pull request and posts the reply, as far as each is still to do.
    fn publish(
        &self,
        context: &ProposalContext,
        approval: &Approval,
        connection: Result<Connection>,
    ) -> Result<()> {
        if context.proposal.state() != ProposalState::Pushed {
            self.push(context, approval, &connection)?;
        }
        let now = self.recorder.context()?;
        if now.proposal.state() == ProposalState::Pushed {
            let occasion = if context.proposal.state() == ProposalState::Pending {
                Occasion::AfterThePush
            } else {
                Occasion::Later
            };
            self.open_pull_request(&now, &connection, occasion)?;
        }
        if now.proposal.reply().is_some() {
            self.post_queued_replies(&now, &connection)?;
        }
        Ok(())
    }

    /// A reply that cannot be posted has a card of its own, and takes nothing from the publication.
    fn post_queued_replies(
        &self,
        published: &ProposalContext,
        connection: &Result<Connection>,
    ) -> Result<()> {
        for card in self.home.journal.unfinished_of(published.repository.id)? {
            let is_queued =
                matches!(card.kind, ProposalKind::Reply(_)) && card.state() == ProposalState::Uncertain;
            if is_queued && card.change_set_id == published.change_set.id {
                let recorder = Recorder::new(self.home, card.id, Actor::Countersign);
                let own = Publisher { recorder, lock: self.lock.try_clone()?, ..*self };
                if let Err(why) = own.post(&own.recorder.context()?, &Approval::again(&card), connection) {
                    why.log();
                }
            }
        }
        Ok(())
    }
}
