//! A clone's branches, and the one that a checkout was cut from.
//!
//! An agent can write these refs, so nothing trusts them: the click looks for the base on the real branch.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use countersign_model::{ObjectId, Result, branch::is_branch_name, repository::Repository};

use super::Checkout;
use crate::command::Git;

/// What [`Branches::current`] is when no branch is checked out. No branch can have this name.
pub(super) const DETACHED: &str = "HEAD";
/// How many branches that are equally near are compared further.
const MAX_TIED: usize = 10;

pub struct Branches {
    /// The branch that is checked out, or `HEAD`.
    pub current: String,
    pub local: BTreeMap<String, ObjectId>,
    /// The current branch's upstream, if that is one of `remote`.
    pub(super) upstream: Option<String>,
    /// The branches of the remote that has the targets, as the clone last fetched them.
    pub remote: BTreeMap<String, ObjectId>,
    /// What the refs of `remote` start with.
    pub(super) prefix: String,
}

impl Branches {
    pub fn read(repository: &Repository, checkout: &Checkout) -> Result<Self> {
        let prefix = repository.target_remote.as_ref().map(|remote| format!("refs/remotes/{remote}/"));
        let format = "--format=%(objectname) %(refname) %(if)%(HEAD)%(then)* %(upstream)%(end)";
        let listed = checkout.ask().args(["for-each-ref", format, "refs/heads/"]).args(&prefix).run()?;
        let prefix = prefix.unwrap_or_default();

        let mut branches = Self {
            current: DETACHED.to_owned(),
            local: BTreeMap::new(),
            upstream: None,
            remote: BTreeMap::new(),
            prefix,
        };
        for line in String::from_utf8_lossy(&listed).lines() {
            let [hex, name, rest @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else { continue };
            if let Some(local) = name.strip_prefix("refs/heads/") {
                branches.local.insert(local.to_owned(), hex.parse()?);
                if let ["*", upstream] = rest {
                    branches.current = local.to_owned();
                    branches.upstream = upstream.strip_prefix(&branches.prefix).map(str::to_owned);
                }
            } else if let Some(remote) =
                name.strip_prefix(&branches.prefix).filter(|name| *name != "HEAD" && is_branch_name(name))
            {
                branches.remote.insert(remote.to_owned(), hex.parse()?);
            }
        }
        if let Some(sent) = checkout.sent_state() {
            branches.current.clone_from(&sent.branch);
            branches.local.clone_from(&sent.local);
            branches.upstream.clone_from(&sent.upstream);
        }
        Ok(branches)
    }

    /// Returns the checkout's upstream, or else the remote's branch whose merge base with it is nearest. A tie goes
    /// to the default target, whose tip is `default_tip` in the `store`.
    pub fn target(
        &self,
        checkout: &Checkout,
        (default, default_tip): (&str, ObjectId),
        store: &Path,
        is_eligible: impl Fn(&str) -> bool,
    ) -> Result<String> {
        let others: BTreeMap<_, _> =
            self.remote.iter().filter(|(name, _)| *name != default && is_eligible(name)).collect();
        match &self.upstream {
            Some(upstream) if upstream == default || others.contains_key(upstream) => {
                return Ok(upstream.clone());
            }
            _ if others.is_empty() => return Ok(default.to_owned()),
            _ => {}
        }
        let git = || checkout.ask().env("GIT_ALTERNATE_OBJECT_DIRECTORIES", alternate(store));
        let mut known = vec![default_tip];
        known.extend(self.remote.get(default));
        let beyond_default = commits_beyond(git(), &known)?;
        if beyond_default.is_empty() {
            return Ok(default.to_owned());
        }
        known.extend(others.values().copied());
        let unpushed: HashSet<_> = commits_beyond(git(), &known)?.into_iter().collect();
        let Some(nearest) = beyond_default.iter().find(|commit| !unpushed.contains(commit)) else {
            return Ok(default.to_owned());
        };

        let contains = format!("--contains={nearest}");
        let listed = git()
            .args(["for-each-ref", "--format=%(refname)", &contains, &self.prefix])
            .answer()?
            .unwrap_or_default();
        let mut tied: Vec<_> = listed
            .lines()
            .filter_map(|name| others.get_key_value(&name.strip_prefix(&self.prefix)?.to_owned()))
            .collect();
        // Others' branches are cut from the same place, so prefer one that the owner has, and then the shortest.
        tied.sort_by_key(|(name, _)| !self.local.contains_key(**name));
        let mut ranked = Vec::new();
        for (name, tip) in tied.into_iter().take(MAX_TIED) {
            let count = git().args(["rev-list", "--count", &format!("{nearest}..{tip}")]).answer()?;
            ranked.push((
                !self.local.contains_key(*name),
                count.and_then(|count| count.parse::<u32>().ok()),
                *name,
            ));
        }
        Ok(ranked.into_iter().min().map_or(default, |(.., name)| name).to_owned())
    }
}

impl Checkout {
    /// Counts the times that git may have put the checkout's edits away: by a stash, a reset, a switch or a rebase.
    pub fn resets(&self) -> Result<u32> {
        if let Some(sent) = self.sent_state() {
            return Ok(sent.resets);
        }
        let kinds = ["reset", "checkout", "rebase"].map(|kind| format!("--grep-reflog=^{kind}"));
        let count = self
            .ask()
            .args(["rev-list", "--walk-reflogs", "--count"])
            .args(kinds)
            .args(["HEAD", "--"])
            .answer()?;
        Ok(count.and_then(|count| count.parse().ok()).unwrap_or_default())
    }

    /// Returns the merge base of HEAD and a local branch's tip.
    pub fn merge_base(&self, tip: ObjectId) -> Result<Option<ObjectId>> {
        if let Some(base) = self.sent_state().and_then(|sent| sent.merge_bases.get(&tip)) {
            return Ok(Some(*base));
        }
        self.ask().args(["merge-base", "HEAD", &tip.to_string()]).answer()?.map(|hex| hex.parse()).transpose()
    }

    /// Returns the commits of HEAD that no branch of any remote has, as the clone last fetched them. Those that an
    /// agent has made behind its socket are the work that it proposes, and do not count.
    pub fn unpushed_commits(&self, base: ObjectId) -> Result<HashSet<ObjectId>> {
        let until = self.received.as_ref().map(|it| format!("--until={}", it.sender.since));
        let args = ["--ignore-missing", "HEAD", "--not", "--remotes", &base.to_string(), "--"];
        self.ask()
            .args(["rev-list"])
            .args(until)
            .args(args)
            .answer()?
            .unwrap_or_default()
            .lines()
            .map(str::parse)
            .collect()
    }
}

/// Returns a store's objects as an entry of git's list of alternates, which takes C-style quotes.
fn alternate(store: &Path) -> String {
    format!("\"{}\"", store.join("objects").to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

/// Returns the commits that HEAD has and none of `known` does, newest first.
fn commits_beyond(git: Git, known: &[ObjectId]) -> Result<Vec<ObjectId>> {
    let hidden: String = known.iter().map(|commit| format!("^{commit}\n")).collect();
    let listed = git
        .args(["rev-list", "--topo-order", "--ignore-missing", "--stdin", "HEAD", "--"])
        .input(hidden)
        .answer()?;
    listed.unwrap_or_default().lines().map(str::parse).collect()
}
