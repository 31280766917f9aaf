//! Adds and removes the owner's accounts, and sets how their hosts are reached.

use countersign_forge::{account, keychain, keychain::Keep, network};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, Result,
    account::{Account, Host, ProviderKind},
    event::{Actor, Event, EventKind},
    proposal::ProposalState,
    record::Record,
    repository::{Observation, Repository},
};

use crate::{Token, journal::OwnerJournal};

/// Verifies the token and stores it. Adding a login again replaces its token.
pub fn add_account(
    home: &Home,
    provider: ProviderKind,
    url: &str,
    token: Token,
    keep: Keep,
) -> Result<Account> {
    let account = account::verify(home, provider, url, &token)?;
    store(home, &account, token, keep)?;
    Ok(account)
}

/// Like [`add_account`], for a token that must belong to this login. The account's cards are kept.
pub fn replace_token(home: &Home, account: &Account, token: Token, keep: Keep) -> Result<()> {
    let verified = account::verify(home, account.provider, &account.url, &token)?;
    if verified.login != account.login {
        return Err(Code::AuthFailed
            .because(format!("This token belongs to {}, not to {}.", verified.login, account.login))
            .hint("Make one while logged in as that user, or link the clone again with the other account."));
    }
    store(home, &verified, token, keep)
}

/// Stores the token, and clears the authentication errors that the account's old token caused.
fn store(home: &Home, account: &Account, token: Token, keep: Keep) -> Result<()> {
    keychain::store(account, token, keep)?;
    let is_auth_error = |why: &Option<Error>| {
        why.as_ref().is_some_and(|why| matches!(why.code, Code::AuthFailed | Code::KeychainUnavailable))
    };
    home.journal.write(&Actor::Owner, |tx| {
        let event =
            tx.append(Event::new(EventKind::AccountAdded, format!("Took a token for {}", account.key())))?;
        for repository in tx.all::<Repository>()? {
            let observation: Observation = tx.get(&repository.id)?;
            if repository.destination.account().is_none_or(|used| used.key() != account.key()) {
                continue;
            }
            if is_auth_error(&observation.obstacle) {
                event.put(&Observation { obstacle: None, ..observation })?;
            }
            for waiting in tx.unfinished_of(repository.id)? {
                if waiting.state() == ProposalState::Pending && is_auth_error(&waiting.last_refusal) {
                    event.put(&waiting.without_refusal())?;
                }
            }
        }
        event.put(account)
    })
}

/// Removes the account and its token. Its repositories stay linked, and work again once it is added again.
pub fn remove_account(home: &Home, account: &Account) -> Result<()> {
    let account: Account = home.journal.get(&account.key())?;
    keychain::remove(&account)?;
    let event = Event::new(EventKind::AccountRemoved, format!("Removed the token for {}", account.key()));
    home.journal.write(&Actor::Owner, |tx| tx.append(event)?.delete::<Account>(&account.key()))
}

/// Replaces the connection settings for the host of `url`. `ca` is an extra certificate authority, in PEM.
pub fn set_host(home: &Home, url: &str, ca: Option<&str>, plain_http: bool) -> Result<Host> {
    let ca = ca.map(network::certificates_in).transpose()?;
    let host = Host { name: network::host_name(&network::web_address(url)?)?, ca, plain_http };
    let event = Event::new(EventKind::HostSet, format!("Set how {} is reached", host.name));
    let data = serde_json::json!({ "extra_ca": host.ca.is_some(), "plain_http": plain_http });
    home.journal.write(&Actor::Owner, |tx| tx.append(event.with(data))?.put(&host))?;
    Ok(host)
}
