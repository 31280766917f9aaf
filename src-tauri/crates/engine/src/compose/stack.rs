//! Where work stands: on its target or on another change set, and how it moves when that changes.

use countersign_git::{delta::Delta, diff};
use countersign_model::{
    Code, Error, ObjectId, Result,
    change_set::{ChangeSet, ChangeSetState},
    finding::{Finding, Rule},
    proposal::ProposalState,
    text,
    version::{StackBase, Version},
};

use super::{Composer, Resolutions, Target, Work, findings};

impl Composer<'_> {
    /// Returns the commit that the work's diff starts from, and the change set that it is stacked on.
    pub(super) fn base_of_work(&self, work: &Work) -> Result<(ObjectId, Option<StackBase>)> {
        let target_base = self.base_of(work.commit, &work.target)?;
        let Some(stack) = work.stack else { return Ok((target_base, None)) };
        let parent: ChangeSet = self.home.journal.get(&stack.parent.change_set_id)?;
        let mut commit = stack.commit;
        if let Some(tip) = parent.branch_tip
            && let Some(pulled) = self.store.merge_base(work.commit, tip)?
            && self.store.contains(pulled, commit)?
        {
            commit = pulled;
        }
        let base = self.try_merge(commit, target_base)?.unwrap_or(commit);
        Ok((base, Some(StackBase { commit, target_base, ..stack })))
    }

    /// Returns the newest known commit of the branch that the work goes into, and what to call it.
    pub fn base_branch_of(&self, work: &Work) -> Result<(ObjectId, String)> {
        let Some(stack) = work.stack else { return Ok((work.target.tip, work.target.name.clone())) };
        let parent: ChangeSet = self.home.journal.get(&stack.parent.change_set_id)?;
        let tip = match parent.branch_tip {
            Some(tip) if self.store.contains(tip, stack.commit)? => tip,
            _ => stack.commit,
        };
        Ok((tip, self.home.journal.label_of(&parent)?))
    }

    /// Whether the work goes into another branch than the published version does, which needs a card of its own.
    pub(super) fn is_moved(
        &self,
        change_set: &ChangeSet,
        work: &Work,
        published: Option<&Version>,
    ) -> Result<bool> {
        let place = |version: &Version| (version.target.clone(), version.stacked_on());
        let parent = work.stack.map(|stack| stack.parent.change_set_id);
        Ok(work.target.name != change_set.target
            || parent != published.and_then(Version::stacked_on)
            || self.newest_version(change_set)?.as_ref().map(place) != published.map(place))
    }

    /// Moves stacked work on to what has become of its parent: a newer version, the target that has merged it, or the
    /// base that it had before it was turned down.
    pub fn follow_parent(
        &self,
        change_set: &ChangeSet,
        work: &mut Work,
        resolutions: &mut Resolutions,
    ) -> Result<()> {
        let journal = &self.home.journal;
        while let Some(stack) = work.stack {
            let parent: ChangeSet = journal.get(&stack.parent.change_set_id)?;
            let label = journal.label_of(&parent)?;
            let standing = match parent.state() {
                ChangeSetState::Open => journal.live_version(&parent)?,
                ChangeSetState::Merged => parent.published_version,
                ChangeSetState::Closed | ChangeSetState::Abandoned => None,
            };
            let standing: Option<Version> =
                standing.map(|number| journal.get(&parent.version_key(number))).transpose()?;
            match standing
                .filter(|version| version.removed.is_none() && version.key.number >= stack.parent.number)
            {
                None => self.take_over(work, stack, &parent, &label)?,
                Some(version) if parent.is_open() => {
                    if version.key != stack.parent {
                        self.onto_parent(
                            change_set,
                            work,
                            (&parent, &version, version.composition),
                            &label,
                            resolutions,
                        )?;
                    }
                    return Ok(());
                }
                Some(version) => self.past_merge(change_set, work, (&parent, &version), resolutions)?,
            }
        }
        Ok(())
    }

    /// Puts the work of a parent's version that will not be pushed or merged on this card, so that the files stay as
    /// they are.
    fn take_over(&self, work: &mut Work, stack: StackBase, parent: &ChangeSet, label: &str) -> Result<()> {
        let version: Version = self.home.journal.get(&stack.parent)?;
        let has_branch = matches!(parent.state(), ChangeSetState::Open | ChangeSetState::Merged);
        let published =
            self.published_version(parent)?.filter(|it| has_branch && it.key.number < version.key.number);
        work.stack = match &published {
            Some(published) => {
                Some(StackBase { parent: published.key, commit: published.composition, ..stack })
            }
            None => version.stack,
        };
        let (base, _) = self.base_of_work(work)?;
        let on_card = diff::changed_paths(&self.store, base, work.commit)?;
        let from = published.map_or(version.base, |published| published.tree);
        let held = Delta { from, to: stack.commit }
            .presence(&self.store, work.commit, |path| on_card.contains(path))?
            .held;
        work.findings.extend(self.shared_work(parent, label, &held, work.commit)?);
        if work.stack.is_none() {
            let message = format!(
                "This was stacked on {label}, whose work is now on this card. Unstacking takes it out."
            );
            work.findings.push(Finding::new(Rule::FormerParent, "", None, message));
        }
        Ok(())
    }

    /// Returns the findings for files of a card that hold another change set's lines.
    pub(super) fn shared_work(
        &self,
        other: &ChangeSet,
        label: &str,
        paths: &[String],
        tree: ObjectId,
    ) -> Result<Vec<Finding>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let fate = match (other.state(), self.newest_proposal(other)?.map(|card| card.state())) {
            (ChangeSetState::Closed, _) => "closed",
            (_, Some(ProposalState::Rejected)) => "rejected",
            _ => {
                let message = format!("This has lines of {label} too, in {}.", text::listed(paths));
                return Ok(vec![Finding::new(Rule::SharedWork, "", None, message)]);
            }
        };
        let blob = |path| Ok::<_, Error>(self.store.entry(tree, path)?.map(|entry| entry.id));
        let files: Vec<_> =
            paths.iter().map(|path| Ok((path.as_str(), blob(path)?))).collect::<Result<_>>()?;
        Ok(findings::per_file(
            Rule::Overlap,
            &files,
            &format!("This holds lines of {label}, which was {fate}."),
        ))
    }

    /// Moves the work on to the branch that has merged its parent.
    fn past_merge(
        &self,
        change_set: &ChangeSet,
        work: &mut Work,
        (parent, version): (&ChangeSet, &Version),
        resolutions: &mut Resolutions,
    ) -> Result<()> {
        let journal = &self.home.journal;
        let merged_as = parent.merged_as().filter(|commit| self.store.has_commit(*commit));
        let has_merge = |tip| merged_as.map_or(Ok(false), |merged| self.store.contains(tip, merged));

        // It can have been merged into the branch below it.
        if let Some(below) = version.stack.filter(|_| !has_merge(work.target.tip).unwrap_or(false)) {
            let below: ChangeSet = journal.get(&below.parent.change_set_id)?;
            if let (Some(tip), Some(published)) = (below.branch_tip, self.published_version(&below)?) {
                return self.onto_parent(
                    change_set,
                    work,
                    (&below, &published, tip),
                    &journal.label_of(&below)?,
                    resolutions,
                );
            }
        }
        if !has_merge(work.commit)? {
            let name = work.target.name.clone();
            self.replay(change_set, work, work.target.tip, &name, resolutions)?;
        }
        work.stack = None;
        Ok(())
    }

    /// Stacks the work on `commit`, which is a version of `parent` or a later commit of its branch.
    fn onto_parent(
        &self,
        change_set: &ChangeSet,
        work: &mut Work,
        (parent, version, commit): (&ChangeSet, &Version, ObjectId),
        label: &str,
        resolutions: &mut Resolutions,
    ) -> Result<()> {
        let (base, stack) = self.base_of_work(work)?;
        let mut onto = commit;
        // Commits of the target that only this change set has stay in it.
        if let Some(stack) = stack.filter(|stack| base != stack.commit && parent.target == work.target.name) {
            onto = self.merge(commit, stack.target_base, label, resolutions)?;
        }
        self.replay(change_set, work, onto, label, resolutions)?;
        let target = self.target_of(parent)?;
        if target.name != work.target.name || !self.store.contains(work.target.tip, target.tip)? {
            work.target = target;
        }
        work.stack = Some(StackBase { parent: version.key, commit, target_base: version.target_base() });
        Ok(())
    }

    /// Makes the work's own change again on top of `onto`.
    fn replay(
        &self,
        change_set: &ChangeSet,
        work: &mut Work,
        onto: ObjectId,
        with: &str,
        resolutions: &mut Resolutions,
    ) -> Result<()> {
        let (base, _) = self.base_of_work(work)?;
        let tree = resolutions.settle(self.store.merge_trees(base, work.commit, onto)?, with)?;
        let parents: Vec<_> = change_set.branch_tip.into_iter().chain([onto]).collect();
        work.commit = self.commit(tree, &parents)?;
        Ok(())
    }

    /// Returns the version that says what unstacking takes out: the newest, or the last one that was stacked on a
    /// change set whose work it has taken over.
    pub fn stacked_version(&self, change_set: &ChangeSet) -> Result<Option<Version>> {
        for number in (1..=change_set.version).rev() {
            let version: Version = self.home.journal.get(&change_set.version_key(number))?;
            if let Some(parent) = version.stacked_on() {
                let is_merged =
                    self.home.journal.get::<ChangeSet>(&parent)?.state() == ChangeSetState::Merged;
                return Ok(Some(version).filter(|version| !is_merged && version.removed.is_none()));
            }
        }
        Ok(None)
    }

    /// Takes the work of the change sets below out of the work. `stacked` is from [`Self::stacked_version`].
    pub fn unstack(&self, change_set: &ChangeSet, work: &mut Work, stacked: &Version) -> Result<()> {
        let Some(stack) = stacked.stack else { return Ok(()) };
        let label = self.home.journal.label_of(&self.home.journal.get(&stack.parent.change_set_id)?)?;
        let target_base = self.base_of(work.commit, &work.target)?;
        let merge =
            self.store.merge_trees(stacked.base, work.commit, self.base_of(stacked.base, &work.target)?)?;
        let tree = merge.or_conflict(&work.target.name).map_err(|conflict| {
            conflict.hint(format!(
                "It edits lines of {label}, so it cannot go without that. Nothing was changed."
            ))
        })?;
        let parents: Vec<_> = change_set.branch_tip.into_iter().chain([target_base]).collect();
        work.commit = self.commit(tree, &parents)?;
        work.stack = None;
        let is_about_parent = |finding: &Finding| {
            matches!(finding.rule, Rule::Overlap | Rule::SharedWork) && finding.message.contains(&label)
        };
        work.findings.retain(|finding| finding.rule != Rule::FormerParent && !is_about_parent(finding));
        work.findings.push(moved(&format!("You took the work of {label} out of it")));
        Ok(())
    }

    /// Gives the work another target. Unless that has its base, the work's own change is made again on its tip.
    pub fn retarget(&self, change_set: &ChangeSet, work: &mut Work, target: Target) -> Result<()> {
        if work.stack.is_some() {
            return Err(Code::InvalidArgument
                .because("This is stacked on another change set, and has that one's target.")
                .hint("Change the target on the lowest card of the stack, or unstack this one first."));
        }
        if !self.store.contains(target.tip, self.base_of(work.commit, &work.target)?)? {
            let hint = format!(
                "Nothing was changed. Have the agent make this change in a checkout of {}.",
                target.name
            );
            let replayed =
                self.replay(change_set, work, target.tip, &target.name, &mut Resolutions::default());
            replayed.map_err(|why| if why.code == Code::Conflict { why.hint(hint) } else { why })?;
            work.findings.push(moved(&format!("You moved it from {} to {}", work.target.name, target.name)));
        }
        work.target = target;
        Ok(())
    }
}

fn moved(how: &str) -> Finding {
    Finding::new(
        Rule::Moved,
        "",
        None,
        format!("{how}, so these files are not what the agent ran. The checks run on them."),
    )
}
