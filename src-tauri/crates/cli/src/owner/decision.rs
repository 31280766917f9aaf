//! The `owner` commands that act on one card.

use countersign_engine::{card::Card, compose::Amendment};
use countersign_journal::Home;
use countersign_model::{Result, pull_request::PullRequestText, recheck::Approval};
use countersign_owner as owner;
use countersign_owner::{CheckSubject, Settlement};

use super::arguments::{Approve, Check, Choice};
use crate::{
    output::{Format, Output},
    read::on_card,
};

pub fn approve(home: &Home, card: Card, click: Approve, format: Format) -> Result<Card> {
    let approval = Approval { digest: click.digest, confirmed: click.confirm, grant: None };
    if click.when_checks_pass {
        return owner::approve_when_checks_pass(home, card.proposal_id, approval);
    }
    owner::approve(home, card.proposal_id, &approval, &|stage| format.progress(&format!("{stage}…")))
}

/// `sync` does the running, as the app would.
pub fn check(home: &Home, card: Card, Check { name, cancel, unconfined, .. }: Check) -> Result<Card> {
    let subject = CheckSubject::Card { proposal_id: card.proposal_id, name };
    if cancel {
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

pub fn describe(home: &Home, card: Card, title: Option<String>, body: Option<String>) -> Result<Card> {
    let shown = card.pull_request_text.unwrap_or_default();
    let text = PullRequestText { title: title.unwrap_or(shown.title), body: body.unwrap_or(shown.body) };
    owner::describe(home, card.proposal_id, &text)
}

pub fn settle(home: &Home, card: Card, choice: Choice) -> Result<Card> {
    let settlement = match choice {
        Choice::Ready => Settlement::Ready,
        Choice::BranchOnly => Settlement::BranchOnly,
    };
    owner::settle(home, card.proposal_id, settlement)
}
