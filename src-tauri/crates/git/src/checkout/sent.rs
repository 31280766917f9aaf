//! Reads a checkout on the far side of a socket, where there is no store.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    fs::File,
    io::Seek,
    path::PathBuf,
    time::SystemTime,
};

use countersign_model::{Code, ObjectId, Result, path, path::RepoPath, repository::Repository, text};
use countersign_system::home_folder::HomeFolder;

use super::{
    Checkout,
    branches::{Branches, DETACHED},
    omissions,
    omissions::{Omission, Reason},
    snapshot::Snapshot,
    state::CheckoutState,
};
use crate::{command, command::Git, diff::raw, lfs};

/// How many branches are sent as possible targets, and how many local ones are compared with HEAD.
const MAX_BRANCHES: usize = 10;

/// What a call proposes.
pub enum Contents {
    /// The files as they are. With `paths`, uncommitted edits elsewhere are not read.
    Files { paths: Vec<RepoPath>, began: Option<SystemTime> },
    /// The commit that this revision names.
    Commit(String),
}

/// A checkout that is being sent.
pub struct Sent<'a> {
    pub state: CheckoutState,
    checkout: &'a Checkout,
    snapshot: Option<Snapshot<'a>>,
    /// Where git-lfs has put the content of uncommitted files.
    lfs_store: PathBuf,
}

impl<'a> Sent<'a> {
    /// Reads the checkout. `scratch` stands in for the home, and `tip` is the default target's as the owner knows it.
    pub fn read(
        scratch: &HomeFolder,
        (repository, tip): (&'a Repository, ObjectId),
        checkout: &'a Checkout,
        contents: &Contents,
    ) -> Result<Self> {
        let lfs_store = scratch.store_path(repository.id);
        fs::create_dir_all(lfs_store.join("objects"))?;
        let revision = match contents {
            Contents::Files { .. } => "HEAD",
            Contents::Commit(revision) => revision,
        };
        let head = checkout.commit(revision)?.ok_or_else(|| {
            Code::NotFound
                .because(format!(
                    "{} names no commit.",
                    text::quoted(revision.trim_start_matches("refs/heads/"))
                ))
                .hint("Name a local branch that has a commit.")
        })?;
        let branches = Branches::read(repository, checkout)?;
        let branch = match revision.strip_prefix("refs/heads/") {
            Some(branch) => branch.to_owned(),
            None if checkout.commit("HEAD")? == Some(head) => branches.current.clone(),
            None => DETACHED.to_owned(),
        };
        let upstream = branches.upstream.clone().filter(|_| branch == branches.current);
        let remote = possible_targets(checkout, repository, &branches, head, upstream.as_deref())?;
        let mut state = CheckoutState {
            head,
            files: head,
            branch,
            upstream,
            merge_bases: merge_bases(checkout, head)?,
            local: branches.local,
            remote,
            resets: checkout.resets()?,
            omissions: Vec::new(),
            earlier_edits: BTreeSet::new(),
            worktrees: checkout.worktrees()?,
        };

        let Contents::Files { paths, began } = contents else {
            if checkout.commit("HEAD")? == Some(head) {
                state.omissions = omissions::findings(uncommitted(checkout)?, &[]);
            }
            return Ok(Self { state, checkout, snapshot: None, lfs_store });
        };
        let target = checkout.commit(&tip.to_string())?.or(state.remote.get(&repository.target).copied());
        let snapshot = Snapshot::take(scratch, repository, checkout, target.unwrap_or(head), paths)?;
        state.head = snapshot.head;
        state.files = snapshot.commit_on(snapshot.head)?;
        state.omissions = snapshot.findings.clone();
        if let Some(began) = began {
            let edits = raw::between(snapshot.temp_git_dir.git(), state.head, state.files)?;
            let names = edits.iter().map(|edit| path::escape(&edit.path));
            state.earlier_edits =
                names.filter(|name| checkout.changed_at(name).is_some_and(|at| at < *began)).collect();
        }
        Ok(Self { state, checkout, snapshot: Some(snapshot), lfs_store })
    }

    fn git(&self) -> Git {
        self.snapshot.as_ref().map_or_else(|| self.checkout.ask(), |it| it.temp_git_dir.history_git())
    }

    /// Packs the objects that the `known` commits do not reach.
    pub fn pack(&self, known: &[ObjectId]) -> Result<File> {
        let mut revisions: String = self.state.tips().iter().map(|tip| format!("{tip}\n")).collect();
        for commit in known {
            let is_here = self.checkout.commit(&commit.to_string())?.is_some();
            revisions.extend(is_here.then(|| format!("^{commit}\n")));
        }
        let mut pack = tempfile::tempfile_in(&self.lfs_store)?;
        let packing = ["pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--sparse"];
        self.git().args(packing).input(revisions).stdout(pack.try_clone()?).run()?;
        pack.rewind()?;
        Ok(pack)
    }

    /// Opens the content of an LFS pointer, if the clone has it.
    pub fn lfs_content(&self, oid: &str) -> Option<File> {
        let places = [&self.lfs_store, &self.checkout.git_dir];
        places.into_iter().find_map(|git_dir| File::open(lfs::checked_object_path(git_dir, oid)?).ok())
    }
}

/// Returns the default target, the upstream, and the branches that have a newer commit of `head` than the default.
fn possible_targets(
    checkout: &Checkout,
    repository: &Repository,
    branches: &Branches,
    head: ObjectId,
    upstream: Option<&str>,
) -> Result<BTreeMap<String, ObjectId>> {
    let default = repository.tracking_ref().map(|name| checkout.commit(&name)).transpose()?.flatten();
    let mut found: BTreeMap<_, _> = default.map(|tip| (repository.target.clone(), tip)).into_iter().collect();
    found.extend(upstream.and_then(|name| Some((name.to_owned(), *branches.remote.get(name)?))));
    let (Some(default), true) = (default, branches.remote.len() > 1) else { return Ok(found) };

    let beyond = checkout.ask().args(["rev-list", "--topo-order", &format!("{default}..{head}"), "--"]);
    let Some(oldest) = beyond.answer()?.unwrap_or_default().lines().last().map(str::to_owned) else {
        return Ok(found);
    };
    let args = ["for-each-ref", "--format=%(refname)", &format!("--contains={oldest}"), &branches.prefix];
    let listed = checkout.ask().args(args).answer()?.unwrap_or_default();
    let names = listed.lines().filter_map(|name| name.strip_prefix(&branches.prefix));
    let mut others: Vec<_> = names.filter_map(|name| branches.remote.get_key_value(name)).collect();
    others.sort_by_key(|(name, _)| !branches.local.contains_key(*name));
    found.extend(others.into_iter().take(MAX_BRANCHES).map(|(name, tip)| (name.clone(), *tip)));
    Ok(found)
}

fn merge_bases(checkout: &Checkout, head: ObjectId) -> Result<BTreeMap<ObjectId, ObjectId>> {
    let newest =
        ["--sort=-committerdate", &format!("--count={MAX_BRANCHES}"), &format!("--no-merged={head}")];
    let git =
        checkout.ask().args(["for-each-ref", "--format=%(objectname)"]).args(newest).args(["refs/heads/"]);
    let mut bases = BTreeMap::new();
    for tip in git.answer()?.unwrap_or_default().lines() {
        if let Some(base) = checkout.ask().args(["merge-base", &head.to_string(), tip]).answer()? {
            bases.insert(tip.parse()?, base.parse()?);
        }
    }
    Ok(bases)
}

fn uncommitted(checkout: &Checkout) -> Result<Vec<Omission>> {
    let listed = checkout.ask().args(["status", "--porcelain", "-z", "--no-renames"]).run()?;
    let names = command::entries(&listed).filter_map(|entry| entry.get(3..));
    Ok(names.map(|name| Omission { name: name.to_vec(), reason: Reason::Uncommitted }).collect())
}
