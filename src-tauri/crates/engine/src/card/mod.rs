//! The card: one type that the window, the CLI and MCP all show.

mod action;
mod catch_up;
mod delivery;
mod discussion;
mod gate;
mod prompt;
mod readable;
mod remedy;
mod reviewed;

use std::{borrow::Cow, collections::HashSet};

use countersign_git::scan::secrets;
use countersign_journal::Home;
use countersign_model::{
    ChangeSetId, Error, ObjectId, ProposalId, RepositoryId, Result, TaskId, Time,
    change_set::{ChangeSet, ChangeSetState},
    check,
    check::Check,
    commit::CommitLine,
    file::{FileChange, Summary},
    finding::Finding,
    hook::Hook,
    message::Message,
    policy::Policy,
    proposal::{Effect, ProposalKind, ProposalState, Receipt},
    proposal_context::ProposalContext,
    pull_request::{PullRequest, PullRequestOptions, PullRequestText, Setback},
    repository::{Destination, Repository},
    run::Run,
    secret,
    version::{CheckoutNote, LineNote, Origin, OwnersEdit, Removal, Version, VersionKey},
};
use serde::Serialize;
use specta::Type;

pub use self::{
    catch_up::CatchUp,
    delivery::DeliveryCard,
    discussion::Discussion,
    gate::{Gate, GateName, GateState},
    prompt::feedback_prompt,
    readable::ensure_readable,
    remedy::Remedy,
};
use crate::{
    context, feedback, feedback::Remark, grant, grant::GrantNote, listening::is_listening, rejection, reply,
    setbacks::Standing,
};

/// How many change sets `list` shows besides those that still wait.
pub const RECENT: u32 = 30;
const RUNS_LISTED: u32 = 5;

/// A version, whether or not it has been proposed.
#[derive(Clone, Debug, Serialize, Type)]
pub struct VersionCard {
    pub repository_id: RepositoryId,
    pub repository: String,
    pub change_set_id: ChangeSetId,
    pub change_set_state: ChangeSetState,
    pub version: u32,
    pub base_oid: ObjectId,
    pub composition_oid: ObjectId,
    pub branch: String,
    pub title: String,
    pub body: String,
    /// What the agent said of this version alone, if that is not the title and body.
    pub version_note: Option<String>,
    pub agent: String,
    /// The commit's author, as git shows it.
    pub author: String,
    pub signed: bool,
    pub checkout: Option<CheckoutNote>,
    pub summary: Summary,
    pub files: Vec<FileChange>,
    /// Why there is no diff, once the store no longer has the files.
    pub files_removed: Option<String>,
    pub findings: Vec<Finding>,
    /// The files whose changes, or some of them, the owner keeps out of this change set.
    pub left_out: Vec<String>,
    /// The owner's own edits, other than those of versions that were pushed before this one.
    pub owner_edits: Vec<OwnersEdit>,
    /// What the agent says of single lines.
    pub notes: Vec<LineNote>,
    /// What the agent has been told on this card, or has yet to answer.
    pub feedback: Vec<Remark>,
    /// The checks' results. A version that has not been proposed has none.
    pub checks: Vec<Check>,
    /// Whether its new tests fail without the rest of it. It is null until the checks have shown either.
    pub tests_fail_on_base: Option<bool>,
    /// The pull request's CI and posts. The inbox leaves this out, and the runs.
    pub discussion: Option<Discussion>,
    /// The change set's latest runs, newest first.
    pub runs: Vec<Run>,
    pub app_running: bool,
}

/// A proposal as it is shown to the owner and to agents.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Card {
    pub proposal_id: ProposalId,
    pub state: ProposalState,
    #[serde(flatten)]
    pub content: VersionCard,
    pub effect: Effect,
    pub created_at: Time,
    /// The change set's newest proposal, if that is another one.
    pub newer_proposal_id: Option<ProposalId>,
    pub destination: String,
    pub private: Option<bool>,
    /// The branch that the change set is for.
    pub target: String,
    /// The repository's default target.
    pub default_target: String,
    /// The change set that this one builds on.
    pub stacked_on: Option<ChangeSetId>,
    pub parent: Option<ParentCard>,
    /// The repository that has the target, if the destination is a fork of it.
    pub upstream: Option<String>,
    /// One sentence on what the click does.
    pub action: String,
    pub gates: Vec<Gate>,
    pub grant: Option<GrantNote>,
    /// The provider's own rules that the push would break.
    pub broken_rules: Vec<String>,
    /// What others have put on the branch since it was last pushed, newest first.
    pub their_commits: Vec<CommitLine>,
    /// What the owner can do next, besides approving and rejecting.
    pub remedies: Vec<Remedy>,
    /// The findings that were ticked when it was approved.
    pub confirmed: Vec<String>,
    /// The pull request's text as it will be sent, while the pull request is still to be opened.
    pub pull_request_text: Option<PullRequestText>,
    /// Its reviewers, labels and draft state, likewise.
    pub pull_request_options: Option<PullRequestOptions>,
    /// The path of the repository's template, if the description has not filled it in.
    pub unfilled_template: Option<String>,
    pub can_rename_branch: bool,
    pub can_undo_rejection: bool,
    /// The newest earlier version that the owner pushed, sent back or rejected. The inbox leaves this out.
    pub last_reviewed_version: Option<u32>,
    /// The clone's hooks that no check stands in for.
    pub hooks_not_run: Vec<Hook>,
    /// What has come up on the pull request since this was published, and waits for the owner.
    pub setbacks: Vec<Setback>,
    /// Whether it is published, and since then sent back or given to a run.
    pub with_agent: bool,
    /// What is posted on the pull request, as it was written.
    pub reply: Option<String>,
    /// The same, as the Markdown that is sent.
    pub reply_as_posted: Option<String>,
    /// The task whose delivery it is a part of.
    pub part_of: Option<TaskId>,
    pub delivery: Option<DeliveryCard>,
    pub receipts: Vec<Receipt>,
    /// From the approval to the last receipt.
    pub duration_ms: Option<u32>,
    /// How the checkout stands to what was merged. The inbox leaves this out.
    pub catch_up: Option<CatchUp>,
    /// Whether an agent waits for the owner's answer right now. The inbox leaves this out.
    pub listening: Option<bool>,
    pub compare_url: Option<String>,
    pub pull_request: Option<PullRequest>,
    pub card_digest: String,
    pub last_refusal: Option<Error>,
    /// Why it was rejected or sent back.
    pub note: Option<String>,
}

/// What a stacked card says of the change set below it.
#[derive(Clone, Debug, Serialize, Type)]
pub struct ParentCard {
    pub proposal_id: Option<ProposalId>,
    /// Its title, in quotes, with its pull request's number.
    pub label: String,
    /// Whether what this card builds on is on that change set's branch.
    pub pushed: bool,
}

impl VersionCard {
    pub fn read(home: &Home, key: VersionKey) -> Result<Self> {
        let version: Version = home.journal.get(&key)?;
        let change_set: ChangeSet = home.journal.get(&key.change_set_id)?;
        let repository: Repository = home.journal.get(&change_set.repository_id)?;
        let policy = Policy::parse(&repository.policy)?;
        let raised = version.findings.iter().cloned().chain(policy.title_finding(version.message.title()));
        let findings = policy.findings(&version.files, raised)?;
        let message = version.message.clone();
        let mut card = Self::new(home, &repository, &change_set, version, findings);
        card.mask(&message);
        card.feedback = feedback::on_card(&home.journal, change_set.id, None, key == change_set.newest())?;
        card.load_activity(home, &change_set)?;
        Ok(card)
    }

    /// Loads the pull request's discussion and the latest runs.
    fn load_activity(&mut self, home: &Home, change_set: &ChangeSet) -> Result<()> {
        self.discussion = Discussion::read(&home.journal, change_set)?;
        self.runs = home.journal.latest_runs(Some(change_set.id), RUNS_LISTED)?;
        Ok(())
    }

    /// Masks secrets in the message and in local commit subjects. Returns whether findings report a secret in
    /// the message.
    fn mask(&mut self, message: &Message) -> bool {
        for commit in self.checkout.iter_mut().flat_map(|checkout| &mut checkout.local_commits) {
            commit.subject = secret::mask(&commit.subject);
        }
        let masked = secrets::masked(&self.findings, "", message.as_str());
        if let Some(note) = &mut self.version_note {
            let is_message = note == message.as_str();
            *note = secret::mask(if is_message { &masked } else { note });
            if is_message {
                return false;
            }
        }
        let Cow::Owned(masked) = masked else { return false };
        let (title, body) = masked.split_once('\n').unwrap_or((&masked, ""));
        self.title = title.trim_end().to_owned();
        self.body = body.trim_start_matches('\n').to_owned();
        true
    }

    fn new(
        home: &Home,
        repository: &Repository,
        change_set: &ChangeSet,
        version: Version,
        findings: Vec<Finding>,
    ) -> Self {
        let pushed_before = change_set.published_version.filter(|pushed| *pushed < version.key.number);
        let is_listed = |edit: &OwnersEdit| !edit.is_undo && Some(edit.version) > pushed_before;
        Self {
            repository_id: repository.id,
            repository: repository.name.clone(),
            change_set_id: change_set.id,
            change_set_state: change_set.state(),
            version: version.key.number,
            base_oid: version.base,
            composition_oid: version.composition,
            branch: change_set.branch_name().to_owned(),
            title: version.description().title().to_owned(),
            body: version.description().body().to_owned(),
            version_note: version.note().map(|note| note.as_str().to_owned()),
            author: version.style.author_of(&version.agent).to_string(),
            signed: version.style.signed,
            agent: version.agent,
            checkout: version.origin.map(|Origin { mut checkout, .. }| {
                let on_card: HashSet<_> = version.files.iter().map(|file| &file.path).collect();
                checkout.earlier_edits.retain(|path| on_card.contains(path));
                checkout
            }),
            summary: version.summary,
            files: version.files,
            files_removed: version.removed.map(Removal::explanation),
            left_out: version.amendments.left_out.into_iter().map(|file| file.path).collect(),
            owner_edits: version.amendments.edits.into_iter().filter(is_listed).collect(),
            notes: version.line_notes,
            feedback: Vec::new(),
            findings,
            checks: Vec::new(),
            tests_fail_on_base: None,
            discussion: None,
            runs: Vec::new(),
            app_running: home.app_running(),
        }
    }
}

impl Card {
    /// Reads a card, with the secrets in its message masked.
    pub fn read(home: &Home, id: ProposalId) -> Result<Self> {
        Self::read_with(home, id, Self::masked)
    }

    /// Reads a card without masking, for the window, where the owner judges a suspected secret by its value.
    pub fn read_unmasked(home: &Home, id: ProposalId) -> Result<Self> {
        Self::read_with(home, id, Self::new)
    }

    fn read_with(
        home: &Home,
        id: ProposalId,
        build: fn(&Home, ProposalContext) -> Result<Self>,
    ) -> Result<Self> {
        let context = context::read(&home.journal, id)?;
        // A checkout that is gone or unreadable has nothing to catch up with.
        let catch_up = CatchUp::read(home, &context).unwrap_or_default();
        let listening = Some(is_listening(home, context.change_set.id));
        let change_set = context.change_set.clone();
        let last_reviewed_version = reviewed::last_version(&home.journal, &context.proposal)?;
        let mut card = Self { catch_up, listening, last_reviewed_version, ..build(home, context)? };
        if card.delivery.is_none() {
            card.content.load_activity(home, &change_set)?;
        } else {
            card.catch_up = None;
        }
        Ok(card)
    }

    pub(crate) fn masked(home: &Home, context: ProposalContext) -> Result<Self> {
        let message = context.version.message.clone();
        let mut card = Self::new(home, context)?;
        if card.delivery.is_none()
            && card.content.mask(&message)
            && let Some(text) = &mut card.pull_request_text
        {
            *text = PullRequestText { title: card.content.title.clone(), body: card.content.body.clone() };
        }
        Ok(card)
    }

    pub(crate) fn new(home: &Home, mut context: ProposalContext) -> Result<Self> {
        let delivery = match &context.proposal.kind {
            ProposalKind::Publication(_) | ProposalKind::Import(_) | ProposalKind::Reply(_) => {
                return Self::single(home, context);
            }
            ProposalKind::Delivery(delivery) => delivery.clone(),
        };
        let gates = gate::gates(&context);
        let card_digest = context.card_digest();
        let action = action::describe(&context);
        let parts = std::mem::take(&mut context.parts)
            .into_iter()
            .map(|part| {
                let last_reviewed_version = reviewed::last_version(&home.journal, &part.proposal)?;
                Ok(Self { last_reviewed_version, ..Self::masked(home, part)? })
            })
            .collect::<Result<_>>()?;
        let base = Self { gates, card_digest, action, ..Self::single(home, context)? };
        delivery::card(&home.journal, base, delivery, parts)
    }

    /// Builds the card of one proposal, without a delivery's parts.
    fn single(home: &Home, context: ProposalContext) -> Result<Self> {
        let grant = grant::note(&home.journal, &context)?;
        let ProposalContext { proposal, change_set, .. } = &context;
        let newer_proposal_id = change_set
            .proposal_id
            .filter(|newest| *newest != proposal.id && proposal.publication().is_some());
        let feedback =
            feedback::on_card(&home.journal, change_set.id, Some(proposal.id), newer_proposal_id.is_none())?;
        let Standing { setbacks, with_agent } = Standing::of(&home.journal, proposal, change_set)?;
        let hooks_not_run = proposal.publication().map(|_| context.hooks_not_run()).unwrap_or_default();
        let can_rename_branch =
            change_set.can_rename_branch() && proposal.is_pending() && proposal.publication().is_some();
        let can_undo_rejection = rejection::ensure_can_undo(&home.journal, proposal).is_ok();
        let remedies = remedy::remedies(&context);
        let gates = gate::gates(&context);
        let card_digest = context.card_digest();
        let action = action::describe(&context);
        let stacked_on = context.parent.as_ref().map(|parent| parent.change_set.id);
        let parent = context.parent.as_ref().zip(context.version.stack).map(|(parent, stack)| ParentCard {
            proposal_id: parent.change_set.proposal_id,
            label: parent.label.clone(),
            pushed: parent.change_set.published_version >= Some(stack.parent.number),
        });
        let ProposalContext { proposal, version, change_set, repository, findings, mut checks, .. } = context;
        // No check starts for a card that has been decided.
        checks.retain(|check| proposal.state() == ProposalState::Pending || !check.state.is_under_way());
        let (private, prefix) = match &repository.destination {
            Destination::Provider { account, repository, .. } => {
                (Some(repository.private), account.provider.draft_prefix())
            }
            Destination::Git { .. } | Destination::Local { .. } => (None, ""),
        };
        let publication = proposal.publication();
        let agent = match proposal.kind {
            ProposalKind::Reply(_) => proposal.agent.clone(),
            ProposalKind::Publication(_) | ProposalKind::Import(_) | ProposalKind::Delivery(_) => {
                version.agent.clone()
            }
        };
        let opening =
            publication.filter(|it| it.pull_request_text.is_some() && change_set.pull_request.is_none());
        let prefix = if opening.is_some_and(|it| it.pull_request_options.draft) { prefix } else { "" };
        Ok(Self {
            proposal_id: proposal.id,
            state: proposal.state(),
            content: VersionCard {
                feedback,
                tests_fail_on_base: check::tests_fail_on_base(&checks),
                checks,
                agent,
                ..VersionCard::new(home, &repository, &change_set, version, findings)
            },
            effect: proposal.effect(),
            created_at: proposal.created_at,
            newer_proposal_id,
            destination: repository.destination.label(),
            private,
            upstream: repository.destination.upstream().map(|upstream| upstream.label()),
            target: change_set.target,
            default_target: repository.target,
            stacked_on,
            parent,
            action,
            gates,
            grant,
            broken_rules: publication
                .and_then(|publication| publication.broken_rules.clone())
                .unwrap_or_default(),
            their_commits: change_set.their_commits,
            remedies,
            duration_ms: proposal.duration_ms,
            catch_up: None,
            listening: None,
            confirmed: proposal.confirmed().to_vec(),
            pull_request_options: opening.map(|it| it.pull_request_options.clone()),
            unfilled_template: opening.and_then(|it| it.unfilled_template.clone()),
            can_rename_branch,
            can_undo_rejection,
            last_reviewed_version: None,
            hooks_not_run,
            setbacks,
            with_agent,
            reply_as_posted: reply::as_markdown(&proposal),
            pull_request_text: opening
                .and_then(|it| it.pull_request_text.clone())
                .map(|text| PullRequestText { title: format!("{prefix}{}", text.title), ..text }),
            reply: proposal.reply().map(str::to_owned),
            part_of: proposal.part_of(),
            delivery: None,
            receipts: proposal.receipts,
            compare_url: change_set.compare_url,
            pull_request: change_set.pull_request,
            card_digest,
            last_refusal: proposal.last_refusal,
            note: proposal.note,
        })
    }
}
