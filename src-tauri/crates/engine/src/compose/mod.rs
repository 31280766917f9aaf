//! Turns work into the next version of a change set.
//!
//! Whatever the work came from, it arrives as one commit of the store. [`Composer::version`] gives
//! that commit's tree the parents that may be pushed, and [`Composer::record`] journals the result.

mod amend;
mod checkout;
mod description;
mod draft;
mod dropped;
mod edit;
mod findings;
mod import;
mod input;
mod left_out;
mod line_notes;
mod merge;
mod merge_message;
mod owners_edits;
mod patch;
mod record;
mod run;
mod stack;
mod target;

use std::fs::File;

use countersign_git::{delta::Delta, diff, lfs, scan, store::Store};
use countersign_journal::{Home, Lock};
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    commit::CommitStyle,
    file::Summary,
    finding::Finding,
    limits,
    message::Message,
    policy::Policy,
    proposal::Proposal,
    repository::Repository,
    version::{Amendments, Origin, StackBase, Version},
};

pub(crate) use self::checkout::Unpulled;
pub use self::{
    amend::{Amendment, MAX_EDITED_BYTES},
    draft::{Draft, ImportedFile},
    edit::{Edit, Op},
    input::CheckoutInput,
    line_notes::Note,
    merge::Resolutions,
    patch::Patch,
    record::{Composed, KeptVersion},
    target::Target,
};

/// Composes versions for one repository. It holds a lock, so there is one at a time across all processes.
pub struct Composer<'a> {
    pub(crate) home: &'a Home,
    pub repository: &'a Repository,
    pub store: Store,
    role: ComposerRole,
    _lock: File,
}

/// Whom a composer works for.
#[derive(Clone, Copy)]
enum ComposerRole {
    Ordinary,
    /// A task's workflow, which may write while the task is at work.
    Workflow,
}

/// The content of a version that is yet to be composed.
pub struct Work {
    /// Has the version's tree, and descends from each commit of the target and the branch that it holds.
    pub commit: ObjectId,
    pub target: Target,
    pub stack: Option<StackBase>,
    pub message: Message,
    pub agent: String,
    pub findings: Vec<Finding>,
    pub origin: Option<Origin>,
    /// All the files of the checkout that is being proposed, with what the version leaves out.
    pub checkout_files: Option<ObjectId>,
    pub amendments: Amendments,
}

impl<'a> Composer<'a> {
    pub fn open(home: &'a Home, repository: &'a Repository) -> Result<Self> {
        let lock = Lock::Compose(repository.id).acquire(home)?;
        Ok(Self {
            home,
            repository,
            store: Store::of(home, repository.id)?,
            role: ComposerRole::Ordinary,
            _lock: lock,
        })
    }

    /// Lets the composer write to a task's change sets while the task is at work.
    #[must_use]
    pub fn for_workflow(self) -> Self {
        Self { role: ComposerRole::Workflow, ..self }
    }

    pub fn newest_version(&self, change_set: &ChangeSet) -> Result<Option<Version>> {
        self.home.journal.find(&change_set.newest())
    }

    pub fn newest_proposal(&self, change_set: &ChangeSet) -> Result<Option<Proposal>> {
        self.home.journal.newest_proposal(change_set)
    }

    /// Returns a commit with a version's files, with whatever others have pushed to the branch since it was
    /// composed.
    pub fn caught_up(&self, change_set: &ChangeSet, version: &Version) -> Result<ObjectId> {
        let start = Self::start_of(change_set, version);
        self.with_branch(change_set, version, start, &mut Resolutions::default())
    }

    /// Returns the commit that the version after this one starts from.
    fn start_of(change_set: &ChangeSet, version: &Version) -> ObjectId {
        match change_set.branch_tip {
            tip if version.removed.is_some() => tip.unwrap_or(version.base),
            Some(tip) if change_set.published_version >= Some(version.key.number) => tip,
            _ => version.composition,
        }
    }

    /// Merges what others have pushed to the branch since `version` into `commit`, which descends from it.
    fn with_branch(
        &self,
        change_set: &ChangeSet,
        version: &Version,
        commit: ObjectId,
        resolutions: &mut Resolutions,
    ) -> Result<ObjectId> {
        let Some(tip) = change_set.branch_tip else { return Ok(commit) };
        if self.store.contains(commit, tip)? {
            return Ok(commit);
        }
        // Naming the old tip as a parent makes a rebased branch merge like an extended one.
        let parents: Vec<_> = [tip].into_iter().chain(version.lease).collect();
        self.merge(commit, self.commit(tip, &parents)?, "commits on its branch", resolutions)
    }

    /// Returns the work of a version, with what others have pushed to its branch, for the owner to build on.
    pub fn work_of(&self, change_set: &ChangeSet, version: &Version) -> Result<Work> {
        Ok(Work {
            commit: self.caught_up(change_set, version)?,
            target: self.target_of(change_set)?,
            stack: version.stack,
            message: version.message.clone(),
            agent: version.agent.clone(),
            findings: version.findings.clone(),
            origin: version.origin.clone(),
            checkout_files: None,
            amendments: version.amendments.clone(),
        })
    }

    pub fn published_version(&self, change_set: &ChangeSet) -> Result<Option<Version>> {
        change_set
            .published_version
            .map(|number| self.home.journal.get(&change_set.version_key(number)))
            .transpose()
    }

    /// Composes the next version, or `None` if pushing it would change nothing.
    pub fn version(&self, change_set: &ChangeSet, mut work: Work) -> Result<Option<Version>> {
        let store = &self.store;
        let replaced_edits = self.keep_edits(change_set, &mut work)?;
        let tree = store.tree_of(work.commit)?;
        let (base, stack) = self.base_of_work(&work)?;
        let published = self.published_version(change_set)?;

        let mut parents = Vec::new();
        let bases = stack.map_or(vec![base], |stack| vec![stack.commit, stack.target_base]);
        for commit in change_set.branch_tip.into_iter().chain(bases) {
            if self.store.independent(&[&parents[..], &[commit]].concat())?.contains(&commit)
                && !parents.contains(&commit)
            {
                parents.push(commit);
            }
        }
        let is_empty = match &published {
            None if change_set.branch_tip.is_none() => store.tree_of(base)? == tree,
            _ if self.is_moved(change_set, &work, published.as_ref())? => false,
            _ => parents.len() == 1 && store.tree_of(parents[0])? == tree,
        };
        if is_empty {
            return Ok(None);
        }

        let local_branch = work.origin.as_ref().and_then(|origin| origin.checkout.branch.as_deref());
        // Only the owner's side can sign.
        let style = CommitStyle { signed: false, ..self.repository.commit_style_on(local_branch) };
        let merge_message = self.merge_message((change_set, published.as_ref()), &work, &parents, stack)?;
        let message =
            merge_message.as_ref().unwrap_or(&work.message).for_commit(change_set.id, &style, &work.agent);
        let composition =
            store.commit(tree, &parents, (&style.author_of(&work.agent), &style.committer), &message)?;
        let sizes = diff::sizes_within_limits(store, base, tree)?;
        let files = diff::changes(store, base, composition)?;
        let pointers = lfs::outgoing(store, &files, change_set.branch_tip)?;
        limits::ensure_sizes(
            sizes.into_iter().chain(pointers.iter().map(|pointer| (pointer.path.clone(), pointer.size))),
        )?;
        let mut findings = work.findings;
        findings.retain(|finding| finding.rule.is_inherited());
        findings.extend(replaced_edits);
        if let Some(origin) = &work.origin {
            let published = published.as_ref().and_then(|version| version.origin.as_ref());
            findings.extend(findings::local_commits(store, origin, published, &files)?);
            findings.extend(findings::earlier_edits(origin, &files));
        }
        let checkout = work
            .origin
            .clone()
            .map(|origin| Origin { snapshot: work.checkout_files.unwrap_or(origin.snapshot), ..origin });
        findings.extend(self.dropped(
            (change_set, published.as_ref()),
            Delta { from: base, to: tree },
            stack,
            checkout.as_ref(),
        )?);
        findings.extend(lfs::import_content(store, &self.repository.git_dir, &pointers)?);
        let mut version = Version {
            key: change_set.version_key(change_set.version + 1),
            composition,
            tree,
            base,
            target: work.target.name,
            stack,
            description: self.description(change_set)?,
            lease: change_set.branch_tip,
            message: work.message,
            agent: work.agent,
            summary: Summary::of(&files),
            files,
            findings,
            style,
            origin: work.origin,
            amendments: Amendments { merge_message, ..work.amendments },
            line_notes: Vec::new(),
            seq: 0,
            removed: None,
        };
        version.findings.extend(scan::findings(store, &version, &Policy::parse(&self.repository.policy)?)?);
        if let Some(last) = self.newest_version(change_set)?.filter(|last| last.removed.is_none()) {
            version.line_notes = self.follow_notes(last.line_notes, last.tree, &version)?;
        }
        Ok(Some(version))
    }
}
