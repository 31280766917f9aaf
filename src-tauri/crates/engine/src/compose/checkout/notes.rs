//! What a card says of its checkout: whose edits it holds, and where its files are not the checkout's.

use std::collections::HashSet;

use countersign_git::{delta::Delta, diff, mismatch};
use countersign_model::{
    ObjectId, Result,
    change_set::{ChangeSet, ChangeSetState},
    commit::CommitLine,
    file,
    file::FileChange,
    finding::{Finding, Rule},
    proposal::ProposalState,
    text,
    version::{CheckoutNote, Origin, StackBase, Version},
};

use super::CheckoutComposer;
use crate::compose::{Work, findings};

/// How many of the checkout's latest change sets are searched for lines that the card shares with them.
const CHANGE_SETS_COMPARED: usize = 20;
/// How many local commits are compared with the card. Older ones are taken to be on it.
const COMMITS_COMPARED: usize = 100;

impl CheckoutComposer<'_> {
    /// Gives the work its origin and its findings.
    pub(super) fn annotate(self, work: &mut Work, snapshot: ObjectId, last: Option<&Version>) -> Result<()> {
        let (base, stack) = self.composer.base_of_work(work)?;
        let files = diff::changed(&self.composer.store, base, work.commit)?;

        let (local_commits, local_commit_count) = self.local_commits(work, stack, &files, last)?;
        let checkout = CheckoutNote {
            name: self.input.checkout.name(),
            branch: Some(self.input.branches.current.clone()),
            local_commits,
            local_commit_count,
            earlier_edits: self.earlier_edits(&files, last)?,
        };
        work.origin = Some(Origin {
            snapshot,
            head: self.input.snapshot.head,
            resets: Some(self.input.checkout.resets()?),
            target: self.input.target.name.clone(),
            snapshot_base: self.floor,
            fingerprint: self.input.snapshot.fingerprint(self.input.paths),
            agent: self.input.agent.to_owned(),
            checkout,
        });

        let mut notes = self.shared_work(work, Delta { from: base, to: work.commit }, &files)?;
        notes.extend(self.unpulled_work(work)?);
        notes.extend(self.absent_edits(work)?);
        let asked_for = files.iter().filter(|file| self.input.covers(&file.path));
        let source = self.composer.with_edits(self.change_set, work, self.input.snapshot.tree)?;
        notes.extend(self.composer.mismerged(self.change_set, asked_for, source, "the checkout")?);
        if let Some(stack) = stack
            .filter(|stack| !self.composer.store.contains(stack.commit, stack.target_base).unwrap_or(true))
        {
            let parent = self.label_of(&self.composer.home.journal.get(&stack.parent.change_set_id)?)?;
            let message = format!(
                "This has commits of {} that {parent} lacks. The pull request shows them until that is updated.",
                work.target.name
            );
            notes.push(Finding::new(Rule::NotPulled, "", None, message));
        }
        for finding in [self.findings, self.resolutions.findings, notes].concat() {
            if !work.findings.contains(&finding) {
                work.findings.push(finding);
            }
        }
        Ok(())
    }

    fn label_of(&self, change_set: &ChangeSet) -> Result<String> {
        self.composer.home.journal.label_of(change_set)
    }

    /// Reports the lines of the card that are another change set's too.
    fn shared_work(&self, work: &Work, card: Delta, files: &[FileChange]) -> Result<Vec<Finding>> {
        let composer = self.composer;
        let on_card: HashSet<_> = files.iter().map(|file| file.path.as_str()).collect();
        let others = self.input.recent.iter().filter(|it| {
            it.id != self.change_set.id
                && !(it.state() == ChangeSetState::Merged && it.target == work.target.name)
        });

        let mut found = Vec::new();
        for other in others.take(CHANGE_SETS_COMPARED) {
            let Some(version) = composer.newest_version(other)?.filter(|it| it.removed.is_none()) else {
                continue;
            };
            // Work that has moved to a new branch is not another's.
            if other.state() == ChangeSetState::Abandoned && *version.description() == work.message {
                continue;
            }
            let is_rejected =
                composer.newest_proposal(other)?.is_some_and(|card| card.state() == ProposalState::Rejected);
            let from = version.lease.filter(|_| is_rejected && other.is_open()).unwrap_or(version.base);
            let work = Delta { from, to: version.tree };
            let mut held = work.presence(&composer.store, card.to, |path| on_card.contains(path))?.held;
            if !held.is_empty() {
                let in_base = work.presence(&composer.store, card.from, |path| on_card.contains(path))?;
                held.retain(|path| !in_base.held.contains(path) || in_base.missing.contains(path));
            }
            found.extend(composer.shared_work(other, &self.label_of(other)?, &held, card.to)?);
        }
        Ok(found)
    }

    /// Names the checkout's edits that the version lacks for a reason that no other finding gives, such as a colleague
    /// who has undone them on the branch, or a change set below that has not followed its own parent yet.
    fn absent_edits(&self, work: &Work) -> Result<Option<Finding>> {
        // The card lists the owner's own edits.
        let files = self.composer.with_edits(self.change_set, work, self.files)?;
        let edits = Delta { from: self.floor, to: files };
        let store = &self.composer.store;
        let mut absent = edits.presence(store, work.commit, |path| self.input.covers(path))?.missing;
        // Other lines can stand in the place of an edit.
        let upstream = Delta { from: self.floor, to: self.composer.base_of(work.commit, &work.target)? };
        let differing = diff::changed(store, files, work.commit)?;
        let mut edited = HashSet::new();
        if !differing.is_empty() {
            edited.extend(diff::changed_paths(store, self.floor, files)?);
            edited.extend(diff::changed_paths(store, upstream.to, work.commit)?);
        }
        for FileChange { path, .. } in differing {
            let is_candidate = edited.contains(&path) && self.input.covers(&path) && !absent.contains(&path);
            if is_candidate && mismatch::lacks_edit(store, &path, [files, work.commit], upstream)? {
                absent.push(path);
            }
        }
        if absent.is_empty() || self.findings.iter().any(|finding| finding.rule == Rule::Moved) {
            return Ok(None);
        }
        let message = format!(
            "The checkout has lines or edits in {} that this version lacks. They are on another card, or have been changed since.",
            text::listed(&absent)
        );
        Ok(Some(Finding::new(Rule::SharedWork, "", None, message)))
    }

    /// Reports where the version differs from the checkout because of merged work that it has not pulled.
    fn unpulled_work(&self, work: &Work) -> Result<Vec<Finding>> {
        let store = &self.composer.store;
        let Some(merged_as) = self.unpulled.merged_as() else { return Ok(Vec::new()) };
        let target = &self.input.target.name;
        let mut messages = Vec::new();
        for merged in &self.unpulled.0 {
            let label = self.label_of(&merged.change_set)?;
            let covers = |path: &str| self.input.covers(path);
            let in_checkout =
                merged.edits.presence_with(merged.renames, store, self.input.snapshot.tree, covers)?;
            let in_version = merged.edits.presence_with(merged.renames, store, work.commit, covers)?;
            let only_in = |one: &[String], other: &[String]| {
                one.iter().filter(|path| !other.contains(path)).cloned().collect::<Vec<_>>()
            };
            let lacking = only_in(&in_checkout.missing, &in_version.missing);
            let reverted = only_in(&in_version.missing, &in_checkout.missing);
            if !lacking.is_empty() {
                let files = text::listed(&lacking);
                messages.push(format!("The checkout lacks merged lines of {label} in {files}. They stay. To take them back, catch up first."));
            }
            if !reverted.is_empty() {
                messages.push(format!("The checkout has lines of {label} in {}, which {target} has since taken back. They are not on this card.", text::listed(&reverted)));
            }
        }
        if work.stack.is_none() && work.target.name == *target && !store.contains(work.commit, merged_as)? {
            messages.push(format!(
                "The checkout has not pulled its merged work from {target}, so this may repeat some of it."
            ));
        }
        Ok(messages.into_iter().map(|message| Finding::new(Rule::NotPulled, "", None, message)).collect())
    }

    /// Returns the first of the unpushed commits whose content is on the card, and their number.
    fn local_commits(
        &self,
        work: &Work,
        stack: Option<StackBase>,
        files: &[FileChange],
        last: Option<&Version>,
    ) -> Result<(Vec<CommitLine>, u32)> {
        let store = &self.composer.store;
        let parent =
            stack.map(|stack| self.composer.home.journal.get::<Version>(&stack.parent)).transpose()?;
        let mut known = vec![self.floor, work.target.tip];
        known.extend(self.change_set.branch_tip);
        known.extend(stack.map(|stack| stack.commit));
        known.extend(parent.and_then(|parent| parent.origin).map(|origin| origin.head));
        known.extend(self.unpulled.0.iter().map(|merged| merged.head));

        let mut commits = store.commits_beyond(self.input.snapshot.head, known)?;
        if !commits.is_empty() {
            let unpushed = self.input.checkout.unpushed_commits(self.floor)?;
            commits.retain(|commit| unpushed.contains(commit));
        }
        let mut on_card = Vec::new();
        for (index, commit) in commits.into_iter().enumerate() {
            if index >= COMMITS_COMPARED
                || (findings::contributes(store, commit, files)? && !self.was_the_agents(commit, last)?)
            {
                on_card.push(commit);
            }
        }
        let carried = &self.input.snapshot.carried;
        let listed = carried.iter().cloned().chain(store.lines(&on_card)?).take(CommitLine::LISTED).collect();
        Ok((listed, file::count(carried.len() + on_card.len())))
    }

    /// Whether the last version held a commit's content without asking, as it does for one that was made in the
    /// sandbox. A resumed session is in a new sandbox, to which that commit is as old as the owner's.
    fn was_the_agents(&self, commit: ObjectId, last: Option<&Version>) -> Result<bool> {
        let store = &self.composer.store;
        let Some((last, Origin { head, checkout, .. })) = last.and_then(|it| Some((it, it.origin.as_ref()?)))
        else {
            return Ok(false);
        };
        let is_fully_listed = checkout.local_commits.len() == checkout.local_commit_count as usize;
        Ok(is_fully_listed
            && checkout.local_commits.iter().all(|listed| listed.oid != commit)
            && store.has_commit(*head)
            && store.contains(*head, commit)?
            && findings::contributes(store, commit, &last.files)?)
    }

    /// Returns the card's files that had their uncommitted edits before the agent began.
    fn earlier_edits(&self, files: &[FileChange], last: Option<&Version>) -> Result<Vec<String>> {
        let store = &self.composer.store;
        let snapshot = self.input.snapshot;
        let last = last.and_then(|last| last.origin.as_ref());
        if self.input.began.is_none() && last.is_none_or(|last| last.checkout.earlier_edits.is_empty()) {
            return Ok(Vec::new());
        }
        let uncommitted = diff::changed_paths(store, snapshot.head, snapshot.tree)?;
        let changed_since =
            last.map(|last| diff::changed_paths(store, last.snapshot, self.files)).transpose()?;
        let was_marked: HashSet<_> = last.iter().flat_map(|last| &last.checkout.earlier_edits).collect();

        let is_earlier = |path: &String| {
            // A file that the last version had as it is now was judged then, perhaps in an earlier session.
            if changed_since.as_ref().is_some_and(|changed| !changed.contains(path)) {
                return was_marked.contains(path);
            }
            let is_older =
                |began| self.input.checkout.changed_at(path).is_some_and(|changed| changed < began);
            uncommitted.contains(path) && self.input.began.is_some_and(is_older)
        };
        Ok(files.iter().map(|file| file.path.clone()).filter(is_earlier).collect())
    }
}
