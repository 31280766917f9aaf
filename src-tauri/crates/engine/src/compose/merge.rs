//! Merges that yield private commits, and what becomes of their conflicts.

use countersign_git::{delta::Delta, mismatch, mismatch::Mismatch, store::TreeMerge};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    file::FileChange,
    finding::{Finding, Rule},
    path::RepoPath,
};

use super::Composer;

/// The files in which the agent has resolved a conflict, so that its side is taken.
#[derive(Default)]
pub struct Resolutions<'a> {
    pub paths: &'a [RepoPath],
    /// Whether the agent's side is taken in every file, with no finding, because it has seen the other.
    pub everything: bool,
    /// One for each conflict that was resolved so.
    pub findings: Vec<Finding>,
}

impl Resolutions<'_> {
    pub fn covers(&self, path: &str) -> bool {
        self.paths.iter().any(|resolved| resolved.covers(path))
    }

    /// Returns the merged tree, or fails with the conflicts that are not resolved. `with` names their side.
    pub fn settle(&mut self, mut merge: TreeMerge, with: &str) -> Result<ObjectId> {
        if self.everything {
            return Ok(merge.tree);
        }
        let resolved: Vec<_> =
            merge.conflicts.extract_if(.., |conflict| self.covers(&conflict.path)).collect();
        for conflict in resolved {
            let message =
                format!("The agent resolved a conflict with {with} here. Its lines replace theirs.");
            let finding = Finding::new(Rule::ResolvedConflict, &conflict.path, None, message);
            self.findings.push(finding.with_excerpt(&conflict.excerpt(with)));
        }
        merge.or_conflict(with)
    }
}

impl Composer<'_> {
    /// Returns a commit with this tree that descends from each of `parents`. It writes one only if it must.
    pub(crate) fn commit(&self, tree: ObjectId, parents: &[ObjectId]) -> Result<ObjectId> {
        let parents = self.store.independent(parents)?;
        let tree = self.store.tree_of(tree)?;
        match parents[..] {
            [only] if self.store.tree_of(only)? == tree => Ok(only),
            _ => self.store.private_commit(tree, &parents),
        }
    }

    /// Returns a finding for each file in which merging has removed or repeated lines of `source`, the tree that the
    /// files were made from. `name` is what to call that.
    pub fn mismerged<'f>(
        &self,
        change_set: &ChangeSet,
        files: impl IntoIterator<Item = &'f FileChange>,
        source: ObjectId,
        name: &str,
    ) -> Result<Vec<Finding>> {
        let published = self.published_version(change_set)?.filter(|version| version.removed.is_none());
        let pushed =
            published.zip(change_set.branch_tip).map(|(version, to)| Delta { from: version.base, to });
        let mut findings = Vec::new();
        for file in files {
            let Some(Mismatch { removed, repeated }) = mismatch::find(&self.store, file, source, pushed)?
            else {
                continue;
            };
            for (lines, message) in [
                (removed, format!("Merging has removed lines that {name} still has.")),
                (repeated, format!("Merging has repeated lines that {name} has once.")),
            ] {
                if !lines.is_empty() {
                    findings
                        .push(Finding::new(Rule::Mismerged, &file.path, None, message).with_excerpt(&lines));
                }
            }
        }
        Ok(findings)
    }

    /// Merges two commits. Returns `None` if they conflict.
    pub(super) fn try_merge(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        let merge = self.store.merge_commits(ours, theirs)?;
        merge.is_clean().then(|| self.commit(merge.tree, &[ours, theirs])).transpose()
    }

    /// Merges two commits. `with` names their side in a conflict.
    pub fn merge(
        &self,
        ours: ObjectId,
        theirs: ObjectId,
        with: &str,
        resolutions: &mut Resolutions,
    ) -> Result<ObjectId> {
        let tree = resolutions.settle(self.store.merge_commits(ours, theirs)?, with)?;
        self.commit(tree, &[ours, theirs])
    }
}
