//! The `owner` commands that act on one card.

use countersign_engine::{
    card::{Card, Remedy},
    compose::Amendment,
};
use countersign_journal::Home;
use countersign_model::{Code, Result, recheck::Approval};
use countersign_owner as owner;
use countersign_owner::{CheckSubject, PullRequestChoice};

use super::arguments::{Approve, CheckArgs, SettleChoice};
use crate::{
    output::{Format, Output},
    read::on_card,
};

pub fn approve(home: &Home, card: Card, arguments: Approve, format: Format) -> Result<Card> {
    let approval = Approval { digest: arguments.digest, confirmed: arguments.confirm, grant: None };
    if arguments.when_checks_pass {
        return owner::approve_when_checks_pass(home, card.proposal_id, approval);
    }
    owner::approve(home, card.proposal_id, &approval, &|stage| format.progress(&format!("{stage}…")))
}

/// Waives or cancels a check, or queues it and calls `sync` to run it, as the app would.
pub fn check(home: &Home, card: Card, arguments: CheckArgs) -> Result<Card> {
    let CheckArgs { name, cancel, unconfined, waive, .. } = arguments;
    let subject = CheckSubject::Card { proposal_id: card.proposal_id, name: name.clone() };
    if let Some(reason) = waive {
        owner::waive_check(home, card.proposal_id, &name, &reason)?;
    } else if cancel {
        owner::cancel_check(home, &subject)?;
    } else {
        owner::run_check(home, &subject, unconfined)?;
        owner::sync(home)?;
    }
    Card::read(home, card.proposal_id)
}

pub fn amend(home: &Home, proposal: &str, amendment: &Amendment) -> Result<Output> {
    on_card(home, proposal, |card| owner::amend(home, card.proposal_id, amendment))
}

/// Resolves a pushed branch whose draft pull request was refused.
pub fn settle(home: &Home, card: Card, choice: SettleChoice) -> Result<Card> {
    let settlement = match choice {
        SettleChoice::Ready => PullRequestChoice::Ready,
        SettleChoice::BranchOnly => PullRequestChoice::BranchOnly,
    };
    owner::settle(home, card.proposal_id, settlement)
}

pub fn leave_out(home: &Home, card: Card, mut paths: Vec<String>, earlier: bool) -> Result<Card> {
    paths.extend(
        card.content.checkout.into_iter().filter(|_| earlier).flat_map(|checkout| checkout.earlier_edits),
    );
    if paths.is_empty() {
        return Err(Code::NotFound
            .because("This card has no edits from before the agent began.")
            .hint("Name the files to leave out."));
    }
    owner::amend(home, card.proposal_id, &Amendment::LeaveOut { paths })
}

pub fn adopt_note(home: &Home, card: Card) -> Result<Card> {
    let message =
        card.content.version_note.filter(|_| card.remedies.contains(&Remedy::AdoptNote)).ok_or_else(
            || Code::NotFound.because("This card has no note to adopt.").hint("Give the message with -m."),
        )?;
    owner::amend(home, card.proposal_id, &Amendment::Reword { message })
}
