//! A repository's destination, opened with the owner's token.

use std::{collections::HashMap, path::Path};

use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    Code, Error, ObjectId, RepositoryId, Result,
    account::Account,
    change_set::ChangeSet,
    repository::{CloneRemote, Destination, Hosted, Repository},
    text,
};

use crate::{
    address::Address,
    keychain,
    network::Network,
    provider,
    provider::{Provider, Pull, PullRoute, RepositoryInfo},
    remote::Remote,
    token::Token,
};

pub struct Connection {
    pub remote: Remote,
    /// Where the target is, if the destination is a fork.
    upstream: Option<Remote>,
    hosting: Option<Hosting>,
    pub(crate) login: Option<(Account, Token)>,
}

struct Hosting {
    provider: Box<dyn Provider>,
    repository: Hosted,
    upstream: Option<Hosted>,
}

/// The repository that pull requests lead into, once it is known to be the pinned one.
pub struct BaseRepo<'a> {
    pub provider: &'a dyn Provider,
    pub on: &'a Hosted,
}

impl BaseRepo<'_> {
    pub fn pull(&self, number: u32) -> Result<Pull> {
        self.provider.pull(self.on, number)?.ok_or_else(|| gone(number))
    }
}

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
    pub fn open(home: &Home, id: RepositoryId, destination: &Destination) -> Result<Self> {
        Self::for_clone(home, id, &home.journal.get::<Repository>(&id)?.path, destination)
    }

    /// For a link that is not journaled yet.
    pub fn for_clone(home: &Home, id: RepositoryId, clone: &Path, destination: &Destination) -> Result<Self> {
        let login = destination
            .account()
            .map(|account| keychain::token(account).map(|token| (account, token)))
            .transpose()?;
        let hosting = match (destination.clone(), &login) {
            (Destination::Provider { repository, upstream, .. }, Some((account, token))) => {
                provider::open(account.provider, &account.url, &Network::to(home, &account.url)?, token)?
                    .map(|provider| Hosting { provider, repository, upstream })
            }
            _ => None,
        };
        let remote =
            |of: &Destination| Remote::new(home, id, clone, of, login.as_ref().map(|(_, token)| token));
        Ok(Self {
            remote: remote(destination)?,
            upstream: destination.upstream().as_ref().map(remote).transpose()?,
            hosting,
            login: login.map(|(account, token)| (account.clone(), token)),
        })
    }

    /// The provider, and the way of a change set's pull request on it. A plain remote has neither.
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
            },
        ))
    }

    /// It does not depend on a fork, which may be gone.
    pub fn base_repo(&self) -> Result<BaseRepo<'_>> {
        let Hosting { provider, repository, upstream } = self.hosting.as_ref().ok_or_else(|| {
            Code::DestinationChanged.because("This repository is no longer linked to a provider.")
        })?;
        let on = upstream.as_ref().unwrap_or(repository);
        let renamed = rename(on, &by_pin(provider.as_ref(), on)?);
        renamed.map_or(Ok(BaseRepo { provider: provider.as_ref(), on }), |how| Err(unfollowed(&how)))
    }

    pub fn with_target(&self) -> &Remote {
        self.upstream.as_ref().unwrap_or(&self.remote)
    }

    /// Where the target and those of `branches` that exist stand, all fetched into the store.
    pub fn tips(
        &self,
        target: &str,
        branches: &[&str],
        known: Option<ObjectId>,
    ) -> Result<HashMap<String, ObjectId>> {
        let Some(upstream) = &self.upstream else {
            return self.remote.tips(&[&[target], branches].concat(), known);
        };
        let mut tips = upstream.tips(&[target], known)?;
        if !branches.is_empty() {
            tips.extend(self.remote.tips(branches, known)?);
        }
        Ok(tips)
    }

    /// `None` for a destination that no provider describes.
    pub fn repositories(&self) -> Result<Option<RemoteRepositories>> {
        let Some(Hosting { provider, repository, upstream }) = &self.hosting else { return Ok(None) };
        let mut renamed = None;
        let mut look_up = |pinned: &Hosted| {
            let now = by_pin(provider.as_ref(), pinned)?;
            renamed = rename(pinned, &now).or(renamed.take());
            Result::<_>::Ok(now)
        };
        let (repository, upstream) = (look_up(repository)?, upstream.as_ref().map(look_up).transpose()?);
        Ok(Some(RemoteRepositories { repository, upstream, renamed }))
    }
}

impl RemoteRepositories {
    /// Where they are turned off, each provider fails in a way of its own, so this is asked instead.
    pub fn takes_pulls(&self) -> bool {
        self.upstream.as_ref().unwrap_or(&self.repository).takes_pulls
    }

    /// The pinned repositories are where they were, and the owner can push.
    pub fn writable(&self) -> Result<()> {
        match &self.renamed {
            Some(how) => Err(unfollowed(how)),
            None => ensure_can_push(&self.repository),
        }
    }
}

fn rename(pinned: &Hosted, now: &RepositoryInfo) -> Option<String> {
    let same = now.hosted.path.eq_ignore_ascii_case(&pinned.path);
    (!same).then(|| format!("{} has been renamed to {}.", pinned.path, text::one_line(&now.hosted.path)))
}

fn unfollowed(rename: &str) -> Error {
    Code::DestinationChanged
        .because(rename)
        .hint("Follow the rename: on the card, or with `countersign owner follow-rename`.")
}

fn by_pin(provider: &dyn Provider, Hosted { id, path, .. }: &Hosted) -> Result<RepositoryInfo> {
    let another = match provider.repository_at(path)? {
        Some(found) if found.hosted.id == *id => return Ok(found),
        found => found.is_some(),
    };
    provider.repository(id)?.ok_or_else(|| match another {
        true => {
            Code::DestinationChanged.because(format!("{path} is now another repository than was linked."))
        }
        false => Code::PermissionDenied
            .because(format!("You can no longer see {path}, or it was deleted."))
            .hint("Check your access to it. An organisation may have to approve a new token first."),
    })
}

pub fn ensure_can_push(listing: &RepositoryInfo) -> Result<()> {
    let path = text::one_line(&listing.hosted.path);
    if listing.archived {
        Err(Code::PermissionDenied
            .because(format!("{path} is archived."))
            .hint("Unarchive it, then try again."))
    } else if listing.can_push {
        Ok(())
    } else {
        Err(Code::PermissionDenied.because(format!("You have no write access to {path}.")))
    }
}

/// Every URL of the clone's remote, for fetching and for pushing, still names the linked destination.
pub fn ensure_clone_matches(repository: &Repository) -> Result<()> {
    let mismatch = |message: String| Code::RemoteMismatch.because(message);
    let checkout = Checkout::of(&repository)?.ok_or_else(|| {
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

/// Whether the address is that of this repository on its provider.
pub fn names(address: &Address, destination: &Destination) -> bool {
    let Destination::Provider { account, repository, .. } = destination else { return false };
    address.path_on(&account.url).is_some_and(|path| path.eq_ignore_ascii_case(&repository.path))
}
