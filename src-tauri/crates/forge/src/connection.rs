//! A repository's destination, opened with the owner's token.

use std::{collections::HashMap, path::Path};

use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    Code, Error, ObjectId, RepositoryId, Result,
    account::Credential,
    change_set::ChangeSet,
    repository::{CloneRemote, Destination, Hosted, Repository},
    text,
};

use crate::{
    address::Address,
    credential,
    network::Network,
    provider,
    provider::{Priority, Provider, Pull, PullRoute, RepositoryInfo},
    remote::Remote,
    token::Token,
};

pub struct Connection {
    pub remote: Remote,
    /// Where the target is, if the destination is a fork.
    upstream: Option<Remote>,
    hosting: Option<Hosting>,
    pub(crate) login: Option<(Credential, Token)>,
}

struct Hosting {
    provider: Box<dyn Provider>,
    repository: Hosted,
    upstream: Option<Hosted>,
}

/// The repository that pull requests lead into.
pub struct BaseRepo<'a> {
    pub provider: &'a dyn Provider,
    pub on: &'a Hosted,
}

impl BaseRepo<'_> {
    pub fn pull(&self, number: u32) -> Result<Pull> {
        self.provider.pull(self.on, number)?.ok_or_else(|| gone(number))
    }
}

/// Builds the error for a pull request that no longer exists.
pub fn gone(number: u32) -> Error {
    Code::PullRequestClosed
        .because(format!("#{number} has been deleted, or pull requests have been turned off."))
}

/// The pinned repositories, as the provider describes them now.
pub struct RemoteRepositories {
    pub repository: RepositoryInfo,
    pub upstream: Option<RepositoryInfo>,
    /// Set if one of them has another name than it was linked under.
    pub renamed: Option<String>,
}

impl Connection {
    /// Opens the connection for something that the owner asked for, or that finishes their click.
    pub fn open(home: &Home, id: RepositoryId, destination: &Destination) -> Result<Self> {
        Self::open_with(home, id, destination, Priority::Click)
    }

    pub fn open_with(
        home: &Home,
        id: RepositoryId,
        destination: &Destination,
        priority: Priority,
    ) -> Result<Self> {
        Self::for_clone(home, id, &home.journal.get::<Repository>(&id)?.path, destination, priority)
    }

    /// Opens the connection for the clone at this path, which works before its link is journaled.
    pub fn for_clone(
        home: &Home,
        id: RepositoryId,
        clone: &Path,
        destination: &Destination,
        priority: Priority,
    ) -> Result<Self> {
        let log_in = |account| {
            let credential = credential::for_repository(home, account, destination.path())?;
            credential::token(home, account, &credential, priority).map(|token| (credential, token))
        };
        let login = destination.account().map(log_in).transpose()?;
        let hosting = match (destination.clone(), &login) {
            (Destination::Provider { account, repository, upstream }, Some((_, token))) => provider::open(
                account.provider,
                &account.url,
                &Network::to(home, &account.url)?,
                token,
                priority,
            )?
            .map(|provider| Hosting { provider, repository, upstream }),
            _ => None,
        };
        let remote =
            |of: &Destination| Remote::new(home, id, clone, of, login.as_ref().map(|(_, token)| token));
        Ok(Self {
            remote: remote(destination)?,
            upstream: destination.upstream().as_ref().map(remote).transpose()?,
            hosting,
            login,
        })
    }

    /// Returns the provider and the route of a change set's pull request, or `None` for a plain remote.
    pub fn route<'a>(
        &'a self,
        change_set: &'a ChangeSet,
        target: &'a str,
    ) -> Option<(&'a dyn Provider, PullRoute<'a>)> {
        let Hosting { provider, repository: from, upstream } = self.hosting.as_ref()?;
        Some((
            provider.as_ref(),
            PullRoute {
                from,
                branch: change_set.branch_name(),
                into: upstream.as_ref().unwrap_or(from),
                target,
                named_at: change_set.named_at(),
            },
        ))
    }

    /// Returns the repository that pull requests lead into. It does not depend on a fork, which may be gone.
    pub fn base_repo(&self) -> Result<BaseRepo<'_>> {
        let base_repo = self.unverified_base_repo()?;
        let renamed = rename_notice(base_repo.on, &look_up_pinned(base_repo.provider, base_repo.on)?);
        renamed.map_or(Ok(base_repo), |notice| Err(renamed_error(&notice)))
    }

    /// Like [`Self::base_repo`], without the request that shows it to be the pinned one. What it answers may only
    /// prompt a verified look.
    pub fn unverified_base_repo(&self) -> Result<BaseRepo<'_>> {
        let Hosting { provider, repository, upstream } = self.hosting.as_ref().ok_or_else(|| {
            Code::DestinationChanged.because("This repository is no longer linked to a provider.")
        })?;
        Ok(BaseRepo { provider: provider.as_ref(), on: upstream.as_ref().unwrap_or(repository) })
    }

    /// Returns the remote that has the target branch.
    pub fn target_remote(&self) -> &Remote {
        self.upstream.as_ref().unwrap_or(&self.remote)
    }

    /// Fetches those of the `targets` and `branches` that exist into the store, and returns their tips.
    pub fn tips(
        &self,
        targets: &[&str],
        branches: &[&str],
        known: Option<ObjectId>,
    ) -> Result<HashMap<String, ObjectId>> {
        let Some(upstream) = &self.upstream else {
            return self.remote.tips(&[targets, branches].concat(), known);
        };
        let mut tips = upstream.tips(targets, known)?;
        if !branches.is_empty() {
            tips.extend(self.remote.tips(branches, known)?);
        }
        Ok(tips)
    }

    /// Looks up the pinned repositories. Returns `None` for a destination that no provider describes.
    pub fn repositories(&self) -> Result<Option<RemoteRepositories>> {
        let Some(Hosting { provider, repository, upstream }) = &self.hosting else { return Ok(None) };
        let mut renamed = None;
        let mut look_up = |pinned: &Hosted| {
            let current = look_up_pinned(provider.as_ref(), pinned)?;
            renamed = rename_notice(pinned, &current).or(renamed.take());
            Result::<_>::Ok(current)
        };
        let repository = look_up(repository)?;
        let upstream = upstream.as_ref().map(look_up).transpose()?;
        Ok(Some(RemoteRepositories { repository, upstream, renamed }))
    }
}

impl RemoteRepositories {
    /// Returns whether pull requests are enabled. Where they are not, each provider fails in its own way, so
    /// this is checked instead.
    pub fn takes_pulls(&self) -> bool {
        self.upstream.as_ref().unwrap_or(&self.repository).takes_pulls
    }

    /// Fails unless the pinned repositories are where they were, and the owner can push.
    pub fn ensure_writable(&self) -> Result<()> {
        match &self.renamed {
            Some(notice) => Err(renamed_error(notice)),
            None => ensure_can_push(&self.repository),
        }
    }
}

fn rename_notice(pinned: &Hosted, current: &RepositoryInfo) -> Option<String> {
    let same = current.hosted.path.eq_ignore_ascii_case(&pinned.path);
    (!same).then(|| format!("{} has been renamed to {}.", pinned.path, text::one_line(&current.hosted.path)))
}

fn renamed_error(rename_notice: &str) -> Error {
    Code::DestinationChanged
        .because(rename_notice)
        .hint("Follow the rename: on the card, or with `countersign owner follow-rename`.")
}

/// Looks up a pinned repository by its path, and then by its id in case it was renamed.
fn look_up_pinned(provider: &dyn Provider, Hosted { id, path, .. }: &Hosted) -> Result<RepositoryInfo> {
    let path_is_taken = match provider.repository_at(path)? {
        Some(found) if found.hosted.id == *id => return Ok(found),
        found => found.is_some(),
    };
    provider.repository(id)?.ok_or_else(|| match path_is_taken {
        true => {
            Code::DestinationChanged.because(format!("{path} is now another repository than was linked."))
        }
        false => Code::PermissionDenied
            .because(format!("You can no longer see {path}, or it was deleted."))
            .hint("Check your access to it. An organisation may have to approve a new token first."),
    })
}

pub fn ensure_can_push(info: &RepositoryInfo) -> Result<()> {
    let path = text::one_line(&info.hosted.path);
    if info.archived {
        Err(Code::PermissionDenied
            .because(format!("{path} is archived."))
            .hint("Unarchive it, then try again."))
    } else if info.can_push {
        Ok(())
    } else {
        Err(Code::PermissionDenied.because(format!("You have no write access to {path}.")))
    }
}

/// Fails unless every URL of the clone's remote, for fetching and for pushing, still names the linked
/// destination.
pub fn ensure_clone_matches(repository: &Repository) -> Result<()> {
    let mismatch = |message: String| Code::RemoteMismatch.because(message);
    let checkout = Checkout::of(repository)?.ok_or_else(|| {
        mismatch("The clone is no longer where it was linked.".into())
            .hint("Link it in its new place, or link a fresh clone. Its policy, cards and branches are kept.")
    })?;
    let Some(CloneRemote { name: remote, url }) = &repository.remote else { return Ok(()) };
    let linked = Address::parse(url, &checkout.root)?;
    let is_linked = |address: Address| address.same_as(&linked) || names(&address, &repository.destination);
    for (purpose, option) in [("fetch", "--no-push"), ("push", "--push")] {
        let urls = checkout.ask().args(["remote", "get-url", "--all", option, "--", remote]).answer()?;
        let urls =
            urls.ok_or_else(|| mismatch(format!("The clone has no remote named {remote} any more.")))?;
        if !urls.lines().all(|url| Address::parse(url, &checkout.root).is_ok_and(is_linked)) {
            let destination = repository.destination.label();
            return Err(mismatch(format!("The clone's {purpose} URL for {remote} is not {destination}.")));
        }
    }
    Ok(())
}

/// Returns whether the address is that of this repository on its provider.
pub fn names(address: &Address, destination: &Destination) -> bool {
    let Destination::Provider { account, repository, .. } = destination else { return false };
    address.path_on(&account.url).is_some_and(|path| path.eq_ignore_ascii_case(&repository.path))
}
