//! Journals each step of a publication or a reply, as one transaction.

use countersign_engine::{context, grant, reply, reply::NewReply, task::delivery};
use countersign_forge::provider::Pull;
use countersign_journal::{Appended, Home, OwnerTx};
use countersign_model::{
    Code, Error, ObjectId, ProposalId, Result,
    change_set::{ChangeSet, DedicatedBranch},
    event::{Actor, Event, EventKind},
    grant::Grant,
    proposal::{Proposal, ProposalStep, Receipt, ReceiptKind, Reply, TargetFacts},
    proposal_context::ProposalContext,
    recheck,
    recheck::{Approval, Facts},
};

use crate::journal::OwnerJournal;

pub struct Recorder<'a> {
    home: &'a Home,
    id: ProposalId,
    actor: Actor,
}

impl<'a> Recorder<'a> {
    pub fn new(home: &'a Home, id: ProposalId, actor: Actor) -> Self {
        Self { home, id, actor }
    }

    pub fn context(&self) -> Result<ProposalContext> {
        context::read(&self.home.journal, self.id)
    }

    /// Journals the intent to push. The verdict is reached inside that transaction, so no new version, policy
    /// or decision can come between the two.
    pub fn begin_push(&self, approval: &Approval, facts: &Facts) -> Result<DedicatedBranch> {
        self.begin(approval, |tx, context| {
            let branch = recheck::verdict(context, approval, facts)?;
            delivery::ensure_covers(tx, &context.proposal)?;
            Ok(branch)
        })
    }

    /// Journals the intent, if `verdict` and the approval's grant allow it. Every approval is written here.
    pub fn begin<T>(
        &self,
        approval: &Approval,
        verdict: impl FnOnce(&OwnerTx, &ProposalContext) -> Result<T>,
    ) -> Result<T> {
        self.write(|tx, mut proposal| {
            let context = self.context()?;
            let allowed = verdict(tx, &context)?;
            let grant = approval.grant.map(|id| tx.get::<Grant>(&id)).transpose()?;
            if let Some(grant) = &grant {
                grant::ensure_covers(tx, grant, &context)?;
            }
            tx.advance(&mut proposal, ProposalStep::Begin(approval.intent(&context, grant)))?;
            Ok(allowed)
        })
    }

    /// Records an approval that does not match the card. The card is unchanged.
    pub fn record_stale_approval(&self, why: &Error) -> Result<()> {
        self.write(|tx, proposal| {
            tx.append(Event::failure(EventKind::Refused, why).about(&proposal)).map(drop)
        })
    }

    /// Records that nothing was pushed. After `target_moved` the card shows the target as it is now.
    pub fn refuse(&self, why: &Error, target: Option<&TargetFacts>) -> Result<()> {
        self.write(|tx, mut proposal| {
            if let Some(now) = target.filter(|_| why.code == Code::TargetMoved) {
                proposal.as_publication_mut()?.target =
                    TargetFacts { shown: now.tip, touched_since_shown: Vec::new(), ..now.clone() };
            }
            tx.advance(&mut proposal, ProposalStep::Refuse(why.clone())).map(drop)
        })
    }

    /// Records that it is unknown whether the push or the reply arrived.
    pub fn mark_uncertain(&self, why: &Error) -> Result<()> {
        let why = why
            .clone()
            .hint(format!("Countersign finds out whether it arrived, and finishes it. {}", why.hint));
        self.record_failure(why, ProposalStep::MarkUncertain)
    }

    /// Records that the composition is on the branch, which stands at `tip`.
    pub fn mark_pushed(&self, tip: ObjectId, compare_url: Option<String>) -> Result<()> {
        self.write(|tx, mut proposal| {
            let context = self.context()?;
            let must_point = context.must_point_pull_request();
            let ProposalContext { mut change_set, repository, checks, .. } = context;
            let branch = change_set.branch_name().to_owned();
            let event = tx.advance(&mut proposal, ProposalStep::MarkPushed { branch: branch.clone() })?;
            let receipts = [
                (ReceiptKind::Commit, proposal.composition.to_string()),
                (ReceiptKind::Branch, branch),
                (ReceiptKind::Push, repository.destination.label()),
            ];
            let waivers = checks.into_iter().filter_map(|check| {
                let detail = format!("{} {}: {}", check.name, check.state.describe(), check.waiver?);
                Some((ReceiptKind::Waiver, detail))
            });
            add_receipts(tx, &event, &mut proposal, waivers.chain(receipts))?;

            change_set.published_version = Some(proposal.version);
            change_set.their_commits.clear();
            change_set.branch_tip = Some(tip);
            change_set.compare_url = compare_url;
            event.put(&change_set)?;
            if proposal.as_publication()?.pull_request_text.is_none() && !must_point {
                finish(tx, proposal, None, None)?;
            }
            Ok(())
        })
    }

    /// Records that the branch is pushed, and why its pull request is not open.
    pub fn mark_pull_request_pending(&self, why: &Error) -> Result<()> {
        self.record_failure(why.clone(), ProposalStep::MarkPullRequestPending)
    }

    /// Marks the proposal as published. `notice` stays on the card, and says what differs from what the owner
    /// approved.
    pub fn finish(&self, opened: Option<Pull>, notice: Option<Error>) -> Result<()> {
        self.write(|tx, proposal| finish(tx, proposal, opened, notice))
    }

    /// Marks the proposal as published with no pull request, for this version or a later one.
    pub fn skip_pull_request(&self) -> Result<()> {
        self.write(|tx, mut proposal| {
            proposal.as_publication_mut()?.pull_request_text = None;
            finish(tx, proposal, None, None)
        })
    }

    /// Records a failure with `step`, unless the last attempt failed for the same reason.
    fn record_failure(&self, why: Error, step: fn(Error) -> ProposalStep) -> Result<()> {
        why.log();
        self.write(|tx, mut proposal| {
            if proposal.last_refusal.as_ref() == Some(&why) {
                return Ok(());
            }
            tx.advance(&mut proposal, step(why)).map(drop)
        })
    }

    /// Runs one transaction, passing it the current proposal.
    pub fn write<T>(&self, change: impl FnOnce(&OwnerTx, Proposal) -> Result<T>) -> Result<T> {
        self.home.journal.write(&self.actor, |tx| change(tx, tx.get(&self.id)?))
    }
}

/// Adds receipts for an event, preceded by one for the grant that approved it, if any.
pub fn add_receipts(
    tx: &OwnerTx,
    event: &Appended,
    proposal: &mut Proposal,
    receipts: impl IntoIterator<Item = (ReceiptKind, String)>,
) -> Result<()> {
    let grant = proposal.approved().and_then(|approved| approved.grant);
    let grant = grant.map(|id| tx.get::<Grant>(&id)).transpose()?;
    for (kind, detail) in grant.map(|grant| (ReceiptKind::Grant, grant.name)).into_iter().chain(receipts) {
        proposal.receipts.push(Receipt { kind, seq: event.seq, detail });
    }
    event.put(proposal)
}

fn finish(tx: &OwnerTx, mut proposal: Proposal, opened: Option<Pull>, notice: Option<Error>) -> Result<()> {
    let mut change_set: ChangeSet = tx.get(&proposal.change_set_id)?;
    // If the response that opened it was lost, a poll may have found the pull request first.
    let is_announced =
        tx.events_of(change_set.id, 0)?.iter().any(|event| event.kind == EventKind::PullRequestOpened);
    change_set.pull_target = opened.as_ref().map(|pull| pull.target.clone()).or(change_set.pull_target);
    if let Some(pull) =
        opened.map(|pull| pull.request).or(change_set.pull_request.clone().filter(|_| !is_announced))
    {
        let kind = if pull.draft { "draft pull request" } else { "pull request" };
        let event = Event::new(EventKind::PullRequestOpened, format!("Opened {kind} #{}", pull.number));
        let event = tx.append(event.about(&proposal).with(&pull))?;
        change_set.pull_request = Some(pull);
        event.put(&change_set)?;
    }
    if let Some(pull) = change_set.pull_request.clone() {
        proposal.receipts.push(Receipt {
            kind: ReceiptKind::PullRequest,
            seq: tx.last_seq()?,
            detail: pull.url,
        });
    }
    tx.advance(&mut proposal, ProposalStep::Finish { notice })?;

    let Some(words) = proposal.reply().map(str::to_owned) else { return Ok(()) };
    if grant::reply_is_approved(tx, &proposal, &change_set)? {
        queue_reply(tx, &change_set, &proposal.agent, Reply::of_agent(words)).map(drop)
    } else {
        reply::propose(tx, &change_set, &proposal.agent, words).map(drop)
    }
}

/// Queues a reply that needs no approval of its own. It starts as `uncertain`, so it is looked for before it
/// is sent.
pub fn queue_reply(tx: &OwnerTx, change_set: &ChangeSet, agent: &str, reply: Reply) -> Result<ProposalId> {
    let NewReply { mut card, listing, pull_request } = NewReply::new(tx, change_set, agent, reply)?;
    tx.advance(&mut card, ProposalStep::QueueReply { pull_request })?.put(&listing)?;
    Ok(card.id)
}
