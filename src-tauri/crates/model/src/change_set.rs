//! Change sets: one piece of work, with its versions and its dedicated branch.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ChangeSetId, CheckoutId, Code, ObjectId, ProposalId, RepositoryId, Result, TaskId, Time, branch,
    commit::CommitLine,
    event::{Event, EventKind, EventSubject},
    pull_request::PullRequest,
    record::{Lifecycle, record},
    repository::Repository,
    text,
    version::VersionKey,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeSet {
    pub id: ChangeSetId,
    pub repository_id: RepositoryId,
    #[serde(flatten)]
    pub source: ChangeSetSource,
    branch: String,
    /// How the branch got its name, if that is not of the default form.
    naming: Option<Naming>,
    /// The destination's branch that the work is for.
    pub target: String,
    /// The version of another change set that its newest version builds on.
    pub stacked_on: Option<VersionKey>,
    state: ChangeSetState,
    /// The number of its newest version.
    pub version: u32,
    /// The change set's newest proposal.
    pub proposal_id: Option<ProposalId>,
    /// The newest version that reached the branch.
    pub published_version: Option<u32>,
    /// The branch's tip when it was last pushed or fetched.
    pub branch_tip: Option<ObjectId>,
    /// The commits that others have added to the branch since it was last pushed, newest first.
    pub their_commits: Vec<CommitLine>,
    pub compare_url: Option<String>,
    pub pull_request: Option<PullRequest>,
    /// The branch that the pull request goes into, as it was last seen.
    pub pull_target: Option<String>,
    /// The commit of the target that merged the change set.
    merged_as: Option<ObjectId>,
    /// The number of the event that composed the agent's newest version.
    pub composed_seq: u32,
}

record!(ChangeSet, "change_sets", "change set", |change_set| -> ChangeSetId { change_set.id });

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Naming {
    at: Time,
    /// Whether the owner typed the name, so that it no longer follows the template.
    by_owner: bool,
}

/// Where a change set's versions come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum ChangeSetSource {
    Checkout {
        checkout_id: CheckoutId,
    },
    /// Files and patches that an agent sends. A change set that leaves its task becomes this too.
    Import,
    Task {
        task_id: TaskId,
    },
    /// Somebody else's pull request, which is read and never written.
    Foreign,
}

/// How a change set ends, which is its only change of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeSetEnd {
    /// Merged by this commit of the target.
    Merged(ObjectId),
    Closed,
    Abandoned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeSetState {
    Open,
    Merged,
    Closed,
    Abandoned,
}

impl ChangeSet {
    pub fn new(repository: &Repository, source: ChangeSetSource) -> Self {
        let id = ChangeSetId::random();
        Self {
            id,
            repository_id: repository.id,
            source,
            branch: repository.branch_template.first_name(id),
            naming: None,
            target: repository.target.clone(),
            stacked_on: None,
            state: ChangeSetState::Open,
            version: 0,
            proposal_id: None,
            published_version: None,
            branch_tip: None,
            their_commits: Vec::new(),
            compare_url: None,
            pull_request: None,
            pull_target: None,
            merged_as: None,
            composed_seq: 0,
        }
    }

    /// Creates a change set for somebody else's pull request. It has no branch, so nothing can be pushed for
    /// it.
    pub fn foreign(repository: &Repository, pull: PullRequest) -> Self {
        Self {
            branch: String::new(),
            pull_request: Some(pull),
            ..Self::new(repository, ChangeSetSource::Foreign)
        }
    }

    pub fn state(&self) -> ChangeSetState {
        self.state
    }

    pub fn is_open(&self) -> bool {
        self.state == ChangeSetState::Open
    }

    /// Returns the commit of the target that merged the change set, if it is merged.
    pub fn merged_as(&self) -> Option<ObjectId> {
        self.merged_as
    }

    pub fn checkout_id(&self) -> Option<CheckoutId> {
        match self.source {
            ChangeSetSource::Checkout { checkout_id } => Some(checkout_id),
            ChangeSetSource::Import | ChangeSetSource::Task { .. } | ChangeSetSource::Foreign => None,
        }
    }

    pub fn task_id(&self) -> Option<TaskId> {
        match self.source {
            ChangeSetSource::Task { task_id } => Some(task_id),
            ChangeSetSource::Checkout { .. } | ChangeSetSource::Import | ChangeSetSource::Foreign => None,
        }
    }

    pub fn is_foreign(&self) -> bool {
        self.source == ChangeSetSource::Foreign
    }

    /// Returns the key under which its pull request's posts are stored.
    pub fn thread(&self, repository: &Repository) -> Option<String> {
        repository.destination.thread(self.pull_request.as_ref()?.number)
    }

    /// Whether the branch can still be renamed, which it can until its first push.
    pub fn can_rename_branch(&self) -> bool {
        !self.is_foreign() && self.is_open() && self.branch_tip.is_none()
    }

    pub fn is_named_by_owner(&self) -> bool {
        self.naming.is_some_and(|naming| naming.by_owner)
    }

    /// Gives the branch the name that the template makes, unless it is pushed or the owner has named it.
    pub fn name_from_template(&mut self, name: &str) {
        if self.can_rename_branch() && !self.is_named_by_owner() && self.branch != name {
            name.clone_into(&mut self.branch);
            let is_default_form = branch::id_in(name) == Some(self.id);
            self.naming = (!is_default_form).then(|| Naming { at: Time::now(), by_owner: false });
        }
    }

    /// Gives the branch a name that the owner typed.
    pub fn rename_branch(&mut self, name: &str) -> Result<()> {
        if !self.can_rename_branch() {
            return Err(Code::InvalidArgument
                .because(format!("The branch {} is pushed, or its change set has ended.", self.branch))
                .hint("A branch can be renamed only until its first push."));
        }
        if !branch::is_own_branch_name(name) || branch::id_in(name).is_some_and(|id| id != self.id) {
            return Err(Code::InvalidArgument
                .because(format!("{} cannot be this branch's name.", text::quoted(name)))
                .hint("Give a name such as fix/retry-busy-bank, of at most 200 bytes and with no spaces."));
        }
        name.clone_into(&mut self.branch);
        self.naming = Some(Naming { at: Time::now(), by_owner: true });
        Ok(())
    }

    /// Returns when the branch got a name that another may have had before it. A default name is unique.
    pub fn named_at(&self) -> Option<Time> {
        self.naming.map(|naming| naming.at)
    }

    pub fn has_unpublished_work(&self) -> bool {
        self.state == ChangeSetState::Open && self.version > self.published_version.unwrap_or(0)
    }

    pub fn version_key(&self, number: u32) -> VersionKey {
        VersionKey { change_set_id: self.id, number }
    }

    /// Returns the key of the newest version.
    pub fn newest(&self) -> VersionKey {
        self.version_key(self.version)
    }

    /// Returns the branch's name, for display. Pushing requires a [`DedicatedBranch`].
    pub fn branch_name(&self) -> &str {
        &self.branch
    }

    /// Returns the branch to push. Fails unless its name is valid, is not the target's, and has this change set's id
    /// or was given by the owner or their template.
    pub fn dedicated_branch(&self) -> Result<DedicatedBranch> {
        let branch = DedicatedBranch(self.branch.clone());
        let is_own = branch::id_in(&self.branch).map_or(self.naming.is_some(), |id| id == self.id);
        if is_own && branch::is_branch_name(&self.branch) && self.branch != self.target {
            return Ok(branch);
        }
        Err(Code::ContractViolation.because(format!(
            "The branch {} does not belong to this change set.",
            text::quoted(&self.branch)
        )))
    }

    /// Returns the change set with a newly observed branch tip and pull request. `None` keeps the old value.
    #[must_use]
    pub fn with_remote_state(self, tip: Option<ObjectId>, pull_request: Option<PullRequest>) -> Self {
        Self { branch_tip: tip.or(self.branch_tip), pull_request: pull_request.or(self.pull_request), ..self }
    }

    pub fn ensure_open(&self) -> Result<()> {
        match self.state {
            ChangeSetState::Open => Ok(()),
            ended => Err(Code::ChangeSetEnded.because(format!("This change set is {ended}."))),
        }
    }
}

impl Lifecycle for ChangeSet {
    type Step = ChangeSetEnd;

    fn apply(&mut self, end: ChangeSetEnd) -> Result<Event> {
        self.ensure_open()?;
        self.state = match end {
            ChangeSetEnd::Merged(commit) => {
                self.merged_as = Some(commit);
                ChangeSetState::Merged
            }
            ChangeSetEnd::Closed => ChangeSetState::Closed,
            ChangeSetEnd::Abandoned => ChangeSetState::Abandoned,
        };
        Ok(Event::new(EventKind::Ended, format!("The change set is {}", self.state)).about(self))
    }
}

impl EventSubject for ChangeSet {
    fn identify(&self, event: &mut Event) {
        event.repository_id = Some(self.repository_id);
        event.change_set_id = Some(self.id);
    }
}

/// A change set's own branch, the only kind of ref that can be pushed. Only a [`ChangeSet`] can create one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DedicatedBranch(String);

impl DedicatedBranch {
    pub fn full_name(&self) -> String {
        format!("refs/heads/{}", self.0)
    }
}

impl fmt::Display for DedicatedBranch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
