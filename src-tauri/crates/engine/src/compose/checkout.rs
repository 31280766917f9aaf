//! From a checkout's snapshot to the work of the next version.
//!
//! The snapshot becomes a private commit whose parents are the anchor and what the checkout has
//! pulled. One ordinary merge with the branch then finds the right bases, so a revision neither
//! undoes a colleague's commit nor repeats work that was squash-merged.

use countersign_git::{checkout::Snapshot, store::Merge};
use countersign_model::{
    Code, ObjectId, Result,
    change_set::{ChangeSet, ChangeSetState},
    commit::CommitLine,
    file,
    finding::{Finding, Rule},
    path::RepoPath,
    version::{CheckoutNote, LeftOut, Origin},
};

use super::{Composer, Work, footing::Anchor, input::CheckoutInput};

impl Composer<'_> {
    /// Brings the snapshot into the store, with the clone's view of the target if that is newer.
    /// Nothing trusts that view: the click fetches the real target and looks for the base in it.
    pub fn take_in(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        match snapshot.import(&self.store, self.target, snapshot.tracked) {
            Err(error) if error.code == Code::UnsupportedRepository => {
                return snapshot.carry_over(&self.store, self.target);
            }
            imported => imported?,
        }
        if let Some(tracked) = snapshot.tracked
            && self.store.contains(tracked, self.target)?
        {
            self.target = tracked;
        }
        Ok(())
    }

    pub fn work_of_checkout(&self, change_set: &ChangeSet, revision: &CheckoutInput) -> Result<Work> {
        let (store, head) = (&self.store, revision.snapshot.head);
        let footing = self.footing(change_set, revision)?;
        let anchor = self.anchor(footing, change_set, head)?;
        let start = match footing.carried {
            Some(number) => {
                Some(self.caught_up(change_set, &self.home.journal.get(&change_set.version_key(number))?)?)
            }
            None => change_set.branch_tip,
        };
        let (message, mut amendments) = self.inherited(change_set, revision.message.clone())?;
        if change_set.version == 0 {
            amendments.left_out = self.still_left_out(revision)?;
        }
        let (snapshot, base) =
            self.snapshot_commit(revision, anchor.as_ref(), start, &amendments.left_out)?;
        let ground = self.ground(base, change_set, anchor.as_ref())?;

        let mut findings = revision.snapshot.findings.clone();
        let commit = match start {
            Some(start) => self.onto_branch(snapshot, anchor.as_ref(), start, ground)?,
            None => match (self.add_edits(ground, anchor.as_ref(), snapshot)?, &anchor) {
                // The edits overlap another task's, which are not on the target yet.
                (Merge::Conflict(paths), Some(other))
                    if ground == base && other.change_set.state() == ChangeSetState::Open =>
                {
                    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
                    for path in &paths {
                        findings.push(overlap(
                            path,
                            store.entry(snapshot, path)?.map(|entry| entry.id),
                            other,
                        ));
                    }
                    let taken = store.private_commit(store.grafted(ground, &paths, snapshot)?, &[ground])?;
                    self.add_edits(taken, Some(other), snapshot)?.or_conflict("another change set")?
                }
                (merge, _) => merge.or_conflict(&self.repository.target)?,
            },
        };

        let commit = self.kept_out(commit, &amendments.left_out, start)?;

        let another_tasks = anchor.filter(|anchor| anchor.change_set.id != change_set.id);
        let known =
            [Some(self.target), change_set.branch_tip, another_tasks.map(|anchor| anchor.origin.head)];
        let local = store.commits_beyond(head, known.into_iter().flatten())?;
        let carried = &revision.snapshot.carried;
        let checkout = CheckoutNote {
            name: revision.checkout.name(),
            local_commits: carried
                .iter()
                .cloned()
                .chain(store.lines(&local)?)
                .take(CommitLine::LISTED)
                .collect(),
            local_commit_count: file::count(carried.len() + local.len()),
        };
        let fingerprint = revision.fingerprint();
        let origin =
            Origin { snapshot, amended: None, head, snapshot_base: base, fingerprint, footing, checkout };
        let agent = revision.agent.to_owned();
        let mut work = Work { commit, message, agent, findings, origin: Some(origin), amendments };
        self.hold_back(revision, &mut work)?;
        Ok(work)
    }

    /// `commit`, with the files that are left out as they would be without the checkout. So a
    /// colleague's edit of one stays, even once the checkout has pulled it.
    fn kept_out(&self, commit: ObjectId, left_out: &[LeftOut], start: Option<ObjectId>) -> Result<ObjectId> {
        if left_out.is_empty() {
            return Ok(commit);
        }
        let base = self.base_of(commit)?;
        let mut tree = self.with_files(commit, left_out, base)?;
        if let Some(start) = start {
            let earlier = self.base_of(start)?;
            let theirs = self.store.private_commit(self.with_files(earlier, left_out, start)?, &[earlier])?;
            let merged = self.store.merge(theirs, base)?.or_conflict(&self.repository.target)?;
            tree = self.with_files(tree, left_out, merged)?;
        }
        self.store.private_commit(tree, &[commit])
    }

    /// The snapshot as a private commit, and the commit of the target that it stands on.
    fn snapshot_commit(
        &self,
        revision: &CheckoutInput,
        anchor: Option<&Anchor>,
        start: Option<ObjectId>,
        left_out: &[LeftOut],
    ) -> Result<(ObjectId, ObjectId)> {
        let (store, target) = (&self.store, &self.repository.target);
        let (mut tree, mut base) = (revision.snapshot.tree, self.base_of(revision.snapshot.head)?);
        // A checkout that went back in the target's history must not seem to revert the target.
        if let Some(later) = anchor.map(|anchor| anchor.origin.snapshot_base)
            && later != base
            && store.contains(later, base)?
            && store.contains(self.target, later)?
        {
            tree = store
                .tree_of(store.merge(store.private_commit(tree, &[base])?, later)?.or_conflict(target)?)?;
            base = later;
        }
        let pulled =
            start.map(|start| store.merge_base(revision.snapshot.head, start)).transpose()?.flatten();
        let anchored = anchor.map(|anchor| anchor.origin.snapshot);
        let untouched = || store.merge(anchored.or(pulled).unwrap_or(base), base);
        if !revision.paths.is_empty() {
            // Staged and committed changes outside the paths are in the snapshot too.
            let untouched = untouched()?.or_conflict(target)?;
            for path in revision.paths {
                // A misspelt path would otherwise leave its file out without a word.
                if store.entry(tree, path.as_str())?.or(store.entry(untouched, path.as_str())?).is_none() {
                    return Err(
                        path.refused("names nothing in this checkout, or only files that git ignores")
                    );
                }
            }
            let paths: Vec<_> = revision.paths.iter().map(RepoPath::as_str).collect();
            tree = store.grafted(untouched, &paths, tree)?;
        }
        if !left_out.is_empty() {
            // Further edits of these must not clash with the branch, which lacks the earlier ones.
            let source = match untouched()? {
                Merge::Clean(untouched) => untouched,
                Merge::Conflict(_) => base,
            };
            tree = self.with_files(tree, left_out, source)?;
        }
        let parents: Vec<_> = [anchored, Some(base), pulled].into_iter().flatten().collect();
        Ok((store.private_commit(tree, &parents)?, base))
    }

    /// The commit of the target to build on: the checkout's base, or a later one that the work
    /// before it already stands on.
    fn ground(&self, base: ObjectId, change_set: &ChangeSet, anchor: Option<&Anchor>) -> Result<ObjectId> {
        let earlier = match anchor.map(|anchor| &anchor.change_set) {
            Some(merged) if merged.state() == ChangeSetState::Merged && change_set.version == 0 => {
                Some(self.target)
            }
            Some(other) if change_set.version == 0 => self.newest_version(other)?.map(|version| version.base),
            _ => self.newest_version(change_set)?.map(|version| version.base),
        };
        Ok(match earlier {
            Some(earlier)
                if !self.store.contains(base, earlier)? && self.store.contains(self.target, earlier)? =>
            {
                if self.store.contains(earlier, base)? {
                    earlier
                } else {
                    self.target
                }
            }
            _ => base,
        })
    }

    fn onto_branch(
        &self,
        snapshot: ObjectId,
        anchor: Option<&Anchor>,
        start: ObjectId,
        ground: ObjectId,
    ) -> Result<ObjectId> {
        // The target goes in first where it can. Otherwise another task's edits, which this branch
        // lacks, would seem to be removed from the target once that task is merged.
        if let Merge::Clean(updated) = self.store.merge(start, ground)?
            && let Merge::Clean(commit) = self.add_edits(updated, anchor, snapshot)?
        {
            return Ok(commit);
        }
        let commit = self.add_edits(start, anchor, snapshot)?.or_conflict("commits on its branch")?;
        self.store.merge(commit, ground)?.or_conflict(&self.repository.target)
    }

    /// Adds to `onto` what the snapshot has changed since the anchor.
    fn add_edits(&self, onto: ObjectId, anchor: Option<&Anchor>, snapshot: ObjectId) -> Result<Merge> {
        let onto = match anchor {
            Some(anchor) => {
                self.store.private_commit(self.store.tree_of(onto)?, &[onto, anchor.origin.snapshot])?
            }
            None => onto,
        };
        self.store.merge(onto, snapshot)
    }
}

fn overlap(path: &str, blob: Option<ObjectId>, other: &Anchor) -> Finding {
    let message = format!("Change set {} edits the same lines, and may be mixed in.", other.change_set.id);
    Finding::new(Rule::Overlap, path, blob, message)
}
