//! Suggests a destination and a target from a clone's remotes.

use std::path::{Path, PathBuf};

use countersign_forge::{address::Address, provider};
use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result,
    account::{Account, ProviderKind},
    text,
};
use serde::Serialize;
use specta::Type;

use super::{
    identify::Candidate,
    remotes::{address_of, remote_names},
};

#[derive(Clone, Debug, Serialize, Type)]
pub struct Suggestion {
    pub path: PathBuf,
    pub name: String,
    /// The repository that it is, which may have been linked in another folder.
    pub linked: Option<RepositoryId>,
    /// The likely target among the clone's own branches, for a clone with no remote.
    pub own_target: String,
    /// The likeliest first. A clone with none publishes to itself.
    pub remotes: Vec<RemoteSuggestion>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct RemoteSuggestion {
    pub name: String,
    /// Without credentials.
    pub url: String,
    pub provider: ProviderKind,
    pub provider_url: Option<String>,
    /// Its path on the provider.
    pub repository: Option<String>,
    /// The path of the clone's `upstream` remote on the same provider, which this may be a fork of.
    pub upstream: Option<String>,
    pub target: String,
    /// An account that the owner has there already.
    pub account: Option<Account>,
}

/// Returns the suggested link settings for the clone at `path`.
pub fn inspect(home: &Home, path: &Path) -> Result<Suggestion> {
    let checkout = clone_at(path)?;
    let linked = Candidate::new(home, &checkout, None)?.identify(None)?;
    let names = remote_names(&checkout, linked.as_ref().and_then(|linked| linked.remote.as_ref()))?;
    let (usable, unusable): (Vec<_>, Vec<_>) =
        names.iter().map(|name| suggest(home, &checkout, name)).partition(Result::is_ok);
    // A remote that cannot be used matters only if there is no other.
    let remotes = if usable.is_empty() { unusable } else { usable };
    let path = checkout.clone_root()?;
    Ok(Suggestion {
        name: folder_name(&path),
        own_target: likely_target(&checkout, "refs/heads/")?,
        path,
        linked: linked.map(|linked| linked.id),
        remotes: remotes.into_iter().collect::<Result<_>>()?,
    })
}

/// Returns the main checkout of the clone that contains `path`, since other worktrees may be temporary.
pub(super) fn clone_at(path: &Path) -> Result<Checkout> {
    let checkout = Checkout::main_at(path)?.ok_or_else(|| {
        Code::NotFound
            .because(format!("{} is not a folder in a git clone.", text::quoted(&path.to_string_lossy())))
            .hint("Choose the folder that `git clone` made.")
    })?;
    let main = checkout.worktrees()?.first().map(|root| Checkout::around(root)).transpose()?.flatten();
    Ok(main.unwrap_or(checkout))
}

pub(super) fn suggest(home: &Home, checkout: &Checkout, remote: &str) -> Result<RemoteSuggestion> {
    let address = address_of(checkout, remote)?;
    let mut accounts: Vec<Account> = home.journal.all()?;
    accounts.sort_by_key(|account| (account.provider == ProviderKind::Git, usize::MAX - account.url.len()));
    let account = accounts.into_iter().find(|account| address.path_on(&account.url).is_some());
    let (provider, provider_url) = match (&account, address.host().zip(likely_web_address(&address))) {
        (Some(account), _) => (account.provider, Some(account.url.clone())),
        (None, Some((host, url))) => match provider::recognise(home, &host, &url) {
            // On GitLab, what precedes `owner/name` is more likely a group than an install folder.
            ProviderKind::Gitlab => (ProviderKind::Gitlab, address.web_origin()),
            kind => (kind, Some(url)),
        },
        (None, None) => (ProviderKind::Git, None),
    };
    let upstream = address_of(checkout, "upstream").ok().filter(|upstream| !upstream.same_as(&address));
    let upstream = upstream
        .zip(provider_url.as_ref())
        .and_then(|(upstream, url)| Some(upstream.path_on(url)?.to_owned()));
    Ok(RemoteSuggestion {
        upstream,
        name: remote.to_owned(),
        url: address.url(),
        provider,
        repository: provider_url.as_ref().and_then(|url| address.path_on(url)).map(str::to_owned),
        provider_url,
        target: likely_target(checkout, &format!("refs/remotes/{remote}/"))?,
        account,
    })
}

/// Guesses the provider's web address, taking whatever precedes `owner/name` as its install folder.
fn likely_web_address(address: &Address) -> Option<String> {
    let origin = address.web_origin()?;
    Some(match (address, address.path().rsplitn(3, '/').nth(2)) {
        (Address::Web(_), Some(install)) => format!("{origin}/{install}"),
        _ => origin,
    })
}

/// Guesses the target among the refs under `prefix`: a remote's branches, or the clone's own.
pub(super) fn likely_target(checkout: &Checkout, prefix: &str) -> Result<String> {
    let resolve_symref = |name: &str, prefix: &str| -> Result<Option<String>> {
        let full = checkout.ask().args(["symbolic-ref", "--quiet", name]).answer()?;
        Ok(full.and_then(|full| Some(full.strip_prefix(prefix)?.to_owned())))
    };
    if let Some(default) = resolve_symref(&format!("{prefix}HEAD"), prefix)? {
        return Ok(default);
    }
    for usual in ["main", "master"] {
        if checkout.commit(&format!("{prefix}{usual}"))?.is_some() {
            return Ok(usual.to_owned());
        }
    }
    Ok(resolve_symref("HEAD", "refs/heads/")?.unwrap_or_else(|| "main".to_owned()))
}

pub(super) fn folder_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
