//! Every rule's name, its usual level, and what it is about.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Type,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    Secret,
    PossibleSecret,
    Ci,
    WorkflowScope,
    GitConfig,
    Codeowners,
    AgentConfig,
    Symlink,
    Submodule,
    HiddenCharacters,
    ConflictMarkers,
    Shrunk,
    MassDeletion,
    GeneratedFiles,
    Incomplete,
    Dropped,
    LargeBinary,
    Unscanned,
    LocalCommits,
    Overlap,
    EarlierEdit,
    ResolvedConflict,
    ReplacedEdit,
    RewrittenDrop,
    Mismerged,
    SkipCi,
    Title,
    WeakenedTest,
    CheckConfig,
    LockFile,
    Dependencies,
    Executable,
    DeletedTest,
    ClosesIssue,
    PendingOverlap,
    PublicDestination,
    // The policy's own patterns and marks.
    Block,
    Confirm,
    NotSecret,
    // How the version was composed.
    Lfs,
    EarlierBase,
    SharedWork,
    NotPulled,
    Moved,
    FormerParent,
    NewBranch,
    NestedRepository,
    NotLookedAt,
}

impl Rule {
    pub fn default_level(self) -> Level {
        self.level_and_description().0
    }

    /// Describes what the rule detects. Returns `None` if the owner cannot set its level.
    pub fn about(self) -> Option<&'static str> {
        Some(self.level_and_description().1).filter(|about| !about.is_empty())
    }

    pub fn is_about_secrets(self) -> bool {
        matches!(self, Self::Secret | Self::PossibleSecret)
    }

    /// Whether a version that is derived from another inherits the finding. Only reading the checkout can
    /// raise these.
    pub fn is_inherited(self) -> bool {
        use Rule::*;
        matches!(
            self,
            Overlap
                | ResolvedConflict
                | RewrittenDrop
                | Mismerged
                | EarlierBase
                | SharedWork
                | NotPulled
                | Moved
                | FormerParent
                | NewBranch
        ) || self.is_omission()
    }

    /// Whether the finding names a part of the checkout that the version leaves out.
    pub fn is_omission(self) -> bool {
        matches!(self, Self::Incomplete | Self::NestedRepository | Self::NotLookedAt)
    }

    fn level_and_description(self) -> (Level, &'static str) {
        use Level::{Block, Confirm, Info};
        match self {
            Self::Secret => (Block, "Tokens, cloud keys, private keys and .env files"),
            Self::PossibleSecret => (Confirm, "Random values where a secret would stand"),
            Self::Ci => (Confirm, "CI definitions"),
            Self::WorkflowScope => (Confirm, "Workflows that your GitHub token may not push"),
            Self::GitConfig => (Confirm, "Git hooks, attributes, and submodule and LFS settings"),
            Self::Codeowners => (Confirm, "CODEOWNERS"),
            Self::AgentConfig => (Confirm, "Agents' instructions and configuration"),
            Self::Symlink => (Confirm, "Symbolic links that leave the repository"),
            Self::Submodule => (Confirm, "Submodules that are added, moved or removed"),
            Self::HiddenCharacters => (Confirm, "Bidirectional and invisible characters"),
            Self::ConflictMarkers => (Confirm, "Conflict markers"),
            Self::Shrunk => (Confirm, "Files that shrank to a fraction"),
            Self::MassDeletion => (Confirm, "Many deleted files"),
            Self::GeneratedFiles => (Confirm, "Installed or generated files that nothing ignores"),
            Self::Incomplete => (Confirm, "Edits that the version cannot hold, as in a submodule"),
            Self::Dropped => (Confirm, "Published or merged lines that are taken back"),
            Self::LargeBinary => (Confirm, "Large binary files"),
            Self::Unscanned => (Confirm, "What could not be scanned"),
            Self::LocalCommits => (Confirm, "Content of unpushed local commits"),
            Self::Overlap => (Confirm, "Work of another change set that was turned down"),
            Self::EarlierEdit => (Confirm, "Edits that were there before the agent began"),
            Self::Mismerged => (Confirm, "Lines that merging has removed or repeated"),
            Self::ResolvedConflict => (Confirm, "Conflicts that the agent resolved"),
            Self::ReplacedEdit => (Confirm, "Your edits that the agent has changed"),
            Self::RewrittenDrop => (Confirm, "Lines that you dropped, and the agent has rewritten"),
            Self::SkipCi => (Confirm, "Messages that skip CI"),
            Self::Title => (Block, "Titles that do not match the policy's pattern"),
            Self::WeakenedTest => (Confirm, "Tests that are skipped, deleted or made to catch less"),
            Self::CheckConfig => (Confirm, "What checks and test commands run"),
            Self::LockFile => (Confirm, "Locked packages with another source, checksum or install script"),
            Self::Dependencies => (Info, "Dependency manifests and lock files"),
            Self::Executable => (Info, "New executables"),
            Self::DeletedTest => (Info, "Deleted test files and fixtures"),
            Self::ClosesIssue => (Info, "Messages that close an issue"),
            Self::PendingOverlap => (Info, "Files that another waiting card changes"),
            Self::PublicDestination => (Info, "A public destination"),
            Self::Block => (Block, ""),
            Self::Confirm => (Confirm, ""),
            Self::NotSecret
            | Self::Lfs
            | Self::EarlierBase
            | Self::SharedWork
            | Self::NotPulled
            | Self::Moved
            | Self::FormerParent
            | Self::NewBranch
            | Self::NestedRepository
            | Self::NotLookedAt => (Info, ""),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Block,
    Confirm,
    Info,
}
