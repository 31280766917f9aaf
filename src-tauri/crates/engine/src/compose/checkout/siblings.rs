//! The other open change sets whose work a checkout may hold: below the one that is composed, or above it.

use std::{collections::HashSet, iter};

use countersign_git::delta::Delta;
use countersign_model::{
    ChangeSetId, Result,
    change_set::ChangeSet,
    finding::{Finding, Rule},
    version::{Origin, Version},
};

use super::{CheckoutComposer, reference::Basis};
use crate::compose::Composer;

/// How many change sets are compared with the checkout. An older one's work is on the card again.
const COMPARED: usize = 30;

pub(super) struct Sibling {
    pub change_set: ChangeSet,
    /// Whether it was created after the one that is composed. Only an earlier one can be a parent, so no stack is a
    /// cycle.
    is_later: bool,
}

impl Sibling {
    pub fn all(composer: &Composer, own: &ChangeSet) -> Result<Vec<Self>> {
        let open = composer.home.journal.open_change_sets(own.repository_id)?;
        let position = open.iter().position(|other| other.id == own.id).unwrap_or(0);
        let others =
            open.into_iter().enumerate().filter(|(_, other)| other.id != own.id && !other.is_foreign());
        Ok(others.map(|(index, change_set)| Self { change_set, is_later: index < position }).collect())
    }
}

impl CheckoutComposer<'_> {
    /// Returns the earlier change sets that the checkout may build on, each with its version, the highest first.
    pub(super) fn possible_parents(&self) -> Result<Vec<(ChangeSet, Version)>> {
        let store = &self.composer.store;
        let local: HashSet<_> =
            store.commits_beyond(self.input.snapshot.head, [self.floor])?.into_iter().collect();
        let earlier =
            self.siblings.iter().filter(|sibling| !sibling.is_later).map(|sibling| &sibling.change_set);

        let mut parents = Vec::new();
        for other in earlier.filter(|other| self.is_own_checkouts(other) || !local.is_empty()).take(COMPARED)
        {
            let Some(version) = self.live_version(other)? else { continue };
            let origin = version.origin.as_ref();
            let is_related = match origin.filter(|_| self.is_own_checkouts(other)) {
                Some(origin) => !self.is_on_another_line(origin)?,
                // Another checkout's work gets here only through commits.
                None => {
                    let pulled = other
                        .branch_tip
                        .map(|tip| store.merge_base(self.input.snapshot.head, tip))
                        .transpose()?
                        .flatten();
                    pulled
                        .into_iter()
                        .chain(origin.map(|origin| origin.head))
                        .any(|commit| local.contains(&commit))
                }
            };
            let cut_from =
                origin.filter(|origin| origin.target != version.target).map(|origin| &origin.target);
            let has_same_target = [Some(&other.target), cut_from].contains(&Some(&self.input.target.name));
            if is_related && has_same_target {
                parents.push((other.clone(), version));
            }
        }
        Ok(parents)
    }

    /// Takes the work of other open change sets out of the checkout's files, and names them on the card. What is left
    /// is the reference with what has changed since the checkout's last proposal.
    pub(super) fn set_other_work_aside(&mut self, own: &Basis, only_later: bool) -> Result<()> {
        let composer = self.composer;
        let store = &composer.store;
        let below = self.below();
        let is_beside = |it: &Sibling| !only_later && !below.contains(&it.change_set.id);
        let others = self
            .siblings
            .iter()
            .filter(|it| (it.is_later || is_beside(it)) && self.is_own_checkouts(&it.change_set));

        let mut whole = own.reference;
        let mut labels = Vec::new();
        for Sibling { change_set, .. } in others.take(COMPARED) {
            let Some(origin) = self.live_version(change_set)?.and_then(|version| version.origin) else {
                continue;
            };
            let tree = store.merge_commits(origin.snapshot, whole)?.tree;
            let presence = Delta { from: whole, to: tree }
                .presence(store, self.files, |path| self.input.covers(path))?;
            if presence.is_whole() && !self.is_on_another_line(&origin)? {
                whole = composer.commit(tree, &[whole, origin.snapshot])?;
                labels.push(composer.home.journal.label_of(change_set)?);
            }
        }
        if labels.is_empty() {
            return Ok(());
        }

        let others = labels.join(" and ");
        let merge = store.merge_trees(whole, own.reference, self.selected(whole)?)?;
        self.files = merge.tree;
        self.has_set_aside = true;
        // Merged work that the others were built on has gone out with theirs.
        let is_only_theirs = |snapshot| {
            store.contains(whole, snapshot) == Ok(true)
                && store.contains(own.reference, snapshot) == Ok(false)
        };
        self.unpulled.0.retain(|merged| !is_only_theirs(merged.snapshot));
        let message = format!("The checkout also holds the work of {others}, which is not on this card.");
        self.findings.push(Finding::new(Rule::SharedWork, "", None, message));
        for conflict in merge.conflicts {
            let message = format!(
                "The checkout edits lines of {others} here. Those edits are not on this card: propose them there."
            );
            let finding = Finding::new(Rule::Incomplete, &conflict.path, None, message);
            self.findings.push(finding.with_excerpt(&conflict.excerpt("the checkout")));
        }
        Ok(())
    }

    pub(super) fn live_version(&self, change_set: &ChangeSet) -> Result<Option<Version>> {
        let journal = &self.composer.home.journal;
        let version = journal
            .live_version(change_set)?
            .map(|number| journal.get::<Version>(&change_set.version_key(number)));
        Ok(version.transpose()?.filter(|version| version.removed.is_none()))
    }

    /// Returns the ids of the open change sets that this one is stacked on, directly or not.
    fn below(&self) -> Vec<ChangeSetId> {
        let parent_of = |change_set: &ChangeSet| {
            let id = change_set.stacked_on?.change_set_id;
            self.siblings.iter().map(|sibling| &sibling.change_set).find(|other| other.id == id)
        };
        iter::successors(parent_of(self.change_set), |other| parent_of(other)).map(|other| other.id).collect()
    }

    fn is_own_checkouts(&self, change_set: &ChangeSet) -> bool {
        change_set.checkout_id() == Some(self.input.checkout.id())
    }

    /// Whether a version came from another local branch, which has commits of its own and shares none with this one.
    /// The same lines on both are then a coincidence.
    fn is_on_another_line(&self, origin: &Origin) -> Result<bool> {
        let store = &self.composer.store;
        let branches = self.input.branches;
        let other = origin.checkout.branch.as_ref().filter(|branch| **branch != branches.current);
        let Some(&tip) = other.and_then(|branch| branches.local.get(branch)) else { return Ok(false) };
        let is_in_target =
            |commit| Ok(store.has_commit(commit) && store.contains(self.input.target.tip, commit)?);
        if is_in_target(tip)? {
            return Ok(false);
        }
        self.input.checkout.merge_base(tip)?.map_or(Ok(true), is_in_target)
    }
}
