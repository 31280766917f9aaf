//! Identifies the account that a token belongs to.

use countersign_journal::Home;
use countersign_model::{
    Result,
    account::{Account, ProviderKind},
};

use crate::{network, network::Network, provider, provider::Login, token::Token};

/// The user name for a plain git remote, which cannot say whose token it is. Servers that take tokens accept
/// any user name.
const PLAIN_LOGIN: &str = "git";

/// Returns the account that the provider says this token belongs to.
pub fn verify(home: &Home, provider: ProviderKind, url: &str, token: &Token) -> Result<Account> {
    let url = network::web_address(url)?;
    let Login { name, private_email } =
        match provider::open(provider, &url, &Network::to(home, &url)?, token)? {
            Some(api) => api.login()?,
            None => Login { name: PLAIN_LOGIN.to_owned(), private_email: None },
        };
    Ok(Account { provider, url, login: name, private_email })
}
