//! What `git add -A` would commit, found without touching the clone.

use countersign_model::{
    Code, Error, ObjectId, Result,
    commit::CommitLine,
    digest,
    finding::{Finding, Rule},
    path,
    path::RepoPath,
    repository::Repository,
    text,
    version::Version,
};
use countersign_system::{home_folder::HomeFolder, parallel};

use super::{
    Checkout,
    index::SpecialEntries,
    omissions,
    omissions::{Omission, Reason},
    submodules,
    temp_git_dir::{Purpose, TempGitDir},
};
use crate::{command, command::Git, diff::raw, store::Store};

/// The state of a checkout as a tree, including its uncommitted edits.
pub struct Snapshot<'a> {
    pub head: ObjectId,
    pub tree: ObjectId,
    /// The clone's ref for the target that the snapshot was taken against, and its commit.
    tracked: (Option<String>, Option<ObjectId>),
    pub findings: Vec<Finding>,
    /// Local commits whose content was carried over, and which the store does not hold.
    pub carried: Vec<CommitLine>,
    /// The merge base of HEAD and the target.
    pub(super) base: Option<ObjectId>,
    /// The submodules of the index.
    submodules: Vec<Vec<u8>>,
    pub(super) temp_git_dir: TempGitDir<'a>,
}

impl<'a> Snapshot<'a> {
    /// Takes a snapshot. `target` is the target's tip as it was last seen. With `paths`, uncommitted edits
    /// elsewhere are not read.
    pub fn take(
        home: &HomeFolder,
        repository: &'a Repository,
        checkout: &'a Checkout,
        target: ObjectId,
        paths: &[RepoPath],
    ) -> Result<Self> {
        let mut snapshot = Self::read(home, repository, checkout, target, paths, Purpose::Store)?;
        let relevant =
            snapshot.submodules.drain(..).filter(|name| omissions::overlaps(paths, &path::escape(name)));
        let inside = submodules::omissions(home, repository, checkout, relevant);
        snapshot.findings.extend(omissions::findings(inside, &[]));
        Ok(snapshot)
    }

    pub(super) fn read(
        home: &HomeFolder,
        repository: &'a Repository,
        checkout: &'a Checkout,
        target: ObjectId,
        paths: &[RepoPath],
        purpose: Purpose,
    ) -> Result<Self> {
        let head = checkout
            .commit("HEAD")?
            .ok_or_else(|| Code::UnsupportedRepository.because("This checkout has no commit yet."))?;
        let temp_git_dir = TempGitDir::new(home, repository, checkout, purpose)?;

        let tracked = repository.tracking_ref().map(|name| checkout.commit(&name)).transpose()?.flatten();
        let read_index = || -> Result<_> {
            let special = SpecialEntries::read(&temp_git_dir)?;
            ensure_no_merge(checkout, &special)?;
            let base = find_base(&temp_git_dir, head, target, tracked)?;
            let staged = temp_git_dir
                .staged(base.unwrap_or(target))
                .map_err(|error| explain_if_partial(&temp_git_dir, error))?;
            Ok((special, base, staged))
        };
        if let Some(sent) = checkout.sent_state() {
            let (_, base, staged) = read_index()?;
            temp_git_dir.ensure_staged_within_limits(&staged)?;
            return Ok(Self {
                head,
                tree: write_tree(temp_git_dir.git())?,
                tracked: (repository.tracking_ref(), tracked),
                findings: sent.omissions.clone(),
                carried: Vec::new(),
                base,
                submodules: Vec::new(),
                temp_git_dir,
            });
        }
        let (read, listed) = parallel::join(read_index, || temp_git_dir.list(paths));
        let (SpecialEntries { hidden, submodules, .. }, base, staged) = read?;
        let edits = temp_git_dir.add_all(&staged, listed?, paths, &hidden)?;

        let tree = write_tree(temp_git_dir.git())?;
        let hidden = hidden.into_iter().map(|name| Omission { name, reason: Reason::Hidden });
        let findings = omissions::findings(hidden.chain(edits.omissions).collect(), paths);
        let tracked = (repository.tracking_ref(), tracked);
        Ok(Self { head, tree, tracked, findings, carried: Vec::new(), base, submodules, temp_git_dir })
    }

    /// Returns the commit of one of the clone's refs for a target.
    pub fn tracked(&self, name: Option<String>) -> Result<Option<ObjectId>> {
        match (&self.tracked, name) {
            ((read, commit), name) if *read == name => Ok(*commit),
            (_, name) => Ok(name.map(|name| self.temp_git_dir.checkout.commit(&name)).transpose()?.flatten()),
        }
    }

    /// Whether the clone is shallow or partial.
    pub fn is_partial(&self) -> bool {
        self.temp_git_dir.partial
    }

    /// Drops the findings outside `paths`, for a snapshot that read more than those paths.
    pub fn narrow_findings(&mut self, paths: &[RepoPath]) {
        self.findings.retain(|finding| finding.path.is_empty() || omissions::overlaps(paths, &finding.path));
    }

    /// Whether it leaves out edits that `version` does not name.
    pub fn omits_more_than(&self, version: &Version) -> bool {
        self.findings.iter().any(|it| it.rule == Rule::Incomplete && !version.findings.contains(it))
    }

    /// Returns a hash that changes whenever a proposal from this checkout could.
    pub fn digest(&self) -> String {
        digest(format!("{} {}", self.head, self.tree))
    }

    /// Returns a hash that is equal for the same files and the same selection of paths.
    pub fn fingerprint(&self, paths: &[RepoPath]) -> String {
        let paths: Vec<_> = paths.iter().map(RepoPath::as_str).collect();
        digest(format!("{} {paths:?}", self.tree))
    }

    /// Copies the tree, HEAD and `extra_commit` into the store, which already holds `target`. From then on
    /// the store needs nothing from the clone.
    pub fn import(&self, store: &Store, target: ObjectId, extra_commit: Option<ObjectId>) -> Result<()> {
        let commits: Vec<_> = [self.head].into_iter().chain(extra_commit).collect();
        let mut revisions = format!("{}\n^{target}\n", self.commit_on(self.head)?);
        for &commit in &commits {
            let is_stored =
                store.is_kept(commit) || (store.has_commit(commit) && store.contains(target, commit)?);
            revisions += &format!("{}{commit}\n", if is_stored { "^" } else { "" });
        }
        store
            .copy_in(self.temp_git_dir.git(), revisions)
            .map_err(|error| explain_if_partial(&self.temp_git_dir, error))?;
        commits.into_iter().try_for_each(|commit| store.keep(commit))
    }

    /// Copies the tree alone into the store, which already holds `start`.
    pub fn import_files(&self, store: &Store, start: ObjectId) -> Result<()> {
        store.copy_in(self.temp_git_dir.git(), format!("{}\n^{start}\n", self.commit_on(start)?))
    }

    /// Commits the tree on top of `parent`. Git packs a commit by reading only the folders that differ from
    /// its parent's.
    pub(super) fn commit_on(&self, parent: ObjectId) -> Result<ObjectId> {
        let git = self.temp_git_dir.git().config("user.name", "Countersign").config("user.email", "");
        let commit = ["commit-tree", "-m", "Snapshot", "-p", &parent.to_string(), &self.tree.to_string()];
        String::from_utf8_lossy(&git.args(commit).run()?).trim().parse()
    }

    /// Applies the same change to a commit of the target that the store holds, and imports that instead. This
    /// is for a shallow or partial clone, since the store must never lack history.
    pub fn carry_over(&mut self, store: &Store, target: ObjectId) -> Result<()> {
        let base = self.base.ok_or_else(missing_history)?;
        let onto = if store.has_commit(base) && store.contains(target, base)? { base } else { target };
        let index = self.temp_git_dir.folder.path().join("carried");
        let git =
            || self.temp_git_dir.git().env("GIT_INDEX_FILE", &index).config("core.sparseCheckout", "false");

        let changes = raw::between(git(), base, self.tree).map_err(|_| missing_history())?;
        git().args(["read-tree", &onto.to_string()]).run()?;
        let entries: Vec<_> = changes.iter().map(raw::Change::index_info).collect();
        git().args(["update-index", "-z", "--index-info"]).input(entries.join(&0)).run()?;
        let tree = write_tree(git())?;
        // They differ if the target has touched one of these files in between.
        if raw::between(git(), onto, tree)? != changes {
            return Err(missing_history());
        }

        let log = ["log", "-z", "--topo-order", "--format=%H%n%an%n%s", &format!("{base}..{}", self.head)];
        for commit in command::entries(&self.temp_git_dir.history_git().args(log).run()?).map(text::readable)
        {
            if let [oid, author, subject] = commit.splitn(3, '\n').collect::<Vec<_>>()[..] {
                let [author, subject] = [author, subject].map(|words| text::shortened(words, 100));
                self.carried.push(CommitLine { oid: oid.parse()?, author, subject });
            }
        }
        if onto != base {
            let message = format!(
                "The checkout stands on {}, which Countersign had not fetched. The same change is made on {}.",
                base.short(),
                onto.short()
            );
            self.findings.push(Finding::new(Rule::EarlierBase, "", None, message));
        }
        self.head = onto;
        self.tree = tree;
        self.import(store, target, None)
    }
}

fn ensure_no_merge(checkout: &Checkout, index: &SpecialEntries) -> Result<()> {
    let in_progress = |name: &&str| checkout.own_git_dir.join(name).exists();
    if index.unmerged || ["MERGE_HEAD", "rebase-merge", "rebase-apply"].iter().any(in_progress) {
        return Err(Code::UnfinishedMerge.because("The checkout is in the middle of a merge or a rebase."));
    }
    Ok(())
}

/// Returns the merge base of HEAD and the target. Refuses local commits that are too large.
fn find_base(
    temp_git_dir: &TempGitDir,
    head: ObjectId,
    target: ObjectId,
    tracked: Option<ObjectId>,
) -> Result<Option<ObjectId>> {
    if head == target {
        return Ok(Some(head));
    }
    let commits = [head, target].into_iter().chain(tracked).map(|commit| commit.to_string());
    let base = temp_git_dir.history_git().args(["merge-base"]).args(commits).answer()?;
    let base = base.map(|hex| hex.parse()).transpose()?;
    if base != Some(head) {
        temp_git_dir.ensure_commits_within_limits(base.unwrap_or(target), head)?;
    }
    Ok(base)
}

fn write_tree(git: Git) -> Result<ObjectId> {
    String::from_utf8_lossy(&git.args(["write-tree", "--missing-ok"]).run()?).trim().parse()
}

/// In a shallow or partial clone, reports a git failure as missing history.
fn explain_if_partial(temp_git_dir: &TempGitDir, error: Error) -> Error {
    if temp_git_dir.partial && error.code == Code::GitFailed { missing_history() } else { error }
}

fn missing_history() -> Error {
    Code::UnsupportedRepository
        .because("This shallow or partial clone lacks history that Countersign has not fetched yet.")
        .hint("Ask the owner to open Countersign, which fetches the target. Then propose again.")
}
