//! Resolves the owner's link choice to a verified destination.

use countersign_forge::{
    address::Address, connection::ensure_can_push, credential, network, network::Network, provider,
    provider::Priority,
};
use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::{Account, ProviderKind},
    record::Record,
    repository::Destination,
    text,
};

use super::{LinkChoice, suggest::RemoteSuggestion};

/// Returns the destination, and its default branch if a provider named one. The `preferred` account is tried
/// first.
pub fn resolve(
    home: &Home,
    choice: &LinkChoice,
    (suggested, preferred): (&RemoteSuggestion, Option<&Account>),
    address: &Address,
) -> Result<(Destination, Option<String>)> {
    let url =
        choice.url.as_deref().or(suggested.provider_url.as_deref()).filter(|url| !url.trim().is_empty());
    let url = url.map(network::web_address).transpose()?;
    let mut accounts: Vec<Account> = home.journal.all()?;
    accounts.retain(|account| {
        Some(&account.url) == url.as_ref()
            && choice.login.as_ref().is_none_or(|login| login.eq_ignore_ascii_case(&account.login))
    });
    accounts.sort_by_key(|account| preferred.is_none_or(|preferred| preferred.key() != account.key()));
    let kind =
        choice.provider.or(accounts.first().map(|account| account.provider)).unwrap_or(suggested.provider);
    if kind == ProviderKind::Git {
        let on_its_host = |account: &Account| address.path_on(&account.url).is_some();
        let account = accounts.into_iter().find(on_its_host).filter(|_| matches!(address, Address::Web(_)));
        return Ok((Destination::Git { url: address.url(), account }, None));
    }

    let url = url.ok_or_else(|| {
        Code::InvalidArgument
            .because("The remote is a folder, which names no provider.")
            .hint("Give the provider's web address.")
    })?;
    let path = choice
        .repository
        .as_deref()
        .or(address.path_on(&url))
        .unwrap_or(address.path())
        .trim()
        .trim_matches('/');
    if !path.contains('/') || path.split('/').any(|name| matches!(name, "" | "." | "..")) {
        return Err(Code::InvalidArgument
            .because(format!("{} is not a repository's path.", text::quoted(path)))
            .hint("Give it as owner/name."));
    }
    let mut refusal = Code::AuthFailed
        .because(format!("There is no {} account for {url} yet.", kind.name()))
        .hint("Add one with a token first: in the link dialog, or with `countersign owner account add`.");
    // Of several accounts on one host, use the first that can push.
    for account in accounts.into_iter().filter(|account| account.provider != ProviderKind::Git) {
        match resolve_hosted(home, account, path, choice.upstream.as_deref()) {
            Ok(found) => return Ok(found),
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

fn resolve_hosted(
    home: &Home,
    account: Account,
    path: &str,
    upstream: Option<&str>,
) -> Result<(Destination, Option<String>)> {
    let api = provider::open(
        account.provider,
        &account.url,
        &Network::to(home, &account.url)?,
        &credential::token(
            home,
            &account,
            &credential::for_repository(home, &account, Some(path))?,
            Priority::Click,
        )?,
        Priority::Click,
    )?;
    let look_up = |path: &str| {
        api.as_ref().map(|api| api.repository_at(path)).transpose()?.flatten().ok_or_else(|| {
            Code::NotFound
                .because(format!("{} sees no repository {} at {}.", account.login, text::quoted(path), account.url))
                .hint("Check its name, which may have changed, and that the token may see it. An organisation may have to approve the token first.")
        })
    };
    let own = look_up(path)?;
    let upstream = upstream.map(|path| look_up(path.trim())).transpose()?;
    ensure_can_push(&own)?;
    if let Some(other) = upstream.as_ref().filter(|upstream| own.parent.as_ref() != Some(&upstream.hosted.id))
    {
        return Err(Code::InvalidArgument
            .because(format!("{} is not a fork of {}.", own.hosted.path, other.hosted.path))
            .hint("Name the repository that it was forked from, or none."));
    }
    if let Some((api, upstream)) = api.as_ref().zip(upstream.as_ref()) {
        api.ensure_reaches_upstream(&own.hosted, &upstream.hosted)?;
    }
    let default_branch = upstream.as_ref().unwrap_or(&own).default_branch.clone();
    Ok((
        Destination::Provider {
            account,
            repository: own.hosted,
            upstream: upstream.map(|upstream| upstream.hosted),
        },
        default_branch,
    ))
}
