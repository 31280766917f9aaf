//! The click, and finishing what a click began.
//!
//! Whatever state a proposal is in, [`Publisher::carry_on`] takes it as far as it can go, so a first
//! approval, a retry and a recovery after a crash are the same code.

mod delivery;
mod ledger;
mod pull_request;
mod push;
mod reply;

use std::fs::File;

use countersign_core::{
    Code, Error, Home, ProposalId, Result,
    card::Card,
    digest,
    dossier::Dossier,
    grant,
    recheck::{self, Approval},
    record::{Actor, ChangeSetState, Destination, Effect, Proposal, ProposalState},
};
use serde::{Deserialize, Serialize};
use specta::Type;

use self::{ledger::Ledger, pull_request::Occasion};
use crate::{connection::Connection, import};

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
    ledger: Ledger<'a>,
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
    let Dossier { proposal, repository, .. } = Dossier::read(&home.journal, id)?;
    if proposal.effect == Effect::Import {
        import::apply(home, &repository, id, approval)?;
        return Card::read(home, id);
    }
    if let Some(consignment) = &proposal.consignment {
        delivery::approve(home, &proposal, consignment, approval, progress)?;
        return Card::read(home, id);
    }
    proposal.require_own_decision()?;
    let publisher = Publisher::for_owner(home, id, progress)?;
    let dossier = publisher.take_over()?;
    // These need no network, and come first in any case.
    let early = recheck::pinned(&dossier).and_then(|()| match dossier.proposal.state {
        ProposalState::Published => Ok(()),
        ProposalState::Pushed => recheck::same_card(&dossier, approval),
        _ => recheck::shown(&dossier, approval),
    });
    if let Err(refusal) = early {
        publisher.ledger.turn_away(&refusal)?;
        return Err(refusal);
    }
    publisher.carry_on(&dossier, approval).map_err(|why| publisher.interrupted(why))?;
    Card::read(home, id)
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
    let publisher = Publisher::for_owner(home, id, &|_| {})?;
    let dossier = publisher.take_over()?;
    let Dossier { proposal, repository, .. } = &dossier;
    if proposal.state != ProposalState::Pushed || !proposal.effect.is_publication() {
        return Err(Code::NotPending
            .because(format!("This proposal is {}, and owes no pull request.", proposal.state))
            .hint("There is nothing to choose."));
    }
    match settlement {
        Settlement::BranchOnly => publisher.ledger.forgo()?,
        Settlement::Ready => {
            publisher.open_pull_request(
                &dossier,
                &Connection::open(home, repository.id, &repository.destination),
                Occasion::AsReady,
            )?;
        }
    }
    Card::read(home, id)
}

/// Finishes an approved publication under its first approval, unless a publisher is at work.
pub fn resume(home: &Home, id: ProposalId) -> Result<()> {
    let card: Proposal = home.journal.get(&id)?;
    if let Some(consignment) = &card.consignment {
        return delivery::resume(home, &card, consignment);
    }
    let Some(publisher) = Publisher::in_background(home, id)? else { return Ok(()) };
    let dossier = publisher.take_over()?;
    let Dossier { proposal, change_set, .. } = &dossier;
    let turned_down = proposal
        .last_refusal
        .as_ref()
        .is_some_and(|why| matches!(why.code, Code::PullRequestRefused | Code::DraftRefused));
    let still_owed = change_set.pull_request.is_none() && change_set.state == ChangeSetState::Open;
    match (proposal.state, &proposal.approved) {
        // Asking again would get the same answer. The owner chooses what happens.
        (ProposalState::Pushed, _) if turned_down && still_owed => Ok(()),
        (ProposalState::Uncertain | ProposalState::Pushed, Some(_)) => {
            publisher.carry_on(&dossier, &Approval::again(proposal))
        }
        _ => Ok(()),
    }
}

/// The click that a grant stands for, unless a publisher is at work.
pub fn under_grant(home: &Home, id: ProposalId, approval: &Approval) -> Result<()> {
    let Some(publisher) = Publisher::in_background(home, id)? else { return Ok(()) };
    let dossier = publisher.ledger.dossier()?;
    if dossier.proposal.state != ProposalState::Pending || grant::unrefused(&dossier.proposal).is_err() {
        return Ok(());
    }
    publisher.carry_on(&dossier, approval)
}

impl<'a> Publisher<'a> {
    fn in_background(home: &'a Home, id: ProposalId) -> Result<Option<Self>> {
        let ledger = Ledger::new(home, id, Actor::Countersign);
        Ok(home.try_lock(&lock_name(home, id)?)?.map(|lock| Self { home, ledger, lock, progress: &|_| {} }))
    }

    fn for_owner(home: &'a Home, id: ProposalId, progress: &'a (dyn Fn(Stage) + Sync)) -> Result<Self> {
        Self::waiting(home, id, Actor::Owner, progress)
    }

    /// Waits for its turn.
    fn waiting(
        home: &'a Home,
        id: ProposalId,
        actor: Actor,
        progress: &'a (dyn Fn(Stage) + Sync),
    ) -> Result<Self> {
        Ok(Self {
            home,
            lock: home.lock(&lock_name(home, id)?)?,
            ledger: Ledger::new(home, id, actor),
            progress,
        })
    }

    /// Whoever left the proposal `publishing` no longer holds the lock, so it has died.
    fn take_over(&self) -> Result<Dossier> {
        if self.ledger.dossier()?.proposal.state == ProposalState::Publishing {
            self.ledger.lose_track(&Code::Unreachable.because("Countersign stopped during the push."))?;
        }
        self.ledger.dossier()
    }

    /// A failure after the intent, such as a full disk, must not read as a refusal.
    fn interrupted(&self, why: Error) -> Error {
        match self.ledger.dossier().map(|dossier| dossier.proposal.state) {
            Ok(state) if state.is_in_flight() || state == ProposalState::Pushed => {
                let hint =
                    format!("The branch may be pushed already, and your approval stands. {}", why.hint);
                why.hint(hint)
            }
            _ => why,
        }
    }

    fn carry_on(&self, dossier: &Dossier, approval: &Approval) -> Result<()> {
        if dossier.proposal.state == ProposalState::Published {
            return Ok(());
        }
        let connection = Connection::open(self.home, dossier.repository.id, &dossier.repository.destination);
        if dossier.proposal.effect == Effect::Reply {
            return self.post(dossier, approval, &connection);
        }
        if dossier.proposal.state != ProposalState::Pushed {
            self.push(dossier, approval, &connection)?;
        }
        let now = self.ledger.dossier()?;
        if now.proposal.state == ProposalState::Pushed {
            let occasion = if dossier.proposal.state == ProposalState::Pending {
                Occasion::AfterThePush
            } else {
                Occasion::Later
            };
            self.open_pull_request(&now, &connection, occasion)?;
        }
        if now.proposal.reply.is_some() {
            self.post_what_is_owed(&now, &connection)?;
        }
        Ok(())
    }

    /// A reply that cannot be posted has a card of its own, and takes nothing from the publication.
    fn post_what_is_owed(&self, published: &Dossier, connection: &Result<Connection>) -> Result<()> {
        for card in self.home.journal.unfinished_of(published.repository.id)? {
            if (card.effect, card.state, card.change_set_id)
                == (Effect::Reply, ProposalState::Uncertain, published.change_set.id)
            {
                let ledger = Ledger::new(self.home, card.id, Actor::Countersign);
                let own = Publisher { ledger, lock: self.lock.try_clone()?, ..*self };
                if let Err(why) = own.post(&own.ledger.dossier()?, &Approval::again(&card), connection) {
                    tracing::warn!(code = %why.code, "a reply was refused");
                }
            }
        }
        Ok(())
    }
}

fn lock_name(home: &Home, id: ProposalId) -> Result<String> {
    Ok(destination_lock_name(&Dossier::read(&home.journal, id)?.repository.destination))
}

/// Two clones can share a destination, so the lock goes by that.
pub(crate) fn destination_lock_name(destination: &Destination) -> String {
    format!("publish-{:.32}", digest(destination.pin()))
}
