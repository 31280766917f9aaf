//! Approves proposals, and finishes approvals that were interrupted.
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
    change_set::{ChangeSet, ChangeSetState},
    event::Actor,
    proposal::{Proposal, ProposalKind, ProposalState},
    proposal_context::ProposalContext,
    recheck,
    recheck::Approval,
    repository::Repository,
    version::Version,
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
            Self::OpeningPullRequest => "Opening the pull request",
        })
    }
}

/// Publishes one proposal. It holds the destination's lock, so only one runs at a time across all processes.
struct Publisher<'a> {
    home: &'a Home,
    recorder: Recorder<'a>,
    lock: File,
    progress: &'a (dyn Fn(Stage) + Sync),
}

/// Approves a card and publishes it. After a refusal nothing was pushed. A card left `uncertain` or `pushed`
/// has the reason in `last_refusal`.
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
            approve_single(home, &proposal, approval, progress)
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

fn approve_single(
    home: &Home,
    proposal: &Proposal,
    approval: &Approval,
    progress: &(dyn Fn(Stage) + Sync),
) -> Result<()> {
    proposal.ensure_decided_alone()?;
    let publisher = Publisher::new(home, proposal.id, Actor::Owner, progress)?;
    let context = publisher.recover()?;
    // These need no network, and come first in any case.
    let precheck = recheck::ensure_pinned(&context).and_then(|()| match context.proposal.state() {
        ProposalState::Published => Ok(()),
        ProposalState::Pushed => recheck::ensure_same_card(&context, approval),
        _ => recheck::ensure_shown(&context, approval),
    });
    if let Err(refusal) = precheck {
        publisher.recorder.record_stale_approval(&refusal)?;
        return Err(refusal);
    }
    publisher.advance(&context, approval).map_err(|why| publisher.with_interruption_hint(why))
}

/// The owner's choice for a pushed branch whose draft pull request could not be opened.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestChoice {
    /// Open a pull request that is not a draft.
    Ready,
    BranchOnly,
}

/// Applies the owner's choice for a pushed branch whose draft pull request could not be opened.
pub fn settle(home: &Home, id: ProposalId, settlement: PullRequestChoice) -> Result<Card> {
    let publisher = Publisher::new(home, id, Actor::Owner, &|_| {})?;
    let context = publisher.recover()?;
    let ProposalContext { proposal, repository, .. } = &context;
    let _span = span(proposal).entered();
    if proposal.state() != ProposalState::Pushed || proposal.publication().is_none() {
        return Err(Code::NotPending
            .because(format!("This proposal is {}, and owes no pull request.", proposal.state()))
            .hint("There is nothing to choose."));
    }
    match settlement {
        PullRequestChoice::BranchOnly => publisher.recorder.skip_pull_request()?,
        PullRequestChoice::Ready => {
            publisher.open_pull_request(
                &context,
                &Connection::open(home, repository.id, &repository.destination),
                Occasion::AsReady,
            )?;
        }
    }
    Card::read(home, id)
}

/// Finishes an approved card under its original approval. Waits for an active publisher, and for a push that
/// has outlived its process.
pub fn resume(home: &Home, card: &Proposal) -> Result<()> {
    let _span = span(card).entered();
    let outcome = match &card.kind {
        ProposalKind::Publication(_) | ProposalKind::Reply(_) => resume_single(home, card.id),
        ProposalKind::Import(_) => Ok(()),
        ProposalKind::Delivery(delivery) => delivery::resume(home, card, delivery),
    };
    outcome.inspect_err(Error::log)
}

fn resume_single(home: &Home, id: ProposalId) -> Result<()> {
    let publisher = Publisher::new(home, id, Actor::Countersign, &|_| {})?;
    let context = publisher.recover()?;
    let ProposalContext { proposal, change_set, .. } = &context;
    let was_refused = proposal
        .last_refusal
        .as_ref()
        .is_some_and(|why| matches!(why.code, Code::PullRequestRefused | Code::DraftRefused));
    let needs_pull_request = context.must_point_pull_request()
        || change_set.pull_request.is_none() && change_set.state() == ChangeSetState::Open;
    match (proposal.state(), proposal.approved()) {
        // Asking again would get the same answer. The owner chooses what happens.
        (ProposalState::Pushed, _) if was_refused && needs_pull_request => Ok(()),
        (ProposalState::Uncertain | ProposalState::Pushed, Some(_)) => {
            publisher.advance(&context, &Approval::again(proposal))
        }
        _ => Ok(()),
    }
}

/// Publishes a pending card with the approval that a grant stands for.
pub fn approve_under_grant(home: &Home, id: ProposalId, approval: &Approval) -> Result<()> {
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

    /// Returns the proposal's context. A proposal left `publishing` becomes `uncertain`: its publisher no
    /// longer holds the lock, so it has died.
    fn recover(&self) -> Result<ProposalContext> {
        if self.recorder.context()?.proposal.state() == ProposalState::Publishing {
            self.recorder
                .mark_uncertain(&Code::Unreachable.because("Countersign stopped during the push."))?;
        }
        self.recorder.context()
    }

    /// Adds a hint to a failure that came after the intent, such as a full disk, so that it does not read as
    /// a refusal.
    fn with_interruption_hint(&self, why: Error) -> Error {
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

    /// Pushes, opens the pull request and posts the reply, skipping what is already done.
    fn publish(
        &self,
        context: &ProposalContext,
        approval: &Approval,
        connection: Result<Connection>,
    ) -> Result<()> {
        if context.proposal.state() != ProposalState::Pushed {
            self.push(context, approval, &connection)?;
        }
        let current = self.recorder.context()?;
        if current.proposal.state() == ProposalState::Pushed {
            let occasion = if context.proposal.state() == ProposalState::Pending {
                Occasion::AfterPush
            } else {
                Occasion::Later
            };
            self.open_pull_request(&current, &connection, occasion)?;
        }
        if current.proposal.reply().is_some() {
            self.post_queued_replies(&current, &connection)?;
        }
        Ok(())
    }

    /// Posts the change set's queued replies. Each has its own card, so a failure does not affect the
    /// publication.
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
                let publisher = Publisher { recorder, lock: self.lock.try_clone()?, ..*self };
                if let Err(why) =
                    publisher.post(&publisher.recorder.context()?, &Approval::again(&card), connection)
                {
                    why.log();
                }
            }
        }
        Ok(())
    }
}

/// Points each pull request whose parent has been merged at what that went into, as a provider does when it deletes
/// the parent's branch. A merge into the dead branch would otherwise reach nobody.
pub fn point_past_merged_parents(
    home: &Home,
    repository: &Repository,
    connection: &Connection,
) -> Result<()> {
    let journal = &home.journal;
    for change_set in journal.published_and_open(repository.id)? {
        let (Some(number), Some(now)) = (change_set.published_version, &change_set.pull_target) else {
            continue;
        };
        if *now == change_set.target {
            continue;
        }
        let Some(parent) = journal.get::<Version>(&change_set.version_key(number))?.stacked_on() else {
            continue;
        };
        let parent: ChangeSet = journal.get(&parent)?;
        if let Some(into) = parent
            .pull_target
            .as_ref()
            .filter(|_| parent.merged_as().is_some() && now == parent.branch_name())
        {
            let _lock = Lock::Publish(&repository.destination).acquire(home)?;
            if journal.get::<ChangeSet>(&change_set.id)?.pull_target == change_set.pull_target {
                pull_request::point(home, connection, &change_set, into)?;
            }
        }
    }
    Ok(())
}
