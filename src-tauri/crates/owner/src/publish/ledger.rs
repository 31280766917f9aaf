//! Each step of a publication, as one transaction of the journal.

use countersign_core::{
    Code, Error, Home, ObjectId, ProposalId, Result, Time,
    dossier::Dossier,
    grant,
    journal::Writer,
    recheck::{self, Approval, Facts},
    record::{
        Actor, Approved, ChangeSet, DedicatedBranch, Effect, Event, EventKind, Grant, Proposal,
        ProposalState, PullRequest, Receipt, ReceiptKind, Step, TargetFacts,
    },
    reply,
    task::delivery,
    text,
};
use serde_json::json;

pub struct Ledger<'a> {
    home: &'a Home,
    id: ProposalId,
    actor: Actor,
}

impl<'a> Ledger<'a> {
    pub fn new(home: &'a Home, id: ProposalId, actor: Actor) -> Self {
        Self { home, id, actor }
    }

    pub fn dossier(&self) -> Result<Dossier> {
        Dossier::read(&self.home.journal, self.id)
    }

    /// The intent to push. The verdict is reached inside its transaction, so no new version, policy
    /// or decision can come between the two.
    pub fn begin(&self, approval: &Approval, facts: &Facts) -> Result<DedicatedBranch> {
        self.home.journal.write(&self.actor, |journal| {
            let dossier = self.dossier()?;
            let branch = recheck::verdict(&dossier, approval, facts)?;
            delivery::covers(journal, &dossier.proposal)?;
            let grant = approval.grant.map(|id| journal.get::<Grant>(&id)).transpose()?;
            grant.iter().try_for_each(|grant| grant::covers(journal, grant, &dossier))?;
            let (digest, Dossier { mut proposal, version, findings, .. }) = (dossier.card_digest(), dossier);
            let verb =
                if proposal.state == ProposalState::Pending { "Approved" } else { "Trying again with" };
            proposal.advance(Step::Begin)?;
            let ticked =
                findings.into_iter().map(|finding| finding.id).filter(|id| approval.confirmed.contains(id));
            (proposal.confirmed, proposal.last_refusal) = (ticked.collect(), None);
            let data = json!({
                "card_digest": digest, "composition_oid": version.composition, "branch": branch.to_string(),
                "lease": version.lease, "confirmed": proposal.confirmed, "grant_id": approval.grant,
            });
            let at = proposal.approved.as_ref().map_or_else(Time::now, |first| first.at);
            proposal.approved = Some(Approved { digest, at, grant: approval.grant });

            let summary = format!("{verb} version {}{}", proposal.version, under(grant.as_ref()));
            let event = Event::new(EventKind::Approved, summary);
            journal.append(event.of_proposal(&proposal).with(data))?.put(&proposal)?;
            Ok(branch)
        })
    }

    /// Notes an approval of something that is not on the card, which leaves the card as it is.
    pub fn turn_away(&self, why: &Error) -> Result<()> {
        self.write(|journal, proposal| {
            journal.append(Event::failure(EventKind::Refused, why).of_proposal(&proposal)).map(drop)
        })
    }

    /// Nothing was pushed. After `target_moved` the card shows the target as it is now.
    pub fn refuse(&self, why: &Error, target: Option<&TargetFacts>) -> Result<()> {
        self.write(|journal, mut proposal| {
            if proposal.state.is_in_flight() {
                proposal.advance(Step::Fail)?;
            }
            if proposal.state == ProposalState::Pending {
                (proposal.last_refusal, proposal.approved) = (Some(why.clone()), None);
                proposal.confirmed.clear();
            }
            if let Some(now) = target.filter(|_| why.code == Code::TargetMoved) {
                proposal.target =
                    TargetFacts { shown: now.tip, touched_since_shown: Vec::new(), ..now.clone() };
            }
            journal.append(Event::failure(EventKind::Refused, why).of_proposal(&proposal))?.put(&proposal)
        })
    }

    pub fn lose_track(&self, why: &Error) -> Result<()> {
        let why = why
            .clone()
            .hint(format!("Countersign finds out whether it arrived, and finishes it. {}", why.hint));
        self.write(|journal, mut proposal| {
            if proposal.state == ProposalState::Publishing {
                proposal.advance(Step::LoseTrack)?;
                proposal.last_refusal = None;
            }
            explain(journal, proposal, EventKind::Uncertain, why)
        })
    }

    /// The composition is on the branch, which stands at `tip`.
    pub fn land(&self, tip: ObjectId, compare_url: Option<String>) -> Result<()> {
        self.write(|journal, mut proposal| {
            let Dossier { mut change_set, repository, .. } = self.dossier()?;
            proposal.advance(Step::Land)?;
            proposal.last_refusal = None;
            let (commit, branch) = (proposal.composition, change_set.branch_name().to_owned());
            let verb = if proposal.effect == Effect::NativePublication { "Wrote" } else { "Pushed" };
            let event = Event::new(EventKind::Pushed, format!("{verb} {} to {branch}", commit.short()));
            let event =
                journal.append(event.of_proposal(&proposal).with(json!({ "composition_oid": commit })))?;
            proposal.receipts.extend(grant_receipt(journal, &proposal, event.seq)?);
            let receipts = [
                (ReceiptKind::Commit, commit.to_string()),
                (ReceiptKind::Branch, branch),
                (ReceiptKind::Push, repository.destination.label()),
            ];
            proposal.receipts.extend(receipts.map(|(kind, detail)| Receipt { kind, seq: event.seq, detail }));
            change_set.published_version = Some(proposal.version);
            change_set.their_commits.clear();
            (change_set.branch_tip, change_set.compare_url) = (Some(tip), compare_url);
            event.put(&change_set)?;
            event.put(&proposal)?;
            if proposal.pull_request_text.is_none() {
                finish(journal, proposal, None, None)?;
            }
            Ok(())
        })
    }

    pub fn owe(&self, why: &Error) -> Result<()> {
        self.write(|journal, proposal| explain(journal, proposal, EventKind::PullRequestOwed, why.clone()))
    }

    /// `notice` stays on the card: something that the owner did not get as they approved it.
    pub fn finish(&self, opened: Option<PullRequest>, notice: Option<Error>) -> Result<()> {
        self.write(|journal, proposal| finish(journal, proposal, opened, notice))
    }

    /// The owner wants no pull request, for this version or a later one.
    pub fn forgo(&self) -> Result<()> {
        self.write(|journal, proposal| {
            finish(journal, Proposal { pull_request_text: None, ..proposal }, None, None)
        })
    }

    pub fn write(&self, change: impl FnOnce(&Writer, Proposal) -> Result<()>) -> Result<()> {
        self.home.journal.write(&self.actor, |journal| change(journal, journal.get(&self.id)?))
    }
}

/// What follows an event's summary.
pub fn under(grant: Option<&Grant>) -> String {
    grant.map(|grant| format!(" under the grant {}", text::quoted(&grant.name))).unwrap_or_default()
}

pub fn grant_receipt(journal: &Writer, proposal: &Proposal, seq: u32) -> Result<Option<Receipt>> {
    let grant =
        proposal.approved.as_ref().and_then(|approved| approved.grant).map(|id| journal.get::<Grant>(&id));
    Ok(grant.transpose()?.map(|grant| Receipt { kind: ReceiptKind::Grant, seq, detail: grant.name }))
}

fn finish(
    journal: &Writer,
    mut proposal: Proposal,
    opened: Option<PullRequest>,
    notice: Option<Error>,
) -> Result<()> {
    let mut change_set: ChangeSet = journal.get(&proposal.change_set_id)?;
    proposal.advance(Step::Finish)?;
    proposal.last_refusal = notice;
    proposal.duration_ms = proposal.approved.as_ref().map(|approved| approved.at.elapsed_ms());
    // If the answer that opened it was lost, a survey may have come across it first.
    let announced =
        journal.events_of(change_set.id, 0)?.iter().any(|event| event.kind == EventKind::PullRequestOpened);
    if let Some(pull) = opened.or(change_set.pull_request.clone().filter(|_| !announced)) {
        let kind = if pull.draft { "draft pull request" } else { "pull request" };
        let event = Event::new(EventKind::PullRequestOpened, format!("Opened {kind} #{}", pull.number));
        let event = journal.append(event.of_proposal(&proposal).with(json!(pull)))?;
        change_set.pull_request = Some(pull);
        event.put(&change_set)?;
    }
    let event = Event::new(EventKind::Published, format!("Published version {}", proposal.version));
    if let Some(pull) = change_set.pull_request.clone() {
        proposal.receipts.push(Receipt {
            kind: ReceiptKind::PullRequest,
            seq: journal.last_seq()?,
            detail: pull.url,
        });
    }
    journal
        .append(event.of_proposal(&proposal).with(json!({ "duration_ms": proposal.duration_ms })))?
        .put(&proposal)?;
    let Some(words) = proposal.reply.clone() else { return Ok(()) };
    if grant::reply_is_approved(journal, &proposal, &change_set)? {
        reply::owe(journal, &change_set, &proposal.agent, words).map(drop)
    } else {
        reply::propose(journal, &change_set, &proposal.agent, words).map(drop)
    }
}

/// Retries that fail for the same cause add no event.
fn explain(journal: &Writer, mut proposal: Proposal, kind: EventKind, why: Error) -> Result<()> {
    if proposal.last_refusal.as_ref() == Some(&why) {
        return Ok(());
    }
    let event = journal.append(Event::failure(kind, &why).of_proposal(&proposal))?;
    proposal.last_refusal = Some(why);
    event.put(&proposal)
}
