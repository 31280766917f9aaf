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
mod footing;
mod import;
mod input;
mod local_commits;
mod patch;
mod record;
mod run;

use std::fs::File;

use countersign_git::{diff, lfs, scan, store::Store};
use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, ObjectId, Result,
    change_set::ChangeSet,
    commit::{CommitStyle, Identity},
    file::Summary,
    finding::Finding,
    limits,
    message::Message,
    policy::Policy,
    proposal::Proposal,
    repository::Repository,
    version::{Amendments, Origin, Version},
};

pub use self::{
    amend::Amendment,
    draft::{Draft, ImportedFile},
    edit::{Edit, Op},
    input::CheckoutInput,
    patch::Patch,
    record::{Composed, KeptVersion},
};

/// Composes versions for one repository. It holds a lock, so there is one at a time across all processes.
pub struct Composer<'a> {
    home: &'a Home,
    pub repository: &'a Repository,
    pub store: Store,
    /// The newest known commit of the target.
    pub target: ObjectId,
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
    pub message: Message,
    pub agent: String,
    pub findings: Vec<Finding>,
    pub origin: Option<Origin>,
    pub amendments: Amendments,
}

impl<'a> Composer<'a> {
    pub fn open(home: &'a Home, repository: &'a Repository) -> Result<Self> {
        let lock = Lock::Compose(repository.id).acquire(home)?;
        let target = home.journal.target_tip(repository.id)?;
        Ok(Self {
            home,
            repository,
            store: Store::of(home, repository.id)?,
            target,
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
        match change_set.branch_tip {
            tip if version.removed.is_some() => Ok(tip.unwrap_or(version.base)),
            Some(tip) if change_set.published_version >= Some(version.key.number) => Ok(tip),
            Some(tip) if version.lease != Some(tip) => {
                // Naming the old tip as a parent makes a rebased branch merge like an extended one.
                let parents: Vec<_> = [tip].into_iter().chain(version.lease).collect();
                let theirs = self.store.private_commit(self.store.tree_of(tip)?, &parents)?;
                self.store.merge(version.composition, theirs)?.or_conflict("commits on its branch")
            }
            _ => Ok(version.composition),
        }
    }

    /// Composes the next version, or `None` if pushing it would change nothing.
    pub fn version(&self, change_set: &ChangeSet, work: Work) -> Result<Option<Version>> {
        let store = &self.store;
        let tree = store.tree_of(work.commit)?;
        let base = self.base_of(work.commit)?;
        let parents = match change_set.branch_tip {
            None => vec![base],
            Some(tip) if store.contains(tip, base)? => vec![tip],
            Some(tip) => vec![tip, base],
        };
        if parents.len() == 1 && store.tree_of(parents[0])? == tree {
            return Ok(None);
        }
        // Only the owner's side can sign.
        let style = CommitStyle { signed: false, ..self.repository.commits.clone() };
        let message = work.message.for_commit(change_set.id, style.sign_off.then_some(&style.committer));
        let composition = store.commit(tree, &parents, (&author(&work.agent), &style.committer), &message)?;
        let sizes = diff::sizes_within_limits(store, base, tree)?;
        let files = diff::changes(store, base, composition)?;
        let pointers = lfs::outgoing(store, &files, change_set.branch_tip)?;
        limits::ensure_sizes(
            sizes.into_iter().chain(pointers.iter().map(|pointer| (pointer.path.clone(), pointer.size))),
        )?;
        let mut findings = work.findings;
        findings.retain(|finding| finding.rule.is_inherited());
        if let Some(origin) = &work.origin {
            let published = change_set.published_version.map(|number| change_set.version_key(number));
            let published = published.map(|key| self.home.journal.get::<Version>(&key)).transpose()?;
            findings.extend(local_commits::finding(
                origin,
                published.and_then(|version| version.origin).as_ref(),
            ));
        }
        if let Some(tip) = change_set.branch_tip {
            findings.extend(dropped::findings(store, tip, base, tree)?);
        }
        findings.extend(lfs::import_content(store, &self.repository.git_dir, &pointers)?);
        let mut version = Version {
            key: change_set.version_key(change_set.version + 1),
            composition,
            tree,
            base,
            lease: change_set.branch_tip,
            message: work.message,
            agent: work.agent,
            summary: Summary::of(&files),
            files,
            findings,
            style,
            origin: work.origin,
            amendments: work.amendments,
            seq: 0,
            removed: None,
        };
        version.findings.extend(scan::findings(store, &version, &Policy::parse(&self.repository.policy)?)?);
        Ok(Some(version))
    }

    fn base_of(&self, commit: ObjectId) -> Result<ObjectId> {
        self.store.merge_base(commit, self.target)?.ok_or_else(|| {
            Code::BaseNotOnTarget
                .because(format!("This work shares no history with {}.", self.repository.target))
        })
    }
}

/// Returns an agent's commit identity. The reserved domain keeps a provider from crediting the commit to
/// somebody's account.
pub fn author(agent: &str) -> Identity {
    let local: String =
        agent.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect();
    Identity { name: agent.to_owned(), email: format!("{local}@agents.countersign.invalid") }
}
