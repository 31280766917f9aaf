//! Versions: the immutable states of a change set.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ChangeSetId, Code, ObjectId, Result,
    commit::{CommitLine, CommitStyle},
    file::{FileChange, Summary},
    finding::Finding,
    message::Message,
    record::record,
    text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VersionKey {
    pub change_set_id: ChangeSetId,
    pub number: u32,
}

impl fmt::Display for VersionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.change_set_id, self.number)
    }
}

/// One immutable state of a change set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    #[serde(flatten)]
    pub key: VersionKey,
    pub composition: ObjectId,
    pub tree: ObjectId,
    /// The newest commit of the target that the composition holds. The card's diff starts here.
    pub base: ObjectId,
    /// The branch's tip that it was composed on. `None` leases the branch's absence.
    pub lease: Option<ObjectId>,
    pub message: Message,
    pub agent: String,
    /// The commit settings that the composition was made with. The repository's may have changed since.
    pub style: CommitStyle,
    pub summary: Summary,
    pub files: Vec<FileChange>,
    /// What composing and scanning found, at the usual levels. The policy is applied afresh for each card.
    pub findings: Vec<Finding>,
    pub origin: Option<Origin>,
    pub amendments: Amendments,
    /// The number of the event that composed it.
    pub seq: u32,
    /// Set once the store no longer has its files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<Removal>,
}

/// Why the store no longer has a version's files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Removal {
    /// It was rejected or blocked for a secret, and the retention period is over.
    Expired,
    /// The store was damaged.
    Lost,
}

impl Removal {
    pub const RETENTION_DAYS: u64 = 30;

    pub fn explanation(self) -> String {
        match self {
            Self::Expired => format!(
                "The files of this version were deleted {} days after it was rejected or blocked for a secret.",
                Self::RETENTION_DAYS
            ),
            Self::Lost => {
                "The files of this version were lost when Countersign's store was damaged.".to_owned()
            }
        }
    }
}

record!(Version, "versions", "version", |version| -> VersionKey { version.key });

impl Version {
    /// Fails if the store no longer has its files.
    pub fn ensure_stored(&self) -> Result<()> {
        self.removed.map_or(Ok(()), |removal| {
            Err(Code::NotFound.because(removal.explanation()).hint("The agent can propose the work again."))
        })
    }

    /// Returns the changed file that has this path, or had it before a rename.
    pub fn file(&self, path: &str) -> Result<&FileChange> {
        let path = path.strip_prefix("./").unwrap_or(path);
        self.files.iter().find(|file| file.paths().any(|candidate| candidate == path)).ok_or_else(|| {
            Code::NotFound
                .because(format!("Version {} does not change {}.", self.key.number, text::quoted(path)))
                .hint("Give a file's path as the card lists it.")
        })
    }

    /// Returns the version's commits that are never pushed.
    pub fn private_commits(&self) -> impl Iterator<Item = ObjectId> {
        let snapshots = self.origin.iter().flat_map(|origin| [Some(origin.snapshot), origin.amended]);
        snapshots.flatten().chain(self.amendments.left_out.iter().map(|file| file.held_in))
    }

    /// Whether `message` is the version's message, or the agent's message that the owner reworded.
    pub fn has_message(&self, message: &Message) -> bool {
        self.message == *message || self.amendments.reworded_from.as_ref() == Some(message)
    }
}

/// The owner's changes, which the agent's later versions keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amendments {
    pub left_out: Vec<LeftOut>,
    /// The agent's message, which the owner's has replaced.
    pub reworded_from: Option<Message>,
}

/// A file's change that the owner keeps out, with what it takes to put it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    /// The other half of a rename.
    pub old_path: Option<String>,
    /// The change is from the file in this commit of the target to the file in `held_in`.
    pub base: ObjectId,
    pub held_in: ObjectId,
    /// What composing noticed about it.
    pub findings: Vec<Finding>,
}

impl LeftOut {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }
}

/// The checkout as it stood when a version was composed from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// A private commit of the checkout's files, which is never pushed.
    pub snapshot: ObjectId,
    /// The snapshot after the owner left files out or put them back, which later edits are measured against.
    pub amended: Option<ObjectId>,
    pub head: ObjectId,
    /// The commit of the target that the snapshot stands on.
    pub snapshot_base: ObjectId,
    /// A hash that is equal for the same files and the same selection of paths.
    pub fingerprint: String,
    pub footing: Footing,
    pub checkout: CheckoutNote,
}

/// What a card says of the checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckoutNote {
    pub name: String,
    /// Unpushed commits whose content the version holds, newest first. They are not pushed themselves.
    pub local_commits: Vec<CommitLine>,
    pub local_commit_count: u32,
}

/// What a snapshot is measured against, and what the difference is added to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    /// The version whose snapshot is already accounted for. Only edits made since then count.
    pub anchor: Option<VersionKey>,
    /// An unpublished version of the same change set to build on, instead of the branch or the base.
    pub carried: Option<u32>,
}
