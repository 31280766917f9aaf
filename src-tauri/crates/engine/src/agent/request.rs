//! The arguments of each tool. The advertised schemas are derived from these types, and the doc
//! comments on their fields are what a model reads. Clients strip bounds, so the words repeat them.

use countersign_model::task::{ReviewFinding, ReviewVerdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    compose::{Edit, Note},
    task::start::TaskMode,
};

pub const MAX_IMPORT_FILES: usize = 20;
pub const MAX_FILE_CHARACTERS: usize = 100_000;
pub const MAX_IMPORT_BYTES: usize = 200_000;
pub const MIN_KEY_CHARACTERS: usize = 8;
pub const MAX_KEY_CHARACTERS: usize = 128;
/// The longest wait that a tool accepts. It is under the shortest time that any known client waits for a
/// tool.
pub const MAX_WAIT_SECONDS: u32 = 45;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRepositories {
    /// The last page's next_cursor.
    pub cursor: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadRepository {
    pub repository_id: String,
    /// File or folder. Default: the root.
    pub path: Option<String>,
    /// Read this change set's newest version, not the target branch.
    pub change_set_id: Option<String>,
    /// The last page's next_cursor.
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadChangeSet {
    /// Default: this checkout's latest.
    pub change_set_id: Option<String>,
    /// Only events after this one.
    pub after_seq: Option<u32>,
    /// Wait for a new event, at most 45.
    #[schemars(range(max = MAX_WAIT_SECONDS))]
    pub wait_seconds: Option<u32>,
    /// The last result's next_cursor, for more feedback, comments, files or findings.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposeFileImport {
    pub repository_id: String,
    /// Commit message. Its first line is the title.
    pub message: String,
    /// 1 to 20 files, 200,000 UTF-8 bytes in all.
    #[schemars(length(min = 1, max = MAX_IMPORT_FILES))]
    pub files: Vec<TextFile>,
    /// 8 to 128 characters. Reuse only to retry.
    #[schemars(length(min = MIN_KEY_CHARACTERS, max = MAX_KEY_CHARACTERS))]
    pub idempotency_key: String,
    /// Add to this change set. Default: a new one.
    pub change_set_id: Option<String>,
    #[schemars(range(min = 1))]
    pub expected_change_set_version: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TextFile {
    pub path: String,
    /// The whole file, at most 100,000 characters.
    #[schemars(length(max = MAX_FILE_CHARACTERS))]
    pub content: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditFiles {
    pub repository_id: String,
    /// Commit message. Its first line is the title.
    pub message: String,
    /// 1 to 20, applied in order. 200,000 UTF-8 bytes in all.
    #[schemars(length(min = 1, max = MAX_IMPORT_FILES))]
    pub edits: Vec<Edit>,
    /// 8 to 128 characters. Reuse only to retry.
    #[schemars(length(min = MIN_KEY_CHARACTERS, max = MAX_KEY_CHARACTERS))]
    pub idempotency_key: String,
    /// Add to this change set. Default: a new one.
    pub change_set_id: Option<String>,
    #[schemars(range(min = 1))]
    pub expected_change_set_version: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WithdrawProposal {
    pub proposal_id: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposePublication {
    pub repository_id: String,
    pub change_set_id: String,
    /// From 1.
    #[schemars(range(min = 1))]
    pub expected_change_set_version: u32,
    /// All 40 hex digits.
    #[schemars(pattern(r"^[0-9a-fA-F]{40}$"))]
    pub expected_composition_oid: String,
    /// 8 to 128 characters. Reuse only to retry.
    #[schemars(length(min = MIN_KEY_CHARACTERS, max = MAX_KEY_CHARACTERS))]
    pub idempotency_key: String,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PublishChanges {
    /// Commit message. Its first line is the title.
    pub message: String,
    /// From list_repositories. Refuses if the checkout has changed since.
    pub expected_workspace_digest: Option<String>,
    /// Only these files or folders, relative to the root. Default: everything.
    pub paths: Option<Vec<String>>,
    /// Another worktree of this repository.
    pub checkout_id: Option<String>,
    /// Revise this change set. Once one is published, give this or new_change_set.
    pub change_set_id: Option<String>,
    /// True for a separate task.
    pub new_change_set: Option<bool>,
    /// Files whose conflict you have resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<Vec<String>>,
    /// Up to 20 notes for the reviewer on changed lines, of 300 characters each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<Note>>,
    /// 8 to 128 characters. Reuse only to retry.
    #[schemars(length(min = MIN_KEY_CHARACTERS, max = MAX_KEY_CHARACTERS))]
    pub idempotency_key: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposeReply {
    /// Plain text, at most 8,000 characters. In a review, give the file and line of each point.
    #[schemars(length(min = 1, max = crate::reply::MAX_CHARACTERS))]
    pub text: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartTask {
    /// Its name.
    pub workspace: String,
    /// At most 20,000 characters. Its first line is the title.
    pub instruction: String,
    pub mode: TaskMode,
    /// The agent that implements or inspects, from list_workspaces.
    pub implementer: String,
    /// Another agent. Only for implement_and_review.
    pub reviewer: Option<String>,
    /// Go on with this task. Default: a new one.
    pub task_id: Option<String>,
    /// 8 to 128 characters. Reuse only to retry.
    #[schemars(length(min = MIN_KEY_CHARACTERS, max = MAX_KEY_CHARACTERS))]
    pub request_id: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadTask {
    /// In a task's own run, leave it out.
    pub task_id: Option<String>,
    /// Wait while it is at work, at most 45.
    #[schemars(range(max = MAX_WAIT_SECONDS))]
    pub wait_seconds: Option<u32>,
    /// The last page's next_cursor.
    pub cursor: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitReview {
    pub verdict: ReviewVerdict,
    /// At most 50.
    #[schemars(length(max = 50))]
    pub findings: Option<Vec<ReviewFinding>>,
}
