//! What a snapshot leaves out of a checkout, and the findings that name it.

use std::collections::BTreeMap;

use countersign_model::{
    finding::{Finding, Rule},
    path,
    path::RepoPath,
    text,
};

/// How many omissions of one kind a card names. There can be many: `core.ignoreStat` marks every file.
const MAX_LISTED: usize = 20;

/// Why a file or a folder is not in the snapshot as it is on the disk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    NestedRepository,
    /// Git is told not to look at the file.
    Hidden,
    MountPoint,
    UnreadableFolder {
        tracked: bool,
    },
    /// The files of a submodule that differ from its commit, and whether it tracks any of them.
    SubmoduleEdits {
        files: Vec<String>,
        tracked: bool,
    },
    /// A submodule's folder holds files, and git cannot compare them with its commit.
    UnreadableSubmodule,
    /// The proposal is a push, which holds only commits.
    Uncommitted,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Omission {
    pub name: Vec<u8>,
    pub reason: Reason,
}

impl Reason {
    /// Returns the rule to raise. The owner must confirm where the work is likely to be incomplete, and the
    /// rest are notes.
    fn rule(&self) -> Rule {
        match self {
            Self::NestedRepository => Rule::NestedRepository,
            Self::UnreadableFolder { tracked: true }
            | Self::SubmoduleEdits { tracked: true, .. }
            | Self::UnreadableSubmodule => Rule::Incomplete,
            Self::Hidden
            | Self::MountPoint
            | Self::Uncommitted
            | Self::UnreadableFolder { .. }
            | Self::SubmoduleEdits { .. } => Rule::NotLookedAt,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::NestedRepository => "This folder is a repository of its own, and is left out.".into(),
            Self::Hidden => "Marked assume-unchanged or skip-worktree, so any edits to it are left out.".into(),
            Self::Uncommitted => "Its edits are not committed, so the push leaves them out.".into(),
            Self::MountPoint => "Empty files that Claude Code's sandbox made are left out:".into(),
            Self::UnreadableFolder { .. } => {
                "This folder cannot be read, so any edits in it are left out. Make it readable, or have git \
                 ignore it."
                    .into()
            }
            Self::SubmoduleEdits { files, .. } => format!(
                "Uncommitted changes in this submodule are left out: {}. They belong in its own repository.",
                text::listed(files)
            ),
            Self::UnreadableSubmodule => {
                "This submodule is not checked out or cannot be read, so the files in its folder are left out."
                    .into()
            }
        }
    }
}

/// Whether `name` is inside one of `paths`, or contains one. An empty `paths` means the whole checkout.
pub(super) fn overlaps(paths: &[RepoPath], name: &str) -> bool {
    let folder = format!("{}/", name.trim_end_matches('/'));
    paths.is_empty() || paths.iter().any(|path| path.covers(name) || path.as_str().starts_with(&folder))
}

/// Returns the findings for the omissions that overlap `paths`.
pub(super) fn findings(mut omissions: Vec<Omission>, paths: &[RepoPath]) -> Vec<Finding> {
    omissions.retain(|omission| overlaps(paths, &path::escape(&omission.name)));
    omissions.sort();
    let mut by_reason = BTreeMap::<Reason, Vec<String>>::new();
    for Omission { name, reason } in omissions {
        by_reason.entry(reason).or_default().push(path::escape(&name));
    }
    by_reason.iter().flat_map(|(reason, names)| findings_for(reason, names)).collect()
}

fn findings_for(reason: &Reason, names: &[String]) -> Vec<Finding> {
    let rule = reason.rule();
    let description = reason.describe();
    if *reason == Reason::MountPoint {
        return vec![Finding::new(rule, "", None, format!("{description} {}.", text::listed(names)))];
    }
    let finding = |(index, name): (usize, &String)| {
        let mut message = description.clone();
        if index + 1 == MAX_LISTED && names.len() > MAX_LISTED {
            let noun = if name.ends_with('/') { "other folder" } else { "other file" };
            message += &format!(" The same goes for {}.", text::count(names.len() - MAX_LISTED, noun));
        }
        Finding::new(rule, name, None, message)
    };
    names.iter().enumerate().take(MAX_LISTED).map(finding).collect()
}
