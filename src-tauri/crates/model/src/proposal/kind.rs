//! The kinds of proposal, each with its own fields.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::target::TargetFacts;
use crate::{
    Error, ProposalId, TaskId,
    finding::Finding,
    pull_request::{PullRequestOptions, PullRequestText},
    repository::PublishTo,
    task::Review,
    version::Version,
};

/// What a proposal asks for. The compiler lists the places that a new kind must reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProposalKind {
    Publication(Box<Publication>),
    Import(Import),
    Reply(Reply),
    Delivery(Delivery),
}

/// Push a version to its branch, and open the pull request. This is a change set's own card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    pub to: PublishTo,
    pub target: TargetFacts,
    /// The title and body of the pull request, if the destination can have one and none is open yet.
    pub pull_request_text: Option<PullRequestText>,
    #[serde(default)]
    pub pull_request_options: PullRequestOptions,
    /// The path of the template that follows the description, because that has not filled it in.
    pub unfilled_template: Option<String>,
    /// Why the branch cannot be made under its name, as it was last seen.
    pub branch_refusal: Option<Error>,
    /// The comment to post on the pull request after the push.
    pub reply: Option<String>,
    /// The task whose delivery decides it. It then has no card of its own in the inbox.
    pub part_of: Option<TaskId>,
    /// The provider's rules that the push would break. `None` until the provider has been asked.
    pub broken_rules: Option<Vec<String>>,
    /// The findings that only the owner's side can raise. `None` until it has scanned the version.
    pub owners_findings: Option<Vec<Finding>>,
}

/// Add files to the local change set. Nothing is pushed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// What the import would change. It becomes a version only once it is applied.
    pub preview: Box<Version>,
}

/// Post a comment on the pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// Whether the owner wrote it, so that it is posted as written.
    #[serde(default)]
    pub by_owner: bool,
    /// The id of the post that it answers.
    pub to: Option<String>,
}

impl Reply {
    pub fn of_agent(text: String) -> Self {
        Self { text, by_owner: false, to: None }
    }
}

/// Publish a task's repositories under one approval. A card's digest covers this type's JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub task_id: TaskId,
    pub checkpoint: String,
    pub review: Option<Review>,
    /// A publication for each repository that has changed.
    pub parts: Vec<ProposalId>,
}

impl Publication {
    pub fn new(to: PublishTo, target: TargetFacts) -> Self {
        Self {
            to,
            target,
            pull_request_text: None,
            pull_request_options: PullRequestOptions::default(),
            unfilled_template: None,
            branch_refusal: None,
            reply: None,
            part_of: None,
            broken_rules: None,
            owners_findings: None,
        }
    }
}

impl From<Publication> for ProposalKind {
    fn from(publication: Publication) -> Self {
        Self::Publication(Box::new(publication))
    }
}

/// The public name of a kind, in cards, digests and tools. Code branches on [`ProposalKind`] instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    ProviderPublication,
    NativePublication,
    Import,
    Reply,
    Delivery,
}

impl From<PublishTo> for Effect {
    fn from(to: PublishTo) -> Self {
        match to {
            PublishTo::Remote => Self::ProviderPublication,
            PublishTo::Clone => Self::NativePublication,
        }
    }
}
