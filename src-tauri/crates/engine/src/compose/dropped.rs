//! Published or merged lines that a version takes back. A stash or a reset looks just like a revert.

use std::collections::BTreeMap;

use countersign_git::{delta::Delta, undone::Undoing};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    finding::{Finding, Rule},
    version::{StackBase, Version},
};

use super::Composer;

/// How many of the branch's commits are looked at one by one, besides the branch as a whole.
const COMMITS: usize = 10;
/// How many of the repository's merged change sets are looked at.
const MERGED: u32 = 3;
/// How many of the change sets below a stacked one are looked at.
const BELOW: usize = 3;

impl Composer<'_> {
    /// Returns a finding for each file in which the `change` takes back lines of the change set's own branch, of a
    /// change set below it, or of one that was merged lately.
    pub(super) fn dropped(
        &self,
        change_set: &ChangeSet,
        published: Option<&Version>,
        change: Delta,
        mut stack: Option<StackBase>,
    ) -> Result<Vec<Finding>> {
        let journal = &self.home.journal;
        let mut findings = BTreeMap::new();
        let mut report = |undoing: &mut Undoing, earlier: Delta, what: &str| -> Result<()> {
            for (path, lines) in undoing.of(earlier)? {
                let finding = Finding::new(Rule::Dropped, &path, None, format!("This takes back {what}."));
                findings.entry(path).or_insert(if lines.is_empty() {
                    finding
                } else {
                    finding.with_excerpt(&lines)
                });
            }
            Ok(())
        };

        if let (Some(tip), Some(published)) = (change_set.branch_tip, published) {
            // What the new base has changed is not this version's doing.
            let before = self.store.merge_trees(published.base, tip, change.from)?.tree;
            let mut undoing = Undoing::new(&self.store, Delta { from: before, to: change.to })?;
            for earlier in self.work_on_branch(tip, published, change.from)? {
                report(&mut undoing, earlier, "a change that is already published")?;
            }
        }

        let mut others = Vec::new();
        for merged in journal.latest_merged(self.repository.id, MERGED)? {
            let what = format!("a change that was merged with {}", journal.label_of(&merged)?);
            others.extend(self.published_version(&merged)?.map(|version| (version, what)));
        }
        for _ in 0..BELOW {
            let Some(below) = stack else { break };
            let label = journal.label_of(&journal.get(&below.parent.change_set_id)?)?;
            let version: Version = journal.get(&below.parent)?;
            stack = version.stack;
            others.push((version, format!("a change of {label}, which it builds on")));
        }
        others.retain(|(version, _)| version.removed.is_none());
        if !others.is_empty() {
            let mut undoing = Undoing::new(&self.store, change)?;
            for (version, what) in others {
                report(&mut undoing, Delta { from: version.base, to: version.tree }, &what)?;
            }
        }
        Ok(findings.into_values().collect())
    }

    /// Returns the branch's whole change, and then those of its latest commits.
    fn work_on_branch(&self, tip: ObjectId, published: &Version, base: ObjectId) -> Result<Vec<Delta>> {
        let mut work = Vec::new();
        if published.removed.is_none() {
            work.push(Delta { from: published.base, to: published.tree });
        }
        for commit in self.store.commits_beyond(tip, [published.base, base])?.into_iter().take(COMMITS) {
            let from = match self.store.parents(commit)?[..] {
                [parent] => parent,
                [one, other] => self.store.merge_commits(one, other)?.tree,
                _ => continue,
            };
            work.push(Delta { from, to: commit });
        }
        Ok(work)
    }
}
