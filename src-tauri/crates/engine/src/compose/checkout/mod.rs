//! From a checkout's snapshot to the work of the next version.
//!
//! The version's files are the checkout's, and only what they stand on is chosen: the target, or an open change set
//! whose work the checkout holds. A wrong choice costs a larger diff.
//!
//! Each case is one three-way merge. The *start* is the commit that the version builds on, and the *reference* is the
//! checkout as it would be with no edit beyond that. The edits from the reference to the checkout are made on the
//! start. So whatever only the start has, such as a colleague's commit, stays.

mod notes;
mod reference;
mod siblings;
mod unpulled;

use countersign_git::{delta::Delta, diff, store::TreeMerge};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    finding::{Finding, Rule},
    path::RepoPath,
    version::{StackBase, Version},
};

pub use self::unpulled::Unpulled;
use self::{reference::Basis, siblings::Sibling};
use super::{CheckoutInput, Composer, Resolutions, Target, Work, left_out};

/// One checkout, while it is composed for one change set.
struct CheckoutComposer<'a> {
    composer: &'a Composer<'a>,
    input: &'a CheckoutInput<'a>,
    change_set: &'a ChangeSet,
    /// The commit that the checkout stands on, of the branch that it was cut from.
    floor: ObjectId,
    /// The checkout's files, without what is left out or is on the cards of other change sets.
    files: ObjectId,
    unpulled: Unpulled,
    /// The repository's other open change sets, the last created first.
    siblings: Vec<Sibling>,
    /// Whether `files` lacks work that is on the cards of other change sets.
    has_set_aside: bool,
    findings: Vec<Finding>,
    resolutions: Resolutions<'a>,
}

/// The checkout's edits, made on a start.
struct Placed {
    commit: ObjectId,
    /// What the next version is measured against.
    snapshot: ObjectId,
    target: Target,
    stack: Option<StackBase>,
}

impl Composer<'_> {
    pub fn work_of_checkout(&self, change_set: &ChangeSet, input: &CheckoutInput) -> Result<Work> {
        let last = self.version_to_build_on(change_set)?;
        let (mut message, mut amendments) = self.inherited(change_set, input.message.clone())?;
        if let Some(last) = &last
            && amendments.note.is_some()
            && self.is_put_away(last, input)?
        {
            // The description was of other work.
            message = input.message.clone();
            amendments.note = None;
        }
        let floor = self.base_of(input.snapshot.head, &input.target)?;
        let pulled = change_set
            .branch_tip
            .map(|tip| self.store.merge_base(input.snapshot.head, tip))
            .transpose()?
            .flatten();
        let newest_pushed = self.store.independent(&Vec::from_iter([floor].into_iter().chain(pulled)))?[0];
        let (files, mut rewritten) =
            self.mask_left_out((change_set, last.as_ref()), input, newest_pushed, &mut amendments.left_out)?;

        let mut findings = input.snapshot.findings.clone();
        left_out::set_findings_aside(&mut findings, &mut amendments.left_out);
        let unpublished = last.iter().filter(|last| change_set.published_version < Some(last.key.number));
        rewritten.extend(
            unpublished.flat_map(|last| &last.findings).filter(|it| it.rule == Rule::RewrittenDrop).cloned(),
        );
        findings.extend(rewritten);
        let mut checkout = CheckoutComposer {
            composer: self,
            input,
            change_set,
            floor,
            files,
            unpulled: Unpulled::find(
                self,
                input.recent,
                (input.checkout, &input.branches.current, input.snapshot.head, files),
                floor,
                &input.target,
            )?,
            siblings: Sibling::all(self, change_set)?,
            has_set_aside: false,
            findings,
            resolutions: Resolutions { paths: input.resolved, ..Resolutions::default() },
        };
        let Placed { commit, snapshot, target, stack } = checkout.place(last.as_ref())?;

        let agent = input.agent.to_owned();
        let mut work = Work {
            commit,
            target,
            stack,
            message,
            agent,
            findings: Vec::new(),
            origin: None,
            checkout_files: Some(input.snapshot.tree),
            amendments,
        };
        checkout.merge_others_work(&mut work, last.as_ref())?;
        checkout.annotate(&mut work, snapshot, last.as_ref())?;
        if last.is_none() {
            self.keep_earlier_edits(input.recent, &mut work)?;
        }
        Ok(work)
    }

    /// Whether each file that a version changed is as it was before, in the whole checkout.
    fn is_put_away(&self, version: &Version, input: &CheckoutInput) -> Result<bool> {
        let changed = diff::changed_paths(&self.store, version.base, input.snapshot.tree)?;
        Ok(input.paths.is_empty() && version.files.iter().all(|file| !changed.contains(&file.path)))
    }

    /// Returns the version that the next one adds to. One that was turned down gives way to the published one.
    fn version_to_build_on(&self, change_set: &ChangeSet) -> Result<Option<Version>> {
        let number = self.home.journal.live_version(change_set)?.unwrap_or(change_set.version);
        match self.home.journal.find::<Version>(&change_set.version_key(number))? {
            Some(version) if version.removed.is_none() => Ok(Some(version)),
            _ => self.published_version(change_set),
        }
    }
}

impl CheckoutComposer<'_> {
    fn place(&mut self, last: Option<&Version>) -> Result<Placed> {
        let Some(last) = last else { return self.place_afresh(None) };
        let target = self.target_of(last)?;
        let mut basis = self.basis_of(self.change_set, last, &target, false)?;

        // A checkout that takes the change set up may never have had its edits.
        let is_taken_up = self.change_set.checkout_id() != Some(self.input.checkout.id());
        let is_afresh = !is_taken_up && self.can_start_afresh(last)?;
        self.set_other_work_aside(&basis, is_afresh)?;
        if is_afresh {
            return self.place_afresh(last.origin.as_ref().map(|origin| origin.snapshot));
        }

        if is_taken_up {
            basis = self.without_missing(basis)?;
        } else if self.is_whole_checkout() && !basis.takes_floor {
            basis = self.basis_of(self.change_set, last, &target, true)?;
        }
        let is_published = self.change_set.published_version >= Some(last.key.number);
        let still_holds = |finding: &&Finding| match finding.rule {
            Rule::ResolvedConflict => !is_published,
            Rule::Mismerged => !is_published && !self.input.covers(&finding.path),
            rule => matches!(rule, Rule::Moved | Rule::FormerParent),
        };
        self.findings.extend(last.findings.iter().filter(still_holds).cloned());
        let files = self.selected(basis.reference)?;
        let (mut merge, start) = self.apply(&basis, files, &target)?;
        if self.change_set.branch_tip.is_none() {
            // The other side is the owner's edit. The agent's lines stay, and a finding of its own says so.
            merge.conflicts.retain(|it| last.amendments.edits.iter().all(|edit| edit.path != it.path));
        }
        let tree = self.resolutions.settle(merge, "its branch")?;
        self.finish(tree, (start, files), &basis, target, last.stack)
    }

    fn is_whole_checkout(&self) -> bool {
        self.input.paths.is_empty() && !self.has_set_aside
    }

    /// Whether the last version is only the checkout as it was then, so that nothing is lost by choosing anew.
    fn can_start_afresh(&self, last: &Version) -> Result<bool> {
        let Some(origin) = last.origin.as_ref().filter(|_| self.change_set.branch_tip.is_none()) else {
            return Ok(false);
        };
        if origin.target != last.target {
            return Ok(false);
        } else if self.input.target.name != self.change_set.target {
            return Ok(true);
        }
        let has_revised_parent = match last.stack {
            Some(stack) => {
                let journal = &self.composer.home.journal;
                journal.live_version(&journal.get(&stack.parent.change_set_id)?)? > Some(stack.parent.number)
            }
            None => false,
        };
        Ok(!has_revised_parent && self.composer.store.tree_of(origin.snapshot)? == last.tree)
    }

    /// Stacks the checkout on the highest open change set whose work it holds, or else puts it on its target.
    fn place_afresh(&mut self, earlier_snapshot: Option<ObjectId>) -> Result<Placed> {
        let mut placed = match self.place_on_sibling()? {
            Some(placed) => placed,
            None => {
                let basis = Basis { reference: self.floor, start: self.floor, takes_floor: true };
                let files = self.selected(self.floor)?;
                let target = self.input.target.clone();
                let (merge, start) = self.apply(&basis, files, &target)?;
                self.finish(merge.tree, (start, files), &basis, target, None)?
            }
        };
        if let Some(earlier) = earlier_snapshot {
            placed.snapshot = self.composer.commit(placed.snapshot, &[placed.snapshot, earlier])?;
        }
        Ok(placed)
    }

    fn place_on_sibling(&mut self) -> Result<Option<Placed>> {
        let store = &self.composer.store;
        let filled = self.unpulled.fill_checkout(store, self.files)?;
        for (parent, version) in self.possible_parents()? {
            let target = self.target_of(&version)?;
            let is_current = self.change_set.stacked_on.is_some_and(|key| key.change_set_id == parent.id);
            for basis in self.bases_of_parent(&parent, &version, &target)? {
                let work = Delta { from: self.floor, to: basis.reference };
                let presence = work.presence(store, filled, |path| self.input.covers(path))?;
                // Outside `paths` a change set stays where it is.
                let stays = is_current && !self.input.paths.is_empty() && presence.missing.is_empty();
                let is_stacked = presence.is_whole()
                    || stays
                    || (presence.is_built_on() && self.builds_on(&version, filled)?);
                if !is_stacked {
                    continue;
                }
                let files = self.selected(basis.reference)?;
                let (merge, start) = self.apply(&basis, files, &target)?;
                // A closed change set's work can be proposed by itself, although one that was stacked on it carries it.
                let is_only_carried =
                    merge.tree == store.tree_of(start)? && self.carries_ended_work(&version)?;
                if merge.is_clean() && !is_only_carried {
                    let stack = StackBase {
                        parent: version.key,
                        commit: version.composition,
                        target_base: version.target_base(),
                    };
                    return self.finish(merge.tree, (start, files), &basis, target, Some(stack)).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Whether `files` build on a version's own work, and not only on what is below it.
    fn builds_on(&self, version: &Version, files: ObjectId) -> Result<bool> {
        let own = Delta { from: version.base, to: version.tree };
        let presence = own.presence(&self.composer.store, files, |path| self.input.covers(path))?;
        Ok(presence.is_whole() || presence.is_built_on())
    }

    /// Whether a version is or was stacked on a change set that was closed or abandoned.
    fn carries_ended_work(&self, version: &Version) -> Result<bool> {
        let parent =
            version.stacked_on().map(|id| self.composer.home.journal.get::<ChangeSet>(&id)).transpose()?;
        Ok(parent.is_some_and(|parent| !parent.is_open() && parent.merged_as().is_none())
            || version.findings.iter().any(|finding| finding.rule == Rule::FormerParent))
    }

    /// Returns a version's target, which is not the checkout's own once the owner has chosen another.
    fn target_of(&self, version: &Version) -> Result<Target> {
        let change_set: ChangeSet = self.composer.home.journal.get(&version.key.change_set_id)?;
        if change_set.target == self.input.target.name {
            Ok(self.input.target.clone())
        } else {
            self.composer.target_of(&change_set)
        }
    }

    /// Returns the checkout's files within `paths`, and the reference's elsewhere.
    fn selected(&self, reference: ObjectId) -> Result<ObjectId> {
        let store = &self.composer.store;
        if self.input.paths.is_empty() {
            return Ok(self.files);
        }
        for path in self.input.paths {
            // A misspelt path would otherwise leave its file out without a word.
            if store
                .entry(self.input.snapshot.tree, path.as_str())?
                .or(store.entry(reference, path.as_str())?)
                .is_none()
            {
                return Err(path.refused("names nothing in this checkout, or only files that git ignores"));
            }
        }
        let paths: Vec<_> = self.input.paths.iter().map(RepoPath::as_str).collect();
        store.grafted(reference, &paths, self.files)
    }

    /// Makes the edits from the reference to `files` on the start. Returns the merge, and the start that it is on:
    /// work of the checkout that is merged and not pulled brings the target in.
    fn apply(&self, basis: &Basis, files: ObjectId, target: &Target) -> Result<(TreeMerge, ObjectId)> {
        let store = &self.composer.store;
        let reference = self.unpulled.fill(store, basis.reference)?;
        let filled = self.unpulled.fill_checkout(store, files)?;
        let Some(merged_as) = self.unpulled.merged_as().filter(|_| target.name == self.input.target.name)
        else {
            return Ok((store.merge_trees(reference, filled, basis.start)?, basis.start));
        };
        if reference == store.tree_of(basis.reference)? || store.contains(basis.start, merged_as)? {
            return Ok((store.merge_trees(reference, filled, basis.start)?, basis.start));
        }
        for onto in [target.tip, merged_as] {
            if let Some(start) = self.composer.try_merge(basis.start, onto)? {
                let merge = store.merge_trees(reference, filled, start)?;
                if merge.is_clean() {
                    return Ok((merge, start));
                }
            }
        }
        // The merged work is on the card again, which undoes nothing.
        Ok((store.merge_trees(basis.reference, files, basis.start)?, basis.start))
    }

    fn finish(
        &self,
        tree: ObjectId,
        (start, files): (ObjectId, ObjectId),
        basis: &Basis,
        target: Target,
        stack: Option<StackBase>,
    ) -> Result<Placed> {
        let composer = self.composer;
        let mut pulled = Vec::new();
        let parent = stack
            .map(|stack| composer.home.journal.get::<ChangeSet>(&stack.parent.change_set_id))
            .transpose()?;
        for tip in
            [self.change_set.branch_tip, parent.and_then(|parent| parent.branch_tip)].into_iter().flatten()
        {
            pulled.extend(composer.store.merge_base(self.input.snapshot.head, tip)?);
        }
        // Only the whole checkout has all of what it has pulled.
        pulled.retain(|_| basis.takes_floor && self.is_whole_checkout());
        let floor = Some(self.floor).filter(|_| basis.takes_floor);
        let commit =
            composer.commit(tree, &Vec::from_iter([start].into_iter().chain(floor).chain(pulled.clone())))?;

        let held = self.unpulled.snapshots_held_by(&composer.store, files)?;
        let seen = [basis.reference, self.floor].into_iter().chain(pulled).chain(held);
        Ok(Placed { commit, snapshot: composer.commit(files, &Vec::from_iter(seen))?, target, stack })
    }

    /// Whether the commit that the checkout stands on is one of this target's.
    fn is_cut_from(&self, target: &Target) -> Result<bool> {
        self.composer.store.contains(target.tip, self.floor)
    }

    /// Merges in what has happened on the branch and below it. Where the agent has resolved a conflict with the branch
    /// that the work goes into, that is merged in too.
    fn merge_others_work(&mut self, work: &mut Work, last: Option<&Version>) -> Result<()> {
        let composer = self.composer;
        if let Some(last) = last {
            work.commit = composer.with_branch(self.change_set, last, work.commit, &mut self.resolutions)?;
        }
        // Where the checkout has the parent's newest work, its own lines are the resolution.
        if self.has_parents_newest(work)? {
            let mut trusted = Resolutions { everything: true, ..Resolutions::default() };
            composer.follow_parent(self.change_set, work, &mut trusted)?;
        } else {
            composer.follow_parent(self.change_set, work, &mut self.resolutions)?;
        }

        if !self.input.resolved.is_empty() {
            let (tip, name) = composer.base_branch_of(work)?;
            let conflicts = composer.store.trial_merge(work.commit, tip)?;
            if conflicts.iter().any(|path| self.resolutions.covers(path)) {
                work.commit = composer.merge(work.commit, tip, &name, &mut self.resolutions)?;
            }
        }
        Ok(())
    }

    fn has_parents_newest(&self, work: &Work) -> Result<bool> {
        let Some(stack) = work.stack else { return Ok(false) };
        let journal = &self.composer.home.journal;
        let parent: ChangeSet = journal.get(&stack.parent.change_set_id)?;
        let Some(newest) =
            journal.live_version(&parent)?.filter(|number| *number > stack.parent.number && parent.is_open())
        else {
            return Ok(false);
        };
        let newest: Version = journal.get(&parent.version_key(newest))?;
        let is_the_checkouts = newest
            .origin
            .as_ref()
            .is_some_and(|origin| self.composer.store.tree_of(origin.snapshot) == Ok(newest.tree));
        let update = Delta { from: stack.commit, to: newest.tree };
        Ok(is_the_checkouts && update.presence(&self.composer.store, self.files, |_| true)?.is_whole())
    }
}
