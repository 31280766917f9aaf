//! The one error type. Clients branch on its code, never on its text.

use std::{
    io::ErrorKind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use serde::{Deserialize, Serialize};
use specta::Type;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type, thiserror::Error)]
#[serde(rename = "Failure")]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    /// What happened.
    pub message: String,
    /// What to do next.
    pub hint: String,
    /// The lines that it is about, such as those of a conflict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    #[serde(skip)]
    #[specta(skip)]
    log_entry: LogEntry,
}

/// The part of an error that only goes to the log. Clones share it, and it plays no part in comparisons.
#[derive(Clone, Debug, Default)]
struct LogEntry {
    /// The message from git, a library or the system. It can name this machine's paths, which agents must not
    /// see.
    cause: Option<Arc<str>>,
    is_logged: Arc<AtomicBool>,
}

impl PartialEq for LogEntry {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for LogEntry {}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    // Proposing.
    InvalidArgument,
    InvalidPath,
    NotFound,
    NotLinked,
    NothingToPublish,
    StaleWorkspace,
    StaleFile,
    ImportTooLarge,
    LimitExceeded,
    InvalidPatch,
    IdempotencyConflict,
    ChangeSetAmbiguous,
    ChangeSetEnded,
    Conflict,
    Busy,
    UnfinishedMerge,
    UnsupportedRepository,
    // The click, in order of precedence.
    StaleVersion,
    StaleComposition,
    NotPending,
    StaleCard,
    AgentNotAllowed,
    StoreDamaged,
    RemoteMismatch,
    KeychainUnavailable,
    AuthFailed,
    DestinationChanged,
    PermissionDenied,
    PullRequestClosed,
    ParentNotPushed,
    BaseNotOnTarget,
    TargetMoved,
    PolicyBlocked,
    ConfirmationRequired,
    CommitNotReady,
    ChecksNotPassed,
    GrantRefused,
    ContractViolation,
    BranchTaken,
    BranchMoved,
    PushRejected,
    Unreachable,
    // The pull request.
    PullRequestRefused,
    DraftRefused,
    // Runs.
    ForkHead,
    RunFailed,
    // Tasks.
    ReviewerNotIndependent,
    TaskPaused,
    UnpublishedWork,
    // The owner's set-up.
    NoSandbox,
    SigningFailed,
    TerminalApprovalsOff,
    InvalidPolicy,
    InvalidSettings,
    // This machine.
    DiskFull,
    HomeUnwritable,
    JournalDamaged,
    JournalTooNew,
    GitFailed,
    Io,
}

impl Code {
    /// Creates an error with this code, this message and the code's default hint.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error {
            code: self,
            message: message.into(),
            hint: self.default_hint().to_owned(),
            excerpt: None,
            log_entry: LogEntry::default(),
        }
    }

    /// Whether a failure of this kind may clear up by itself, and so says nothing about an approval.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Unreachable | Self::Busy | Self::DiskFull | Self::Io)
    }

    fn default_hint(self) -> &'static str {
        match self {
            Self::InvalidArgument => "Correct it and try again.",
            Self::InvalidPath => "Give a path relative to the repository's root, such as src/main.rs.",
            Self::NotFound => "Check the name or id, and try again.",
            Self::NotLinked => {
                "Ask the owner to link this clone: the Countersign window offers it. Then try again."
            }
            Self::NothingToPublish => "Change a file first. Files that git ignores do not count.",
            Self::StaleWorkspace => "Review the checkout, then take a new digest from list_repositories.",
            Self::ImportTooLarge => {
                "Split it into several imports, each with the first one's change_set_id. Send one large file in parts, with edit_files."
            }
            Self::StaleFile => {
                "Read the file again with read_repository, giving the change_set_id, and redo the edit."
            }
            Self::LimitExceeded => {
                "Propose less at once, or have git ignore what does not belong in the repository."
            }
            Self::InvalidPatch => {
                "Make it with `git diff --binary --output=FILE` or `git format-patch`, against the target as it is now."
            }
            Self::IdempotencyConflict => "Use a new idempotency_key for a new request.",
            Self::ChangeSetAmbiguous => {
                "Pass change_set_id (--change-set) to update it, or new_change_set (--new) for another task."
            }
            Self::ChangeSetEnded => "Propose without a change set id to start a new change set.",
            Self::Conflict => {
                "Edit each file to hold what both sides need, then propose again with it in resolved (--resolved), \
                 and with change_set_id (--change-set) if the change set is published. That needs no git command."
            }
            Self::Busy => "Try again in a moment.",
            Self::UnfinishedMerge => "Finish or abort the merge, then propose again.",
            Self::UnsupportedRepository => "Use an ordinary SHA-1 clone with at least one commit.",
            Self::StaleVersion | Self::StaleComposition => {
                "Read the change set's newest version and use that."
            }
            Self::NotPending => "The agent can propose a new version.",
            Self::StaleCard => "Read the card again, then approve what it shows now.",
            Self::AgentNotAllowed => {
                "The owner sets each agent's access under Access, on the repository's page."
            }
            Self::StoreDamaged => {
                "The owner rebuilds it by linking the clone again: under Repositories, or with `countersign owner link PATH`."
            }
            Self::RemoteMismatch => {
                "Compare `git remote -v` with the linked destination. Restore the URL, or link the clone again."
            }
            Self::KeychainUnavailable => {
                "Unlock or start it and try again, or let the app hold the token until it quits."
            }
            Self::AuthFailed => "Use a working token, then try again.",
            Self::DestinationChanged => "Link the clone again if this is the repository you mean.",
            Self::PermissionDenied => "Restore write access to the repository, then try again.",
            Self::PullRequestClosed => "The agent should propose this work again, as a new change set.",
            Self::ParentNotPushed => "Push the card below it first, or unstack this one.",
            Self::BaseNotOnTarget => {
                "Choose another target, or have the agent fetch, rebase and propose again."
            }
            Self::TargetMoved => {
                "The card now shows the new target. Update the change to it, or push it as it is."
            }
            Self::PolicyBlocked => {
                "The agent must mend what the findings name and propose again, or the owner change the policy."
            }
            Self::ConfirmationRequired => "Tick each finding on the card, or pass --confirm with its id.",
            Self::CommitNotReady => {
                "Countersign makes a version that does while the app runs, or on `countersign owner sync`."
            }
            Self::ReviewerNotIndependent => "Choose another agent as the reviewer.",
            Self::TaskPaused => "Resume it, revise its instruction, or cancel it.",
            Self::UnpublishedWork => "Deliver it first.",
            Self::ForkHead => "Make the change by hand, or have the agent propose it as a new change set.",
            Self::RunFailed => {
                "Read its output, then run it again. Its checkout is kept under runs in the Countersign home."
            }
            Self::ChecksNotPassed => {
                "Read its output. The agent can propose a mended version, or the owner run it again."
            }
            Self::NoSandbox => "Until one works, a check runs only on the owner's click.",
            Self::GrantRefused => "The card waits for the owner's click.",
            Self::SigningFailed => {
                "Check that `git commit -S` works in the clone, then sign again. Nothing goes out unsigned."
            }
            Self::DraftRefused => "Open it as ready for review instead, or skip the pull request.",
            Self::ContractViolation => "Reject this card and have the agent propose again.",
            Self::BranchTaken => "Give it another name: on the card, or with `countersign owner branch`.",
            Self::BranchMoved => {
                "Their commits are kept. Take them in, which makes a new version on top of them."
            }
            Self::PushRejected => "Meet the remote's rule, or change it, then push again.",
            Self::Unreachable => "Check the network and the address, then try again.",
            Self::PullRequestRefused => {
                "The branch is pushed. Try again once that is put right, or skip the pull request."
            }
            Self::TerminalApprovalsOff => {
                "If you are an agent, wait: the owner decides in the Countersign window."
            }
            Self::InvalidPolicy => "Correct that line. The earlier policy is still in force.",
            Self::InvalidSettings => "Correct settings.json in the Countersign home, or delete it.",
            Self::DiskFull => "Free some space and try again. Nothing that was acknowledged is lost.",
            Self::HomeUnwritable => "Inside a sandbox, use the publish_changes MCP tool instead.",
            Self::JournalDamaged => {
                "Restore journal.db in the Countersign home from a backup, or move that folder aside to start afresh. Its stores still hold every version."
            }
            Self::JournalTooNew => "Update Countersign. The journal was left untouched.",
            Self::GitFailed | Self::Io => "The log in the Countersign home has the details.",
        }
    }
}

impl Error {
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Puts text before the message, such as the name of the repository that it is about.
    #[must_use]
    pub fn prefixed(self, prefix: &str) -> Self {
        Self { message: format!("{prefix}{}", self.message), ..self }
    }

    /// Attaches the underlying failure, with its own causes, for the log.
    #[must_use]
    pub fn caused_by(self, cause: &dyn std::error::Error) -> Self {
        let chain = std::iter::successors(Some(cause), |cause| cause.source());
        let chain: Vec<_> = chain.map(ToString::to_string).collect();
        self.caused_by_output(&chain.join(": "))
    }

    /// Attaches what a program printed, for the log.
    #[must_use]
    pub fn caused_by_output(mut self, output: &str) -> Self {
        self.log_entry.cause = Some(output.trim().into());
        self
    }

    /// Writes the error to the log with its cause, unless it or a clone has been written already.
    ///
    /// Call this where an error stops propagating: where it is shown, stored or dropped.
    pub fn log(&self) {
        if !self.log_entry.is_logged.swap(true, Ordering::Relaxed) {
            let cause = self.log_entry.cause.as_deref();
            tracing::warn!(code = %self.code, error = self.message, cause, "failed");
        }
    }

    /// Returns the JSON with which MCP results and `--json` report a failure.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "error": self })
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let failure = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Code::DiskFull.because("The disk is full."),
            ErrorKind::FileTooLarge => Code::DiskFull.because("The disk has no room for a file this large."),
            _ => Code::Io.because(format!("A file operation failed: {}.", io_error_without_path(&error))),
        };
        failure.caused_by(&error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Code::Io.because("Some JSON could not be read or written.").caused_by(&error)
    }
}

/// Describes an I/O error without any path. Libraries add this machine's paths to their errors, and agents
/// read messages.
pub fn io_error_without_path(error: &std::io::Error) -> String {
    match error.get_ref() {
        None => error.to_string(),
        Some(_) => error.kind().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_file_operation_names_its_path_to_the_log_alone() {
        let error = Error::from(std::io::Error::new(ErrorKind::NotFound, "at /no/such/folder"));

        assert_eq!(error.message, "A file operation failed: entity not found.");
        assert!(!error.to_json().to_string().contains("/no/such"));
        assert_eq!(error.log_entry.cause.as_deref(), Some("at /no/such/folder"));
    }
}
