//! All that waits for the owner, across the repositories, and a page of the other cards.

use std::{cmp::Reverse, collections::HashSet, time::Duration};

use countersign_journal::{Home, Journal};
use countersign_model::{
    ChangeSetId, ProposalId, Result, Time,
    change_set::{ChangeSet, ChangeSetState},
    check::Check,
    dismissal::Dismissal,
    finding::Level,
    listing::Listing,
    proposal::{Effect, Proposal, ProposalKind, ProposalState},
    pull_request::{PullRequest, SetbackKind},
    repository::Repository,
    task::Task,
};
use serde::Serialize;
use specta::Type;

use crate::{
    alert::Alert,
    card::{Card, Gate, GateName, GateState, Remedy},
    context,
    place::Place,
    run,
    setbacks::Standing,
};

/// How long a card stays listed once it has ended, or been rejected or withdrawn.
const KEPT_WHEN_FINISHED: Duration = Duration::from_hours(24);

#[derive(Debug, Serialize, Type)]
pub struct Inbox {
    /// Newest first.
    pub entries: Vec<InboxEntry>,
    /// There are older ones.
    pub more: bool,
    pub grants_paused: bool,
    pub alerts: Vec<Alert>,
}

/// The summary of a card that the inbox lists.
#[derive(Clone, Debug, Serialize, Type)]
pub struct InboxEntry {
    pub proposal_id: ProposalId,
    pub change_set_id: ChangeSetId,
    pub state: ProposalState,
    pub change_set_state: ChangeSetState,
    pub effect: Effect,
    pub title: String,
    pub repository: String,
    pub agent: String,
    pub created_at: Time,
    pub pull_request: Option<PullRequest>,
    /// The change set that it builds on.
    pub stacked_on: Option<ChangeSetId>,
    /// Why a published card waits for the owner again.
    pub setbacks: Vec<SetbackKind>,
    /// Whether it is published, and since then sent back or given to a run.
    pub with_agent: bool,
    /// Whether it waits for the owner because its newest run failed.
    pub run_failed: bool,
    /// Whether it has left the list, by itself or by being dismissed. A search still shows it.
    pub archived: bool,
    /// Only a pending card has one.
    pub readiness: Option<Readiness>,
}

/// The first thing that stands between a pending card and its push.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Readiness {
    Ended,
    /// Its commit is yet to be made as the repository's settings ask.
    Unstyled,
    Refused,
    CheckFailed,
    Blocked,
    /// A grant publishes it, once its checks have passed.
    Granted,
    Checking,
    ToConfirm {
        findings: u32,
    },
    Attention,
    Ready,
}

impl Inbox {
    /// Reads the inbox. `search` keeps the cards that hold each of its words, and `finished` is the size of
    /// the page.
    pub fn read(home: &Home, search: &str, finished: u32) -> Result<Self> {
        home.journal.read(|| {
            let (proposals, more) = proposals(&home.journal, search, finished)?;
            let entries =
                proposals.iter().map(|proposal| InboxEntry::judged(home, proposal)).collect::<Result<_>>()?;
            Ok(Self {
                entries,
                more,
                grants_paused: home.journal.grants_paused()?,
                alerts: Alert::matching(&home.journal, search)?,
            })
        })
    }

    /// Lists all that waits for the owner or the remote, each with a label of one line. It reads no version.
    pub fn waiting(journal: &Journal) -> Result<Vec<(Place, String)>> {
        journal.read(|| {
            let alerts = Alert::matching(journal, "")?;
            let mut waiting: Vec<_> = alerts.iter().map(|alert| (alert.place(), alert.label())).collect();
            for proposal in proposals(journal, "", 0)?.0 {
                let InboxEntry { repository, title, .. } = InboxEntry::new(journal, &proposal)?;
                waiting.push((Place::Card { id: proposal.id }, format!("{repository}: {title}")));
            }
            Ok(waiting)
        })
    }
}

/// Returns one proposal for each change set and each waiting import or reply, newest first, and whether there
/// are older ones.
fn proposals(journal: &Journal, search: &str, finished: u32) -> Result<(Vec<Proposal>, bool)> {
    let mut proposals = journal.finished_matching(search, finished.saturating_add(1))?;
    let more = proposals.len() > finished as usize;
    proposals.truncate(finished as usize);
    proposals.extend(journal.unfinished_matching(search)?);
    for card in journal.with_setbacks_matching(search)? {
        if !Standing::of(journal, &card, &journal.get(&card.change_set_id)?)?.setbacks.is_empty() {
            proposals.push(card);
        }
    }
    // A search has found these among the finished ones.
    if search.trim().is_empty() {
        for change_set in journal.open_with_failed_runs()? {
            if run::unattended_failure(journal, &change_set)?.is_some() {
                proposals.extend(journal.newest_proposal(&change_set)?);
            }
        }
    }
    proposals.sort_by_key(|proposal| Reverse(proposal.created_at));
    let mut listed = Vec::new();
    let mut change_sets = HashSet::new();
    for proposal in proposals {
        if !is_hidden_by_its_task(journal, &proposal)?
            && (proposal.publication().is_none() || change_sets.insert(proposal.change_set_id))
        {
            listed.push(proposal);
        }
    }
    Ok((listed, more))
}

impl InboxEntry {
    fn new(journal: &Journal, proposal: &Proposal) -> Result<Self> {
        let change_set: ChangeSet = journal.get(&proposal.change_set_id)?;
        let standing = Standing::of(journal, proposal, &change_set)?;
        let run_failed = change_set.proposal_id == Some(proposal.id)
            && run::unattended_failure(journal, &change_set)?.is_some();
        let needs_owner = run_failed || !standing.setbacks.is_empty();
        let mut entry = Self {
            run_failed,
            archived: !needs_owner && is_archived(journal, proposal, &change_set)?,
            setbacks: standing.setbacks.iter().map(|setback| setback.kind).collect(),
            with_agent: standing.with_agent,
            proposal_id: proposal.id,
            change_set_id: change_set.id,
            state: proposal.state(),
            change_set_state: change_set.state(),
            effect: proposal.effect(),
            title: journal.get::<Listing>(&proposal.id)?.title,
            repository: journal.get::<Repository>(&proposal.repository_id)?.name,
            agent: proposal.agent.clone(),
            created_at: proposal.created_at,
            stacked_on: change_set.stacked_on.map(|parent| parent.change_set_id),
            pull_request: change_set.pull_request,
            readiness: None,
        };
        match &proposal.kind {
            // A queued reply begins as `uncertain`, before anybody has been asked.
            ProposalKind::Reply(_)
                if entry.state == ProposalState::Uncertain && proposal.last_refusal.is_none() =>
            {
                entry.state = ProposalState::Publishing;
            }
            ProposalKind::Delivery(delivery) => {
                entry.repository = journal.get::<Task>(&delivery.task_id)?.workspace;
                entry.pull_request = None;
            }
            ProposalKind::Publication(_) | ProposalKind::Import(_) | ProposalKind::Reply(_) => {}
        }
        Ok(entry)
    }

    /// Builds the entry with its readiness.
    pub fn judged(home: &Home, proposal: &Proposal) -> Result<Self> {
        let mut entry = Self::new(&home.journal, proposal)?;
        if proposal.state() == ProposalState::Pending {
            let card = Card::new(home, context::read(&home.journal, proposal.id)?)?;
            entry.readiness = Some(Readiness::of(&card));
        }
        Ok(entry)
    }
}

impl Readiness {
    fn of(card: &Card) -> Self {
        let any_gate = |state| card.gates.iter().any(|gate| gate.state == state);
        // Going out after the card below is no reason to look.
        let is_next_in_stack = card.parent.as_ref().is_some_and(|parent| !parent.pushed);
        let needs_a_look = |gate: &Gate| {
            gate.state == GateState::Attention && !(is_next_in_stack && gate.name == GateName::Target)
        };
        let findings =
            card.content.findings.iter().filter(|finding| finding.level == Level::Confirm).count() as u32;
        if card.content.change_set_state != ChangeSetState::Open {
            Self::Ended
        } else if card.remedies.contains(&Remedy::Restyle) {
            Self::Unstyled
        } else if card.content.checks.iter().any(Check::has_failed) {
            Self::CheckFailed
        } else if card.last_refusal.is_some() {
            Self::Refused
        } else if any_gate(GateState::Failed) {
            Self::Blocked
        } else if card.grant.as_ref().is_some_and(|grant| grant.obstacle.is_none()) {
            Self::Granted
        } else if any_gate(GateState::Waiting) {
            Self::Checking
        } else if findings > 0 {
            Self::ToConfirm { findings }
        } else if card.gates.iter().any(needs_a_look) {
            Self::Attention
        } else {
            Self::Ready
        }
    }
}

/// Returns the full card of each entry, including the `recent` most recently composed of the finished ones.
pub fn cards(home: &Home, recent: u32) -> Result<Vec<Card>> {
    home.journal.read(|| {
        let (proposals, _) = proposals(&home.journal, "", recent)?;
        proposals
            .iter()
            .map(|proposal| Card::masked(home, context::read(&home.journal, proposal.id)?))
            .collect()
    })
}

/// Returns whether a decided card has been dismissed, or has been finished for long enough to leave the list.
fn is_archived(journal: &Journal, card: &Proposal, change_set: &ChangeSet) -> Result<bool> {
    let state = card.state();
    if card.is_pending() || state.is_in_flight() || state == ProposalState::Pushed {
        return Ok(false);
    }
    if journal.find::<Dismissal>(&change_set.id)?.is_some_and(|it| it.proposal_id == Some(card.id)) {
        return Ok(true);
    }
    if change_set.is_open() && !matches!(state, ProposalState::Rejected | ProposalState::Withdrawn) {
        return Ok(false);
    }
    Ok(journal.finished_at(change_set.id)?.unwrap_or(card.created_at).elapsed() > KEPT_WHEN_FINISHED)
}

/// Returns whether a card is left out because its task is at work, or has a delivery card that stands for it.
fn is_hidden_by_its_task(journal: &Journal, card: &Proposal) -> Result<bool> {
    let Some(id) = card.part_of().filter(|_| card.state() != ProposalState::Published) else {
        return Ok(false);
    };
    Ok(journal.get::<Task>(&id)?.stage().is_under_way())
}
