//! Published or merged lines that a version takes back. A stash or a reset looks just like a revert.

use std::collections::BTreeMap;

use countersign_git::{
    delta::Delta,
    undone::{EarlierWork, Undoing},
};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    finding::{Finding, Rule},
    version::{Origin, StackBase, Version, VersionKey},
};

use super::Composer;

/// How many of the branch's commits are looked at one by one, besides the branch as a whole.
const COMMITS: usize = 10;
/// How many of the repository's merged change sets are looked at.
const MERGED: u32 = 3;
/// How many of the change sets below a stacked one are looked at, unless the checkout has been reset.
const BELOW: usize = 3;
const BELOW_AFTER_RESET: usize = 30;

impl Composer<'_> {
    /// Returns a finding for each file in which the `change` takes back lines of the change set's own branch, of a
    /// change set below it, or of one that was merged lately.
    pub(super) fn dropped(
        &self,
        (change_set, published): (&ChangeSet, Option<&Version>),
        change: Delta,
        stack: Option<StackBase>,
        origin: Option<&Origin>,
    ) -> Result<Vec<Finding>> {
        let mut findings = BTreeMap::new();
        let mut report = |undoing: &mut Undoing, earlier: EarlierWork, what: &str| -> Result<()> {
            for (path, lines) in undoing.of(earlier)? {
                let finding = Finding::new(Rule::Dropped, &path, None, format!("This takes back {what}."));
                let finding = if lines.is_empty() { finding } else { finding.with_excerpt(&lines) };
                findings.entry(path).or_insert(finding);
            }
            Ok(())
        };

        if let (Some(tip), Some(published)) = (change_set.branch_tip, published) {
            // What the new base has changed is not this version's doing.
            let before = self.store.merge_trees(published.base, tip, change.from)?.tree;
            let mut undoing = Undoing::new(&self.store, Delta { from: before, to: change.to })?;
            let after_reset = self.edits_after_reset(published, origin)?;
            for edits in self.work_on_branch(tip, published, change.from)? {
                report(
                    &mut undoing,
                    EarlierWork { edits, after_reset, whole_files_only: false },
                    "a change that is already published",
                )?;
            }
        }
        let in_base = self.work_in_base(stack, origin)?;
        if !in_base.is_empty() {
            let mut undoing = Undoing::new(&self.store, change)?;
            for (earlier, what) in in_base {
                report(&mut undoing, earlier, &what)?;
            }
        }
        Ok(findings.into_values().collect())
    }

    /// Returns the checkout's uncommitted edits, if git has reset the checkout since it proposed the first version of `earlier`.
    fn edits_after_reset(&self, earlier: &Version, now: Option<&Origin>) -> Result<Option<Delta>> {
        let first: Version = self.home.journal.get(&VersionKey { number: 1, ..earlier.key })?;
        let resets = first.origin.and_then(|origin| origin.resets);
        let now = now.filter(|now| {
            now.resets != resets && [now.head, now.snapshot].iter().all(|it| self.store.tree_of(*it).is_ok())
        });
        Ok(now.map(|now| Delta { from: now.head, to: now.snapshot }))
    }

    /// Returns the work that was merged last and the work below a stacked version, each with what to call it.
    fn work_in_base(
        &self,
        mut stack: Option<StackBase>,
        origin: Option<&Origin>,
    ) -> Result<Vec<(EarlierWork, String)>> {
        let journal = &self.home.journal;
        // The card's own diff shows these lines, so an edit of work that the checkout has taken up needs no tick.
        let work_of = |version: &Version, is_taken_up: bool| -> Result<EarlierWork> {
            let edits = Delta { from: version.base, to: version.tree };
            let after_reset = self.edits_after_reset(version, origin)?;
            Ok(EarlierWork { edits, after_reset, whole_files_only: is_taken_up && after_reset.is_none() })
        };
        let mut found = Vec::new();
        for merged in journal.latest_merged(self.repository.id, MERGED)? {
            if let Some(version) = self.published_version(&merged)?.filter(|it| it.removed.is_none()) {
                let is_pulled = origin.zip(merged.merged_as()).is_some_and(|(origin, commit)| {
                    self.store.contains(origin.snapshot_base, commit) == Ok(true)
                });
                found.push((
                    work_of(&version, is_pulled)?,
                    format!("a change that was merged with {}", journal.label_of(&merged)?),
                ));
            }
        }
        for depth in 0..BELOW_AFTER_RESET {
            let Some(StackBase { parent, .. }) = stack else { break };
            let version: Version = journal.get(&parent)?;
            let work = work_of(&version, origin.is_some())?;
            if version.removed.is_some() || (depth >= BELOW && work.after_reset.is_none()) {
                break;
            }
            let label = journal.label_of(&journal.get(&parent.change_set_id)?)?;
            found.push((work, format!("a change of {label}, which it builds on")));
            stack = version.stack;
        }
        Ok(found)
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
