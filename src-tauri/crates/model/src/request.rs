//! Agents' requests that the journal remembers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ProposalId, RepositoryId, Time, record::record, version::VersionKey};

/// A call that succeeded under an idempotency key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyedCall {
    /// The repository, the tool and the caller's key.
    pub scope: String,
    pub input_digest: String,
    pub version: VersionKey,
    pub proposal_id: Option<ProposalId>,
}

record!(KeyedCall, "keyed_calls", "call", |call| -> String { call.scope.clone() });

/// An agent tried to propose from a clone that is not linked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct LinkRequest {
    pub path: PathBuf,
    pub agent: String,
}

record!(LinkRequest, "link_requests", "request", |request| -> String { request.path.display().to_string() });

/// An agent's call depends on what the remote says now. The next poll of the repository deletes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PollRequest {
    pub repository_id: RepositoryId,
    /// A branch to fetch besides those that are followed.
    pub target: String,
    pub at: Time,
}

record!(PollRequest, "poll_requests", "request", |request| -> RepositoryId { request.repository_id });
