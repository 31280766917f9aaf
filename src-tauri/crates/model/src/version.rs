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
    /// Where the card's diff starts: the newest commit of the target that the composition holds, or the commit
    /// that it is stacked on. If it holds more of the target than that commit, it is a private merge of the two.
    pub base: ObjectId,
    /// The target that it was composed for. The change set's own follows a later rename.
    pub target: String,
    pub stack: Option<StackBase>,
    /// The branch's tip that it was composed on. `None` leases the branch's absence.
    pub lease: Option<ObjectId>,
    /// The commit's message, unless [`Amendments::merge_message`] is set.
    pub message: Message,
    /// The title and body that the change set was first published with, if this version comes after that.
    pub description: Option<Message>,
    pub agent: String,
    /// The commit settings that the composition was made with. The repository's may have changed since.
    pub style: CommitStyle,
    pub summary: Summary,
    pub files: Vec<FileChange>,
    /// What composing and scanning found, at the usual levels. The policy is applied afresh for each card.
    pub findings: Vec<Finding>,
    pub origin: Option<Origin>,
    pub amendments: Amendments,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_notes: Vec<LineNote>,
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
        let merged_base = self.stack.filter(|stack| stack.commit != self.base).map(|_| self.base);
        let snapshot = self.origin.as_ref().map(|origin| origin.snapshot);
        snapshot
            .into_iter()
            .chain(merged_base)
            .chain(self.amendments.left_out.iter().map(|file| file.held_in))
    }

    /// Returns the newest commit of the target that the composition holds.
    pub fn target_base(&self) -> ObjectId {
        self.stack.map_or(self.base, |stack| stack.target_base)
    }

    /// Returns the commit that the branch which it goes into must have: the parent's, or else the target's.
    pub fn fork_point(&self) -> ObjectId {
        self.stack.map_or(self.base, |stack| stack.commit)
    }

    /// Returns the branch that the proposing checkout was on, or `HEAD` if it was on none.
    pub fn local_branch(&self) -> Option<&str> {
        self.origin.as_ref()?.checkout.branch.as_deref()
    }

    /// Returns the id of the change set that it is stacked on.
    pub fn stacked_on(&self) -> Option<ChangeSetId> {
        self.stack.map(|stack| stack.parent.change_set_id)
    }

    /// Whether both have the same files, on the same commits, for the same target.
    pub fn is_same_change(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.tree, it.stack, it.fork_point(), it.lease);
        place(self) == place(other) && self.target == other.target
    }

    /// Returns the title and body of the change as a whole.
    pub fn description(&self) -> &Message {
        self.description.as_ref().unwrap_or(&self.message)
    }

    /// Returns what is said of this version alone, if that is not the description.
    pub fn note(&self) -> Option<&Message> {
        let commit_message = self.description.as_ref().map(|_| &self.message);
        let Amendments { note, merge_message, .. } = &self.amendments;
        merge_message.as_ref().or(note.as_ref()).or(commit_message).filter(|note| *note != self.description())
    }

    /// Whether `message` is the version's message, or one that the agent sent in its place.
    pub fn has_message(&self, message: &Message) -> bool {
        let Amendments { reworded_from, note, .. } = &self.amendments;
        self.message == *message || [reworded_from, note].iter().any(|sent| sent.as_ref() == Some(message))
    }
}

/// The owner's changes, which the agent's later versions keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amendments {
    pub left_out: Vec<LeftOut>,
    /// The owner's edits, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<OwnersEdit>,
    /// The agent's message, which the owner's has replaced.
    pub reworded_from: Option<Message>,
    /// What the agent said of this version in answer to requested changes. The message stayed as it was.
    pub note: Option<Message>,
    /// The commit's own message, if the version only merges its base into the branch. No later version keeps it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merge_message: Option<Message>,
}

/// An edit of the owner's: what a version changes in one file of the version before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct OwnersEdit {
    pub path: String,
    pub version: u32,
    /// Whether it only takes an earlier edit back.
    #[serde(default)]
    pub is_undo: bool,
}

/// What the agent says of one line of a version, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct LineNote {
    pub path: String,
    pub line: u32,
    pub text: String,
}

/// Changed lines of one file that the owner keeps out, with what it takes to put it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    /// The other half of a rename.
    pub old_path: Option<String>,
    /// The change is from the file in this commit to the file in `held_in`.
    pub base: ObjectId,
    pub held_in: ObjectId,
    /// Whether it is only some hunks. Where the agent rewrites those, its lines go on the card with a finding.
    #[serde(default)]
    pub is_partial: bool,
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
    /// A private commit of the checkout's files that the version accounts for. The next version adds what the
    /// checkout has changed since.
    pub snapshot: ObjectId,
    pub head: ObjectId,
    /// How many stashes, resets and switches its reflog had, if that is known.
    pub resets: Option<u32>,
    /// The branch that the checkout was cut from. It is the version's target, unless the owner chose another.
    pub target: String,
    /// The commit of that branch that the snapshot stands on.
    pub snapshot_base: ObjectId,
    /// A hash that is equal for the same files and the same selection of paths.
    pub fingerprint: String,
    /// The agent that proposed the checkout.
    pub agent: String,
    pub checkout: CheckoutNote,
}

/// What a card says of the checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckoutNote {
    pub name: String,
    /// The branch that was checked out, or `HEAD` if none was. Release 0.1.0 did not record it.
    pub branch: Option<String>,
    /// Unpushed commits whose content the version holds, newest first. They are not pushed themselves.
    pub local_commits: Vec<CommitLine>,
    pub local_commit_count: u32,
    /// The card's files whose edits were there before the agent began.
    pub earlier_edits: Vec<String>,
}

/// The open change set that a version builds on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StackBase {
    pub parent: VersionKey,
    /// That version's commit, or a later one of its branch.
    pub commit: ObjectId,
    /// The newest commit of the target that the composition holds.
    pub target_base: ObjectId,
}
