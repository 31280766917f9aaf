//! Identifies the account that a token belongs to.

use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::{Account, ProviderKind},
};

use crate::{
    network,
    network::Network,
    provider,
    provider::{Login, Priority},
    token::Token,
};

/// The user name for a plain git remote, which cannot say whose token it is. Servers that take tokens accept
/// any user name.
const PLAIN_LOGIN: &str = "git";

/// Returns the account that the provider says this token belongs to.
pub fn verify(
    home: &Home,
    provider: ProviderKind,
    url: &str,
    token: &Token,
    priority: Priority,
) -> Result<Account> {
    let url = network::web_address(url)?;
    let Login { name, private_email } =
        match provider::open(provider, &url, &Network::to(home, &url)?, token, priority)? {
            Some(api) => api.login()?,
            None => Login { name: PLAIN_LOGIN.to_owned(), private_email: None },
        };
    Ok(Account { provider, url, login: name, private_email })
}

/// Returns the account of a token that may not ask whose it is, as Forgejo's for one repository may not. The owner
/// names the login, and the token must be able to push to the repository.
pub fn verify_in(
    home: &Home,
    (provider, url, login): (ProviderKind, &str, &str),
    token: &Token,
    path: &str,
) -> Result<Account> {
    let url = network::web_address(url)?;
    let api = provider::open(provider, &url, &Network::to(home, &url)?, token, Priority::Click)?;
    let repository = api.map(|api| api.repository_at(path)).transpose()?.flatten();
    if !repository.is_some_and(|repository| repository.can_push) {
        return Err(Code::AuthFailed
            .because("This token can neither say whose it is, nor push to the repository that it is for.")
            .hint("Give the repository as OWNER/NAME, or a token with the scope read:user."));
    }
    Ok(Account { provider, url, login: login.to_owned(), private_email: None })
}
