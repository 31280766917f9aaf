//! The writes that the agent's side can make. None of them grants, configures or decides anything.

use std::{cell::RefCell, ops::Deref};

use countersign_model::{
    ChangeSetId, CheckoutId, Code, FeedbackId, ProposalId, RepositoryId, Result, RunId, TaskId,
    change_set::{ChangeSet, ChangeSetSource},
    commit::GitConfig,
    event::{Actor, Event, EventKind},
    feedback::{Feedback, FeedbackState},
    listing::Listing,
    proposal::{Proposal, ProposalStep},
    record::{Lifecycle, Record},
    repository::Repository,
    request::{KeyedCall, LinkRequest, PollRequest},
    run::{Role, Run},
    task::{Review, ReviewVerdict, Task, TaskRequest, TaskStep},
    version::Version,
};
use serde_json::{Value, json};

use crate::database::Journal;

/// A transaction with only the named operations below. It reads like a [`Journal`].
pub struct AgentTx<'a> {
    pub(crate) journal: &'a Journal,
    actor: &'a Actor,
    /// The events appended so far, which are logged once the transaction has committed.
    appended: &'a RefCell<Vec<Event>>,
}

impl Journal {
    /// Runs `changes` as one durable transaction, whose events name this agent.
    pub fn write_as_agent<T>(&self, agent: &str, changes: impl FnOnce(&AgentTx) -> Result<T>) -> Result<T> {
        self.write_as(&Actor::named(agent), |tx| changes(&tx))
    }

    pub(crate) fn write_as<T>(&self, actor: &Actor, changes: impl FnOnce(AgentTx) -> Result<T>) -> Result<T> {
        let appended = RefCell::default();
        let result = self.transaction(|| changes(AgentTx { journal: self, actor, appended: &appended }))?;
        appended.borrow().iter().for_each(Event::log);
        Ok(result)
    }
}

impl Deref for AgentTx<'_> {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        self.journal
    }
}

impl AgentTx<'_> {
    pub fn actor(&self) -> &Actor {
        self.actor
    }

    /// Appends an event, and returns its number.
    pub(crate) fn append_event(&self, event: Event) -> Result<u32> {
        let seq = self.last_seq()? + 1;
        let event = event.finalized(seq, self.actor);
        self.execute("INSERT INTO events (seq, body) VALUES (?, ?)", (seq, serde_json::to_string(&event)?))?;
        self.appended.borrow_mut().push(event);
        Ok(seq)
    }

    /// Appends an event, and stores the record that it changed.
    fn store(&self, event: Event, record: &impl Record) -> Result<()> {
        self.append_event(event)?;
        self.put(record)
    }

    /// Makes `version` the change set's newest. `arguments` are the call's, redacted.
    pub fn add_version(&self, change_set: &ChangeSet, mut version: Version, arguments: Value) -> Result<()> {
        let mut change_set = self.stored_or_new(change_set)?;
        ensure(
            version.key == change_set.version_key(change_set.version + 1),
            "The version is not the next one.",
        )?;
        let summary = format!("Composed version {}: {}", version.key.number, version.message.title());
        let data = json!({ "composition_oid": version.composition, "arguments": arguments });
        version.seq =
            self.append_event(Event::new(EventKind::Composed, summary).about(&change_set).with(data))?;
        change_set.version = version.key.number;
        change_set.target.clone_from(&version.target);
        change_set.stacked_on = version.stack.map(|stack| stack.parent);
        // A version of the owner's does not change which task the checkout is at.
        if matches!(self.actor, Actor::Agent(_)) || change_set.composed_seq == 0 {
            change_set.composed_seq = version.seq;
        }
        self.put(&change_set)?;
        self.put(&version)
    }

    /// Gives a branch that is not pushed the name that the owner's template makes of this transaction's version.
    pub fn name_branch(&self, id: ChangeSetId, name: &str) -> Result<ChangeSet> {
        let mut change_set: ChangeSet = self.get(&id)?;
        change_set.name_from_template(name);
        self.put(&change_set)?;
        Ok(change_set)
    }

    /// Records what the clone's git configuration says now. The click reads it again.
    pub fn record_git_config(&self, id: RepositoryId, git_config: GitConfig, summary: &str) -> Result<()> {
        let event = Event::new(EventKind::Observed, summary).in_repository(id);
        self.store(event, &Repository { git_config, ..self.get(&id)? })
    }

    /// Adds a pending card. A publication becomes its change set's card.
    pub fn propose(
        &self,
        change_set: &ChangeSet,
        proposal: &Proposal,
        listing: &Listing,
        summary: &str,
        data: Value,
    ) -> Result<()> {
        let is_new = self.find::<Proposal>(&proposal.id)?.is_none() && listing.proposal_id == proposal.id;
        ensure(
            is_new && proposal.is_pending() && proposal.approved().is_none(),
            "The proposal is not a new one.",
        )?;
        let mut change_set = self.stored_or_new(change_set)?;
        if proposal.publication().is_some() {
            change_set.proposal_id = Some(proposal.id);
        }
        self.store(Event::new(EventKind::Proposed, summary).about(proposal).with(data), &change_set)?;
        self.put(proposal)?;
        self.put(listing)
    }

    /// Withdraws a pending card.
    pub fn withdraw(&self, id: ProposalId) -> Result<()> {
        self.retire(id, ProposalStep::Withdraw)
    }

    /// Retires a pending card that a newer version replaces.
    pub fn supersede(&self, id: ProposalId) -> Result<()> {
        self.retire(id, ProposalStep::Supersede)
    }

    fn retire(&self, id: ProposalId, step: ProposalStep) -> Result<()> {
        let mut proposal: Proposal = self.get(&id)?;
        proposal.ensure_pending()?;
        self.store(proposal.apply(step)?, &proposal)
    }

    /// Stores the result of this transaction's call under its idempotency key.
    pub fn remember_call(&self, call: &KeyedCall) -> Result<()> {
        self.put(call)
    }

    /// Records that a call under a new idempotency key was answered with what already existed.
    pub fn repeat_call(&self, change_set: &ChangeSet, call: &KeyedCall, arguments: Value) -> Result<()> {
        let event =
            Event::new(EventKind::Repeated, format!("Asked again for version {}", change_set.version));
        self.store(event.about(change_set).with(json!({ "arguments": arguments })), call)
    }

    /// Marks the given feedback as read, where it is still unread.
    pub fn mark_feedback_read(&self, ids: &[FeedbackId]) -> Result<()> {
        let mut read = self.unread_feedback()?;
        read.retain(|feedback| ids.contains(&feedback.id));
        let Some(first) = read.first() else { return Ok(()) };
        // The event names only the repository: an event of the change set would end the reader's own next
        // wait.
        let repository = self.get::<ChangeSet>(&first.change_set_id)?.repository_id;
        let event =
            Event::new(EventKind::FeedbackRead, format!("Read the feedback on version {}", first.version));
        self.append_event(event.in_repository(repository))?;
        read.into_iter()
            .try_for_each(|feedback| self.put(&Feedback { state: FeedbackState::Read, ..feedback }))
    }

    /// Marks what the agent has read of a change set as answered by this transaction's version or proposal.
    pub fn mark_feedback_answered(&self, change_set: ChangeSetId) -> Result<()> {
        let all = self.feedback_of(change_set)?;
        let mut read = all.into_iter().filter(|feedback| feedback.state == FeedbackState::Read);
        read.try_for_each(|feedback| self.put(&Feedback { state: FeedbackState::Answered, ..feedback }))
    }

    /// Gives a change set whose worktree is gone to another checkout.
    pub fn take_up(&self, id: ChangeSetId, checkout_id: CheckoutId) -> Result<()> {
        let mut change_set: ChangeSet = self.get(&id)?;
        ensure(change_set.checkout_id().is_some(), "The change set belongs to no checkout.")?;
        change_set.source = ChangeSetSource::Checkout { checkout_id };
        let event = Event::new(EventKind::TakenUp, "Took the change set up in another checkout");
        self.store(event.about(&change_set), &change_set)
    }

    /// Asks the owner's side to look at the remote now.
    pub fn request_poll(&self, request: &PollRequest) -> Result<()> {
        let event = Event::new(EventKind::PollRequested, "Asked for a fresh look at the remote");
        self.store(event.in_repository(request.repository_id), request)
    }

    /// Asks the owner to link a clone, unless that has been asked already.
    pub fn request_link(&self, request: &LinkRequest, clone_name: &str) -> Result<()> {
        if self.find::<LinkRequest>(&request.key())?.is_some() {
            return Ok(());
        }
        let summary = format!("{} wants to propose from {clone_name}, which is not linked", request.agent);
        self.store(Event::new(EventKind::LinkRequested, summary), request)
    }

    /// Adds a reply's card to the cards that a run has produced.
    pub fn add_reply_to_run(&self, id: RunId, reply: ProposalId) -> Result<()> {
        let mut run: Run = self.get(&id)?;
        let change_set: ChangeSet = self.get(&self.get::<Proposal>(&reply)?.change_set_id)?;
        run.proposal_ids.push(reply);
        let event = Event::new(EventKind::RunReplied, "The run has a reply").with(json!({ "run_id": id }));
        self.store(event.about(&change_set), &run)
    }

    /// Adds a new task, with a new change set in each of these repositories.
    pub fn create_task(&self, task: &mut Task, repositories: &[RepositoryId]) -> Result<()> {
        ensure(self.find::<Task>(&task.id)?.is_none(), "The task is not a new one.")?;
        self.append_event(task.event(EventKind::TaskCreated, &format!("created in {}", task.workspace)))?;
        for id in repositories {
            self.put(&task.add_part(&self.get(id)?))?;
        }
        self.put(task)
    }

    /// Starts a task's implementer.
    pub fn start_task(&self, task: &mut Task) -> Result<()> {
        self.store(task.apply(TaskStep::Start)?, task)
    }

    /// Queues a run that reads a task and answers a question.
    pub fn inspect_task(&self, task: &Task, agent: &str, checkpoint: String, question: &str) -> Result<()> {
        let run = Run::for_task(task.id, agent, Role::Reader, checkpoint, question);
        self.store(run.event(), &run)?;
        self.append_event(task.event(EventKind::TaskStarted, &format!("{agent} is to inspect it"))).map(drop)
    }

    /// Stores the result of this transaction's request for a task under its id.
    pub fn remember_task_request(&self, request: &TaskRequest) -> Result<()> {
        self.put(request)
    }

    /// Adds a reviewer's verdict to a task, with its comments on lines.
    pub fn review(&self, id: TaskId, review: Review, comments: Vec<Feedback>) -> Result<()> {
        let mut task: Task = self.get(&id)?;
        let verb = match review.verdict {
            ReviewVerdict::Approve => "approves",
            ReviewVerdict::RequestChanges => "requests changes",
        };
        let event = task.event(EventKind::Reviewed, &format!("{} {verb}", review.agent));
        task.reviews.push(review);
        self.store(event, &task)?;
        comments
            .into_iter()
            .try_for_each(|comment| self.put(&Feedback { author: self.actor.clone(), ..comment }))
    }

    /// Returns the stored record of a change set unless it is new, so that the caller's copy cannot alter it.
    fn stored_or_new(&self, change_set: &ChangeSet) -> Result<ChangeSet> {
        if let Some(stored) = self.find(&change_set.id)? {
            return Ok(stored);
        }
        let is_new = change_set.is_open() && change_set.version == 0 && change_set.branch_tip.is_none();
        ensure(is_new, "The change set is not a new one.")?;
        Ok(change_set.clone())
    }
}

fn ensure(condition: bool, message: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Code::ContractViolation.because(message)) }
}
